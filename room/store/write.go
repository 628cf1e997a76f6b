package store

import (
	"cmp"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
)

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
	tx.judge.adopt(tx, next)
	seq := tx.add(e)
	tx.outbox(e.Stream).Put(seq.Key(), nil)
	if d.Key != "" {
		tx.buckets.index(keyBucket).Put([]byte(d.Key), seq.Key())
	}
	return e, tx.buckets.err
}

// Written returns the event that was written with a key.
func (tx *Tx) Written(key string) (room.Event, bool) {
	if seq := ReadSeq(tx.buckets.index(keyBucket).Get([]byte(key))); seq != 0 {
		return tx.At(seq).Event, true
	}
	return room.Event{}, false
}

// Clock is the highest that this machine has seen in the team.
func (tx *Tx) Clock() room.Clock {
	return room.Clock(tx.buckets.index(metaBucket).Number([]byte("clock")))
}

// add stores a new event, and does what a deletion asks.
func (tx *Tx) add(event room.Event) Seq {
	e := Stored{Event: event, Seq: tx.Last() + 1, Held: tx.rules.Judge(event)}
	if !e.Subject().IsZero() {
		if _, deleted := tx.Deletion(event); deleted {
			e.Body = nil
		}
	}
	tx.indexID(e)
	tx.Set(e.Stream).add(e)
	if e.Clock > tx.Clock() {
		tx.buckets.index(metaBucket).PutNumber([]byte("clock"), uint64(e.Clock))
	}
	if e.IsRule() {
		tx.buckets.index(ruleBucket).Put(e.Seq.Key(), nil)
	}
	if e.Kind == room.Edited.Kind() || e.Kind == room.Deleted.Kind() {
		tx.buckets.index(subjectBucket).Put(slices.Concat(e.Target[:], e.Seq.Key()), nil)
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
			tx.eraseBody(e)
		}
	}
}

func (tx *Tx) eraseBody(e Stored) {
	e.Body = nil
	tx.record(e)
	tx.erased = append(tx.erased, e.Seq)
	tx.buckets.setScrubState(scrubDue)
}

// Forget erases on this machine all that was said in a stream. The headers stay, so that it is not fetched again.
// Rows that were deleted with it leave the file too, even if the stream has no message.
func (tx *Tx) Forget(stream room.Stream) {
	tx.buckets.setScrubState(scrubDue)
	for _, e := range slices.Collect(tx.InOrder(stream, nil)) {
		if !e.Subject().IsZero() && !e.Erased() {
			tx.eraseBody(e)
		}
	}
}
