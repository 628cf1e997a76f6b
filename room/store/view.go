package store

import (
	"errors"
	"slices"

	bolterrors "go.etcd.io/bbolt/errors"

	"teamroom/room"
)

// View is an index over some kinds of event. It is kept in the transaction
// that stores them, so it causes no effects, and it is thrown away and built
// again when its Version changes.
type View struct {
	Name    string
	Version uint64
	Kinds   []room.Kind
	// Apply gets an event when it arrives, and again whenever its verdict
	// changes or its body is erased. Events come in any order.
	Apply func(tx *Tx, e Stored)
}

// View returns the index that belongs to the view of that name.
func (tx *Tx) View(name string) Index { return tx.index("view:" + name) }

// record saves an event as it now is, and tells views and followers.
func (tx *Tx) record(e Stored) {
	tx.save(e)
	changes := tx.index(changeBucket)
	changes.Put((changes.last() + 1).Key(), append(e.Seq.Key(), byte(opOf(e))))
	for _, v := range tx.store.views {
		v.offer(tx, e)
	}
}

func (v View) offer(tx *Tx, e Stored) {
	if slices.Contains(v.Kinds, e.Kind) {
		v.Apply(tx, e)
	}
}

func (tx *Tx) rebuildViews() {
	versions := tx.index(versionBucket)
	for _, v := range tx.store.views {
		if versions.Number([]byte(v.Name)) == v.Version {
			continue
		}
		if err := tx.bolt.DeleteBucket(tx.View(v.Name).name); !errors.Is(err, bolterrors.ErrBucketNotFound) {
			tx.fail(err)
		}
		for e := range tx.Arrivals(0) {
			v.offer(tx, e)
		}
		versions.PutNumber([]byte(v.Name), v.Version)
	}
}
