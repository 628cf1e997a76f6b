package store

import (
	"bytes"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// rowRecovery finds the rows of tables that another file has and this store lacks.
type rowRecovery struct {
	buckets *bucketSet
	// file is a backup of the store, or a damaged one.
	file []byte
}

// restore adds some of the file's rows to their tables.
func (r rowRecovery) restore(rows []entry) {
	for _, row := range rows {
		r.buckets.index(row.bucket).Put(row.key, row.value)
	}
}

// missingRows returns the rows of another file that are not here. It leaves out a table
// that does not match its sum, as there is no telling which of its rows is wrong.
func (r rowRecovery) missingRows() []entry {
	var rows []entry
	sums := readSums(newPageReader(bytes.NewReader(r.file)))
	newPageReader(bytes.NewReader(r.file)).walk(func(e entry) {
		if !isPortable(e.bucket) || sums.wrong(e.bucket) {
			return
		}
		if len(e.key) > 0 && r.buckets.index(e.bucket).Get(e.key) == nil && cbor.Wellformed(e.value) == nil {
			rows = append(rows, entry{bucket: e.bucket, key: bytes.Clone(e.key), value: bytes.Clone(e.value)})
		}
	})
	return rows
}

// lostRows returns the rows of a backup that were lost here: they are of a table that was
// lost after the backup was made, and are not known to have been deleted.
func (r rowRecovery) lostRows() []entry {
	lost := r.lossSince()
	return slices.DeleteFunc(r.missingRows(), func(row entry) bool {
		_, deleted := deletions.get(r.buckets, deletionKey(row.bucket, row.key))
		tableLost := lost.Unknown || slices.Contains(lost.Buckets, row.bucket)
		// A backup's own losses say nothing about this store.
		return deleted || !tableLost || row.bucket == losses.bucket
	})
}

// lossSince adds up the losses that a backup does not know of.
func (r rowRecovery) lossSince() loss {
	known := map[string]bool{}
	newPageReader(bytes.NewReader(r.file)).walk(func(e entry) {
		if e.bucket == losses.bucket {
			known[string(e.key)] = true
		}
	})
	var all loss
	for key, raw := range losses.in(r.buckets).Up(nil, nil) {
		if known[string(key)] {
			continue
		}
		var lost loss
		r.buckets.fail(cbor.Unmarshal(raw, &lost))
		all.Buckets = append(all.Buckets, lost.Buckets...)
		all.Unknown = all.Unknown || lost.Unknown
	}
	return all
}
