package search

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Hit is a message that was found, and the bytes of its text that matched.
type Hit struct {
	talk.Message
	Marks [][2]int
}

// set has a bit for each event of a chunk.
type set [chunkSize / 64]uint64

// source is a chunk, in the store or in memory.
type source struct {
	number uint32
	newest room.Clock
	memory *chunk
}

// add puts in a set the events that have a term, or one that begins with it.
func (s source) add(tx *store.Tx, into *set, term string, open bool) {
	put := func(list []byte) {
		for n := range numbers(list) {
			into[n/64] |= 1 << (n % 64)
		}
	}
	switch key := slices.Concat(prefixOf(s.number), []byte(term)); {
	case s.memory == nil && open:
		for _, list := range terms(tx).Under(key) {
			put(list)
		}
	case s.memory == nil:
		put(terms(tx).Get(key))
	case open:
		for other, p := range s.memory.terms {
			if strings.HasPrefix(other, term) {
				put(p.list)
			}
		}
	case s.memory.terms[term] != nil:
		put(s.memory.terms[term].list)
	}
}

// need is terms of which an event must have one.
type need struct {
	terms []string
	open  bool
}

func (q Query) needs(tx *store.Tx) (all []need) {
	for _, p := range q.phrases {
		for i, term := range p.Terms {
			all = append(all, need{[]string{term}, p.Open && i == len(p.Terms)-1})
		}
	}
	var in, from need
	for _, id := range q.In {
		in.terms = append(in.terms, spaceTerm(id))
	}
	for _, a := range q.from {
		from.terms = append(from.terms, personTerm(a.person), nameTerm(a.name))
	}
	for _, trait := range q.traits {
		switch trait {
		case "is:mine":
			all = append(all, need{terms: []string{personTerm(tx.Me().ID), nameTerm(tx.Me().Handle)}})
		case "has:pin", "has:reaction", "has:thread", "is:saved":
		default:
			all = append(all, need{terms: []string{marker + trait, marker + "edit"}})
		}
	}
	all = slices.DeleteFunc(append(all, in, from), func(n need) bool { return len(n.terms) == 0 })
	if len(all) == 0 {
		return []need{{[]string{marker + "in"}, true}}
	}
	return all
}

// candidate is an event that may be found. An edit's clock is above its message's.
type candidate struct {
	seq   store.Seq
	clock room.Clock
}

// candidates returns a chunk's events that meet all needs, from a clock on, newest first.
func (s source) candidates(tx *store.Tx, needs []need, lo room.Clock) (found []candidate) {
	var all set
	for i, n := range needs {
		var some set
		for _, term := range n.terms {
			s.add(tx, &some, term, n.open)
		}
		for j := range all {
			if i > 0 {
				some[j] &= all[j]
			}
		}
		if all = some; all == (set{}) {
			return nil
		}
	}
	times := clocks(tx).Get(prefixOf(s.number))
	if s.memory != nil {
		times = s.memory.clocks
	}
	for j, word := range all {
		for ; word != 0; word &= word - 1 {
			n := j*64 + bits.TrailingZeros64(word)
			if clock := room.Clock(binary.BigEndian.Uint64(times[8*n:])); clock >= lo {
				found = append(found, candidate{store.Seq(s.number)*chunkSize + store.Seq(n) + 1, clock})
			}
		}
	}
	// Arrival is nearly always the room's order, which this sort is quick on.
	slices.Reverse(found)
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Compare(b.clock, a.clock) })
	return found
}

// sources lists the chunks, that with the newest event first. The caller holds mu.
func (x *Index) sources(tx *store.Tx) (all []source) {
	for key, newest := range heads(tx).Up(nil, nil) {
		all = append(all, source{number: binary.BigEndian.Uint32(key), newest: room.Clock(store.ReadSeq(newest))})
	}
	for number := written(tx); store.Seq(number)*chunkSize < tx.Last(); number++ {
		if x.tail == nil || x.tail.number != number || x.tail.through > tx.Last() {
			x.tail = newChunk(number)
		}
		x.tail.extend(tx)
		all = append(all, source{number, x.tail.newest, x.tail})
	}
	slices.SortFunc(all, func(a, b source) int { return cmp.Compare(b.newest, a.newest) })
	return all
}

// results keeps the newest hits.
type results struct {
	Query
	limit int
	hits  []Hit
}

// floor is the clock below which nothing can be among them any more.
func (r *results) floor() room.Clock {
	if len(r.hits) < r.limit {
		return room.Clock(max(0, r.after.UnixMicro())) // no clock is below its wall time
	}
	return r.hits[r.limit-1].Position().Clock()
}

func (r *results) try(tx *store.Tx, e store.Stored) {
	if e.Kind == room.Edited.Kind() {
		e, _ = tx.Event(e.Target)
	}
	if !r.before.IsZero() && !e.Said().Before(r.before) {
		return
	}
	m, ok := talk.Read(tx, e)
	if !ok {
		return
	}
	i, there := slices.BinarySearchFunc(r.hits, m, func(h Hit, m talk.Message) int { return talk.Compare(m, h.Message) })
	if marks, ok := r.Match(tx, m); ok && !there {
		r.hits = slices.Insert(r.hits, i, Hit{m, marks})
		r.hits = r.hits[:min(len(r.hits), r.limit)]
	}
}

// Find returns the newest messages that a query matches, newest first.
func (x *Index) Find(tx *store.Tx, q Query, limit int) []Hit {
	r := results{Query: q, limit: limit}
	switch {
	case slices.Contains(q.traits, "is:saved"):
		for _, id := range personal.SavedMessages(tx) {
			e, _ := tx.Event(id)
			r.try(tx, e)
		}
	case slices.Contains(q.traits, "has:pin"):
		for _, space := range tx.Rules().Spaces() {
			for _, m := range talk.Pins(tx, space.ID) {
				r.try(tx, m.Stored)
			}
		}
	default:
		x.mu.Lock()
		defer x.mu.Unlock()
		needs := q.needs(tx)
		for _, s := range x.sources(tx) {
			if s.newest < r.floor() {
				break
			}
			for _, c := range s.candidates(tx, needs, r.floor()) {
				if c.clock < r.floor() {
					break
				}
				r.try(tx, tx.At(c.seq))
			}
		}
	}
	return r.hits
}
