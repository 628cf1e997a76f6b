// Package notify decides, from your settings alone, what is worth interrupting you for, and tells you on the desktop,
// through a terminal or by a push. It has the commands for those settings, and the inbox.
package notify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// A conversation's news waits for gatherTime of quiet, and at most maxGather,
	// so that a burst is told of once. What you read meanwhile is not told at all.
	gatherTime, maxGather = time.Second, 5 * time.Second
	// burstGap is the silence that ends a burst which you have not read.
	burstGap = 2 * time.Minute
	// oldNews is the age past which a message is not told of, as on a new machine.
	oldNews = 7 * 24 * time.Hour

	titleColumns = 80
	bodyColumns  = 200
	// bodyBytes is how much of a long text is looked at to fill those columns.
	bodyBytes = 2000
)

// Alert is a notification. Its text is clean.
type Alert struct {
	Title, Body string
	// Aimed says that it is for you, and not just of a space that tells you of all.
	Aimed bool
}

// Watcher finds one team's alerts.
type Watcher struct {
	Store *store.Store
	// CaughtUp reports whether no more of a stream is known to be on its way.
	CaughtUp func(room.Stream) bool
	// IsBusy reports whether alerts are held. They are delivered once it no longer does.
	IsBusy func(*store.Tx) bool
	// Cards returns what waits for the owner.
	Cards   func() []room.Card
	Deliver func(Alert)

	// position is how far the change log has been read.
	position store.Seq
	// pendingFrom is where it was before the oldest change that is still to be told, and isSaved says that heldFrom has that.
	pendingFrom store.Seq
	isSaved     bool

	bursts map[room.SpaceID]*burst
	// singles is the reminders and the admissions, each of which has an alert of its own.
	singles []store.Seq
	// waitingCards has the ids of those that were waiting at the last look.
	waitingCards map[string]bool
}

// Run watches until ctx ends. After a failure it can be run again, and goes on where it was.
func (w *Watcher) Run(ctx context.Context) error {
	if w.bursts == nil {
		if err := w.Store.View(w.findStart); err != nil {
			return err
		}
		w.bursts = map[room.SpaceID]*burst{}
	}
	for {
		changed := w.Store.Changed().Next()
		if err := w.look(); err != nil {
			return err
		}
		var due <-chan time.Time
		if w.isGathering() {
			due = time.After(gatherTime / 4)
		}
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *Watcher) isGathering() bool {
	for _, b := range w.bursts {
		if len(b.untold) > 0 && time.Since(b.first) <= maxGather {
			return true
		}
	}
	return false
}

// look takes in what is new, and delivers the alerts that are due.
func (w *Watcher) look() error {
	if !w.hasPending() {
		w.pendingFrom = w.position
	}
	busy, err := w.readChanges()
	if err != nil {
		return err
	}
	if busy {
		return w.saveHeld()
	}
	cards := w.Cards()
	alerts, err := w.dueAlerts(cards)
	if err != nil {
		return err
	}
	for _, alert := range append(alerts, w.cardAlerts(cards)...) {
		alert.Title = text.Clip(alert.Title, titleColumns)
		alert.Body = text.Clip(alert.Body[:min(len(alert.Body), bodyBytes)], bodyColumns)
		w.Deliver(alert)
	}
	return w.forgetHeld()
}

// readChanges reads the change log to its end, and reports whether the owner is busy.
func (w *Watcher) readChanges() (busy bool, err error) {
	for more := true; more && err == nil; {
		err = w.Store.View(func(tx *store.Tx) error {
			for change := range tx.Changes(w.position) {
				w.position = change.Position
				w.note(tx, change)
			}
			more = w.position < tx.Position()
			busy = w.IsBusy(tx)
			return nil
		})
	}
	return busy, err
}

// dueAlerts returns those of the singles, and of the bursts that have been gathered.
func (w *Watcher) dueAlerts(cards []room.Card) ([]Alert, error) {
	var due []room.SpaceID
	for space, b := range w.bursts {
		if b.isGathered() && w.CaughtUp(room.TalkIn(space)) {
			due = append(due, space)
		}
	}
	return store.Read(w.Store, func(tx *store.Tx) []Alert {
		var alerts []Alert
		for _, space := range due {
			rings := slices.ContainsFunc(cards, func(card room.Card) bool { return card.Rings && card.Space == space })
			if alert, found := w.bursts[space].takeAlert(tx, rings); found {
				alerts = append(alerts, alert)
			}
		}
		for _, arrival := range w.singles {
			alerts = append(alerts, singleAlert(tx, tx.At(arrival)))
		}
		w.singles = nil
		return alerts
	})
}

// singleAlert returns the alert for a reminder, or for someone's joining with the owner's invite.
func singleAlert(tx *store.Tx, event store.Stored) Alert {
	if admission, isAdmission := rules.Admitted.Read(event.Event); isAdmission {
		device, _ := tx.Rules().Device(admission.Consent.Device)
		title := tx.Rules().Handle(device.Person) + " joined " + tx.Rules().Name
		return Alert{Title: title, Body: admission.Consent.Login + " used your invite.", Aimed: true}
	}
	words, _ := personal.Reminded.Read(event.Event)
	about, _ := talk.Get(tx, event.Target) // most are about no message
	return Alert{Title: "Reminder", Body: cmp.Or(words, about.Text), Aimed: true}
}

// cardAlerts returns one for each card that has begun to wait since the last look.
func (w *Watcher) cardAlerts(cards []room.Card) []Alert {
	var alerts []Alert
	waiting := map[string]bool{}
	for _, card := range cards {
		waiting[card.ID] = card.Waiting
		if card.Waiting && !card.Notified && !w.waitingCards[card.ID] {
			alerts = append(alerts, Alert{Title: card.Title, Body: card.Body, Aimed: true})
		}
	}
	w.waitingCards = waiting
	return alerts
}

// note adds a change to the singles or to its space's burst, if the owner wants to be told of it.
func (w *Watcher) note(tx *store.Tx, change store.Change) {
	if change.Op != store.Shown || !isWanted(tx, change.Stored) {
		return
	}
	if change.Kind == personal.Reminded.Kind() || change.Kind == rules.Admitted.Kind() {
		w.singles = append(w.singles, change.Seq)
		return
	}
	space := change.Stream.Space
	aimed := personal.ReasonFor(tx, change.Seq) != ""
	if w.bursts[space] == nil || w.bursts[space].endsBefore(tx, aimed) {
		w.bursts[space] = &burst{first: time.Now()}
	}
	w.bursts[space].add(change.Seq, aimed)
}

// isWanted reports whether the owner's settings have an event notify them.
func isWanted(tx *store.Tx, event store.Stored) bool {
	if event.Clock < room.Clock(tx.Now().Add(-oldNews).UnixMicro()) {
		return false
	}
	if event.Kind == rules.Admitted.Kind() {
		return event.Device == tx.Device()
	}
	reason := personal.ReasonFor(tx, event.Seq)
	if reason == personal.Reminder {
		return true
	}
	if event.Kind != room.Said.Kind() || !personal.IsUnread(tx, talk.WhereOf(event.Header), event.Seq) {
		return false
	}
	space := event.Stream.Space
	level := personal.Level.Get(tx, space)
	if level == personal.Nothing || personal.Muted.Holds(tx, space) || personal.Muted.Holds(tx, event.Person) {
		return false
	}
	return reason != "" || level == personal.All && event.Agent == "" && !tx.Rules().Left(tx.Me().ID, space)
}
