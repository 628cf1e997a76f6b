package schedule

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const viewName = "timers"

// A timer that does not wait is of another kind, so that a daemon which knows only the first never fires it.
const (
	timed room.KindOf[Timer] = "own.timer"
	kept  room.KindOf[Timer] = "own.kept"
)

// State is how far a timer has come. Only a reminder is ever due or done.
type State uint8

// The states.
const (
	Waiting State = iota
	Due
	Done
	// requested is the state of no timer, but of a change that a message's machine has yet to make.
	requested
)

// states has requests first, so that no machine sees a message deleted before the requests that end with it.
var states = []State{requested, Waiting, Due, Done}

// Timer is a reminder, or with Send a message to be sent. About is the message that either is for, if any.
type Timer struct {
	At    int64      `cbor:"1,keyasint"` // Unix seconds
	Text  string     `cbor:"2,keyasint,omitempty"`
	About room.ID    `cbor:"3,keyasint,omitzero"`
	Send  talk.Where `cbor:"4,keyasint,omitzero"`
	// First is the timer's id, if an earlier event gave it that.
	First  room.ID `cbor:"5,keyasint,omitzero"`
	State  State   `cbor:"6,keyasint,omitzero"`
	Repeat Repeat  `cbor:"7,keyasint,omitzero"`
	// Series is set on one time of a repeating reminder, to that reminder.
	Series room.ID `cbor:"8,keyasint,omitzero"`
	// Alert is the event that told of the reminder when it last fired.
	Alert room.ID `cbor:"9,keyasint,omitzero"`
	// Granted is the clock of the request that this event carried out, if it did that.
	Granted room.Clock `cbor:"10,keyasint,omitzero"`

	Event room.Event `cbor:"-"`
	// Requested is set while At and Text are only what the message's machine has been asked for, to that request's clock.
	Requested room.Clock `cbor:"-"`
}

// ID names the timer through all its changes.
func (t Timer) ID() room.ID { return cmp.Or(t.First, t.Event.ID) }

func (t Timer) isSame(other Timer) bool { return t.ID() == other.ID() }

// Time is when it fires, or fired.
func (t Timer) Time() time.Time { return time.Unix(t.At, 0) }

// IsMessage reports whether it is a message to be sent, and not a reminder.
func (t Timer) IsMessage() bool { return !t.Send.Space.IsZero() }

// View indexes timers by their state.
func View() store.View {
	return store.View{Name: viewName, Version: 2, Kinds: []room.Kind{timed.Kind(), kept.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		timer, readable := read(e.Event)
		counts := readable && e.Shown() && e.Stream == room.OwnStream(e.Person)
		for _, state := range states {
			if counts && state == timer.State {
				state.index(tx).Put(e.Seq.Key(), nil)
			} else {
				state.index(tx).Delete(e.Seq.Key())
			}
		}
	}}
}

func (s State) index(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte{byte(s)}) }

func read(e room.Event) (Timer, bool) {
	timer, ok := room.KindOf[Timer](e.Kind).Read(e)
	timer.Event = e
	return timer, ok
}

// events returns all that are in the state. Two are of one timer if two of your machines changed it at once.
func (s State) events(tx *store.Tx) (all []Timer) {
	for key := range s.index(tx).Up(nil, nil) {
		if timer, ok := read(tx.At(store.ReadSeq(key)).Event); ok {
			all = append(all, timer)
		}
	}
	return all
}

// List returns the timers that are in any of some states, the earliest first. Of two changes at once, the later counts.
func List(tx *store.Tx, in ...State) []Timer {
	newest := map[room.ID]Timer{}
	requests := requested.events(tx)
	for _, state := range in {
		for _, timer := range state.events(tx) {
			if timer.Event.Compare(newest[timer.ID()].Event) > 0 {
				newest[timer.ID()] = timer.withRequests(requests)
			}
		}
	}
	return slices.SortedFunc(maps.Values(newest), func(a, b Timer) int { return cmp.Or(cmp.Compare(a.At, b.At), a.Event.Compare(b.Event)) })
}

// Pending lists the timers that have yet to fire, the next first.
func Pending(tx *store.Tx) []Timer { return List(tx, Waiting) }

func pending(tx *store.Tx, id room.ID) (Timer, bool) {
	for _, timer := range Pending(tx) {
		if timer.ID() == id {
			return timer, true
		}
	}
	return Timer{}, false
}

// OfAlert returns the reminder that a personal.Reminded event told of, unless that is done or has fired again since.
func OfAlert(tx *store.Tx, alert room.ID) (Timer, bool) {
	for _, timer := range List(tx, Waiting, Due) {
		if timer.Alert == alert {
			return timer, true
		}
	}
	return Timer{}, false
}

func own(tx *store.Tx, target room.ID) room.Header {
	return room.Header{Stream: room.OwnStream(tx.Me().ID), Target: target}
}

func (t Timer) draft(tx *store.Tx) room.Draft {
	if t.State == Waiting {
		return timed.Draft(own(tx, room.ID{}), t)
	}
	return kept.Draft(own(tx, room.ID{}), t)
}

// Set writes a new timer, once for a key.
func Set(tx *store.Tx, t Timer, key string) (_ Timer, err error) {
	t.Event, err = tx.Write(t.draft(tx).Keyed(key))
	return t, err
}

// Change writes a timer as it now is in place of what it was. It keeps its id, and this machine is the one to fire it.
// Of a message that another machine holds, the change is only requested.
func Change(tx *store.Tx, t Timer, key string) (Timer, error) {
	if t.isSentElsewhere(tx) {
		return request(tx, t, key)
	}
	t.Granted = 0
	return replace(tx, t, key)
}

// replace writes the new event before it deletes the old, so that no other machine sees the timer gone meanwhile.
func replace(tx *store.Tx, t Timer, key string) (Timer, error) {
	t.First = t.ID()
	t.Requested = 0
	t, err := Set(tx, t, key)
	if err != nil {
		return t, err
	}
	return t, endAll(tx, func(other Timer) bool { return t.isSame(other) && other.Event.ID != t.Event.ID }, states...)
}

// End deletes a timer, text and all.
func End(tx *store.Tx, t Timer) error {
	return endAll(tx, t.isSame, states...)
}

// undoTime is how long, at least, a reminder that is done can be brought back.
const undoTime = 24 * time.Hour

// ForgetDone deletes the reminders that were done too long ago to be brought back.
func ForgetDone(tx *store.Tx) error {
	return endAll(tx, func(done Timer) bool { return tx.Now().Sub(done.Event.Time()) > undoTime }, Done)
}

func endAll(tx *store.Tx, matches func(Timer) bool, in ...State) error {
	for _, state := range in {
		for _, timer := range state.events(tx) {
			if !matches(timer) {
				continue
			}
			if _, err := tx.Write(room.Deleted.Draft(own(tx, timer.Event.ID), struct{}{})); err != nil {
				return err
			}
		}
	}
	return nil
}
