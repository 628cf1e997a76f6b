// Package search finds messages by their words.
//
// The index covers events in order of arrival, in chunks. A chunk maps each term
// to the messages and edits that have it. It is written once, aside from the
// sending of messages, when it is full; until then a query keeps it in memory.
// The index only proposes: each message is matched as it now stands, so edits
// and verdicts need no upkeep. An erased text's terms are taken out at once.
//
// A chunk of an older format is written again in its place, in one transaction.
// Until then it proposes more than it need, so a search is slower but as right.
package search

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"teamroom/room"
	"teamroom/room/store"
)

const (
	viewName = "search"
	// chunkSize is part of the stored format.
	chunkSize = 8192
	// format is that of the chunks that this version writes. Version 0.1.0 wrote format 0, which has only whole words. It
	// can still search and erase in this one.
	format = 3
	// formatWithStems is the first that has stems, parts, pairs and times. It lacks only triples, sequences and the bounds of blocks.
	formatWithStems = 2
)

// Index is one store's search index.
type Index struct {
	mu sync.Mutex
	// tail is the first chunk that is not in the store.
	tail *chunk
}

func prefixOf(number uint32) []byte { return binary.BigEndian.AppendUint32(nil, number) }

func chunkOf(seq store.Seq) uint32 { return uint32((seq - 1) / chunkSize) }

func terms(tx *store.Tx) store.Index  { return tx.View(viewName).Sub([]byte("terms")) }
func clocks(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("clocks")) }
func times(tx *store.Tx) store.Index  { return tx.View(viewName).Sub([]byte("times")) }

// heads holds the head of each chunk that is written.
func heads(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("heads")) }

// head is what a query knows of a chunk without looking into it.
type head struct {
	newest room.Clock
	format byte
	// earliest and latest bound the seconds at which its messages were said.
	earliest, latest uint32
	// loose lists the edits whose messages were not known, which any query may find.
	loose []byte
}

func (h head) encode() []byte {
	raw := binary.BigEndian.AppendUint64(nil, uint64(h.newest))
	raw = append(raw, h.format)
	raw = binary.BigEndian.AppendUint32(raw, h.earliest)
	raw = binary.BigEndian.AppendUint32(raw, h.latest)
	return append(raw, h.loose...)
}

// decodeHead reads a head. Of format 0, and of any later than this version's, it reads only the clock.
func decodeHead(raw []byte) head {
	const fixed = 17
	h := head{newest: room.Clock(store.ReadSeq(raw))}
	if len(raw) < fixed || raw[8] < formatWithStems || raw[8] > format {
		return h
	}
	h.format = raw[8]
	h.earliest = binary.BigEndian.Uint32(raw[9:])
	h.latest = binary.BigEndian.Uint32(raw[13:])
	h.loose = raw[fixed:]
	return h
}

func written(tx *store.Tx) uint32 {
	for key := range heads(tx).Down(nil, nil) {
		return binary.BigEndian.Uint32(key) + 1
	}
	return 0
}

// Keep writes each chunk once it is full, and again each of an older format, until ctx ends.
func (x *Index) Keep(ctx context.Context, s *store.Store) error {
	return s.Changed().Until(ctx, func() (done bool, err error) {
		for more := true; more && err == nil && ctx.Err() == nil; {
			more, err = WriteChunk(s)
		}
		return false, err
	})
}

// nextToWrite returns a chunk that is full and not written, or else the newest of an older format.
func nextToWrite(tx *store.Tx) (number uint32, found bool) {
	next := written(tx)
	if store.Seq(next+1)*chunkSize <= tx.Last() {
		return next, true
	}
	for key, raw := range heads(tx).Down(nil, nil) {
		if decodeHead(raw).format != format {
			return binary.BigEndian.Uint32(key), true
		}
	}
	return 0, false
}

// WriteChunk writes one chunk that is due, and reports whether there was one.
func WriteChunk(s *store.Store) (bool, error) {
	var position store.Seq
	c, err := store.Read(s, func(tx *store.Tx) *chunk {
		number, found := nextToWrite(tx)
		if !found {
			return nil
		}
		c := newChunk(number)
		c.extend(tx)
		position = tx.Position()
		return c
	})
	if c == nil || err != nil {
		return false, err
	}
	sorted := slices.Sorted(maps.Keys(c.terms))
	return true, s.Update(func(tx *store.Tx) error {
		// A chunk that has a text which is gone is made again.
		if !erasedSince(tx, position, c.number) {
			c.save(tx, sorted)
		}
		return nil
	})
}

// erasedSince reports whether an event of a chunk was erased after a position of the change log.
func erasedSince(tx *store.Tx, position store.Seq, number uint32) bool {
	for position < tx.Position() {
		for change := range tx.Changes(position) {
			position = change.Position
			if change.Op == store.Erased && chunkOf(change.Seq) == number {
				return true
			}
		}
	}
	return false
}

// save puts a chunk in the store, in place of any with its number. It is given the chunk's terms in order.
func (c *chunk) save(tx *store.Tx, sorted []string) {
	prefix := prefixOf(c.number)
	var outdated [][]byte
	unchanged := map[*postings]bool{}
	for key, list := range terms(tx).Under(prefix) {
		p := c.terms[string(key[len(prefix):])]
		if p == nil {
			outdated = append(outdated, bytes.Clone(key))
		} else if bytes.Equal(p.list, list) {
			unchanged[p] = true
		}
	}
	for _, term := range sorted {
		if p := c.terms[term]; !unchanged[p] {
			terms(tx).Put(slices.Concat(prefix, []byte(term)), p.list)
		}
	}
	for _, key := range outdated {
		deleteTerm(tx, key)
	}
	c.saveWords(tx, sorted)
	clocks(tx).Put(prefix, c.clocks)
	times(tx).Put(prefix, c.times)
	blocks(tx).Put(prefix, boundsOf(c.clocks, c.times))
	sequences(tx).Put(prefix, c.sequences.encode())
	heads(tx).Put(prefix, c.head().encode())
}
