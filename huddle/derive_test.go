package huddle_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"teamroom/huddle"
	"teamroom/room"
)

func TestAHuddleIsDerivedAgainOnlyWhenItsThreadChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var derived atomic.Int32
		var header atomic.Pointer[room.Header]
		w := newWaiting(t, func(_ *waiting, s *huddle.Seat) bool {
			header.Store(&room.Header{Stream: s.Ask.Stream, Thread: s.Ask.ID})
			return huddle.Derive(s.Huddle, func(huddle.Huddle) bool { return derived.Add(1) > 0 })
		})
		derived.Store(0)
		w.looks.Store(0)
		w.Say(1, "something else")
		w.Settle(nil)
		if w.looks.Load() == 0 || derived.Load() != 0 {
			t.Fatalf("for a message elsewhere it looked %d times, and derived %d", w.looks.Load(), derived.Load())
		}
		w.Machines[1].Do(room.Said.Draft(*header.Load(), room.Message{Text: "knots"}))
		w.Settle(nil)
		if derived.Load() != 1 {
			t.Errorf("for a reply it derived %d times", derived.Load())
		}
	})
}
