package store

import (
	"iter"

	"teamroom/room"
)

// outbox holds this machine's events that no other is known to have.
func (tx *Tx) outbox(stream room.Stream) Index {
	return tx.buckets.index(outboxBucket).Sub(streamKey(stream))
}

// Undelivered reports whether no other machine is known to have an event.
func (tx *Tx) Undelivered(e Stored) bool {
	for range tx.outbox(e.Stream).Under(e.Seq.Key()) {
		return true
	}
	return false
}

// Outbox yields a stream's undelivered events, oldest first.
func (tx *Tx) Outbox(stream room.Stream) iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		for key := range tx.outbox(stream).Up(nil, nil) {
			if !yield(ReadSeq(key)) {
				return
			}
		}
	}
}

// Delivered records that another machine has an event.
func (tx *Tx) Delivered(stream room.Stream, seq Seq) {
	tx.outbox(stream).Delete(seq.Key())
}
