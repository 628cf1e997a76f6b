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

// soak is five machines under faults. Rin and sam have agents, and rin's machine is the mailbox.
// Sam's daemon is never killed, so that it can show a leak.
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
	// comments and fixes have the thread of each that its command gave an id for.
	comments, fixes map[string]string
	direct          []directMessage
	// handedOver counts the direct messages that arrived while their writer was cut off.
	handedOver int
}

// uniqueWord returns a text that no other message has.
func uniqueWord() string { return "word-" + cryptorand.Text()[:12] }

func (s *soak) anyone() caller { return s.all[rand.N(len(s.all))] }

// say has a machine send a text that no other message has.
func (s *soak) say(c caller, before string, flags ...string) (id string) {
	text := before + uniqueWord()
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

// work has all talk, send files and direct messages, ask, steer and review the agents, and keep three in a call, until ctx ends.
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
			every(12*time.Second, func() { s.askAndSteer(ctx, c) })
			every(15*time.Second, func() { s.review(ctx, c) })
			every(time.Second, func() { allowAll(ctx, c) })
		}
	}
	every(2*time.Second, func() { s.sendDirect(s.pair(rand.IntN)) })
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
		if s.handedOver*faultsPerHandOver <= s.faults["kill -9"]+s.faults["cut link"] {
			s.handOver(s.pair(random.IntN))
			continue
		}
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
		}
		for _, c := range s.all {
			queued += len(story.Rows[api.Queued](c.Machine, "queue"))
			var order strings.Builder
			room, _ = api.Read.List(s.t.Context(), c.Client(), api.ReadInput{Where: api.Where{Space: "weather"}, All: true})
			for _, m := range room {
				fmt.Fprintln(&order, m.ID, m.Author, m.Text, m.Reply, m.Comment)
			}
			orders[order.String()] = true
		}
		return len(orders) == 1 && queued == 0 && !slices.ContainsFunc(room, isUnanswered)
	})
	return room
}

func TestSoak(t *testing.T) {
	s := &soak{t: t, acknowledged: map[string]string{}, files: map[string]string{}, faults: map[string]int{}}
	s.comments, s.fixes = map[string]string{}, map[string]string{}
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
	s.openMailbox()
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
	s.checkAgents(room)
	s.checkDirect()
}

func (s *soak) check(room []api.Message) {
	t, copies, texts := s.t, map[string]int{}, map[string]string{}
	for _, m := range room {
		copies[m.Text]++
		texts[m.ID.String()] = m.Text
	}
	for id, text := range s.acknowledged {
		if texts[id] != text || copies[text] != 1 {
			t.Errorf("%s, %q, is there %d times", id, text, copies[text])
		}
	}
	for id, content := range s.files {
		c := s.anyone()
		if c.Run("get", id, "--out", filepath.Dir(c.Write(id+"/.keep", ""))); c.Read(id+"/sent.txt") != content {
			t.Errorf("%s got another file for %s", c.Name, id)
		}
	}
	t.Logf("%d acknowledged, %d files, a whole call at %d looks, under %v", len(s.acknowledged), len(s.files), s.inCall.Load(), s.faults)
	if len(s.files) == 0 || s.inCall.Load() == 0 || len(s.faults) == 0 {
		t.Error("some work was never done, or nothing was harmed")
	}
}
