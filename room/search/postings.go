package search

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// postings is the events of a chunk that have a term.
type postings struct {
	list []byte // each one's number less the one before, as varints
	last int
	// stem is the postings of a word's stem, unless the word is its own.
	stem *postings
}

// add appends an event, unless it is the last one already.
func (p *postings) add(n int) {
	if p.list == nil || p.last != n {
		p.list = binary.AppendUvarint(p.list, uint64(n-p.last))
		p.last = n
	}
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

func without(list []byte, gone *set) []byte {
	var rest postings
	for n := range numbers(list) {
		if !gone.has(n) {
			rest.add(n)
		}
	}
	return rest.list
}

// set has a bit for each event of a chunk.
type set [chunkSize / 64]uint64

func fullSet() (s set) {
	s.invert()
	return s
}

func (s *set) add(n int)      { s[n/64] |= 1 << (n % 64) }
func (s *set) remove(n int)   { s[n/64] &^= 1 << (n % 64) }
func (s *set) has(n int) bool { return s[n/64]&(1<<(n%64)) != 0 }

// hasAny reports whether an event of a term's list is in the set.
func (s *set) hasAny(list []byte) bool {
	for n := range numbers(list) {
		if s.has(n) {
			return true
		}
	}
	return false
}

// addList adds the events of a term's list. A query spends most of its time here, so it does not use numbers. No step
// within a chunk takes more than two bytes.
func (s *set) addList(list []byte) {
	const more, oneEach = 0x80, 0x0101010101010101
	n := uint(0)
	for i := 0; i < len(list); i++ {
		// A term that nearly every event has, such as a busy space's, goes eight events at a time.
		for n%64 < 56 && n < chunkSize && i+8 < len(list) && binary.LittleEndian.Uint64(list[i:]) == oneEach {
			s[n/64] |= 0xff << (n%64 + 1)
			n += 8
			i += 8
		}
		step := uint(list[i])
		if step >= more && i+1 < len(list) {
			i++
			step = step - more + uint(list[i])<<7
		}
		n += step
		if n >= chunkSize {
			return
		}
		s[n/64] |= 1 << (n % 64)
	}
}

func (s *set) unite(other set) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *set) intersect(other set) {
	for i := range s {
		s[i] &= other[i]
	}
}

func (s *set) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

func (s *set) isEmpty() bool { return *s == set{} }

// down yields the events, the last first.
func (s *set) down() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := len(s) - 1; i >= 0; i-- {
			for word := s[i]; word != 0; {
				bit := bits.Len64(word) - 1
				if !yield(i*64 + bit) {
					return
				}
				word &^= 1 << bit
			}
		}
	}
}
