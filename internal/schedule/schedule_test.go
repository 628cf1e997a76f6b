package schedule_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata" // whatever the machine has

	"teamroom/internal/lab/crew"
	"teamroom/internal/schedule"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// eve is the Saturday noon before New York's clocks go forward.
func eve(t *testing.T) time.Time {
	return time.Date(2031, 3, 8, 12, 0, 0, 0, crew.Must(time.LoadLocation("America/New_York"))(t))
}

func TestTimesAreTakenAsPeopleTypeThem(t *testing.T) {
	now := eve(t)
	for typed, want := range map[string]string{
		"in 20m": "today at 12:20", "1h30m": "today at 13:30", "in 2 hours": "today at 14:00", "3 PM": "today at 15:00", "12:30pm": "today at 12:30",
		"9am": "tomorrow at 09:00", "at 09:00": "tomorrow at 09:00", "at 9": "tomorrow at 09:00", "tomorrow": "tomorrow at 09:00", "12am": "tomorrow at 00:00",
		"for 1d": "tomorrow at 12:00", "24h": "tomorrow at 13:00", "Friday 14:30": "Fri 14 Mar 2031 at 14:30", "sat 9am": "Sat 15 Mar 2031 at 09:00",
		"9am on jan 5": "Mon 5 Jan 2032 at 09:00", "5th April": "Sat 5 Apr 2031 at 09:00", "next week": "Mon 10 Mar 2031 at 09:00", "feb 30": "no time",
		"2031-04-01 noon": "Tue 1 Apr 2031 at 12:00",
		"today 9am":       "has passed", "25:00": "no time", "13pm": "no time", "soon": "no time", "9": "no time", "-5m": "no time",
	} {
		at, err := schedule.ParseWhen(typed, now)
		if got := schedule.Format(at, now); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q is %s, %v; want %s", typed, got, err, want)
		}
	}
	for typed, want := range map[string]string{"in 20m check  2 things": "check  2 things", "call sam at 9am": "call sam", "friday 14:30 in the hall": "in the hall",
		"tomorrow to call sam at 3pm": "to call sam", "at 9am sun cream": "sun cream", "on sun buy cream": "buy cream",
		// What is refused is left whole.
		"sat down for lunch": "sat down for lunch", "tomorrow at 25:00 x": "tomorrow at 25:00 x",
	} {
		if _, rest, err := schedule.CutWhen(typed, now, false); rest != want {
			t.Errorf("%q leaves %q, %v", typed, rest, err)
		}
	}
}

// clocked is a machine in a bubble of time, whose wall clock also counts its sleeps.
type clocked struct {
	*crew.Member
	slept atomic.Int64
	stop  func()
}

func newClocked(t *testing.T) *clocked {
	c, start, begun := &clocked{}, eve(t), time.Now()
	now := func() time.Time { return start.Add(time.Since(begun) + time.Duration(c.slept.Load())) }
	c.Member = crew.FoundWith(t, "rin", store.Options{Views: []store.View{talk.View(), schedule.View()}, Now: now})
	c.start(t)
	t.Cleanup(func() { c.stop() })
	return c
}

func (c *clocked) start(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	settled := func(room.Stream) bool { return true }
	clock := schedule.Clock{Store: c.Store, Settled: settled, Send: func(tx *store.Tx, timer schedule.Timer) error {
		w, text := timer.Send, timer.Text
		if text == "refused" {
			return errors.New("the space is archived")
		}
		_, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(w.Space)}, room.Message{Text: text}))
		if err == nil && text == "pick nobody" {
			return errors.New("nobody is no option")
		}
		return err
	}}
	go func() { done <- clock.Run(ctx) }()
	c.stop = func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

func (c *clocked) set(t *testing.T, when string, timer schedule.Timer) schedule.Timer {
	timer.At = crew.Must(schedule.ParseWhen(when, c.Now()))(t).Unix()
	if err := c.Update(func(tx *store.Tx) (err error) { timer, err = schedule.Set(tx, timer, ""); return err }); err != nil {
		t.Fatal(err)
	}
	return timer
}

// pair starts the clock of another machine of the same person's.
func (c *clocked) pair(t *testing.T) *clocked {
	other := &clocked{Member: c.Pair()}
	other.start(t)
	t.Cleanup(func() { other.stop() })
	return other
}

// after lets time pass, and checks all that has fired so far.
func (c *clocked) after(t *testing.T, d time.Duration, want ...string) {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	var got []string
	for _, e := range c.All() {
		if text, ok := personal.Reminded.Read(e.Event); ok {
			got = append(got, text)
		} else if m, ok := room.Said.Read(e.Event); ok {
			got = append(got, "said "+m.Text)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("at %v, fired: %q, want %q", c.Now(), got, want)
	}
}

func TestATimerFiresOnceAcrossRestartsAndSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClocked(t)
		restart := func(off time.Duration) {
			c.stop()
			time.Sleep(off)
			c.Reopen()
			c.start(t)
		}
		c.set(t, "20m", schedule.Timer{Text: "tea"})
		c.set(t, "1h", schedule.Timer{Text: "hello", Send: talk.Where{Space: c.General().Space}})
		c.set(t, "5h", schedule.Timer{Text: "wake"})
		cancelled := c.set(t, "10m", schedule.Timer{Text: "never"})
		if err := c.Update(func(tx *store.Tx) error { return schedule.End(tx, cancelled) }); err != nil {
			t.Fatal(err)
		}
		c.after(t, 20*time.Minute-time.Second)
		c.after(t, time.Second, "tea")
		restart(time.Hour)
		c.after(t, 0, "tea", "said hello")
		restart(0)
		c.after(t, time.Second, "tea", "said hello")
		c.slept.Add(int64(9 * time.Hour))
		c.after(t, 5*time.Second, "tea", "said hello", "wake")
	})
}

func TestNineStaysNineWhenTheClocksChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClocked(t)
		c.set(t, "9:00", schedule.Timer{Text: "refused", Send: talk.Where{Space: c.General().Space}})
		c.after(t, 20*time.Hour-time.Second) // the night is an hour short
		c.after(t, time.Second, "This was not sent to #general (the space is archived):\nrefused")
	})
}

func TestAMessageThatFailsPartWayIsNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClocked(t)
		c.set(t, "1h", schedule.Timer{Text: "pick nobody", Send: talk.Where{Space: c.General().Space}})
		c.after(t, time.Hour, "This was not sent to #general (nobody is no option):\npick nobody")
	})
}
