package store

import (
	"strings"

	"github.com/fxamacker/cbor/v2"
)

// Table names state that belongs to this machine alone, such as folders and
// drafts. Unlike a view it cannot be rebuilt, and it is never sent.
type Table[Row any] struct{ bucket string }

// tableNames holds the name of every table in the program.
var tableNames nameSet

// NewTable declares a table, as the value of a package's variable. It panics if the name is
// taken, so a program in which two features would share their rows does not start.
func NewTable[Row any](name string) Table[Row] {
	if err := tableNames.claim("table", name); err != nil {
		panic(err)
	}
	return Table[Row]{bucket: tablePrefix + name}
}

const (
	tablePrefix = "table:"
	// Bound begins the name of a table whose rows hold a Seq. They mean nothing
	// in another file, so Absorb leaves them behind.
	Bound = "bound:"
)

// Name returns the name that the table was declared with.
func (t Table[Row]) Name() string { return strings.TrimPrefix(t.bucket, tablePrefix) }

func (t Table[Row]) in(buckets *bucketSet) Index { return buckets.index(t.bucket) }

// Get returns a row, if it is there.
func (t Table[Row]) Get(tx *Tx, key []byte) (row Row, ok bool) { return t.get(&tx.buckets, key) }

func (t Table[Row]) get(buckets *bucketSet, key []byte) (row Row, ok bool) {
	raw := t.in(buckets).Get(key)
	if raw != nil {
		buckets.fail(cbor.Unmarshal(raw, &row))
	}
	return row, raw != nil
}

// Put sets a row.
func (t Table[Row]) Put(tx *Tx, key []byte, row Row) {
	raw, err := cbor.Marshal(row)
	tx.buckets.fail(err)
	t.in(&tx.buckets).Put(key, raw)
	if isPortable(t.bucket) {
		deletions.in(&tx.buckets).Delete(deletionKey(t.bucket, key))
	}
}

// Delete removes a row, if it is there. No backup brings it back.
func (t Table[Row]) Delete(tx *Tx, key []byte) {
	rows := t.in(&tx.buckets)
	if rows.Get(key) == nil {
		return
	}
	if isPortable(t.bucket) {
		deletions.Put(tx, deletionKey(t.bucket, key), true)
	}
	rows.Delete(key)
}

// All returns the rows in the order of their keys.
func (t Table[Row]) All(tx *Tx) []Row {
	var rows []Row
	for _, raw := range t.in(&tx.buckets).Up(nil, nil) {
		var row Row
		tx.buckets.fail(cbor.Unmarshal(raw, &row))
		rows = append(rows, row)
	}
	return rows
}

// HasRows reports whether the table of a name has any row.
func (tx *Tx) HasRows(table string) bool {
	for range tx.buckets.index(tablePrefix+table).Up(nil, nil) {
		return true
	}
	return false
}
