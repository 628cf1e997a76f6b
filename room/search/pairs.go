package search

import (
	"encoding/binary"

	"teamroom/room/words"
)

// A term does not say where in a message a word stands. To spare a phrase most of the messages that have its words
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

// The commonest words are short, and any two of them stand together in too many messages. So three short words in a row
// have a term as well, which is one of pairCount more.
const maxTripleWord = 4

// tripleTerm returns the term of three words in a row, if they have one.
func tripleTerm(first, second, third string) (string, bool) {
	const goldenRatio = 0x9e3779b97f4a7c15
	if max(len(first), len(second), len(third)) > maxTripleWord {
		return "", false
	}
	hashes := uint64(hashOf(first))<<32 | uint64(hashOf(second))<<16 | uint64(hashOf(third))
	return marker + "t" + string(rune(hashes*goldenRatio>>(64-pairBits))), true
}

// addTriples adds an event to the terms of its words' triples.
func (c *chunk) addTriples(n int, all []words.Word) {
	for i := 2; i < len(all); i++ {
		if term, hasOne := tripleTerm(all[i-2].Term, all[i-1].Term, all[i].Term); hasOne {
			c.postingsOf(term).add(n)
		}
	}
}
