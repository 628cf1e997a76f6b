package search

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/room/words"
)

// source is a chunk as a query reads it, in the store or in memory.
type source struct {
	head
	tx     *store.Tx
	number uint32
	memory *chunk
	// These are looked up once.
	knownClocks []byte
	knownBounds blockBounds
}

// sources lists the chunks, that with the newest event first. The caller holds mu.
func (x *Index) sources(tx *store.Tx) []source {
	all := append(x.unwrittenSources(tx), writtenSources(tx)...)
	slices.SortFunc(all, func(a, b source) int { return cmp.Compare(b.newest, a.newest) })
	return all
}

// writtenSources lists the chunks in the store, the last first.
func writtenSources(tx *store.Tx) []source {
	all := make([]source, 0, written(tx))
	for key, raw := range heads(tx).Down(nil, nil) {
		all = append(all, source{head: decodeHead(raw), tx: tx, number: binary.BigEndian.Uint32(key)})
	}
	return all
}

// unwrittenSources makes the other chunks in memory. The caller holds mu.
func (x *Index) unwrittenSources(tx *store.Tx) (all []source) {
	last := tx.Last()
	for number := written(tx); store.Seq(number)*chunkSize < last; number++ {
		if x.tail == nil || x.tail.number != number || x.tail.through > last {
			x.tail = newChunk(number)
		}
		x.tail.extend(tx)
		all = append(all, source{head: x.tail.head(), tx: tx, number: number, memory: x.tail})
	}
	return all
}

// isOld reports whether the chunk has only whole words, as version 0.1.0 wrote it.
func (s *source) isOld() bool { return s.format < formatWithStems }

func (s *source) key(term string) []byte {
	key := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(term)), s.number)
	return append(key, term...)
}

// listOf returns the list of the events that have a term.
func (s *source) listOf(term string) []byte {
	if s.memory == nil {
		return terms(s.tx).Get(s.key(term))
	}
	if p := s.memory.terms[term]; p != nil {
		return p.list
	}
	return nil
}

// withAny returns the events that have one of some terms.
func (s *source) withAny(wanted ...string) (found set) {
	for _, term := range wanted {
		found.addList(s.listOf(term))
	}
	return found
}

// flagged returns the events that have a flag. A chunk is one block of those.
func (s *source) flagged(flag talk.Flag) (found set) {
	bits := flag.Bits(s.tx, s.number)
	if bits == nil {
		return found
	}
	for i := range found {
		found[i] = binary.LittleEndian.Uint64(bits[8*i:])
	}
	return found
}

// termRange is the terms from one up to another. They have the same first byte.
type termRange struct{ from, upTo string }

// within returns the events that have a term in one of some ranges.
func (s *source) within(ranges []termRange) (found set) {
	for _, r := range ranges {
		if s.memory == nil {
			for _, list := range terms(s.tx).Up(s.key(r.from), s.key(r.upTo)) {
				found.addList(list)
			}
			continue
		}
		for _, term := range s.memory.byInitial[r.from[0]] {
			if r.from <= term && term < r.upTo {
				found.addList(s.memory.terms[term].list)
			}
		}
	}
	return found
}

// containing returns the events of a written chunk with a word that has some letters anywhere in it, or that may have
// lost them by being cut short. It reads all the chunk's terms.
func (s *source) containing(letters string) (found set) {
	prefix, wanted := prefixOf(s.number), []byte(letters)
	for key, list := range terms(s.tx).Under(prefix) {
		term := key[len(prefix):]
		if !bytes.HasPrefix(term, []byte(marker)) && (len(term) >= words.MaxTerm || bytes.Contains(term, wanted)) {
			found.addList(list)
		}
	}
	return found
}

// looseEdits returns the edits whose terms do not tell all of their messages. In an old chunk that is every edit.
func (s *source) looseEdits() (found set) {
	if s.isOld() {
		return s.withAny(marker + "edit")
	}
	found.addList(s.loose)
	return found
}

func (s *source) clocks() []byte {
	if s.memory != nil {
		return s.memory.clocks
	}
	if s.knownClocks == nil {
		s.knownClocks = clocks(s.tx).Get(prefixOf(s.number))
	}
	return s.knownClocks
}

func (s *source) times() []byte {
	if s.memory != nil {
		return s.memory.times
	}
	return times(s.tx).Get(prefixOf(s.number))
}
