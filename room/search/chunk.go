package search

import (
	"encoding/binary"
	"math"
	"strings"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/words"
)

const (
	// Terms that are no words begin with a byte that no word has.
	marker = "\x01"
	// A whole word is its own term. A part of a word, and a stem of either, end with one of these, so all three lie
	// together, from the word up to the word with pastEndings.
	partEnding, stemEnding, pastEndings = "\x02", "\x03", "\x04"
)

func spaceTerm(id room.SpaceID) string   { return marker + "in" + string(id[:8]) }
func personTerm(id room.PersonID) string { return marker + "by" + string(id[:8]) }
func nameTerm(name string) string        { return marker + "as" + strings.ToLower(name) }

// speakerTerm tells a person from each of their agents, as personTerm does not.
func speakerTerm(id room.PersonID, agent string) string {
	return marker + "of" + string(id[:8]) + strings.ToLower(room.Slug(agent))
}

// chunk is the terms of some events, which are numbered from 0 within it.
type chunk struct {
	number  uint32
	through store.Seq
	terms   map[string]*postings
	// byInitial lists the terms by their first byte, and pairs those of words in a row by their number.
	byInitial [256][]string
	pairs     [pairCount]*postings
	// words is those that may be suggested.
	words []metWord
	// clocks has the clock of the position of each event's message, and times the second at which that was said.
	// Both are zero for an event that no query finds.
	clocks, times    []byte
	newest           room.Clock
	earliest, latest uint32
	loose            postings
	sequences        sequenceList
}

// metWord is a word of a chunk, and the events that have it.
type metWord struct {
	spelling
	events *postings
}

func newChunk(number uint32) *chunk {
	return &chunk{
		number: number, through: store.Seq(number) * chunkSize,
		terms: map[string]*postings{}, earliest: math.MaxUint32,
	}
}

func (c *chunk) head() head {
	return head{newest: c.newest, format: format, earliest: c.earliest, latest: c.latest, loose: c.loose.list}
}

// extend adds the events that have arrived since, as far as the chunk goes.
func (c *chunk) extend(tx *store.Tx) {
	for e := range tx.Arrivals(c.through) {
		if chunkOf(e.Seq) != c.number {
			return
		}
		clock, second := c.add(tx, e)
		c.sequences.endEvent()
		c.through = e.Seq
		c.newest = max(c.newest, clock)
		c.clocks = binary.BigEndian.AppendUint64(c.clocks, uint64(clock))
		c.times = binary.BigEndian.AppendUint32(c.times, second)
	}
}

// add indexes an event, and returns its entries in clocks and times.
func (c *chunk) add(tx *store.Tx, e store.Stored) (room.Clock, uint32) {
	if e.Stream.Part != room.Talk {
		return 0, 0
	}
	n := int((e.Seq - 1) % chunkSize)
	header := e.Header
	m, said := room.Said.Read(e.Event)
	if !said {
		edit, edited := room.Edited.Read(e.Event)
		if !edited {
			return 0, 0
		}
		var known bool
		header, m, known = afterEdit(tx, e, edit)
		if !known {
			c.loose.add(n)
			return e.Position().Clock(), 0
		}
	}
	m, _ = m.SplitLog()
	for _, term := range filterTerms(header, m) {
		c.postingsOf(term).add(n)
	}
	c.addText(n, textOf(m))
	second := uint32(min(max(header.Said().Unix(), 0), math.MaxUint32))
	c.earliest = min(c.earliest, second)
	c.latest = max(c.latest, second)
	return room.Event{Header: header}.Position().Clock(), second
}

// afterEdit returns a message as it reads while an edit is its newest. It reports false if the two events do not tell that.
// An edit is erased with its message, so it keeps none of that one's words in the index.
func afterEdit(tx *store.Tx, e store.Stored, edit room.Edit) (room.Header, room.Message, bool) {
	target, found := tx.Event(e.Target)
	if !found || target.Person != e.Person || target.Stream != e.Stream {
		return room.Header{}, room.Message{}, false
	}
	m, readable := room.Said.Read(target.Event)
	m.Text = edit.Text
	if !target.Imported() {
		return target.Header, m, readable
	}
	m.Source = edit.Source
	return target.Header, m, readable && edit.Source != nil
}

// filterTerms returns the terms of a message's space, writer and traits.
func filterTerms(h room.Header, m room.Message) []string {
	all := []string{spaceTerm(h.Stream.Space)}
	switch {
	case !h.Imported() || m.Source == nil:
		all = append(all, personTerm(h.Person), speakerTerm(h.Person, h.Agent))
	case !m.Source.Person.IsZero():
		all = append(all, personTerm(m.Source.Person), speakerTerm(m.Source.Person, ""))
	default:
		all = append(all, nameTerm(room.Slug(m.Source.Author)))
	}
	for _, trait := range traitsOf(h, m) {
		all = append(all, marker+trait)
	}
	return all
}

func (c *chunk) addText(n int, text string) {
	all := words.Split(text)
	c.sequences.addWords(all)
	c.addPairs(n, all)
	c.addTriples(n, all)
	hasParts := false
	for _, word := range all {
		c.addWord(n, word.Term, "")
		for _, part := range words.Parts(text, word) {
			c.addWord(n, part.Term, partEnding)
			hasParts = true
		}
	}
	if hasParts {
		c.addPairs(n, words.InParts(text, all))
	}
}

// addWord adds an event to the term of a word or of a part, and to that of its stem.
func (c *chunk) addWord(n int, word, ending string) {
	if word == "" {
		return
	}
	p := c.postingsOf(word + ending)
	if p.list == nil {
		c.meet(p, word)
	}
	p.add(n)
	if p.stem != nil {
		p.stem.add(n)
	}
}

// meet does what is needed once for each word of a chunk.
func (c *chunk) meet(p *postings, word string) {
	if stem := words.Stem(word); stem != word {
		p.stem = c.postingsOf(stem + stemEnding)
	}
	if s, ok := spellingOf(strings.Clone(word)); ok {
		c.words = append(c.words, metWord{s, p})
	}
}

func (c *chunk) postingsOf(term string) *postings {
	p := c.terms[term]
	if p == nil {
		term = strings.Clone(term) // or it would keep its whole message in memory
		p = &postings{}
		c.terms[term] = p
		c.byInitial[term[0]] = append(c.byInitial[term[0]], term)
	}
	return p
}
