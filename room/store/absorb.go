package store

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
)

const absorbBatch = 1000

// Absorb fills a new store with all that can be read of a damaged one: its events,
// and the rows of its tables. It returns how many events were new.
func (s *Store) Absorb(path string) (added int, err error) {
	err = mapFile(path, func(file []byte) error {
		err := s.Update(func(tx *Tx) error {
			recovery := rowRecovery{&tx.buckets, file}
			recovery.restore(recovery.missingRows())
			return nil
		})
		if err != nil {
			return err
		}
		added, err = s.absorbEvents(file)
		return err
	})
	return added, err
}

// Merged is what a store gained from a backup.
type Merged struct {
	// Events counts the events that were new.
	Events int
	// Tables names the tables that got rows back.
	Tables []string
}

// Merge takes in a backup's events, and those of its rows that were lost here.
// Nothing here is changed, and what was deleted stays so.
func (s *Store) Merge(path string) (merged Merged, err error) {
	err = mapFile(path, func(file []byte) error {
		err := s.Update(func(tx *Tx) error {
			recovery := rowRecovery{&tx.buckets, file}
			rows := recovery.lostRows()
			recovery.restore(rows)
			for _, row := range rows {
				merged.Tables = append(merged.Tables, strings.TrimPrefix(row.bucket, tablePrefix))
			}
			return nil
		})
		if err != nil {
			return err
		}
		merged.Tables = slices.Compact(merged.Tables)
		merged.Events, err = s.absorbEvents(file)
		return err
	})
	return merged, err
}

// mapFile calls use with the bytes of a file.
func mapFile(path string, use func([]byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return use(nil)
	}
	raw, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return err
	}
	return errors.Join(use(raw), syscall.Munmap(raw))
}

func (s *Store) absorbEvents(file []byte) (added int, err error) {
	// Rules go first and all at once, as they say whose events are kept.
	batch := slices.Collect(carve(file, room.Event.IsRule))
	flush := func() error {
		return s.Update(func(tx *Tx) error {
			added += absorb(tx, batch)
			batch = nil
			return nil
		})
	}
	if err := flush(); err != nil {
		return added, err
	}
	for e := range carve(file, func(e room.Event) bool { return !e.IsRule() }) {
		batch = append(batch, e)
		if len(batch) < absorbBatch {
			continue
		}
		if err := flush(); err != nil {
			return added, err
		}
	}
	err = flush()
	return added, err
}

// TeamOf returns the team that a store is of, however damaged, if any rule can be read in it. Otherwise it is zero.
func TeamOf(path string) (team room.ID, err error) {
	err = mapFile(path, func(file []byte) error {
		team = teamIn(file)
		return nil
	})
	return team, err
}

func teamIn(file []byte) room.ID {
	for e := range carve(file, room.Event.IsRule) {
		return cmp.Or(e.Team, e.ID) // the first event names no team
	}
	return room.ID{}
}

// carve yields those of a file's sound events that are wanted. It finds records by
// how they begin, and so needs none of the pages that lead to them.
func carve(file []byte, wanted func(room.Event) bool) iter.Seq[room.Event] {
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
			if e, err := room.Parse(sealed); err == nil && !e.Live && wanted(e) {
				if _, err := room.Verify(sealed); err == nil && !yield(e) {
					return
				}
			}
		}
	}
}

// MarkRestored records that the store may lack some of what this machine did
// up to now, as it came from a backup or was refilled.
func (s *Store) MarkRestored() error {
	return s.Update(func(tx *Tx) error {
		tx.buckets.index(metaBucket).PutNumber([]byte("restored"), uint64(max(tx.Clock(), room.Clock(tx.Now().UnixMicro()))))
		return nil
	})
}

// Restored is the clock of the last MarkRestored, or zero.
func (tx *Tx) Restored() room.Clock {
	return room.Clock(tx.buckets.index(metaBucket).Number([]byte("restored")))
}

// Seed stores events that this machine had before, from a record of its own.
func (s *Store) Seed(sealed []room.Sealed) error {
	events, err := room.VerifyAll(sealed)
	if err != nil {
		return err
	}
	return s.Update(func(tx *Tx) error {
		absorb(tx, events)
		return nil
	})
}
