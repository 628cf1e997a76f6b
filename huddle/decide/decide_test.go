package decide

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/band"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

var offered = regexp.MustCompile(`Proposal (\d+): "SECRET (\d)"`)

// voting is a band whose agents rank at random, and whose points are counted apart from the room.
type voting struct {
	*band.Band
	mu     sync.Mutex
	points map[string]int
}

func vote(t *testing.T, seed uint64, n int) *voting {
	v := &voting{Band: band.New(t, seed, n, Kinds(), Add), points: map[string]int{}}
	v.Answer = func(_ context.Context, machine int, prompt string) (string, error) {
		others := offered.FindAllStringSubmatch(prompt, -1)
		if others == nil {
			return fmt.Sprint("SECRET ", machine), nil
		}
		rand.New(rand.NewPCG(seed, uint64(machine))).Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		v.mu.Lock()
		defer v.mu.Unlock()
		var rows []string
		for place, o := range others {
			if o[2] == strconv.Itoa(machine) {
				t.Error("an agent was shown its own")
			}
			rows, v.points["m"+o[2]] = append(rows, `{"proposal":`+o[1]+`,"why":"so"}`), v.points["m"+o[2]]+len(others)-place
		}
		return "Here:\n```json\n{\"ranking\":[" + strings.Join(rows, ",") + "]}\n```", nil
	}
	return v
}

func at(m *crew.Member, ask room.Event) Decision {
	return crew.Look(m, func(tx *store.Tx) Decision { h, _ := Sort.Fold(tx, ask.ID); return Fold(tx, h) })
}

func winners(m *crew.Member, ask room.Event) (names []string) {
	for _, w := range at(m, ask).Winners() {
		names = append(names, m.Rules().Handle(w.Person))
	}
	slices.Sort(names)
	return names
}

func TestEveryMachineNamesTheSameWinnerAndNoneReadsAProposalEarly(t *testing.T) {
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) {
			v := vote(t, seed, 3+int(seed%2))
			asker, named := v.Machines[1], map[string]bool{}
			ask := v.Say(1, "@team decide which?")
			v.Settle(func() {
				sealed := at(asker, ask).Phase == Proposing
				for _, m := range v.Machines {
					if sealed && slices.ContainsFunc(m.All(), func(e store.Stored) bool { return bytes.Contains(e.Body, []byte("SECRET")) }) {
						t.Fatalf("seed %d: a proposal could be read before the seals were closed", seed)
					}
					if names := winners(m, ask); names != nil {
						named[fmt.Sprint(names)] = true
					}
				}
			})
			var want []string
			for name, points := range v.points {
				if points == slices.Max(slices.Collect(maps.Values(v.points))) {
					want = append(want, name)
				}
			}
			if slices.Sort(want); len(named) != 1 || !named[fmt.Sprint(want)] || len(v.points) != len(v.Machines) || strings.Contains(v.Shown(), "SECRET") {
				t.Fatalf("seed %d: the points are %v, and these were named: %v\n%s", seed, v.points, named, v.Thread(0, ask))
			}
		})
	}
}

func TestAChangedProposalIsVoidAndTheAskerSettlesATie(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := vote(t, 1, 4)
		answer, cheat := v.Answer, v.Machines[2]
		v.Answer = func(ctx context.Context, machine int, prompt string) (string, error) {
			if machine == 3 {
				<-ctx.Done()
				return "", ctx.Err()
			}
			return answer(ctx, machine, prompt)
		}
		ask := v.Say(0, "@team decide which?")
		v.Settle(nil)
		_ = cheat.Update(func(tx *store.Tx) error {
			s, _ := secrets.Get(tx, ask.ID[:])
			s.Words = "a better one"
			secrets.Put(tx, ask.ID[:], s)
			return nil
		})
		for _, phase := range []Phase{Proposing, Revealing} {
			time.Sleep(phaseTime[phase])
			v.Settle(nil)
		}
		if thread := v.Thread(1, ask); !strings.Contains(thread, "A tie between") || !strings.Contains(thread, "not as sealed: m2·claude.") || !strings.Contains(thread, "| m1·claude | 1 | 1 |") {
			t.Fatalf("got\n%s", thread)
		}
		pick := func(m *crew.Member, name string) error {
			return m.Update(func(tx *store.Tx) error { return Pick(tx, ask, name, name) })
		}
		if pick(cheat, "m1") == nil || pick(v.Machines[0], "m2") == nil {
			t.Error("another than the asker picked, or a void proposal was picked")
		}
		for _, name := range []string{"m1", "m0"} {
			err := pick(v.Machines[0], "@"+name+".claude")
			if v.Settle(nil); err != nil || fmt.Sprint(winners(cheat, ask)) != "["+name+"]" {
				t.Errorf("picking %s: %v, %v", name, err, winners(cheat, ask))
			}
		}
	})
}

func TestABadRankingIsAskedForOnceMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := vote(t, 1, 3)
		answer, asked := v.Answer, 0
		v.Answer = func(ctx context.Context, machine int, prompt string) (string, error) {
			if machine == 2 && !strings.Contains(prompt, "your own proposal") {
				asked++
				return `{"ranking":[{"proposal":1,"why":"a"},{"proposal":2,"why":"b"},{"proposal":3,"why":"c"}]}`, nil
			}
			return answer(ctx, machine, prompt)
		}
		ask := v.Say(0, "@team decide which?")
		v.Settle(nil)
		if thread := v.Thread(0, ask); asked != 2 || !strings.Contains(thread, "twice: a ranking must have each of the others'") || !strings.Contains(thread, "| Proposal |") {
			t.Fatalf("asked %d times:\n%s", asked, thread)
		}
	})
}
