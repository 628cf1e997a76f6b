package store

import (
	"fmt"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
)

// horizon is how far ahead of this machine an event's clock may be. Without a
// bound, one event could use up the team's clock.
const horizon = 10 * 365 * 24 * time.Hour

// Ingest stores the events that a device sent. An unsound event
// fails them all. It returns how many were sound but left, which rules or a
// deletion that have yet to arrive may change. If added is set, it gets the
// ids of the new events before any reader can see them.
func (s *Store) Ingest(from room.DeviceID, sealed []room.Sealed, added func([]room.ID)) (left int, err error) {
	return s.ingest(s.Update, from, sealed, added)
}

// IngestBulk is Ingest for one of many large batches. FinishBulk should follow the last of them.
func (s *Store) IngestBulk(from room.DeviceID, sealed []room.Sealed, added func([]room.ID)) (left int, err error) {
	return s.ingest(s.UpdateBulk, from, sealed, added)
}

// updater is Update or UpdateBulk.
type updater func(func(*Tx) error) error

func (s *Store) ingest(update updater, from room.DeviceID, sealed []room.Sealed, added func([]room.ID)) (left int, err error) {
	team, limit := s.Rules().Team, room.Clock(s.Now().Add(horizon).UnixMicro())
	events := make([]room.Event, 0, len(sealed))
	verified, err := room.VerifyAll(sealed)
	if err != nil {
		return 0, err
	}
	for _, e := range verified {
		switch {
		case e.Live || e.Team != team && e.ID != team:
			return 0, fmt.Errorf("event %s is not for this team's store", e.ID.Short())
		case e.Clock > limit || e.Erased() && e.Subject().IsZero():
			left++
		default:
			events = append(events, e)
		}
	}
	err = update(func(tx *Tx) error {
		batch := newIngestBatch(tx, events)
		unknown := len(batch.events)
		batch.keepTakenFrom(tx, from)
		left += unknown - len(batch.events)
		ids := batch.store(tx)
		if added != nil {
			added(ids)
		}
		return nil
	})
	return left, err
}

// ingestBatch is events on their way into the store, from a peer or from another file.
type ingestBatch struct {
	// events is in the room's order, and has none that is stored.
	events []room.Event
	// rules is those that hold with the events. Either keep method sets it.
	rules *rules.State
}

// newIngestBatch returns a batch of those of some events that are not stored, once each.
func newIngestBatch(tx *Tx, events []room.Event) *ingestBatch {
	slices.SortFunc(events, room.Event.Compare)
	events = slices.CompactFunc(events, func(a, b room.Event) bool { return a.ID == b.ID })
	return &ingestBatch{events: slices.DeleteFunc(events, func(e room.Event) bool { return tx.Has(e.ID) })}
}

// keepTakenFrom keeps the events that the rules take from a device, but for those that have no body and no deletion to say why.
func (batch *ingestBatch) keepTakenFrom(tx *Tx, from room.DeviceID) {
	batch.events, batch.rules = rules.Taken(tx.rules, from, batch.events)
	deletions := slices.DeleteFunc(slices.Clone(batch.events), func(e room.Event) bool { return e.Kind != room.Deleted.Kind() })
	batch.events = slices.DeleteFunc(batch.events, func(e room.Event) bool {
		if !e.Erased() {
			return false
		}
		_, deleted := tx.Deletion(e)
		return !deleted && !slices.ContainsFunc(deletions, func(d room.Event) bool { return d.Erases(e) })
	})
}

// keepAdmitted keeps the events of this team that are from a device which was ever admitted.
func (batch *ingestBatch) keepAdmitted(tx *Tx) {
	team := tx.rules.Team
	batch.events = slices.DeleteFunc(batch.events, func(e room.Event) bool { return e.Team != team && e.ID != team })
	withAll := tx.rules.With(batch.events...)
	batch.events = slices.DeleteFunc(batch.events, func(e room.Event) bool { return !withAll.Keeps(e.Header) })
	batch.rules = tx.rules.With(batch.events...)
}

// store puts the batch's rules in force, adds its events, and returns their ids.
func (batch *ingestBatch) store(tx *Tx) []room.ID {
	tx.judge.adopt(tx, batch.rules)
	ids := make([]room.ID, len(batch.events))
	for i, e := range batch.events {
		tx.add(e)
		ids[i] = e.ID
	}
	return ids
}

// absorb stores events that this machine had before, and counts those that were new.
// Its own go in the outbox, as no other machine is known to have them.
func absorb(tx *Tx, events []room.Event) int {
	batch := newIngestBatch(tx, events)
	batch.keepAdmitted(tx)
	before := tx.Last()
	batch.store(tx)
	for i, e := range batch.events {
		if e.Device == tx.Device() {
			tx.outbox(e.Stream).Put((before + Seq(i) + 1).Key(), nil)
		}
	}
	return len(batch.events)
}
