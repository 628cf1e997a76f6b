// Package schedule keeps reminders and messages to be sent later.
//
// A timer is an event in your own stream, so all your machines list it and any
// can cancel it. Only the one that set it fires it, in the transaction that
// deletes it, so it fires once whatever crashes. Its time is an instant, which a
// sleep or a change of the clocks cannot move.
//
// A change is a deletion and a new event with the same id in it. That is also how a reminder repeats, and how one that
// has fired is kept until it is done. A message is changed only by the machine that holds it, which the others ask to.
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
		changed := c.Store.Changed().Next()
		wait, err := c.step()
		if err != nil {
			return err
		}
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(min(wait, lookEvery))
		}
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

// step does the next thing that is this machine's to do, and so changes the store. With nothing to do yet, it returns how long
// to wait, or zero to wait only for a change.
func (c Clock) step() (time.Duration, error) {
	var held, missed []Timer
	err := c.Store.View(func(tx *store.Tx) error {
		held = slices.DeleteFunc(Pending(tx), func(t Timer) bool { return t.Event.Device != tx.Device() })
		missed = missedRequests(tx)
		return nil
	})
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(held, func(t Timer) bool { return t.Requested != 0 }); i >= 0 && c.Store.Rules().Active(c.Store.Device()) {
		return lookEvery, c.ifUnchanged(held[i], func(tx *store.Tx) error { return grant(tx, held[i]) })
	}
	if len(missed) == 0 {
		if len(held) == 0 {
			return 0, nil
		}
		if left := held[0].Time().Sub(c.Store.Now()); left > 0 {
			return left, nil
		}
	}
	// Another of your machines may have cancelled or changed a timer while this one was off.
	if !c.Settled(room.OwnStream(c.Store.Me().ID)) {
		return lookEvery, nil
	}
	if len(missed) > 0 {
		return lookEvery, c.Store.Update(tellMissed)
	}
	return lookEvery, c.fire(held[0])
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

// finish deletes a timer and acts on it in one transaction, unless it has been cancelled or changed.
func (c Clock) finish(t Timer, act func(*store.Tx) error) error {
	return c.ifUnchanged(t, func(tx *store.Tx) error {
		if err := End(tx, t); err != nil {
			return err
		}
		return act(tx)
	})
}

// ifUnchanged runs a transaction if a timer still waits as it did when it was read.
func (c Clock) ifUnchanged(t Timer, act func(*store.Tx) error) error {
	return c.Store.Update(func(tx *store.Tx) error {
		if now, _ := pending(tx, t.ID()); now.Event.ID != t.Event.ID || now.Requested != t.Requested {
			return nil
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
