package store

import (
	"slices"

	"teamroom/room"
)

// View is an index over some kinds of event. It is kept in the transaction
// that stores them, so it causes no effects, and it is thrown away and built
// again when its Version changes.
type View struct {
	Name    string
	Version uint64
	Kinds   []room.Kind
	// Own marks a view of all that this machine signed, of whatever kind.
	Own bool
	// Tally marks a view that also records what the owner did, such as reading.
	// It is kept as events come, and never built again.
	Tally bool
	// Apply gets an event when it arrives, and again whenever its verdict
	// changes or its body is erased. Events come in any order.
	Apply func(tx *Tx, e Stored)
	// Forget, if set, gets all the events whose bodies a transaction erased, as its last step.
	// It is for a view in which erasing many costs as much as erasing one.
	Forget func(tx *Tx, erased []Seq)
}

// View returns the index that belongs to the view of that name.
func (tx *Tx) View(name string) Index { return tx.buckets.index("view:" + name) }

// record saves an event as it now is, and tells views and followers.
func (tx *Tx) record(e Stored) {
	raw, err := tx.store.recent.encode(e)
	tx.buckets.fail(err)
	tx.buckets.index(eventBucket).Put(e.Seq.Key(), raw)
	changes := tx.buckets.index(changeBucket)
	changes.Put((changes.last() + 1).Key(), append(e.Seq.Key(), byte(opOf(e))))
	for _, v := range tx.store.options.Views {
		v.offer(tx, e)
	}
}

// forgetErased tells the views what the transaction has erased.
func (tx *Tx) forgetErased() {
	for _, v := range tx.store.options.Views {
		if v.Forget != nil && len(tx.erased) > 0 {
			v.Forget(tx, tx.erased)
		}
	}
}

// requireDistinct fails if two of some views have one name.
func requireDistinct(views []View) error {
	var names nameSet
	for _, v := range views {
		if err := names.claim("view", v.Name); err != nil {
			return err
		}
	}
	return nil
}

func (v View) offer(tx *Tx, e Stored) {
	if slices.Contains(v.Kinds, e.Kind) || v.Own && e.Device == tx.Device() {
		v.Apply(tx, e)
	}
}

// rebuildBatch is how many events one transaction indexes.
const rebuildBatch = 10000

// rebuildViews builds the views that are out of date, or all. A view has no
// version until it is whole, so one that was cut short is begun again.
func (s *Store) rebuildViews(all bool) error {
	stale, err := Read(s, func(tx *Tx) []View {
		return slices.DeleteFunc(slices.Clone(s.options.Views), func(v View) bool {
			return v.Tally || !all && tx.buckets.index(versionBucket).Number([]byte(v.Name)) == v.Version
		})
	})
	for done, whole := Seq(0), len(stale) == 0; !whole && err == nil; done += rebuildBatch {
		err = s.Update(func(tx *Tx) error {
			whole = done+rebuildBatch >= tx.Last()
			for _, v := range stale {
				if done == 0 {
					tx.buckets.deleteBucket(tx.View(v.Name).name)
				}
				tx.buckets.index(versionBucket).Delete([]byte(v.Name))
				if whole {
					tx.buckets.index(versionBucket).PutNumber([]byte(v.Name), v.Version)
				}
			}
			for e := range tx.Arrivals(done) {
				if e.Seq > done+rebuildBatch {
					break
				}
				for _, v := range stale {
					v.offer(tx, e)
				}
			}
			return nil
		})
	}
	return err
}
