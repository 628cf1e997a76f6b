package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync/atomic"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
	"teamroom/room/rules"
)

type record struct {
	_      struct{} `cbor:",toarray"`
	Sealed room.Sealed
	Held   rules.Verdict
}

// A record is followed by its checksum, since bbolt has none for its pages.
func checksum(raw []byte) uint32 { return crc32.ChecksumIEEE(raw) }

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

// recordCache turns events into records and back, and keeps the latest of them decoded.
// It goes by a record's bytes, so it holds across transactions, even those that fail.
type recordCache struct {
	slots [2048]atomic.Pointer[decoded]
}

func (cache *recordCache) slot(seq Seq) *atomic.Pointer[decoded] {
	return &cache.slots[seq%Seq(len(cache.slots))]
}

func (cache *recordCache) remember(e Stored, raw []byte) {
	if len(raw) <= maxRecent {
		cache.slot(e.Seq).Store(&decoded{e, string(raw)})
	}
}

func (cache *recordCache) encode(e Stored) ([]byte, error) {
	raw, err := cbor.Marshal(record{Sealed: e.Sealed, Held: e.Held})
	raw = binary.BigEndian.AppendUint32(raw, checksum(raw))
	cache.remember(e, raw)
	return raw, err
}

// find returns the event of a record if that is kept, and else nil.
func (cache *recordCache) find(seq Seq, raw []byte) *Stored {
	known := cache.slot(seq).Load()
	if known == nil || known.Seq != seq || known.raw != string(raw) {
		return nil
	}
	return &known.Stored
}

func (cache *recordCache) decode(seq Seq, raw []byte) (Stored, error) {
	e, err := decode(seq, raw)
	if err == nil {
		cache.remember(e, raw)
	}
	return e, err
}
