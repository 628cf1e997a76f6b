package agents

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"teamroom/agents/driver"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// scripted is a driver whose turns a function takes.
type scripted struct {
	asker
	run func(ctx context.Context, turn driver.Turn, host driver.Host) error
}

func (d *scripted) Run(ctx context.Context, turn driver.Turn, host driver.Host) error {
	host.Session("session")
	return d.run(ctx, turn, host)
}

// threadLab is three people and one thread with rin's agent. It runs under synctest, and passes events on only when told to.
type threadLab struct {
	t              *testing.T
	rin, sam, theo *crew.Member
	agents         *Agents
	driver         *scripted
	agent          room.Mention
	root           room.Event
	stopDaemon     func()
}

func newThreadLab(t *testing.T, run func(context.Context, driver.Turn, driver.Host) error) *threadLab {
	l := &threadLab{t: t, rin: crew.Found(t, "rin", talk.View(), View()), driver: &scripted{run: run}}
	l.sam = l.rin.Admit("sam")
	l.theo = l.rin.Admit("theo")
	l.agent = room.Mention{Person: l.rin.Me().ID, Agent: "claude", Device: l.rin.Device()}
	l.startDaemon()
	t.Cleanup(func() { l.stopDaemon() })
	l.sync()
	return l
}

func (l *threadLab) startDaemon() {
	lender := Lender{
		Drivers: func() []driver.Driver { return []driver.Driver{l.driver} },
		GIFs:    func() func(context.Context, string) (string, error) { return nil },
	}
	machine := NewMachine(lender, nil, l.rin.Changed())
	l.agents = New(machine, l.rin.Store, &wire{}, blob.New(l.t.TempDir(), nil), l.t.TempDir(), slog.New(slog.DiscardHandler))
	ctx, cancel := context.WithCancel(context.Background())
	machine.Drivers.Check(ctx)
	var running sync.WaitGroup
	running.Go(func() { l.agents.Run(ctx) })
	l.stopDaemon = func() {
		cancel()
		running.Wait()
	}
}

func (l *threadLab) restartDaemon() {
	l.stopDaemon()
	l.startDaemon()
	l.sync()
}

// sync has rin's machine get and act on all that was written, and the others see what came of it.
func (l *threadLab) sync() {
	for _, teammate := range []*crew.Member{l.sam, l.theo} {
		passNew(teammate, l.rin)
	}
	synctest.Wait()
	for _, teammate := range []*crew.Member{l.sam, l.theo} {
		passNew(l.rin, teammate)
	}
}

// passNew gives a machine the events of another that it lacks.
func passNew(from, to *crew.Member) {
	all := from.All()
	to.Get(from, crew.Look(to, func(tx *store.Tx) (lacking []room.Event) {
		for _, e := range all {
			if !tx.Has(e.ID) {
				lacking = append(lacking, e.Event)
			}
		}
		return lacking
	})...)
}

// write sends a message as `say` does, and passes nothing on. The first begins the thread. One that begins with @ names the agent.
func (l *threadLab) write(from *crew.Member, words string, request room.Request) (event room.Event, err error) {
	where := talk.Where{Space: from.General().Space, Thread: l.root.ID}
	err = from.Update(func(tx *store.Tx) error {
		message := room.Message{Text: words, Request: request}
		if strings.HasPrefix(words, "@") {
			message.Mentions = []room.Mention{l.agent}
		} else if agent, found := l.agents.repliedTo(tx, where); found {
			message.Mentions = []room.Mention{agent}
		}
		if err := l.agents.PrepareReply(tx, where, &message, false); err != nil {
			return err
		}
		event, err = tx.Write(room.Said.Draft(room.Header{Stream: from.General(), Thread: where.Thread}, message))
		return err
	})
	if l.root.ID.IsZero() {
		l.root = event
	}
	return event, err
}

var asSay = room.Request{Steers: true}

// send is write, and then sync.
func (l *threadLab) send(from *crew.Member, words string, request room.Request) room.Event {
	l.t.Helper()
	event := crew.Must(l.write(from, words, request))(l.t)
	l.sync()
	return event
}

func (l *threadLab) say(from *crew.Member, words string) room.Event {
	l.t.Helper()
	return l.send(from, words, asSay)
}

// stop asks for the thread's turns to stop, and passes nothing on.
func (l *threadLab) stop(from *crew.Member) error {
	return from.Update(func(tx *store.Tx) error {
		_, err := Cancel(tx, Unfinished(tx, l.root)...)
		return err
	})
}

func (l *threadLab) stateOf(reply room.Event) ReplyState {
	return crew.Look(l.rin, func(tx *store.Tx) ReplyState { return StateOfReply(tx, reply) })
}

func (l *threadLab) expectState(reply room.Event, want ReplyState) {
	l.t.Helper()
	if got := l.stateOf(reply); got != want {
		l.t.Fatalf("the reply is %q, want %q, in:\n%s", got, want, l.transcript())
	}
}

func (l *threadLab) openFor(person *crew.Member) []Question {
	return crew.Look(person, QuestionsForYou)
}

func (l *threadLab) transcript() string {
	return crew.Look(l.rin, func(tx *store.Tx) (lines string) {
		for _, message := range talk.Onward(tx, threadOf(l.root), nil, 999) {
			lines += message.Author(tx.Rules()) + ": " + message.Text + "\n"
		}
		return lines
	})
}

func (l *threadLab) expectThread(parts ...string) {
	l.t.Helper()
	expectParts(l.t, "the thread", l.transcript(), parts...)
}

func expectParts(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("%s lacks %q:\n%s", what, part, got)
		}
	}
}
