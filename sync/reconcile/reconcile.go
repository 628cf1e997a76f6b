// Package reconcile finds what one set of events lacks of another, at a cost
// that follows the difference and not the sets' size. It is range-based set
// reconciliation (arXiv 2212.13567), and does no I/O.
//
// The side that wants events makes a Plan and asks its Questions. The other
// side keeps no state: it calls Respond. Two peers each run a plan.
package reconcile

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"teamroom/room"
)

const (
	fanOut = 16
	// leaf is the most ids listed in place of a split, and bulkLeaf the most
	// for a range of which the asker has nothing.
	leaf     = 32
	bulkLeaf = 2048
	// No honest set needs more than these; they end a peer's endless answers.
	maxDepth   = 12
	maxPending = 1 << 16
)

// Set is the places of one stream's events. A range runs from lo up to but not
// including hi, and an empty bound is none.
type Set interface {
	Digest(lo, hi []byte) room.Digest
	Places(lo, hi []byte, limit int) []room.Place
	Nth(lo []byte, n int) room.Place
}

// Question asks what a peer has in a range of a stream.
type Question struct {
	Stream room.Stream      `cbor:"1,keyasint"`
	Lo     []byte           `cbor:"2,keyasint,omitempty"`
	Hi     []byte           `cbor:"3,keyasint,omitempty"`
	Mine   room.Fingerprint `cbor:"4,keyasint,omitzero"`

	depth int
}

// Answer splits the range, or lists some or all of it. It is empty if the two sides agree.
type Answer struct {
	Parts []Part    `cbor:"1,keyasint,omitempty"`
	IDs   []room.ID `cbor:"2,keyasint,omitempty"`
}

// Part is a piece of a range. It begins at Lo and ends where the next begins.
type Part struct {
	_     struct{} `cbor:",toarray"`
	Lo    []byte
	Print room.Fingerprint
}

// Respond answers a question about set.
func Respond(set Set, q Question) Answer {
	digest := set.Digest(q.Lo, q.Hi)
	n, lacksAll := int(digest.Count), q.Mine == room.Fingerprint{}
	var a Answer
	switch {
	case digest.Fingerprint() == q.Mine:
	case n > leaf && lacksAll && len(q.Lo)+len(q.Hi) == 0 && !q.Stream.Ruled():
		// A newcomer gets the newest of each conversation before the past of any.
		recent := between(set.Nth(nil, n-leaf-1), set.Nth(nil, n-leaf))
		a.Parts = []Part{{Print: set.Digest(nil, recent).Fingerprint()}, {Lo: recent, Print: set.Digest(recent, nil).Fingerprint()}}
		a.IDs = newestFirst(set.Places(recent, nil, leaf))
	case n <= leaf || n <= bulkLeaf && lacksAll:
		a.IDs = newestFirst(set.Places(q.Lo, q.Hi, n))
	default:
		size := leaf / 2
		if lacksAll {
			size = bulkLeaf / 2
		}
		parts := min(fanOut, (n+size-1)/size)
		lo := q.Lo
		for i := 1; i <= parts; i++ {
			hi := q.Hi
			if i < parts {
				hi = between(set.Nth(q.Lo, i*n/parts-1), set.Nth(q.Lo, i*n/parts))
			}
			a.Parts = append(a.Parts, Part{Lo: lo, Print: set.Digest(lo, hi).Fingerprint()})
			lo = hi
		}
	}
	return a
}

func newestFirst(places []room.Place) (ids []room.ID) {
	for _, p := range slices.Backward(places) {
		ids = append(ids, p.ID())
	}
	return ids
}

// between returns the shortest bound that parts two neighbours. It is within
// the clock unless they share one.
func between(before, after room.Place) []byte {
	n := 0
	for before[n] == after[n] {
		n++
	}
	return after[:n+1]
}

// Plan is the questions still to ask. The zero Plan has none.
type Plan struct {
	pending []Question // the next one last
}

// Add plans to compare a whole stream.
func (p *Plan) Add(stream room.Stream) { p.push(Question{Stream: stream}) }

// push keeps rules first, then the newest talk of all streams, then the past.
func (p *Plan) push(q Question) {
	end := func(q Question) []byte {
		if len(q.Hi) == 0 {
			return []byte{0xff}
		}
		return q.Hi
	}
	i, _ := slices.BinarySearchFunc(p.pending, q, func(a, b Question) int {
		if a.Stream.Ruled() || b.Stream.Ruled() {
			// Rules go oldest first: each may admit the writer of the next.
			return cmp.Or(cmp.Compare(b.Stream.Part, a.Stream.Part), bytes.Compare(end(b), end(a)))
		}
		return bytes.Compare(end(a), end(b))
	})
	p.pending = slices.Insert(p.pending, i, q)
}

// Next takes the next question. The caller sets Mine as it asks.
func (p *Plan) Next() (Question, bool) {
	if len(p.pending) == 0 {
		return Question{}, false
	}
	q := p.pending[len(p.pending)-1]
	p.pending = p.pending[:len(p.pending)-1]
	return q, true
}

// Streams returns the streams that questions remain about.
func (p *Plan) Streams() map[room.Stream]bool {
	streams := map[room.Stream]bool{}
	for _, q := range p.pending {
		streams[q.Stream] = true
	}
	return streams
}

// Narrow plans a question for each part of an answer that differs from set.
func (p *Plan) Narrow(set Set, q Question, a Answer) error {
	if len(a.Parts) > fanOut || len(a.Parts) > 0 && q.depth == maxDepth || len(p.pending) > maxPending {
		return errors.New("the peer's ranges do not narrow")
	}
	for i, part := range a.Parts {
		next := Question{Stream: q.Stream, Lo: part.Lo, Hi: q.Hi, depth: q.depth + 1}
		if i+1 < len(a.Parts) {
			next.Hi = a.Parts[i+1].Lo
		}
		if len(part.Lo) > len(room.Place{}) {
			return errors.New("the peer's range has no such bound")
		}
		if set.Digest(next.Lo, next.Hi).Fingerprint() != part.Print {
			p.push(next)
		}
	}
	return nil
}
