//go:build e2e && linux

package e2e

import (
	"context"
	cryptorand "crypto/rand"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

var (
	soakTime = flag.Duration("soak", time.Minute, "how long TestSoak has faults go on")
	soakSeed = flag.Uint64("seed", 1, "which faults TestSoak chooses")
)

// soak is five machines under faults. Rin and sam have agents. Sam's daemon is never killed, so that it can show a leak.
type soak struct {
	t      *testing.T
	all    []caller
	models []*model.Model
	// inCall counts the looks that found all three in the call.
	inCall atomic.Int32

	mu sync.Mutex
	// acknowledged has the text of each message that say gave an id for.
	acknowledged map[string]string
	files        map[string]string
	faults       map[string]int
}

// toolResult is in each request of a turn but its first.
const toolResult = `"type":"tool_result"`

// lend gives a machine an agent whose turns last, so that a fault can land in one.
func (s *soak) lend(c caller) {
	scripted := c.InstallClaude()
	scripted.Improvise(func(request string) model.Step {
		if strings.Contains(request, toolResult) {
			return model.Say("done")
		}
		return model.Run("sleep 1; date >worked.txt")
	})
	s.models = append(s.models, scripted)
}

func isRequest(text string) bool { return strings.HasPrefix(text, "@") }

// say has a machine send a text that no other message has.
func (s *soak) say(c caller, before string, flags ...string) (id string) {
	text := before + "word-" + cryptorand.Text()[:12]
	if r := c.Try(slices.Concat([]string{"say", "--space", "weather"}, flags, []string{text})...); r.Code == 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		id, s.acknowledged[r.Out] = r.Out, text
	}
	return id
}

func (s *soak) sendFile(c caller) {
	content, path := strings.Repeat(cryptorand.Text(), 12_000), filepath.Join(c.Home, "sent.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.t.Error(err)
	} else if id := s.say(c, "", "--file", path); id != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.files[id] = content
	}
}

// work has all talk, send files, ask the agent and keep three in a call, until ctx ends.
func (s *soak) work(ctx context.Context) {
	var busy sync.WaitGroup
	every := func(mean time.Duration, do func()) {
		busy.Go(func() {
			for wake.Sleep(ctx, rand.N(2*mean)) {
				do()
			}
		})
	}
	for i, c := range s.all {
		every(time.Second, func() { s.say(c, "") })
		every(20*time.Second, func() { s.sendFile(c) })
		if i < 3 {
			every(3*time.Second, func() {
				if c.Try("call", "join", "--space", "weather").Code != 0 {
					c.Try("call", "--space", "weather")
				}
			})
		}
		if i < len(s.models) {
			every(12*time.Second, func() { s.say(s.all[rand.N(len(s.all))], "@"+c.Name+".claude ") })
			every(time.Second, func() { allowAll(ctx, c) })
		}
	}
	every(time.Second, func() {
		r, _ := api.Status.Call(ctx, s.all[1].Client(), api.StatusInput{})
		if r.Call != nil && len(r.Call.People) == 3 && !slices.ContainsFunc(r.Call.People, func(p api.InCall) bool { return p.Away }) {
			s.inCall.Add(1)
		}
	})
	busy.Wait()
}

func allowAll(ctx context.Context, c caller) {
	waiting, _ := api.Approvals.List(ctx, c.Client(), api.None{})
	for _, a := range waiting {
		c.Try("allow", a.ID)
	}
}

// harm brings one fault after another, and undoes each.
func (s *soak) harm(ctx context.Context, random *rand.Rand) {
	for wake.Sleep(ctx, time.Duration(random.Int64N(int64(3*time.Second)))) {
		c, lasts := s.all[random.IntN(len(s.all))], time.Duration(random.Int64N(int64(12*time.Second)))
		switch fault := random.IntN(4); {
		case fault < 2 && c.Name != "sam":
			c.Kill()
			s.faults["kill -9"]++
		case fault == 2:
			c.Host.StopTailscale()
			wake.Sleep(ctx, lasts/4)
			c.Host.StartTailscale()
			s.faults["restart of tailscaled"]++
		default:
			c.Host.Cut()
			wake.Sleep(ctx, lasts)
			c.Host.Heal()
			s.faults["cut link"]++
		}
	}
}

// agree ends the call, and waits until every request has an answer or a notice, and all have the same room.
func (s *soak) agree() (room []api.Message) {
	for _, c := range s.all {
		for _, other := range s.all {
			story.Await(c.Machine, func(p api.Member) bool { return p.Name == other.Name && p.Presence != api.Offline }, "members")
		}
		c.Try("call", "leave")
		c.rig.Forget()
	}
	await.That(s.t, "the rooms to agree", func() bool {
		orders, queued := map[string]bool{}, 0
		for _, c := range s.all[:len(s.models)] {
			allowAll(s.t.Context(), c)
			queued += len(story.Rows[api.Queued](c.Machine, "queue"))
		}
		for _, c := range s.all {
			var order strings.Builder
			room, _ = api.Read.List(s.t.Context(), c.Client(), api.ReadInput{Where: api.Where{Space: "weather"}, All: true})
			for _, m := range room {
				fmt.Fprintln(&order, m.ID, m.Author, m.Text)
			}
			orders[order.String()] = true
		}
		return len(orders) == 1 && queued == 0 && !slices.ContainsFunc(room, func(m api.Message) bool { return isRequest(m.Text) && m.Replies == 0 })
	})
	return room
}

func TestSoak(t *testing.T) {
	s := &soak{t: t, acknowledged: map[string]string{}, files: map[string]string{}, faults: map[string]int{}}
	s.all = callers(t, tailnet.TUN, func(i int, c caller) {
		if i < 2 {
			s.lend(c)
		}
		if i == 0 {
			c.Run("space", "add", "weather", c.Repo("weather"))
		}
	}, "rin", "sam", "theo", "uma", "vic")
	s.all[1].Git(".", "clone", filepath.Join(s.all[0].Home, "weather"))
	s.all[1].Run("space", "add", "weather", filepath.Join(s.all[1].Home, "weather"))
	sam, random, rounds := s.all[1], rand.New(rand.NewPCG(*soakSeed, 0)), max(2, int(*soakTime/(4*time.Minute)))
	daemon := sam.Daemon()
	// Goroutines, descriptors and megabytes, and how many more of each are no leak.
	held := func() [3]int {
		return [3]int{story.Call(sam.Machine, api.Ping, api.None{}).Goroutines, daemon.Descriptors(), daemon.Memory() / 1e6}
	}
	first, slack := [3]int{}, [3]int{10, 5, 12}
	var room []api.Message
	for round := range rounds {
		ctx, stop := context.WithTimeout(t.Context(), *soakTime/time.Duration(rounds))
		var working sync.WaitGroup
		working.Go(func() { s.work(ctx) })
		s.harm(ctx, random)
		stop()
		working.Wait()
		if room = s.agree(); round == 0 {
			first = held()
		}
		flat := await.Until(func() bool {
			now := held()
			return now[0] <= first[0]+slack[0] && now[1] <= first[1]+slack[1] && now[2] <= first[2]+slack[2]
		})
		if t.Logf("round %d: %d messages; goroutines, descriptors and MB: %v", round+1, len(room), held()); !flat || sam.Daemon() != daemon {
			t.Errorf("sam's daemon has grown from %v, or is another", first)
		}
	}
	meet("weather", s.all[:3]...)
	s.all[0].reaches(t, 700, s.all[1:3]...)
	s.check(room)
}

func (s *soak) check(room []api.Message) {
	t, copies, texts, answers, cutShort := s.t, map[string]int{}, map[string]string{}, map[string]int{}, 0
	for _, m := range room {
		copies[m.Text]++
		if texts[m.ID.String()] = m.Text; strings.HasSuffix(m.Author, "·claude") && strings.HasPrefix(m.Text, "done") {
			answers[m.Thread.String()]++
		} else if strings.Contains(m.Text, "was cut short") {
			cutShort++
		}
	}
	for id, text := range s.acknowledged {
		if texts[id] != text || copies[text] != 1 {
			t.Errorf("%s, %q, is there %d times", id, text, copies[text])
		}
	}
	asked, begun := 0, slices.DeleteFunc(slices.Concat(s.models[0].Requests(), s.models[1].Requests()), func(request string) bool { return strings.Contains(request, toolResult) })
	for id, text := range texts {
		if _, word, _ := strings.Cut(text, " "); isRequest(text) {
			runs := len(slices.DeleteFunc(slices.Clone(begun), func(request string) bool { return !strings.Contains(request, word) }))
			if asked++; runs > 1 || answers[id] > runs {
				t.Errorf("%s ran %d times, and has %d answers", word, runs, answers[id])
			}
		}
	}
	for id, content := range s.files {
		c := s.all[rand.N(len(s.all))]
		if c.Run("get", id, "--out", filepath.Dir(c.Write(id+"/.keep", ""))); c.Read(id+"/sent.txt") != content {
			t.Errorf("%s got another file for %s", c.Name, id)
		}
	}
	t.Logf("%d acknowledged, %d files, %d requests with %d answered and %d cut short, a whole call at %d looks, under %v",
		len(s.acknowledged), len(s.files), asked, len(answers), cutShort, s.inCall.Load(), s.faults)
	if len(answers) == 0 || len(s.files) == 0 || s.inCall.Load() == 0 || len(s.faults) == 0 {
		t.Error("some work was never done, or nothing was harmed")
	}
}
