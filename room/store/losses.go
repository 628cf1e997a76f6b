package store

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
)

// loss is what one repair could not take over from the tables of a damaged store.
type loss struct {
	// Buckets names the tables that were left out.
	Buckets []string
	// Unknown says that the store had no sums, so that any table may lack rows.
	Unknown bool
}

// losses has a row for each repair, by its time. A backup that lacks a row is from before that repair.
const losses Table[loss] = "store.losses"

// isPortable reports whether a bucket is a table whose rows mean the same in another file.
func isPortable(bucket string) bool {
	table, isTable := strings.CutPrefix(bucket, tablePrefix)
	return isTable && !strings.HasPrefix(table, Bound)
}

// RecordLoss notes which tables Absorb leaves out of a damaged file, so that Lacks can look for them.
func (s *Store) RecordLoss(damaged string) error {
	return mapFile(damaged, func(file []byte) error {
		sums := readSums(newPageReader(bytes.NewReader(file)))
		lost := loss{Unknown: !sums.upToDate}
		for _, bucket := range slices.Concat(slices.Collect(maps.Keys(sums.recorded)), slices.Collect(maps.Keys(sums.actual))) {
			if sums.wrong(bucket) && !slices.Contains(lost.Buckets, bucket) {
				lost.Buckets = append(lost.Buckets, bucket)
			}
		}
		return s.Update(func(tx *Tx) error {
			losses.Put(tx, Seq(tx.Now().UnixMicro()).Key(), lost)
			return nil
		})
	})
}

// Lacks reports whether another store of this team has an event that this one has not, or a
// row of a table that was lost here since. The other is size bytes of a file, from an offset.
func (s *Store) Lacks(path string, offset, size int64) (lacks bool, err error) {
	err = mapPart(path, offset, size, func(file []byte) error {
		return s.View(func(tx *Tx) error {
			lacks = tx.lacksEvent(file) || teamIn(file) == tx.rules.Team && tx.lacksLostRow(file)
			return nil
		})
	})
	return lacks, err
}

func (tx *Tx) lacksEvent(file []byte) bool {
	for range carve(file, func(e room.Event) bool { return e.Team == tx.rules.Team && !tx.Has(e.ID) }) {
		return true
	}
	return false
}

// lacksLostRow looks only at tables that were lost, as a row of any other was deleted on purpose.
func (tx *Tx) lacksLostRow(file []byte) bool {
	knownLosses, incomplete := map[string]bool{}, map[string]bool{}
	newPageReader(bytes.NewReader(file)).walk(func(e entry) {
		if e.bucket == tablePrefix+string(losses) {
			knownLosses[string(e.key)] = true
		} else if isPortable(e.bucket) && len(e.key) > 0 && tx.index(e.bucket).Get(e.key) == nil {
			incomplete[e.bucket] = true
		}
	})
	for key, raw := range losses.in(tx).Up(nil, nil) {
		if knownLosses[string(key)] {
			continue
		}
		var lost loss
		tx.fail(cbor.Unmarshal(raw, &lost))
		for bucket := range incomplete {
			if lost.Unknown || slices.Contains(lost.Buckets, bucket) {
				return true
			}
		}
	}
	return false
}

// TeamWithTalk returns the team of a store, or zero if nothing was said in it.
// The store is size bytes of a file, from an offset.
func TeamWithTalk(path string, offset, size int64) (team room.ID, err error) {
	err = mapPart(path, offset, size, func(file []byte) error {
		for e := range carve(file, func(e room.Event) bool { return e.Kind == room.Said.Kind() }) {
			team = e.Team
			break
		}
		return nil
	})
	return team, err
}

// mapPart is mapFile for as much of a range as the file has.
func mapPart(path string, offset, size int64, use func([]byte) error) error {
	return mapFile(path, func(file []byte) error {
		file = file[min(max(offset, 0), int64(len(file))):]
		return use(file[:min(max(size, 0), int64(len(file)))])
	})
}
