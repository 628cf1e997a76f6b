package search

import (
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
	r := results{conditions: q.conditions(), when: q.when, limit: limit, tried: map[store.Seq]bool{}}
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

// UnknownWriter returns a name after a query's from: that is neither a member's nor an imported writer's, or "".
func (x *Index) UnknownWriter(tx *store.Tx, q Query) string {
	for _, c := range q.from {
		writer, isAuthor := c.(author)
		if !isAuthor || !writer.person.IsZero() {
			continue
		}
		if theirs := x.Find(tx, Query{from: anyOf{writer}, when: always}, 1); len(theirs) == 0 {
			return writer.name
		}
	}
	return ""
}

// propose tries the index's candidates, until none can be among the newest any more.
func (x *Index) propose(tx *store.Tx, r *results) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for seq := range newestFirst(x.sources(tx), r.conditions, r.floor) {
		if !r.tried[seq] {
			r.try(tx, tx.At(seq))
		}
	}
}

// candidates returns the chunk's events that may meet all of some conditions.
func (s *source) candidates(conditions []condition) set {
	events := fullSet()
	for _, c := range conditions {
		events.intersect(c.possible(s))
		if events.isEmpty() {
			break
		}
	}
	for _, c := range conditions {
		if !events.isEmpty() {
			events = s.sift(c, events)
		}
	}
	events.unite(s.looseEdits())
	return events
}

// results keeps the newest hits.
type results struct {
	conditions []condition
	when       span
	limit      int
	hits       []Hit
	// tried holds each message that was tried for an edit of it, and all its edits.
	tried map[store.Seq]bool
}

// floor is the clock below which nothing can be among them any more. It is above the zero of an event that no query finds.
func (r *results) floor() room.Clock {
	if len(r.hits) < r.limit {
		const microseconds = 1e6
		return room.Clock(max(1, max(0, r.when.from)*microseconds)) // no clock is below its wall time
	}
	return r.hits[r.limit-1].Position().Clock()
}

// try adds a message, or the message of an edit, if it matches and is among the newest.
func (r *results) try(tx *store.Tx, e store.Stored) {
	if e.Kind == room.Edited.Kind() {
		e, _ = tx.Event(e.Target) // one that has not arrived is no message to Read
		r.tried[e.Seq] = true
		for edit := range talk.Edits(tx, e.Event) {
			r.tried[edit] = true
		}
	}
	if !r.when.includes(e.Said().Unix()) {
		return
	}
	i, there := slices.BinarySearchFunc(r.hits, talk.Message{Stored: e}, func(h Hit, m talk.Message) int { return talk.Compare(m, h.Message) })
	if there || i >= r.limit {
		return
	}
	m, ok := talk.Read(tx, e)
	if !ok {
		return
	}
	if marks, ok := match(tx, r.conditions, m); ok {
		r.hits = slices.Insert(r.hits, i, Hit{m, marks})
		r.hits = r.hits[:min(len(r.hits), r.limit)]
	}
}
