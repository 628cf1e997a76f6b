package store

import (
	"bytes"
	"errors"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"
	bolt "go.etcd.io/bbolt"

	"teamroom/room"
)

const absorbBatch = 1000

// Absorb takes in all that can be read of another file of this machine's in
// this team, be it a backup or a damaged store: its events, and the rows of
// tables that have none here. Nothing here is lost, and what was deleted stays
// so. It returns how many events were new.
func (s *Store) Absorb(path string) (added int, err error) {
	db, err := openFile(path, bolt.Options{ReadOnly: true})
	if err != nil {
		return 0, err
	}
	defer db.Close()
	source := &Store{path: path, db: db}
	var last Seq
	err = source.View(func(tx *Tx) error {
		_, err := tx.format()
		return err
	})
	if err != nil && !errors.Is(err, ErrDamaged) {
		return 0, err
	}
	if err := s.Update(func(tx *Tx) error {
		_ = source.View(func(from *Tx) error { copyTables(tx, from); return nil }) // as far as they can be read
		return nil
	}); err != nil {
		return 0, err
	}
	_ = source.View(func(tx *Tx) error { last = tx.Last(); return nil })
	// Where the last event's number is lost too, a long run of nothing ends it.
	for from, more := Seq(1), true; more || from <= last; from += absorbBatch {
		events := source.salvage(from)
		more = len(events) > 0
		if err := s.Update(func(tx *Tx) error {
			added += tx.absorb(events)
			return nil
		}); err != nil {
			return added, err
		}
	}
	return added, nil
}

// salvage returns the sound events of a batch. Each is looked up by itself, so
// a damaged page costs only the events on it.
func (s *Store) salvage(from Seq) (events []room.Event) {
	_ = s.View(func(tx *Tx) error {
		for seq := from; seq < from+absorbBatch; seq++ {
			if e, err := tx.salvage(seq); err == nil {
				events = append(events, e)
			}
		}
		return nil
	})
	return events
}

func (tx *Tx) salvage(seq Seq) (_ room.Event, err error) {
	defer survive(&err, debug.SetPanicOnFault(true))
	e, err := decode(seq, tx.index(eventBucket).Get(seq.Key()))
	if err != nil {
		return room.Event{}, err
	}
	return room.Verify(e.Sealed)
}

func (tx *Tx) absorb(events []room.Event) int {
	team := tx.rules.Team
	events = slices.DeleteFunc(tx.unknown(events), func(e room.Event) bool { return e.Team != team && e.ID != team })
	next := tx.rules.With(events...)
	events = slices.DeleteFunc(events, func(e room.Event) bool { return !next.Keeps(e.Header) })
	before := tx.Last()
	tx.take(events, tx.rules.With(events...))
	for i, e := range events {
		if e.Device == tx.Device() {
			tx.outbox(e.Stream).Put((before + Seq(i) + 1).Key(), nil)
		}
	}
	return len(events)
}

func copyTables(to, from *Tx) {
	from.fail(from.bolt.ForEach(func(name []byte, b *bolt.Bucket) error {
		if table, ok := strings.CutPrefix(string(name), tablePrefix); !ok || strings.HasPrefix(table, Bound) {
			return nil
		}
		return b.ForEach(func(k, v []byte) error {
			if into := to.index(string(name)); into.Get(k) == nil && cbor.Wellformed(v) == nil {
				into.Put(bytes.Clone(k), bytes.Clone(v))
			}
			return nil
		})
	}))
}

// MarkRestored records that the store may lack some of what this machine did
// up to now, as it came from a backup or was refilled.
func (s *Store) MarkRestored() error {
	return s.Update(func(tx *Tx) error {
		tx.index(metaBucket).PutNumber([]byte("restored"), uint64(max(tx.clock(), room.Clock(tx.Now().UnixMicro()))))
		return nil
	})
}

// Restored is the clock of the last MarkRestored, or zero.
func (tx *Tx) Restored() room.Clock {
	return room.Clock(tx.index(metaBucket).Number([]byte("restored")))
}

// Seed stores events that this machine had before, from a record of its own.
func (s *Store) Seed(sealed []room.Sealed) error {
	events := make([]room.Event, len(sealed))
	for i, one := range sealed {
		var err error
		if events[i], err = room.Verify(one); err != nil {
			return err
		}
	}
	return s.Update(func(tx *Tx) error {
		tx.absorb(events)
		return nil
	})
}
