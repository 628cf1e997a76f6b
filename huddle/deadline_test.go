package huddle_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/huddle"
	"teamroom/internal/lab/band"
)

// waiting is a huddle whose keeper only counts its looks, and asks a question at each.
type waiting struct {
	*band.Band
	looks  atomic.Int32
	answer atomic.Bool
}

func newWaiting(t *testing.T, ask func(*waiting, *huddle.Seat) bool) *waiting {
	w := &waiting{}
	handlers := huddle.Handlers{Advance: func(_ context.Context, s *huddle.Seat) (bool, error) {
		if s.Keeps() {
			w.looks.Add(1)
			w.answer.Store(ask(w, s))
		}
		return false, nil
	}}
	w.Band = band.New(t, 1, 2, nil, func(hs *huddle.Huddles) {
		hs.Add(huddle.Sort{Name: huddle.Decision}, handlers)
	})
	w.Say(0, "@team decide which units?")
	w.Settle(nil)
	return w
}

// expect lets some time pass, and checks how many looks that took and the last answer.
func (w *waiting) expect(t *testing.T, span time.Duration, looks int32, answer bool) {
	t.Helper()
	synctest.Wait()
	w.looks.Store(0)
	time.Sleep(span)
	synctest.Wait()
	if w.looks.Load() != looks || w.answer.Load() != answer {
		t.Fatalf("in %s it looked %d times, and the answer is %t", span, w.looks.Load(), w.answer.Load())
	}
}

func TestAWaitingHuddleLooksOnlyAtItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWaiting(t, func(_ *waiting, s *huddle.Seat) bool { return s.Waited(s.Ask.Event, 20*time.Minute) })
		w.expect(t, 19*time.Minute, 0, false)
		w.expect(t, time.Minute, 1, true)
		w.expect(t, 20*time.Minute, 0, true)
	})
}

func TestAMachineIsGoneTenSecondsAfterItWasLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWaiting(t, func(w *waiting, s *huddle.Seat) bool { return s.Gone(w.Machines[1].Device()) })
		w.expect(t, 20*time.Minute, 0, false)
		w.Cut(1, true)
		w.expect(t, 9*time.Second, 0, false)
		w.expect(t, time.Second, 1, true)
		w.Cut(1, false)
		w.expect(t, 20*time.Minute, 0, false)
	})
}
