package store

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
)

// horizon is how far ahead of this machine an event's clock may be. Without a
// bound, one event could use up the team's clock.
const horizon = 10 * 365 * 24 * time.Hour

// Write signs and stores one event, in a transaction of its own.
func (s *Store) Write(d room.Draft) (e room.Event, err error) {
	err = s.Update(func(tx *Tx) error {
		e, err = tx.Write(d)
		return err
	})
	return e, err
}

// Write signs and stores an event. One that would not count is refused, unless
// the draft insists. If its key was written before, the earlier event is returned.
func (tx *Tx) Write(d room.Draft) (room.Event, error) {
	if e, ok := tx.Written(d.Key); ok {
		return e, nil
	}
	if err := tx.rules.Outdated(); err != nil {
		return room.Event{}, err
	}
	d.Team, d.Person, d.Wall = tx.rules.Team, tx.Me().ID, tx.Now().UnixMicro()
	d.Clock = max(room.Clock(d.Wall), tx.Clock()+1)
	e, err := room.Seal(tx.store.options.Key, d)
	if err != nil {
		return room.Event{}, err
	}
	next := tx.rules.With(e)
	if v := next.Judge(e); v != rules.Counts && !d.Insist {
		return room.Event{}, cmp.Or(tx.rules.Departure(tx.Device()), v.Err())
	}
	tx.adopt(next)
	seq := tx.add(e)
	tx.outbox(e.Stream).Put(seq.Key(), nil)
	if d.Key != "" {
		tx.index(keyBucket).Put([]byte(d.Key), seq.Key())
	}
	return e, tx.err
}

// Written returns the event that was written with a key.
func (tx *Tx) Written(key string) (room.Event, bool) {
	if seq := ReadSeq(tx.index(keyBucket).Get([]byte(key))); seq != 0 {
		return tx.At(seq).Event, true
	}
	return room.Event{}, false
}

// Ingest stores the events that a device sent. An unsound event
// fails them all. It returns how many were sound but left, which rules or a
// deletion that have yet to arrive may change. If added is set, it gets the
// ids of the new events before any reader can see them.
func (s *Store) Ingest(from room.DeviceID, sealed []room.Sealed, added func([]room.ID)) (left int, err error) {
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
	err = s.Update(func(tx *Tx) error {
		events = tx.unknown(events)
		taken, next := tx.rules.Taken(from, events)
		taken = tx.explained(taken)
		left += len(events) - len(taken)
		if ids := tx.take(taken, next); added != nil {
			added(ids)
		}
		return nil
	})
	return left, err
}

// unknown returns, in order and once each, the events that are not stored.
func (tx *Tx) unknown(events []room.Event) []room.Event {
	slices.SortFunc(events, room.Event.Compare)
	events = slices.CompactFunc(events, func(a, b room.Event) bool { return a.ID == b.ID })
	return slices.DeleteFunc(events, func(e room.Event) bool { return tx.Has(e.ID) })
}

// explained drops the events that have no body and no deletion to say why.
func (tx *Tx) explained(events []room.Event) []room.Event {
	deletions := slices.DeleteFunc(slices.Clone(events), func(e room.Event) bool { return e.Kind != room.Deleted.Kind() })
	return slices.DeleteFunc(events, func(e room.Event) bool {
		if !e.Erased() {
			return false
		}
		_, deleted := tx.Deletion(e)
		return !deleted && !slices.ContainsFunc(deletions, func(d room.Event) bool { return d.Erases(e) })
	})
}

// take stores new events, under the rules that there are with them.
func (tx *Tx) take(events []room.Event, next *rules.State) []room.ID {
	tx.adopt(next)
	ids := make([]room.ID, len(events))
	for i, e := range events {
		tx.add(e)
		ids[i] = e.ID
	}
	return ids
}

// Clock is the highest that this machine has seen in the team.
func (tx *Tx) Clock() room.Clock { return room.Clock(tx.index(metaBucket).Number([]byte("clock"))) }

// add stores a new event, and does what a deletion asks.
func (tx *Tx) add(event room.Event) Seq {
	e := Stored{Event: event, Seq: tx.Last() + 1, Held: tx.rules.Judge(event)}
	if !e.Subject().IsZero() {
		if _, deleted := tx.Deletion(event); deleted {
			e.Body = nil
		}
	}
	tx.index(idBucket).Put(e.ID[:], e.Seq.Key())
	tx.Set(e.Stream).add(e)
	if e.Clock > tx.Clock() {
		tx.index(metaBucket).PutNumber([]byte("clock"), uint64(e.Clock))
	}
	if e.IsRule() {
		tx.index(ruleBucket).Put(e.Seq.Key(), nil)
	}
	if e.Kind == room.Edited.Kind() || e.Kind == room.Deleted.Kind() {
		tx.index(subjectBucket).Put(slices.Concat(e.Target[:], e.Seq.Key()), nil)
	}
	tx.record(e)
	if e.Kind == room.Deleted.Kind() {
		tx.erase(event)
	}
	return e.Seq
}

func (tx *Tx) erase(deletion room.Event) {
	victims := tx.about(deletion.Target)
	if message, ok := tx.Event(deletion.Target); ok {
		victims = append(victims, message)
	}
	for _, e := range victims {
		if deletion.Erases(e.Event) && !e.Erased() {
			e.Body = nil
			tx.record(e)
			tx.index(metaBucket).PutNumber([]byte("erased"), 1)
		}
	}
}

// Forget erases on this machine all that was said in a stream. The headers stay, so that it is not fetched again.
func (tx *Tx) Forget(stream room.Stream) {
	for _, e := range slices.Collect(tx.InOrder(stream, nil)) {
		if !e.Subject().IsZero() && !e.Erased() {
			e.Body = nil
			tx.record(e)
			tx.index(metaBucket).PutNumber([]byte("erased"), 1)
		}
	}
}
