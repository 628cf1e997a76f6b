package store

import (
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/rules"
)

// Stored is an event with what this machine knows of it. Its slices are shared, and must not be changed.
type Stored struct {
	room.Event
	Seq  Seq
	Held rules.Verdict
}

// Shown reports whether the event counts and still has its body.
func (e Stored) Shown() bool { return e.Held == rules.Counts && !e.Erased() }

// decode returns the event of a record. One that is unreadable fails the transaction.
func (tx *Tx) decode(seq Seq, raw []byte) Stored {
	known := tx.store.recent.find(seq, raw)
	if known != nil {
		return *known
	}
	e, err := tx.store.recent.decode(seq, raw)
	tx.buckets.fail(err)
	return e
}

// decodeOnce is decode for a walk through many events, which would push those that others are about to read out of the cache.
func (tx *Tx) decodeOnce(seq Seq, raw []byte) Stored {
	known := tx.store.recent.find(seq, raw)
	if known != nil {
		return *known
	}
	e, err := decode(seq, raw)
	tx.buckets.fail(err)
	return e
}

// At returns the event that arrived as number seq, which must exist.
func (tx *Tx) At(seq Seq) Stored { return tx.decode(seq, tx.buckets.index(eventBucket).Get(seq.Key())) }

// Has reports whether an event is stored.
func (tx *Tx) Has(id room.ID) bool { return tx.seqOf(id) != 0 }

// Event returns a stored event.
func (tx *Tx) Event(id room.ID) (Stored, bool) {
	seq := tx.seqOf(id)
	if seq == 0 {
		return Stored{}, false
	}
	return tx.At(seq), true
}

// Matching yields the events whose id, in hex, begins with prefix.
func (tx *Tx) Matching(prefix string) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		prefix = strings.ToLower(prefix)
		lo, err := hex.DecodeString(prefix + strings.Repeat("0", len(prefix)%2))
		if err != nil || prefix == "" {
			return
		}
		waiting := slices.Concat(tx.waiting.filling.matching(prefix, tx.Last()), tx.waiting.draining.matching(prefix, tx.Last()))
		for id, seq := range tx.buckets.index(idBucket).Up(lo, nil) {
			if !strings.HasPrefix(hex.EncodeToString(id), prefix) {
				break
			}
			if !slices.Contains(waiting, ReadSeq(seq)) && !yield(tx.At(ReadSeq(seq))) {
				return
			}
		}
		for _, seq := range waiting {
			if !yield(tx.At(seq)) {
				return
			}
		}
	}
}

// Last is the number of the newest arrival.
func (tx *Tx) Last() Seq { return tx.buckets.index(eventBucket).last() }

// Arrivals yields the events that arrived after number seq.
func (tx *Tx) Arrivals(after Seq) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		for key, raw := range tx.buckets.index(eventBucket).Up((after + 1).Key(), nil) {
			if !yield(tx.decodeOnce(ReadSeq(key), raw)) {
				return
			}
		}
	}
}

// InOrder yields a stream's events in the room's order, from a place on.
func (tx *Tx) InOrder(stream room.Stream, from []byte) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		for _, seq := range tx.Set(stream).order.Up(from, nil) {
			if !yield(tx.At(ReadSeq(seq))) {
				return
			}
		}
	}
}

// InReverse yields a stream's events against the room's order, from before a place, or with none from the newest.
func (tx *Tx) InReverse(stream room.Stream, before []byte) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		for _, seq := range tx.Set(stream).order.Down(nil, before) {
			if !yield(tx.At(ReadSeq(seq))) {
				return
			}
		}
	}
}

// Deletion returns the event that erases e, if one is stored.
func (tx *Tx) Deletion(e room.Event) (Stored, bool) {
	for _, other := range tx.about(e.Subject()) {
		if other.Erases(e) {
			return other, true
		}
	}
	return Stored{}, false
}

// about returns the edits and deletions of a message.
func (tx *Tx) about(message room.ID) []Stored {
	var events []Stored
	for key := range tx.buckets.index(subjectBucket).Under(message[:]) {
		events = append(events, tx.At(ReadSeq(key[len(message):])))
	}
	return events
}
