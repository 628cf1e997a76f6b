package notify

import "teamroom/room/store"

// heldFrom has one row while alerts are held: the position of the change log from which a daemon that starts finds them again.
var heldFrom = store.NewTable[store.Seq](store.Bound + "notify.held")

var heldKey = []byte("position")

// findStart has the watcher begin at what was held when the last daemon ended, or else at what is new.
func (w *Watcher) findStart(tx *store.Tx) error {
	w.position, w.isSaved = heldFrom.Get(tx, heldKey)
	if !w.isSaved {
		w.position = tx.Position()
	}
	return nil
}

// hasPending reports whether anything is still to be told.
func (w *Watcher) hasPending() bool {
	for _, b := range w.bursts {
		if len(b.untold) > 0 {
			return true
		}
	}
	return len(w.singles) > 0
}

// saveHeld records where the held alerts begin, once there are any.
func (w *Watcher) saveHeld() error {
	if w.isSaved || !w.hasPending() {
		return nil
	}
	err := w.Store.Update(func(tx *store.Tx) error {
		heldFrom.Put(tx, heldKey, w.pendingFrom)
		return nil
	})
	w.isSaved = err == nil
	return err
}

// forgetHeld removes that record, once they have all been told.
func (w *Watcher) forgetHeld() error {
	if !w.isSaved || w.hasPending() {
		return nil
	}
	err := w.Store.Update(func(tx *store.Tx) error {
		heldFrom.Delete(tx, heldKey)
		return nil
	})
	w.isSaved = err != nil
	return err
}
