package search

import (
	"slices"
	"strings"

	"teamroom/room/store"
	"teamroom/room/words"
)

// quoted is words in quotes, which a message must have whole and in a row.
type quoted struct {
	words.Phrase
	// indexed is the terms of its triples, words and pairs, once each. An event with the phrase has them all.
	indexed []string
}

func quotedOf(text string) quoted {
	q := quoted{Phrase: words.PhraseOf(text, false)}
	add := func(term string) {
		if !slices.Contains(q.indexed, term) {
			q.indexed = append(q.indexed, term)
		}
	}
	for i := 2; i < len(q.Terms); i++ {
		if term, hasOne := tripleTerm(q.Terms[i-2], q.Terms[i-1], q.Terms[i]); hasOne {
			add(term)
		}
	}
	for i, term := range q.Terms {
		add(term)
		if i > 0 {
			add(pairTerm(pairOf(q.Terms[i-1], term)))
		}
	}
	return q
}

func (q quoted) holds(m *subject) bool {
	places := q.In(m.words())
	m.marks = append(m.marks, places...)
	return len(places) > 0
}

// commonList is the bytes from which a term's list costs more to read than the sequences that it would spare.
const commonList = chunkSize / 8

func (q quoted) possible(s *source) set {
	if len(q.Terms) == 1 || s.format != format {
		return q.withWordsAndPairs(s)
	}
	lists := make([][]byte, 0, len(q.indexed))
	for _, term := range q.indexed {
		list := s.listOf(term)
		if len(list) == 0 {
			return set{}
		}
		lists = append(lists, list)
	}
	slices.SortFunc(lists, func(a, b []byte) int { return len(a) - len(b) })
	found := fullSet()
	for i, list := range lists {
		if i > 0 && len(list) >= commonList || found.isEmpty() {
			break
		}
		var withTerm set
		withTerm.addList(list)
		found.intersect(withTerm)
	}
	return found
}

// withWordsAndPairs is possible for a single word, and for a chunk that has no triples or sequences.
func (q quoted) withWordsAndPairs(s *source) set {
	found := fullSet()
	for i, term := range q.Terms {
		found.intersect(s.withAny(term))
		if found.isEmpty() {
			break
		}
		if i > 0 {
			found.intersect(s.withPair(q.Terms[i-1], term))
		}
	}
	return found
}

// certain knows nothing of several words, as the index does not say where in a message a word stands.
func (q quoted) certain(s *source) set {
	if len(q.Terms) > 1 {
		return set{}
	}
	return s.withAny(q.Terms[0])
}

// form is a word of a query, which finds its other forms too.
type form struct {
	term, stem string
	// root is what every word that it finds begins with.
	root string
	// open says that the term need only begin a word.
	open bool
	// ranges is the terms of the index that it finds.
	ranges []termRange
}

func formOf(term string, open bool) form {
	f := form{term: term, stem: words.Stem(term), open: open}
	f.root = words.Root(f.stem)
	if open {
		f.ranges = append(f.ranges, termRange{term, string(store.Past([]byte(term)))})
	}
	if !open || f.stem != term {
		f.ranges = append(f.ranges, termRange{f.stem, f.stem + pastEndings})
	}
	return f
}

func (f form) finds(term string) bool {
	if !strings.HasPrefix(term, f.root) {
		return false
	}
	return f.open && strings.HasPrefix(term, f.term) || term == f.stem || words.Stem(term) == f.stem
}

// forms is words of a query that must follow each other, as those of gust_speed must.
type forms []form

func formsOf(all []words.Word, open bool) (row forms) {
	for i, word := range all {
		row = append(row, formOf(word.Term, open && i == len(all)-1))
	}
	return row
}

// in returns the bytes of each place where the forms stand among some words.
func (row forms) in(all []words.Word) (places [][2]int) {
	for i := 0; i+len(row) <= len(all); i++ {
		here := all[i : i+len(row)]
		if slices.EqualFunc(row, here, func(f form, word words.Word) bool { return f.finds(word.Term) }) {
			places = append(places, [2]int{here[0].Start, here[len(here)-1].End})
		}
	}
	return places
}

func (row forms) possible(s *source) set {
	found := fullSet()
	for i, f := range row {
		if s.isOld() {
			found.intersect(s.containing(f.root))
		} else {
			found.intersect(s.within(f.ranges))
		}
		if found.isEmpty() {
			break
		}
		if i > 0 && len(row[i-1].root) >= pairBytes && len(f.root) >= pairBytes {
			found.intersect(s.withPair(row[i-1].root, f.root))
		}
	}
	return found
}

// pattern is what was typed between spaces, outside quotes. It finds other forms of its words, and the parts of names in code.
type pattern struct {
	whole forms
	// parts is set if a word of the pattern itself has parts.
	parts forms
}

// patternOf returns the pattern of a text that has a word. If it is open, its last word need only begin one.
func patternOf(typed string, open bool) pattern {
	all := wordsOf(typed)
	p := pattern{whole: formsOf(all, open)}
	if parts := slices.DeleteFunc(words.InParts(typed, all), isBlank); len(parts) > len(all) {
		p.parts = formsOf(parts, open)
	}
	return p
}

// wordsOf is words.Split less any word that nothing is left of without its accents.
func wordsOf(typed string) []words.Word { return slices.DeleteFunc(words.Split(typed), isBlank) }

func isBlank(word words.Word) bool { return word.Term == "" }

func (p pattern) holds(m *subject) bool {
	before := len(m.marks)
	whole, parts := m.words(), m.wordsInParts()
	m.marks = append(m.marks, p.whole.in(whole)...)
	if len(parts) > len(whole) {
		m.marks = append(m.marks, p.whole.in(parts)...)
	}
	if p.parts != nil {
		m.marks = append(m.marks, p.parts.in(parts)...)
	}
	return len(m.marks) > before
}

func (p pattern) possible(s *source) set {
	found := p.whole.possible(s)
	if p.parts != nil {
		found.unite(p.parts.possible(s))
	}
	return found
}

func (p pattern) certain(s *source) set {
	if len(p.whole) > 1 || p.whole[0].open {
		return set{}
	}
	return s.within(p.whole[0].ranges)
}
