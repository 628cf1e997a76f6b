package search

import (
	"encoding/binary"
	"math"

	"teamroom/room"
	"teamroom/room/store"
)

// An import brings one channel after another, so each of its chunks may span the whole history. The bounds of each block of
// events, which is one word of a set, spare a query the clock and the time of nearly every event.
const (
	blockSize  = 64
	boundsSize = 16
)

// blocks holds the bounds of each written chunk's blocks.
func blocks(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("blocks")) }

// blockBounds is, for each block of a chunk, its newest clock and the earliest and latest second of its messages.
type blockBounds []byte

// boundsOf works out the bounds from a chunk's clocks and times. A chunk of format 0 has no times.
func boundsOf(clocks, times []byte) blockBounds {
	bounds := make(blockBounds, 0, boundsSize*chunkSize/blockSize)
	for first := 0; first < chunkSize; first += blockSize {
		var newest uint64
		earliest, latest := uint32(math.MaxUint32), uint32(0)
		for n := first; n < min(first+blockSize, len(clocks)/8); n++ {
			clock := binary.BigEndian.Uint64(clocks[8*n:])
			newest = max(newest, clock)
			if clock != 0 && times != nil {
				second := binary.BigEndian.Uint32(times[4*n:])
				earliest, latest = min(earliest, second), max(latest, second)
			}
		}
		bounds = binary.BigEndian.AppendUint64(bounds, newest)
		bounds = binary.BigEndian.AppendUint32(bounds, earliest)
		bounds = binary.BigEndian.AppendUint32(bounds, latest)
	}
	return bounds
}

func (b blockBounds) newest(block int) room.Clock {
	return room.Clock(binary.BigEndian.Uint64(b[boundsSize*block:]))
}

func (b blockBounds) seconds(block int) (earliest, latest int64) {
	raw := b[boundsSize*block+8:]
	return int64(binary.BigEndian.Uint32(raw)), int64(binary.BigEndian.Uint32(raw[4:]))
}

func (s *source) bounds() blockBounds {
	switch {
	case s.knownBounds != nil:
	case s.memory == nil && s.format == format:
		s.knownBounds = blocks(s.tx).Get(prefixOf(s.number))
	default:
		s.knownBounds = boundsOf(s.clocks(), s.times())
	}
	return s.knownBounds
}
