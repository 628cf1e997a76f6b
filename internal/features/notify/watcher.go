// Package notify decides, from your settings alone, what is worth interrupting
// you for, and tells you on the desktop or through a terminal.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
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
	// Cards returns what waits for the owner.
	Cards   func() []room.Card
	Deliver func(Alert)

	position  store.Seq
	bursts    map[room.SpaceID]*burst
	reminders []store.Seq
	cards     map[string]bool
}

// burst is a run of news in one space.
type burst struct {
	untold      []store.Seq
	told        []store.Seq
	first, last time.Time
	// aimed says that some of it was for you, and not just said.
	aimed bool
}

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) (err error) {
	if w.bursts == nil {
		w.bursts = map[room.SpaceID]*burst{}
		if w.position, err = store.Read(w.Store, (*store.Tx).Position); err != nil {
			return err
		}
	}
	for {
		next := w.Store.Changed().Next()
		if err := w.look(); err != nil {
			return err
		}
		var due <-chan time.Time
		for _, b := range w.bursts {
			if len(b.untold) > 0 && time.Since(b.first) <= maxGather {
				due = time.After(gatherTime / 4)
			}
		}
		select {
		case <-next:
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *Watcher) look() error {
	var paused bool
	for more := true; more; {
		if err := w.Store.View(func(tx *store.Tx) error {
			for change := range tx.Changes(w.position) {
				w.position = change.Position
				w.note(tx, change)
			}
			more, paused = w.position < tx.Position(), personal.Paused.Holds(tx, room.ID{})
			return nil
		}); err != nil {
			return err
		}
	}
	if paused {
		return nil
	}
	var ripe []room.SpaceID
	cards := w.Cards()
	for space, b := range w.bursts {
		if len(b.untold) > 0 && (time.Since(b.last) >= gatherTime || time.Since(b.first) >= maxGather) && w.CaughtUp(room.TalkIn(space)) {
			ripe = append(ripe, space)
		}
	}
	alerts, err := store.Read(w.Store, func(tx *store.Tx) (alerts []Alert) {
		for _, space := range ripe {
			rings := slices.ContainsFunc(cards, func(c room.Card) bool { return c.Rings && c.Space == space })
			alerts = append(alerts, w.bursts[space].alert(tx, rings)...)
		}
		for _, seq := range w.reminders {
			e := tx.At(seq)
			words, _ := personal.Reminded.Read(e.Event)
			about, _ := talk.Get(tx, e.Target)
			alerts = append(alerts, Alert{"Reminder", cmp.Or(words, about.Text), true})
		}
		w.reminders = nil
		return alerts
	})
	waiting := map[string]bool{}
	for _, card := range cards {
		if waiting[card.ID] = card.Waiting; card.Waiting && !w.cards[card.ID] {
			alerts = append(alerts, Alert{card.Title, card.Body, true})
		}
	}
	w.cards = waiting
	for _, a := range alerts {
		w.Deliver(Alert{text.Clip(a.Title, 80), text.Clip(a.Body[:min(len(a.Body), 2000)], 200), a.Aimed})
	}
	return err
}

func (w *Watcher) note(tx *store.Tx, c store.Change) {
	if c.Op != store.Shown || !wanted(tx, c.Stored) {
		return
	}
	if c.Kind == personal.Reminded.Kind() {
		w.reminders = append(w.reminders, c.Seq)
		return
	}
	b, aimed := w.bursts[c.Stream.Space], personal.ReasonFor(tx, c.Seq) != ""
	if b == nil || aimed && !b.aimed || len(b.untold) == 0 && (time.Since(b.last) > burstGap || len(unread(tx, b.told)) == 0) {
		b = &burst{first: time.Now()}
		w.bursts[c.Stream.Space] = b
	}
	if b.last, b.aimed = time.Now(), b.aimed || aimed; aimed == b.aimed && len(b.told) == 0 && len(b.untold) < personal.MaxUnread {
		b.untold = append(b.untold, c.Seq)
	}
}

// wanted reports whether your settings have an event notify you.
func wanted(tx *store.Tx, e store.Stored) bool {
	reason, space := personal.ReasonFor(tx, e.Seq), e.Stream.Space
	switch level := personal.Level.Get(tx, space); {
	case reason == personal.Reminder:
		return e.Clock > room.Clock(tx.Now().Add(-oldNews).UnixMicro())
	case e.Kind != room.Said.Kind() || !personal.IsUnread(tx, talk.WhereOf(e.Header), e.Seq) || e.Clock < room.Clock(tx.Now().Add(-oldNews).UnixMicro()):
		return false
	case level == personal.Nothing || personal.Muted.Holds(tx, space) || personal.Muted.Holds(tx, e.Person):
		return false
	default:
		return reason != "" || level == personal.All && e.Agent == "" && !tx.Rules().Left(tx.Me().ID, space)
	}
}

func unread(tx *store.Tx, arrivals []store.Seq) (messages []talk.Message) {
	for _, seq := range arrivals {
		if m, ok := talk.Read(tx, tx.At(seq)); ok && personal.IsUnread(tx, talk.WhereOf(m.Header), seq) {
			messages = append(messages, m)
		}
	}
	return messages
}

// alert tells of what is untold. Where a call rings, its card has said what its notice would.
func (b *burst) alert(tx *store.Tx, rings bool) []Alert {
	messages := slices.DeleteFunc(unread(tx, b.untold), func(m talk.Message) bool { return rings && m.Notice && m.Agent == "" })
	if b.untold = nil; len(messages) == 0 {
		return nil
	}
	state, newest := tx.Rules(), slices.MaxFunc(messages, talk.Compare)
	title, body := newest.Author(state), newest.Text
	if place := state.Label(newest.Stream.Space, tx.Me().ID); place != "@"+title {
		title += " in " + place
	}
	if len(messages) > 1 {
		title += fmt.Sprintf(" (%d new)", len(messages))
	}
	if body == "" && len(newest.Files) > 0 {
		body = newest.Files[0].Name
	}
	b.told = []store.Seq{newest.Seq}
	return []Alert{{title, body, b.aimed}}
}
