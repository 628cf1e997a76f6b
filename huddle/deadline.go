package huddle

import (
	"cmp"
	"time"

	"teamroom/room"
)

// vanishTime is how long a machine is out of reach before its work goes to another.
const vanishTime = 10 * time.Second

// A seat looks at its huddle only after a change or at a deadline. So a sort must not read the clock itself: it
// asks Gone or Waited, which note when their answer will change.

// Gone reports whether a machine has been out of reach for long.
func (s *Seat) Gone(device room.DeviceID) bool {
	return !s.Online[device] && s.isDue(vanishTime-time.Since(cmp.Or(s.lost[device], s.began)))
}

// Waited reports whether this machine wrote an event at least some time ago. What came before it was
// seated counts from then, so a restart passes nobody over.
func (s *Seat) Waited(e room.Event, span time.Duration) bool {
	return s.isDue(span - min(s.Store.Now().Sub(e.Said()), time.Since(s.began)))
}

// isDue reports whether no time is left. If some is, the seat looks again after that.
func (s *Seat) isDue(left time.Duration) bool {
	if left <= 0 {
		return true
	}
	due := time.Now().Add(left)
	if s.deadline.IsZero() || due.Before(s.deadline) {
		s.deadline = due
	}
	return false
}

// alarm returns a channel for the earliest deadline of the last look, or nil if that had none.
func (s *Seat) alarm() <-chan time.Time {
	if s.deadline.IsZero() {
		return nil
	}
	return time.After(time.Until(s.deadline))
}

// setOnline takes the machines that are in reach now, and notes those that no longer are.
func (s *Seat) setOnline(online map[room.DeviceID]bool) {
	for device := range s.Online {
		if !online[device] {
			s.lost[device] = time.Now()
		}
	}
	s.Online = online
}
