// Package schedule keeps reminders and messages to be sent later.
//
// A timer is an event in your own stream, so all your machines list it and any
// can cancel it. Only the one that set it fires it, in the transaction that
// deletes it, so it fires once whatever crashes. Its time is an instant, which a
// sleep or a change of the clocks cannot move.
package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	viewName = "timers"
	// lookEvery bounds how late a timer is after a sleep, in which Go's timers stand still.
	lookEvery = 5 * time.Second
)

const timed room.KindOf[Timer] = "own.timer"

// Timer is a reminder, or with Send a message to be sent. About is the message that either is for, if any.
type Timer struct {
	At    int64      `cbor:"1,keyasint"` // Unix seconds
	Text  string     `cbor:"2,keyasint,omitempty"`
	About room.ID    `cbor:"3,keyasint,omitzero"`
	Send  talk.Where `cbor:"4,keyasint,omitzero"`

	Event room.Event `cbor:"-"`
}

// View indexes the timers that are neither fired nor cancelled.
func View() store.View {
	return store.View{Name: viewName, Version: 1, Kinds: []room.Kind{timed.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		if e.Shown() && e.Stream == room.OwnStream(e.Person) {
			tx.View(viewName).Put(e.Seq.Key(), nil)
		} else {
			tx.View(viewName).Delete(e.Seq.Key())
		}
	}}
}

func own(tx *store.Tx, target room.ID) room.Header {
	return room.Header{Stream: room.OwnStream(tx.Me().ID), Target: target}
}

// Set writes a timer, once for a key.
func Set(tx *store.Tx, t Timer, key string) (_ Timer, err error) {
	t.Event, err = tx.Write(timed.Draft(own(tx, room.ID{}), t).Keyed(key))
	return t, err
}

// Pending lists the timers, the next first.
func Pending(tx *store.Tx) (all []Timer) {
	for key := range tx.View(viewName).Up(nil, nil) {
		e := tx.At(store.ReadSeq(key))
		if t, ok := timed.Read(e.Event); ok {
			t.Event = e.Event
			all = append(all, t)
		}
	}
	slices.SortStableFunc(all, func(a, b Timer) int { return cmp.Compare(a.At, b.At) })
	return all
}

// End deletes a timer, text and all.
func End(tx *store.Tx, t Timer) error {
	_, err := tx.Write(room.Deleted.Draft(own(tx, t.Event.ID), struct{}{}))
	return err
}

// Clock fires one team's timers.
type Clock struct {
	Store *store.Store
	// Send writes a timer's message as its owner would have.
	Send func(*store.Tx, Timer) error
	// Settled reports whether nothing is known to be on its way in a stream.
	Settled func(room.Stream) bool
}

// Run fires this machine's timers until ctx ends.
func (c Clock) Run(ctx context.Context) error {
	for {
		next, own := c.Store.Changed().Next(), room.OwnStream(c.Store.Me().ID)
		all, err := store.Read(c.Store, Pending)
		if err != nil {
			return err
		}
		var due <-chan time.Time
		if i := slices.IndexFunc(all, func(t Timer) bool { return t.Event.Device == c.Store.Device() }); i >= 0 {
			left := time.Unix(all[i].At, 0).Sub(c.Store.Now())
			// Another of your machines may have cancelled it while this one was off.
			if left <= 0 && c.Settled(own) {
				if err := c.fire(all[i]); err != nil {
					return err
				}
				continue
			}
			if left <= 0 || left > lookEvery {
				left = lookEvery
			}
			due = time.After(left)
		}
		select {
		case <-next:
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

// fire sends a timer's message, or reminds of its text.
func (c Clock) fire(t Timer) error {
	if t.Send.Space.IsZero() {
		return c.finish(t, func(tx *store.Tx) error { return remind(tx, t.About, t.Text) })
	}
	var refused error
	err := c.finish(t, func(tx *store.Tx) error {
		refused = c.Send(tx, t)
		return refused
	})
	if refused == nil {
		return err
	}
	// Send may have written the message before it failed. That transaction is rolled back, and this is another.
	return c.finish(t, func(tx *store.Tx) error {
		return remind(tx, t.About, fmt.Sprintf("This was not sent to %s (%v):\n%s", tx.Rules().Label(t.Send.Space, tx.Me().ID), refused, t.Text))
	})
}

// finish deletes a timer and acts on it in one transaction, unless it has been cancelled.
func (c Clock) finish(t Timer, act func(*store.Tx) error) error {
	return c.Store.Update(func(tx *store.Tx) error {
		if e, _ := tx.Event(t.Event.ID); e.Erased() {
			return nil
		}
		if err := End(tx, t); err != nil {
			return err
		}
		return act(tx)
	})
}

func remind(tx *store.Tx, about room.ID, text string) error {
	reminder := personal.Reminded.Draft(own(tx, about), text)
	reminder.Insist = true
	_, err := tx.Write(reminder)
	return err
}
