package store

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"iter"
	"strings"
	"sync/atomic"

	"github.com/fxamacker/cbor/v2"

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

type record struct {
	_      struct{} `cbor:",toarray"`
	Sealed room.Sealed
	Held   rules.Verdict
}

// A record is followed by its checksum, since bbolt has none for its pages.
func checksum(raw []byte) uint32 { return crc32.ChecksumIEEE(raw) }

func (tx *Tx) save(e Stored) {
	raw, err := cbor.Marshal(record{Sealed: e.Sealed, Held: e.Held})
	tx.fail(err)
	raw = binary.BigEndian.AppendUint32(raw, checksum(raw))
	tx.index(eventBucket).Put(e.Seq.Key(), raw)
	tx.store.remember(e, raw)
}

func decode(seq Seq, raw []byte) (Stored, error) {
	var r record
	end := len(raw) - crc32.Size
	if end < 0 || checksum(raw[:end]) != binary.BigEndian.Uint32(raw[end:]) || cbor.Unmarshal(raw[:end], &r) != nil {
		return Stored{}, fmt.Errorf("%w (event %d is unreadable)", ErrDamaged, seq)
	}
	e, err := room.Parse(r.Sealed)
	return Stored{Event: e, Seq: seq, Held: r.Held}, err
}

// decoded is an event with its record.
type decoded struct {
	Stored
	raw string
}

// maxRecent is the longest record that is kept decoded.
const maxRecent = 2 << 10

func (s *Store) slot(seq Seq) *atomic.Pointer[decoded] { return &s.recent[seq%Seq(len(s.recent))] }

func (s *Store) remember(e Stored, raw []byte) {
	if len(raw) <= maxRecent {
		s.slot(e.Seq).Store(&decoded{e, string(raw)})
	}
}

func (tx *Tx) decode(seq Seq, raw []byte) Stored {
	if known := tx.store.slot(seq).Load(); known != nil && known.Seq == seq && known.raw == string(raw) {
		return known.Stored
	}
	e, err := decode(seq, raw)
	if tx.fail(err); err == nil {
		tx.store.remember(e, raw)
	}
	return e
}

// At returns the event that arrived as number seq, which must exist.
func (tx *Tx) At(seq Seq) Stored { return tx.decode(seq, tx.index(eventBucket).Get(seq.Key())) }

// Has reports whether an event is stored.
func (tx *Tx) Has(id room.ID) bool { return tx.index(idBucket).Get(id[:]) != nil }

// Event returns a stored event.
func (tx *Tx) Event(id room.ID) (Stored, bool) {
	seq := ReadSeq(tx.index(idBucket).Get(id[:]))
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
		for id, seq := range tx.index(idBucket).Up(lo, nil) {
			if !strings.HasPrefix(hex.EncodeToString(id), prefix) || !yield(tx.At(ReadSeq(seq))) {
				return
			}
		}
	}
}

// Last is the number of the newest arrival.
func (tx *Tx) Last() Seq { return tx.index(eventBucket).last() }

// Arrivals yields the events that arrived after number seq.
func (tx *Tx) Arrivals(after Seq) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		for key, raw := range tx.index(eventBucket).Up((after + 1).Key(), nil) {
			if !yield(tx.decode(ReadSeq(key), raw)) {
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
	for key := range tx.index(subjectBucket).Under(message[:]) {
		events = append(events, tx.At(ReadSeq(key[len(message):])))
	}
	return events
}
