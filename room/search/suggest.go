package search

import (
	"slices"
	"strings"

	"teamroom/room/store"
	"teamroom/room/words"
)

const (
	// A word of up to shortWord letters may have one slip, and a longer one two.
	shortWord = 5
	// maxTries is how many of a word's neighbours are searched for, at each distance.
	maxTries = 8
	// maxCorrections is the most words of a query that are corrected.
	maxCorrections = 3
	// flagSample is how many messages are looked through for a flag such as -rf.
	flagSample = 20
)

// Suggest returns a query like one that found nothing, which does find something, or else "". Each word that it puts in
// is in a message that the new query finds within q.In, so it tells nothing of other spaces or of deleted text.
func (x *Index) Suggest(tx *store.Tx, q Query) string {
	if corrected := x.correctSpelling(tx, q); corrected != "" {
		return corrected
	}
	return x.quoteFlag(tx, q)
}

// typo is a word of a query that no message has.
type typo struct {
	spelling
	token token
	// clause is its clause's place among the query's.
	clause int
}

func (x *Index) correctSpelling(tx *store.Tx, q Query) string {
	typos := x.typos(tx, q)
	if len(typos) == 0 || len(typos) > maxCorrections {
		return ""
	}
	// Each word is corrected with the rest of the query in view, but for the clauses that have yet to be.
	clauses := slices.Clone(q.clauses)
	for _, t := range typos {
		clauses[t.clause] = nil
	}
	corrected := q.typed
	// From the last to the first, so that the tokens' places hold.
	for _, t := range slices.Backward(typos) {
		word := x.correction(tx, t, func(word string) Query {
			trial := slices.Clone(clauses)
			trial[t.clause] = clause{{condition: literal(word)}}
			return q.with(trial)
		})
		if word != "" {
			clauses[t.clause] = clause{{condition: literal(word)}}
			corrected = corrected[:t.token.start] + word + corrected[t.token.end:]
		}
	}
	if slices.ContainsFunc(clauses, func(c clause) bool { return c == nil }) {
		return ""
	}
	return corrected
}

// with returns the query with other clauses, of which the nil ones are left out.
func (q Query) with(clauses []clause) Query {
	q.clauses = slices.DeleteFunc(slices.Clone(clauses), func(c clause) bool { return c == nil })
	return q
}

// typos returns the plain words of those clauses of a query that find nothing, even with only its filters.
func (x *Index) typos(tx *store.Tx, q Query) (all []typo) {
	for i, c := range q.clauses {
		var candidates []typo
		for _, one := range c {
			p, isPattern := one.condition.(pattern)
			if !isPattern || len(p.whole) > 1 {
				continue
			}
			if s, isWord := spellingOf(p.whole[0].term); isWord {
				candidates = append(candidates, typo{s, one.token, i})
			}
		}
		if len(candidates) > 0 && (len(q.clauses) == 1 || len(x.Find(tx, q.with([]clause{c}), 1)) == 0) {
			all = append(all, candidates...)
		}
	}
	return all
}

// correction returns the nearest word to a typo with which a query finds something, or else "".
func (x *Index) correction(tx *store.Tx, t typo, queryWith func(word string) Query) string {
	maxSlips := 1
	if t.length > shortWord {
		maxSlips = 2
	}
	for slips := 1; slips <= maxSlips; slips++ {
		near := x.neighbours(tx, t.spelling, slips)
		for _, word := range near[:min(len(near), maxTries)] {
			if len(x.Find(tx, queryWith(word), 1)) > 0 {
				return word
			}
		}
	}
	return ""
}

// literal is a word that a message must have just so, whole or as a part of a name.
type literal string

func (l literal) holds(m *subject) bool {
	isIt := func(word words.Word) bool { return word.Term == string(l) }
	return slices.ContainsFunc(m.words(), isIt) || slices.ContainsFunc(m.wordsInParts(), isIt)
}

func (l literal) possible(s *source) set { return s.withAny(string(l), string(l)+partEnding) }

// quoteFlag returns the query with an exclusion in quotes, if messages have that as text, as they may the -rf of rm -rf.
func (x *Index) quoteFlag(tx *store.Tx, q Query) string {
	for i, c := range q.clauses {
		t := c[0].token
		if len(c) > 1 || !t.excludes || t.isQuoted || t.label != "" {
			continue
		}
		flag := q.typed[t.start:t.end]
		trial := slices.Clone(q.clauses)
		trial[i] = clause{{condition: quotedOf(flag)}}
		hasFlag := func(hit Hit) bool { return strings.Contains(" "+hit.Text, " "+flag) }
		if slices.ContainsFunc(x.Find(tx, q.with(trial), flagSample), hasFlag) {
			return q.typed[:t.start] + `"` + flag + `"` + q.typed[t.end:]
		}
	}
	return ""
}
