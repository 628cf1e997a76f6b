package mailbox

import (
	"crypto/sha256"
	"errors"
	"slices"

	"teamroom/room/store"
)

// Dropped counts the letters that this machine collected and threw away.
type Dropped struct {
	Damaged, Replayed, Misaddressed uint64
}

func (d *Dropped) count(why error) {
	switch {
	case errors.Is(why, errReplayed):
		d.Replayed++
	case errors.Is(why, errMisaddressed):
		d.Misaddressed++
	default:
		d.Damaged++
	}
}

var droppedCounts = store.NewTable[Dropped]("dropped mail")

// DroppedSoFar returns this machine's counts.
func DroppedSoFar(tx *store.Tx) Dropped {
	dropped, _ := droppedCounts.Get(tx, []byte("counts"))
	return dropped
}

// seenKey tells one envelope from any other. A letter that its sender leaves again is encrypted anew, so is no replay.
type seenKey [16]byte

func seenKeyOf(envelope []byte) seenKey {
	sum := sha256.Sum256(envelope)
	return seenKey(sum[:])
}

// seen has the time at which each envelope was used, in seconds. One is forgotten after KeepFor, when a replay does no more than
// bring events that are stored.
func seen(tx *store.Tx) store.Index { return tx.View(queueName).Sub([]byte("seen")) }

// seenByTime has the same, under that time and the key.
func seenByTime(tx *store.Tx) store.Index { return tx.View(queueName).Sub([]byte("seen by time")) }

func wasSeen(tx *store.Tx, key seenKey) bool { return seen(tx).Get(key[:]) != nil }

func recordResult(tx *store.Tx, result batchResult) {
	now := store.Seq(tx.Now().Unix()).Key()
	for _, o := range result.used {
		seen(tx).Put(o.seen[:], now)
		seenByTime(tx).Put(slices.Concat(now, o.seen[:]), nil)
	}
	var forgotten [][]byte
	for key := range seenByTime(tx).Up(nil, store.Seq(tx.Now().Add(-KeepFor).Unix()).Key()) {
		forgotten = append(forgotten, slices.Clone(key))
	}
	for _, key := range forgotten {
		seenByTime(tx).Delete(key)
		seen(tx).Delete(key[len(now):])
	}
	if result.dropped != (Dropped{}) {
		total := DroppedSoFar(tx)
		total.Damaged += result.dropped.Damaged
		total.Replayed += result.dropped.Replayed
		total.Misaddressed += result.dropped.Misaddressed
		droppedCounts.Put(tx, []byte("counts"), total)
	}
}
