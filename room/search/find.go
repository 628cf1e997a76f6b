package search

import (
	"cmp"
	"encoding/binary"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Hit is a message that was found, and the bytes of its text that matched.
type Hit struct {
	talk.Message
	Marks [][2]int
}

// Find returns the newest messages that a query matches, newest first.
func (x *Index) Find(tx *store.Tx, q Query, limit int) []Hit {
	r := results{conditions: q.conditions(), when: q.when, limit: limit}
	onlyListed := false
	for _, c := range q.clauses {
		for _, one := range c {
			t, isTrait := one.condition.(trait)
			if !isTrait || !t.hasList() {
				continue
			}
			onlyListed = onlyListed || len(c) == 1
			for _, e := range t.list(tx) {
				r.try(tx, e)
			}
		}
	}
	if !onlyListed {
		x.propose(tx, &r)
	}
	return r.hits
}

// propose tries the index's candidates, until none can be among the newest any more.
func (x *Index) propose(tx *store.Tx, r *results) {
	x.mu.Lock()
	defer x.mu.Unlock()
	sources := x.sources(tx)
	for i := range sources {
		s := &sources[i]
		if s.newest < r.floor() {
			return
		}
		for _, c := range s.candidates(r.conditions, r.floor()) {
			if c.clock < r.floor() {
				break
			}
			r.try(tx, tx.At(store.Seq(s.number)*chunkSize+store.Seq(c.n)+1))
		}
	}
}

// candidate is an event of a chunk that may be found. An edit's clock is above its message's.
type candidate struct {
	n     int
	clock room.Clock
}

// candidates returns the chunk's events that may meet all of some conditions, from a clock on, newest first.
func (s *source) candidates(conditions []condition, lo room.Clock) []candidate {
	events := fullSet()
	for _, c := range conditions {
		events.intersect(c.possible(s))
		if events.isEmpty() {
			break
		}
	}
	events.unite(s.looseEdits())
	if events.isEmpty() {
		return nil
	}

	clocks := s.clocks()
	found := make([]candidate, 0, events.count())
	for n := range events.down() {
		if 8*n >= len(clocks) {
			continue // the chunk is not full
		}
		if clock := room.Clock(binary.BigEndian.Uint64(clocks[8*n:])); clock >= lo {
			found = append(found, candidate{n, clock})
		}
	}
	// Arrival is nearly always the room's order, which this sort is quick on.
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Compare(b.clock, a.clock) })
	return found
}

// results keeps the newest hits.
type results struct {
	conditions []condition
	when       span
	limit      int
	hits       []Hit
}

// floor is the clock below which nothing can be among them any more. It is above the zero of an event that no query finds.
func (r *results) floor() room.Clock {
	if len(r.hits) < r.limit {
		const microseconds = 1e6
		return room.Clock(max(1, max(0, r.when.from)*microseconds)) // no clock is below its wall time
	}
	return r.hits[r.limit-1].Position().Clock()
}

func (r *results) try(tx *store.Tx, e store.Stored) {
	if e.Kind == room.Edited.Kind() {
		e, _ = tx.Event(e.Target)
	}
	if !r.when.includes(e.Said().Unix()) {
		return
	}
	m, ok := talk.Read(tx, e)
	if !ok {
		return
	}
	i, there := slices.BinarySearchFunc(r.hits, m, func(h Hit, m talk.Message) int { return talk.Compare(m, h.Message) })
	if there || i >= r.limit {
		return
	}
	if marks, ok := match(tx, r.conditions, m); ok {
		r.hits = slices.Insert(r.hits, i, Hit{m, marks})
		r.hits = r.hits[:min(len(r.hits), r.limit)]
	}
}
