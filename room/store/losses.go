package store

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"teamroom/room"
)

// loss is what one repair, or one move to a new machine, could not take over from the tables of the store before.
type loss struct {
	// Buckets names the tables that were left out.
	Buckets []string
	// Unknown says that any table may lack rows, as the store had no sums, or only a backup of it was left.
	Unknown bool
}

// losses has a row for each loss, by its time. A backup that lacks a row is from before that loss.
var losses = NewTable[loss]("store.losses")

// deletions has a row for each row that was deleted from a portable table, under its deletionKey.
var deletions = NewTable[bool]("store.deletions")

// deletionKey is a hash, so that nothing of a deleted row can be read from it.
func deletionKey(bucket string, key []byte) []byte {
	sum := room.Hash("deleted row", []byte(bucket), key)
	return sum[:16]
}

// isPortable reports whether a bucket is a table whose rows mean the same in another file.
func isPortable(bucket string) bool {
	table, isTable := strings.CutPrefix(bucket, tablePrefix)
	return isTable && !strings.HasPrefix(table, Bound)
}

// RecordLoss notes which tables Absorb leaves out of a damaged file, so that Merge and Lacks can look for them.
func (s *Store) RecordLoss(damaged string) error {
	return mapFile(damaged, func(file []byte) error {
		sums := readSums(newPageReader(bytes.NewReader(file)))
		lost := loss{Unknown: !sums.upToDate}
		for _, bucket := range slices.Concat(slices.Collect(maps.Keys(sums.recorded)), slices.Collect(maps.Keys(sums.actual))) {
			if sums.wrong(bucket) && !slices.Contains(lost.Buckets, bucket) {
				lost.Buckets = append(lost.Buckets, bucket)
			}
		}
		return s.recordLoss(lost)
	})
}

// RecordMove notes that the store is a backup's, and so lacks the rows that were written after that.
func (s *Store) RecordMove() error { return s.recordLoss(loss{Unknown: true}) }

func (s *Store) recordLoss(lost loss) error {
	return s.Update(func(tx *Tx) error {
		losses.Put(tx, Seq(tx.Now().UnixMicro()).Key(), lost)
		return nil
	})
}

// Lacks reports whether another store of this team has an event that this one has not, or a
// row of a table that was lost here since. The other is size bytes of a file, from an offset.
func (s *Store) Lacks(path string, offset, size int64) (lacks bool, err error) {
	err = mapPart(path, offset, size, func(file []byte) error {
		return s.View(func(tx *Tx) error {
			recovery := rowRecovery{&tx.buckets, file}
			lacks = tx.lacksEvent(file) || teamIn(file) == tx.rules.Team && slices.ContainsFunc(recovery.lostRows(), isSetting)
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

// isSetting reports whether a row is anything but the record of a deletion.
func isSetting(row entry) bool { return row.bucket != deletions.bucket }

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
