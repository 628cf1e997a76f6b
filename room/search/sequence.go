package search

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"slices"

	"teamroom/room/store"
	"teamroom/room/words"
)

// Pairs leave a phrase of common words thousands of messages that do not have it. So each event also has a sequence:
// two bytes of a hash for each of its words, in their order. A phrase is looked for in that before a message is read.

// maxSequence is the most words in a sequence. An event with more has none, and so may have any phrase.
const maxSequence = 2048

// sequences holds, for each written chunk, where each event's sequence ends, and then the sequences.
func sequences(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("sequences")) }

// sequenceList is the sequences of a chunk's events.
type sequenceList struct{ ends, hashes []byte }

func decodeSequences(raw []byte) sequenceList {
	const endsSize = 4 * chunkSize
	if len(raw) < endsSize {
		return sequenceList{}
	}
	return sequenceList{ends: raw[:endsSize], hashes: raw[endsSize:]}
}

func (l *sequenceList) encode() []byte { return slices.Concat(l.ends, l.hashes) }

func hashOf(term string) uint16 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(term)) // it cannot fail
	sum := hash.Sum32()
	return uint16(sum>>16 ^ sum)
}

func appendHash(sequence []byte, term string) []byte {
	return binary.BigEndian.AppendUint16(sequence, hashOf(term))
}

// addWords gives the next event its sequence.
func (l *sequenceList) addWords(all []words.Word) {
	if len(all) > maxSequence {
		return
	}
	for _, word := range all {
		l.hashes = appendHash(l.hashes, word.Term)
	}
}

// endEvent is called after each event, with or without a sequence.
func (l *sequenceList) endEvent() {
	l.ends = binary.BigEndian.AppendUint32(l.ends, uint32(len(l.hashes)))
}

// of returns an event's sequence, which is empty if it has none.
func (l *sequenceList) of(n int) []byte {
	if 4*n >= len(l.ends) {
		return nil
	}
	var start uint32
	if n > 0 {
		start = binary.BigEndian.Uint32(l.ends[4*(n-1):])
	}
	return l.hashes[start:binary.BigEndian.Uint32(l.ends[4*n:])]
}

// forgetSequences takes some events' sequences out of a written chunk.
func forgetSequences(tx *store.Tx, number uint32, gone *set) {
	stored := decodeSequences(sequences(tx).Get(prefixOf(number)))
	if len(stored.hashes) == 0 {
		return
	}
	var rest sequenceList
	for n := range chunkSize {
		if !gone.has(n) {
			rest.hashes = append(rest.hashes, stored.of(n)...)
		}
		rest.endEvent()
	}
	sequences(tx).Put(prefixOf(number), rest.encode())
}

func (s *source) sequences() sequenceList {
	if s.memory != nil {
		return s.memory.sequences
	}
	return decodeSequences(sequences(s.tx).Get(prefixOf(s.number)))
}

// sift returns those of some events that are left once a condition's phrases are looked for in their sequences.
func (s *source) sift(c condition, events set) set {
	switch c := c.(type) {
	case quoted:
		return s.withPhrase(c.Terms, events)
	case anyOf:
		if slices.ContainsFunc(c, isPhrase) {
			return s.siftEach(c, events)
		}
	}
	return events
}

func isPhrase(c condition) bool {
	q, isQuoted := c.(quoted)
	return isQuoted && len(q.Terms) > 1
}

func (s *source) siftEach(choices anyOf, events set) (left set) {
	for _, choice := range choices {
		found := choice.possible(s)
		found.intersect(events)
		left.unite(s.sift(choice, found))
	}
	return left
}

// withPhrase returns at least those of some events that have a phrase. It stops looking once most have proved to,
// as a query then finds enough among the first that it tries.
func (s *source) withPhrase(terms []string, events set) set {
	const enough = 16
	if len(terms) < 2 || events.isEmpty() {
		return events
	}
	var phrase []byte
	for _, term := range terms {
		phrase = appendHash(phrase, term)
	}
	all, left := s.sequences(), events
	kept, dropped := 0, 0
	for n := range events.down() {
		sequence := all.of(n)
		switch {
		case len(sequence) == 0:
		case bytes.Contains(sequence, phrase):
			kept++
		default:
			left.remove(n)
			dropped++
		}
		if kept >= enough && kept >= dropped {
			break
		}
	}
	return left
}
