package schedule

import (
	"cmp"
	"fmt"

	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
)

// This file changes a message that another of your machines is to send. That one may be out of reach and send it
// meanwhile, so it stays the only sender, and is asked to make the change.

// isSentElsewhere reports whether the timer is a message that another machine holds, which is still in the team.
func (t Timer) isSentElsewhere(tx *store.Tx) bool {
	return t.IsMessage() && t.Event.Device != tx.Device() && tx.Rules().Active(t.Event.Device)
}

// request asks the machine that holds a message to give it the text and the time that t has.
func request(tx *store.Tx, t Timer, key string) (Timer, error) {
	if err := endAll(tx, t.isSame, requested); err != nil {
		return t, err
	}
	_, err := Set(tx, Timer{At: t.At, Text: t.Text, Send: t.Send, First: t.ID(), State: requested}, key)
	t.Requested = tx.Clock()
	return t, err
}

// withRequests returns a message as the newest of some requests would have it, unless it was changed after that.
func (t Timer) withRequests(requests []Timer) Timer {
	for _, asked := range requests {
		if t.isSame(asked) && asked.Event.Clock > max(t.Requested, cmp.Or(t.Granted, t.Event.Clock)) {
			t.At = asked.At
			t.Text = asked.Text
			t.Requested = asked.Event.Clock
		}
	}
	return t
}

// grant makes the change that was requested of a message which this machine holds.
func grant(tx *store.Tx, t Timer) error {
	t.Granted = t.Requested
	_, err := replace(tx, t, "")
	return err
}

// missedRequests returns this machine's requests whose messages are gone.
func missedRequests(tx *store.Tx) (missed []Timer) {
	for _, asked := range requested.events(tx) {
		if _, waits := pending(tx, asked.ID()); !waits && asked.Event.Device == tx.Device() {
			missed = append(missed, asked)
		}
	}
	return missed
}

// tellMissed deletes the requests that came too late, and gives their texts back as reminders.
func tellMissed(tx *store.Tx) error {
	for _, asked := range missedRequests(tx) {
		if _, err := insist(tx, room.Deleted.Draft(own(tx, asked.Event.ID), struct{}{})); err != nil {
			return err
		}
		words := fmt.Sprintf("Your message to %s was sent or cancelled without this change:\n%s",
			tx.Rules().Label(asked.Send.Space, tx.Me().ID), asked.Text)
		if _, err := insist(tx, personal.Reminded.Draft(own(tx, room.ID{}), words)); err != nil {
			return err
		}
	}
	return nil
}
