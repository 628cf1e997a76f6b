package store

import (
	"bytes"
	"errors"
	"iter"
	"os"
	"slices"
	"strings"
	"syscall"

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
	if db, err := openFile(path, bolt.Options{ReadOnly: true}); err == nil {
		source := &Store{path: path, db: db}
		if err := errors.Join(s.Update(func(tx *Tx) error {
			_ = source.View(func(from *Tx) error { copyTables(tx, from); return nil }) // as far as they can be read
			return nil
		}), db.Close()); err != nil {
			return 0, err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return 0, err
	}
	raw, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return 0, err
	}
	defer func() { _ = syscall.Munmap(raw) }()
	var events []room.Event
	flush := func() {
		if err == nil {
			err = s.Update(func(tx *Tx) error { added += tx.absorb(events); return nil })
		}
		events = nil
	}
	// Rules go first, as they say whose events are kept.
	for _, ofRules := range []bool{true, false} {
		for e := range carve(raw, ofRules) {
			if events = append(events, e); !ofRules && len(events) == absorbBatch {
				flush()
			}
		}
		flush()
	}
	return added, err
}

// carve yields a file's sound rules, or its other events. It finds records by
// how they begin, and so needs none of the pages that lead to them.
func carve(file []byte, ofRules bool) iter.Seq[room.Event] {
	return func(yield func(room.Event) bool) {
		for rest, found := file, true; found; {
			var sealed room.Sealed
			// A record is an array of two, whose first is an array of three.
			if _, rest, found = bytes.Cut(rest, []byte{0x82}); len(rest) < 2 || rest[0] != 0x83 || rest[1]|1 != 0x59 {
				continue
			}
			if _, err := cbor.UnmarshalFirst(rest, &sealed); err != nil {
				continue
			}
			if e, err := room.Parse(sealed); err == nil && e.IsRule() == ofRules && !e.Live {
				if _, err := room.Verify(sealed); err == nil && !yield(e) {
					return
				}
			}
		}
	}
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
		tx.index(metaBucket).PutNumber([]byte("restored"), uint64(max(tx.Clock(), room.Clock(tx.Now().UnixMicro()))))
		return nil
	})
}

// Restored is the clock of the last MarkRestored, or zero.
func (tx *Tx) Restored() room.Clock {
	return room.Clock(tx.index(metaBucket).Number([]byte("restored")))
}

// Seed stores events that this machine had before, from a record of its own.
func (s *Store) Seed(sealed []room.Sealed) error {
	events, err := room.VerifyAll(sealed)
	if err != nil {
		return err
	}
	return s.Update(func(tx *Tx) error {
		tx.absorb(events)
		return nil
	})
}
