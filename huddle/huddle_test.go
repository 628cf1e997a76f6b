package huddle_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/workspace"
	"teamroom/huddle"
	"teamroom/internal/lab/band"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func fold(m *crew.Member, ask room.Event) huddle.Huddle {
	return crew.Look(m, func(tx *store.Tx) huddle.Huddle { h, _ := huddle.Plain.Fold(tx, ask.ID); return h })
}

func TestEveryMachineNamesTheSameLead(t *testing.T) {
	for seed := range uint64(12) {
		synctest.Test(t, func(t *testing.T) {
			b := band.New(t, seed, 4, nil, nil)
			var leads, reviews atomic.Int32
			b.Answer = func(_ context.Context, _ int, prompt string) (string, error) {
				if strings.Contains(prompt, "you review") {
					reviews.Add(1)
					return "NOTHING", nil
				}
				leads.Add(1)
				return "the answer", nil
			}
			ask, named := b.Say(int(seed%4), "@agents why?"), map[room.Mention]bool{}
			b.Settle(func() {
				for _, m := range b.Machines {
					if h := fold(m, ask); len(h.Chosen) > 0 {
						named[h.Chosen[0].Agent] = true
					}
				}
			})
			if thread := b.Thread(0, ask); len(named) != 1 || leads.Load() != 1 || reviews.Load() != 1 || strings.Count(thread, "\n") != 2 {
				t.Fatalf("seed %d: %d named, %d led and %d reviewed:\n%s", seed, len(named), leads.Load(), reviews.Load(), thread)
			}
		})
	}
}

func TestWhoLeads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := band.New(t, 1, 4, nil, nil)
		b.Answer = func(ctx context.Context, _ int, _ string) (string, error) { <-ctx.Done(); return "", ctx.Err() }
		agent := func(i int) room.Mention {
			m := b.Machines[i]
			return room.Mention{Person: m.Me().ID, Agent: "claude", Device: m.Device()}
		}
		general, admin := b.Machines[0].General().Space, b.Machines[0]
		expect := func(why, want string, terms huddle.Terms) {
			t.Helper()
			ask := b.Say(0, "@agents go")
			_ = admin.Update(func(tx *store.Tx) error { return huddle.Agree(tx, ask, terms) })
			if b.Settle(nil); !strings.HasPrefix(b.Thread(1, ask), "m0·team: "+want) {
				t.Fatalf("%s: %s", why, b.Thread(1, ask))
			}
			admin.Do(room.Deleted.Draft(crew.On(ask), struct{}{}))
			b.Settle(nil)
		}
		expect("all alike, so who bid first", "m0·claude leads", huddle.Terms{})
		for _, i := range []int{0, 1, 1} {
			admin.Say("be busy", room.ID{}, agent(i))
		}
		admin.Do(crew.Rule(admin, room.TeamStream(), rules.Restricted, rules.Restriction{Owner: agent(3).Person, Agent: "claude", Aspect: rules.Pausing, Limits: rules.Limits{Paused: true}}))
		b.Settle(nil)
		expect("free slots, and not paused", "m2·claude leads, and m0·claude reviews", huddle.Terms{})
		_ = admin.Update(func(tx *store.Tx) error {
			return huddle.SetCrew(tx, general, func(c *huddle.Crew) { c.Lead = agent(0) })
		})
		expect("the space's lead", "m0·claude leads, and m2·claude reviews", huddle.Terms{})
		_ = b.Machines[1].Update(func(tx *store.Tx) error { workspace.SetFolder(tx, general, "/nowhere"); return nil })
		expect("then the folder", "m0·claude leads, and m1·claude reviews", huddle.Terms{})
	})
}

func TestALeadThatVanishesIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := band.New(t, 1, 3, nil, nil)
		b.Answer = func(ctx context.Context, machine int, _ string) (string, error) {
			if machine == 1 {
				<-ctx.Done()
			}
			return fmt.Sprint("from ", machine), context.Cause(ctx)
		}
		ask := b.Say(0, "@agents go")
		_ = b.Machines[0].Update(func(tx *store.Tx) error {
			return huddle.Agree(tx, ask, huddle.Terms{Lead: room.Mention{Person: b.Machines[1].Me().ID, Agent: "claude"}})
		})
		// One machine is up, and its bid does not come.
		b.Machines[1].Take(b.Machines[0])
		synctest.Wait()
		b.Machines[0].Take(b.Machines[1])
		if time.Sleep(2 * time.Second); b.Thread(0, ask) != "" {
			t.Fatal("it did not wait for a bid")
		}
		time.Sleep(2 * time.Second)
		b.Settle(nil)
		b.Cut(1, true)
		time.Sleep(11 * time.Second)
		b.Settle(nil)
		b.Cut(1, false)
		b.Settle(nil)
		want := "m0·team: m1·claude leads, and m0·claude reviews.\nm0·team: m1·claude has dropped out. Now m0·claude leads, and m2·claude reviews.\n" +
			"m0·claude: from 0\nm2·claude: from 2\nm1·claude: Stopped by m0.\n"
		if got := b.Thread(2, ask); got != want {
			t.Fatalf("got\n%s", got)
		}
	})
}
