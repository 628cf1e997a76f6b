package presence

import (
	"errors"
	"time"

	"teamroom/internal/base/named"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
)

// Hold is a reason on this machine, other than a pause, to hold the owner's notifications and show them as busy.
// A change of it takes effect within a quarter of a minute, or at once if the machine's signal is fired.
type Hold interface {
	// HoldsAt reports whether it holds at a time.
	HoldsAt(now time.Time) bool
	// Lift ends it for this time, if it holds.
	Lift(now time.Time) error
}

// Holds is a machine's. The zero value has none.
type Holds struct {
	list named.List[Hold]
}

// Add adds one, while the machine starts.
func (h *Holds) Add(name string, hold Hold) { h.list.Add(name, hold) }

// IsBusy reports whether the owner has paused their notifications, or any hold is on.
func (h *Holds) IsBusy(tx *store.Tx) bool {
	for _, hold := range h.list.All() {
		if hold.HoldsAt(tx.Now()) {
			return true
		}
	}
	return personal.Paused.Holds(tx, room.ID{})
}

// Lift ends every hold that is on.
func (h *Holds) Lift(now time.Time) error {
	var failures []error
	for _, hold := range h.list.All() {
		failures = append(failures, hold.Lift(now))
	}
	return errors.Join(failures...)
}
