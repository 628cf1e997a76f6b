// Package search finds messages by their words.
//
// The index covers events in order of arrival, in chunks. A chunk maps each term
// to the messages and edits that have it. It is written once, aside from the
// sending of messages, when it is full; until then a query keeps it in memory.
// The index only proposes: each message is matched as it now stands, so edits
// and verdicts need no upkeep. An erased text's terms are taken out at once.
package search

import (
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/words"
)

const (
	viewName  = "search"
	chunkSize = 8192
	// Terms that are no words begin with a byte that no word has.
	marker = "\x01"
)

// Index is one store's search index.
type Index struct {
	mu sync.Mutex
	// tail is the first chunk that is not in the store.
	tail *chunk
}

// chunk is the terms of some events, which are numbered from 0 within it.
type chunk struct {
	number  uint32
	through store.Seq
	terms   map[string]*postings
	clocks  []byte // of each event's position
	newest  room.Clock
}

// postings is the events that have a term.
type postings struct {
	list []byte // each one's number less the one before, as varints
	last int
}

func newChunk(number uint32) *chunk {
	return &chunk{number: number, through: store.Seq(number) * chunkSize, terms: map[string]*postings{}}
}

func prefixOf(number uint32) []byte { return binary.BigEndian.AppendUint32(nil, number) }

func terms(tx *store.Tx) store.Index  { return tx.View(viewName).Sub([]byte("terms")) }
func clocks(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("clocks")) }

// heads holds the newest clock of each chunk that is written.
func heads(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("heads")) }

func written(tx *store.Tx) uint32 {
	for key := range heads(tx).Down(nil, nil) {
		return binary.BigEndian.Uint32(key) + 1
	}
	return 0
}

// extend adds the events that have arrived since, as far as the chunk goes.
func (c *chunk) extend(tx *store.Tx) {
	for e := range tx.Arrivals(c.through) {
		n := len(c.clocks) / 8
		if n == chunkSize {
			return
		}
		clock := e.Position().Clock()
		c.through, c.clocks = e.Seq, binary.BigEndian.AppendUint64(c.clocks, uint64(clock))
		for _, term := range termsOf(e) {
			p := c.terms[term]
			if p == nil {
				p = &postings{}
				c.terms[strings.Clone(term)] = p
			}
			if p.list == nil || p.last != n {
				p.list, p.last, c.newest = binary.AppendUvarint(p.list, uint64(n-p.last)), n, max(c.newest, clock)
			}
		}
	}
}

func spaceTerm(id room.SpaceID) string   { return marker + "in" + string(id[:8]) }
func personTerm(id room.PersonID) string { return marker + "by" + string(id[:8]) }
func nameTerm(name string) string        { return marker + "as" + strings.ToLower(room.Slug(name)) }

func termsOf(e store.Stored) []string {
	m, said := room.Said.Read(e.Event)
	edit, edited := room.Edited.Read(e.Event)
	if !said && !edited || e.Stream.Part != room.Talk {
		return nil
	}
	m, _ = m.SplitLog()
	all := []string{spaceTerm(e.Stream.Space), personTerm(e.Person)}
	if edited {
		// Its message may have traits, such as a file, that the edit does not show.
		m = room.Message{Text: edit.Text, Source: edit.Source}
		all = append(all, marker+"edit")
	}
	if m.Source != nil {
		all = append(all, personTerm(m.Source.Person), nameTerm(m.Source.Author))
	}
	for _, trait := range traitsOf(e.Header, m) {
		all = append(all, marker+trait)
	}
	for _, w := range words.Split(textOf(m)) {
		all = append(all, w.Term)
	}
	return all
}

// numbers yields the events of a term's list.
func numbers(list []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := 0; len(list) > 0; {
			step, size := binary.Uvarint(list)
			if n += int(step); size <= 0 || n >= chunkSize || !yield(n) {
				return
			}
			list = list[size:]
		}
	}
}

// View takes erased events out of the index.
func (x *Index) View() store.View {
	return store.View{Name: viewName, Version: 1, Tally: true, Kinds: []room.Kind{room.Said.Kind(), room.Edited.Kind()}, Apply: x.forget}
}

func (x *Index) forget(tx *store.Tx, e store.Stored) {
	if !e.Erased() || e.Seq == tx.Last() {
		return
	}
	number, gone := uint32((e.Seq-1)/chunkSize), int((e.Seq-1)%chunkSize)
	tx.After(func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.tail != nil && x.tail.number == number {
			x.tail = nil
		}
	})
	changed := map[string][]byte{}
	for key, list := range terms(tx).Under(prefixOf(number)) {
		for n := range numbers(list) {
			if n == gone {
				changed[string(key)] = without(list, gone)
			}
			if n >= gone {
				break
			}
		}
	}
	for key, list := range changed {
		if len(list) == 0 {
			terms(tx).Delete([]byte(key))
		} else {
			terms(tx).Put([]byte(key), list)
		}
	}
}

func without(list []byte, gone int) (rest []byte) {
	last := 0
	for n := range numbers(list) {
		if n != gone {
			rest, last = binary.AppendUvarint(rest, uint64(n-last)), n
		}
	}
	return rest
}

// Keep writes each chunk once it is full, until ctx ends.
func (x *Index) Keep(ctx context.Context, s *store.Store) error {
	return s.Changed().Until(ctx, func() (done bool, err error) {
		for more := true; more && err == nil && ctx.Err() == nil; {
			more, err = WriteChunk(s)
		}
		return false, err
	})
}

// WriteChunk writes the next chunk if it is full, and reports whether it was.
func WriteChunk(s *store.Store) (bool, error) {
	var position store.Seq
	c, err := store.Read(s, func(tx *store.Tx) *chunk {
		if store.Seq(written(tx)+1)*chunkSize > tx.Last() {
			return nil
		}
		c := newChunk(written(tx))
		c.extend(tx)
		position = tx.Position()
		return c
	})
	if c == nil || err != nil {
		return false, err
	}
	sorted := slices.Sorted(maps.Keys(c.terms))
	return true, s.Update(func(tx *store.Tx) error {
		for position < tx.Position() {
			for change := range tx.Changes(position) {
				if position = change.Position; change.Op == store.Erased && uint32((change.Seq-1)/chunkSize) == c.number {
					return nil // it has a text that is gone, and is made again
				}
			}
		}
		prefix := prefixOf(c.number)
		for _, term := range sorted {
			terms(tx).Put(slices.Concat(prefix, []byte(term)), c.terms[term].list)
		}
		clocks(tx).Put(prefix, c.clocks)
		heads(tx).PutNumber(prefix, uint64(c.newest))
		return nil
	})
}
