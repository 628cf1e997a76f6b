package search

import (
	"encoding/binary"

	"teamroom/room/words"
)

// The index does not say where in a message a word stands. To spare a phrase most of the messages that have its words
// apart, each two words in a row have a term too. That is one of pairCount, chosen by the first pairBytes of each.
const (
	pairBits  = 10
	pairCount = 1 << pairBits
	pairBytes = 2
)

// pairOf returns the number of the term of two words in a row.
func pairOf(first, second string) uint32 {
	const goldenRatio = 0x9e3779b1
	var start [2 * pairBytes]byte
	copy(start[:pairBytes], first)
	copy(start[pairBytes:], second)
	return binary.BigEndian.Uint32(start[:]) * goldenRatio >> (32 - pairBits)
}

func pairTerm(pair uint32) string { return marker + "p" + string(rune(pair)) }

// addPairs adds an event to the terms of its words' pairs.
func (c *chunk) addPairs(n int, all []words.Word) {
	for i := 1; i < len(all); i++ {
		pair := pairOf(all[i-1].Term, all[i].Term)
		if c.pairs[pair] == nil {
			c.pairs[pair] = c.postingsOf(pairTerm(pair))
		}
		c.pairs[pair].add(n)
	}
}

// withPair returns at least the events that have two words in a row, of which only the first pairBytes need be given.
func (s *source) withPair(first, second string) set {
	if s.isOld() {
		return fullSet()
	}
	return s.withAny(pairTerm(pairOf(first, second)))
}
