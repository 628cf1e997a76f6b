//go:build e2e && linux

package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/calls"
	"teamroom/internal/api"
	"teamroom/internal/daemon"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
	"teamroom/internal/team"
	"teamroom/room"
)

const (
	streamers = 3
	// linesAMinute is brisk talk, with a line every three seconds.
	linesAMinute = 20
	// updateGap is longer than a daemon gathers streamed words for, so that each is an update of its own.
	updateGap = 150 * time.Millisecond
)

// busy is a team of two with agents and open goals, which are all rin's. Each of the two has a screen open.
type busy struct {
	b        *testing.B
	rin, sam story.Hosted
	scripted *model.Model
	// Both screens show the project's space.
	rinsScreen story.Process
	samsScreen *term.Terminal
}

// BenchmarkBusy measures what one small change costs, with few agents and goals and with many.
func BenchmarkBusy(b *testing.B) {
	for _, size := range []struct{ agents, goals int }{{streamers, 1}, {50, 10}} {
		b.Run(fmt.Sprintf("%d agents and %d goals", size.agents, size.goals), func(b *testing.B) {
			t := newBusy(b, size.agents, size.goals)
			t.quiet()
			t.stream()
			t.call()
		})
	}
}

func newBusy(b *testing.B, agents, goals int) *busy {
	hosts := story.OnHosts(b, tailnet.TUN, "rin", "sam")
	t := &busy{b: b, rin: hosts[0], sam: hosts[1]}
	story.Team(machines(hosts)...)
	t.scripted = t.rin.AddEndpoint()
	for n := range agents {
		t.rin.Write(fmt.Sprintf("weather/.teammates/scribe%d/SOUL.md", n), "## Duties\nWrite.\n## Boundaries\nNone.\n")
	}
	t.rin.Dir = t.rin.Repo("weather")
	t.rin.Run("space", "add", "weather", ".")
	t.rin.Run("space", "lend", "--space", "weather", "--unsandboxed")
	await.That(b, "all the agents", func() bool { return len(story.Rows[api.Agent](t.rin.Machine, "agents")) == agents })
	t.openGoals(goals)

	_, t.rinsScreen = openProject(t.rin)
	t.samsScreen, _ = openProject(t.sam)
	rest(t.rin, t.sam)
	return t
}

func openProject(h story.Hosted) (*term.Terminal, story.Process) {
	story.Call(h.Machine, api.Dismiss, api.DismissInput{Card: api.WelcomeCard})
	cmd := h.Command()
	screen := h.Terminal(cmd, 160, 50)
	screen.See("weather")
	screen.Type(term.CtrlK, "weather", term.Enter)
	screen.See("Message #weather")
	return screen, story.Process(cmd.Process.Pid)
}

// openGoals has some goals built and reviewed, so that each waits to be landed.
func (t *busy) openGoals(count int) {
	t.scripted.Improvise(func(request string) model.Step {
		switch {
		case strings.Contains(request, "Review another turn's work"):
			return model.Say("Verdict: approve")
		case strings.Contains(request, "Build only"):
			return model.Say("Built.")
		}
		return model.Say(`{"steps":[{"title":"Show gusts","done_when":"they show"},{"title":"Test that","done_when":"it passes"}]}`)
	})
	for n := range count {
		t.rin.Run("say", fmt.Sprint("@team show the gusts of day ", n))
		await.That(t.b, "the goal to be ready", func() bool { return strings.Count(t.rin.Run("goals"), "ready") > n })
	}
}

// cost is what a process has used.
type cost struct {
	cpu     time.Duration
	written int
}

func costOf(p story.Process) cost { return cost{p.CPU(), p.Written()} }

// measure prints what one of some steps costs rin's screen and some daemons. A step is given its number.
func (t *busy) measure(what string, steps int, step func(int), hosts ...story.Hosted) {
	names := []string{"rin's screen"}
	processes := []story.Process{t.rinsScreen}
	for _, h := range hosts {
		names = append(names, h.Name+"'s daemon")
		processes = append(processes, h.Daemon())
	}
	var before []cost
	for _, p := range processes {
		before = append(before, costOf(p))
	}
	for n := range steps {
		step(n)
	}
	for i, p := range processes {
		after := costOf(p)
		cpu := (after.cpu - before[i].cpu) / time.Duration(steps)
		row(t.b, what+", "+names[i], ms(cpu), fmt.Sprintf("%d B written", (after.written-before[i].written)/steps))
	}
}

func (t *busy) quiet() {
	t.measure("a quiet second", 15, func(int) { time.Sleep(time.Second) }, t.rin, t.sam)
}

// stream has some agents say three more words each for an update. They are left in the midst of their turns.
func (t *busy) stream() {
	drip := make(chan time.Time)
	for n := range streamers {
		t.scripted.Play(model.Say("It blows").Dripping(drip).Until(t.b.Context().Done()))
		t.rin.Run("say", fmt.Sprintf("@scribe%d describe the wind", n))
	}
	await.That(t.b, "the turns to begin", func() bool { return t.scripted.Unplayed() == 0 })
	rest(t.rin, t.sam)
	t.measure("a streamed update", 80, func(int) {
		for range streamers {
			drip <- time.Now()
		}
		time.Sleep(updateGap)
	}, t.rin, t.sam)
	for _, h := range []story.Hosted{t.rin, t.sam} {
		h.AwaitOutput("and so on", "agents", "--json")
	}
}

// call has sam's machine send the lines of an hour's talk, and measures those of its first and its last minute.
// No machine has a microphone or a speaker, so the figures leave out sound.
func (t *busy) call() {
	t.rin.Run("call", "--space", "weather")
	t.sam.AwaitOutput("In a call", "call", "join")
	say := t.transcriber()
	sayAMinute := func(minute int) {
		rest(t.rin)
		t.measure(fmt.Sprint("a line in minute ", minute), linesAMinute, func(n int) {
			say(minute, n)
			time.Sleep(updateGap)
		}, t.rin)
		t.awaitLine(minute, linesAMinute-1)
	}
	t.measure("the time of a line, with none", linesAMinute, func(int) { time.Sleep(updateGap) }, t.rin)
	sayAMinute(1)
	for minute := 2; minute < 60; minute++ {
		for n := range linesAMinute {
			say(minute, n)
		}
		t.awaitLine(minute, linesAMinute-1)
	}
	sayAMinute(60)
}

func spoken(minute, n int) string {
	return fmt.Sprintf("This is line %d of minute %d, in which we go on about the gusts and how the cards show them.", n, minute)
}

func (t *busy) awaitLine(minute, n int) {
	t.rin.AwaitOutput(spoken(minute, n), "call", "transcript")
}

// transcriber moves sam's daemon into this process, where it takes its seat again. It returns a function that sends rin a line
// as that daemon's transcriber would, since real speech would take an hour.
func (t *busy) transcriber() func(minute, n int) {
	t.samsScreen.Kill()
	t.sam.Stop()
	// The sound libraries read this process's own environment, by which they would find a real speaker.
	for _, name := range []string{"PULSE_SERVER", "ALSA_CONFIG_PATH"} {
		t.b.Setenv(name, t.sam.Env.Get(name))
	}
	network := daemon.TailnetOf(t.sam.Env)
	network.Bind = func(kind, address string) (listener net.Listener, err error) {
		err = t.sam.Host.Do(func() (err error) {
			listener, err = net.Listen(kind, address)
			return err
		})
		return listener, err
	}
	ctx, stop := context.WithCancel(context.Background())
	options := team.Options{Home: t.sam.State(), Env: t.sam.Env, Tailnet: network, Stop: stop, Log: slog.New(slog.DiscardHandler)}
	teams := crew.Must(team.Open(ctx, options))(t.b)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		teams.Run(ctx)
	}()
	t.b.Cleanup(func() {
		stop()
		<-stopped
		check(t.b, teams.Close())
	})

	rin := room.DeviceOf(keyOf(t.b, t.rin))
	mesh := teams.Current().Mesh
	await.That(t.b, "rin to connect", func() bool { return !mesh.Linked(rin).IsZero() })
	stream := room.TalkIn(story.Rows[api.Report](t.rin.Machine, "status")[0].Call.Space)
	return func(minute, n int) {
		const linesField = 3
		message := map[int][]calls.Line{linesField: {{ID: rand.Text(), Text: spoken(minute, n)}}}
		mesh.Send(rin, stream, crew.Must(cbor.Marshal(message))(t.b), false)
	}
}
