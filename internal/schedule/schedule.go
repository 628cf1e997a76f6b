// Package schedule keeps reminders and messages to be sent later.
//
// A timer is an event in your own stream, so all your machines list it and any
// can cancel it. Only the one that set it fires it, in the transaction that
// deletes it, so it fires once whatever crashes. Its time is an instant, which a
// sleep or a change of the clocks cannot move.
//
// A change is a deletion and a new event with the same id in it. That is also how a reminder repeats, and how one that
// has fired is kept until it is done.
package schedule

import (
	"context"
	"fmt"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
)

// lookEvery bounds how late a timer is after a sleep, in which Go's timers stand still.
const lookEvery = 5 * time.Second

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
			left := all[i].Time().Sub(c.Store.Now())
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
	if !t.IsMessage() {
		return c.finish(t, func(tx *store.Tx) error { return remind(tx, t) })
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
		t.Text = fmt.Sprintf("This was not sent to %s (%v):\n%s", tx.Rules().Label(t.Send.Space, tx.Me().ID), refused, t.Text)
		return remind(tx, t)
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

// remind tells of a reminder, and keeps it as due. A repeating one waits for its next time after now, however many were
// missed, and what is due is a reminder of its own, which takes the place of that of the time before.
func remind(tx *store.Tx, t Timer) error {
	alert, err := insist(tx, personal.Reminded.Draft(own(tx, t.About), t.Text))
	if err != nil {
		return err
	}
	due := Timer{At: t.At, Text: t.Text, About: t.About, First: t.ID(), State: Due, Series: t.Series, Alert: alert.ID}
	if t.Repeat.IsSet() {
		due.First = alert.ID
		due.Series = t.ID()
		if err := endAll(tx, func(earlier Timer) bool { return earlier.Series == t.ID() }, Due); err != nil {
			return err
		}
		t.First = t.ID()
		t.At = t.Repeat.Next(tx.Now()).Unix()
		if _, err := insist(tx, t.draft(tx)); err != nil {
			return err
		}
	}
	_, err = insist(tx, due.draft(tx))
	return err
}

// insist writes an event even on a machine that is out of the team, whose clock would otherwise fail for ever.
func insist(tx *store.Tx, draft room.Draft) (room.Event, error) {
	draft.Insist = true
	return tx.Write(draft)
}
