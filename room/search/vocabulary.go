package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"teamroom/room/store"
)

// This file keeps the vocabulary: each word of the written chunks once, so that a suggestion need not read them all.
// It only proposes, as the index does. A word leaves it with the last message that has it.

// vocabulary holds each shelf by its key.
func vocabulary(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("vocabulary")) }

func storedShelf(tx *store.Tx, key shelfKey) shelf {
	return decodeShelf(key, vocabulary(tx).Get(key.encode()))
}

// spellingOfTerm returns the word of a term, if that is a whole word's or a part's and may be suggested.
func spellingOfTerm(term string) (spelling, bool) {
	return spellingOf(strings.TrimSuffix(term, partEnding))
}

// saveWords adds a chunk's words to the vocabulary. It is given the chunk's terms in order.
func (c *chunk) saveWords(tx *store.Tx, sorted []string) {
	shelves := map[shelfKey][]usedWord{}
	for _, term := range sorted {
		spelt, isWord := spellingOfTerm(term)
		if !isWord {
			continue
		}
		key, uses := spelt.shelf(), len(c.terms[term].list)
		// The term of a part follows that of the same word whole.
		if last := len(shelves[key]) - 1; last >= 0 && shelves[key][last].word == spelt.word {
			shelves[key][last].uses += uses
		} else {
			shelves[key] = append(shelves[key], usedWord{spelt, uses})
		}
	}
	for key, words := range shelves {
		vocabulary(tx).Put(key.encode(), storedShelf(tx, key).with(words).packed())
	}
}

// deleteTerm takes a term out of a written chunk, given its key there, and its word out of the vocabulary if no chunk has that now.
func deleteTerm(tx *store.Tx, key []byte) {
	terms(tx).Delete(key)
	spelt, isWord := spellingOfTerm(string(key[len(prefixOf(0)):]))
	if !isWord {
		return
	}
	for _, s := range writtenSources(tx) {
		if terms(tx).Get(s.key(spelt.word)) != nil || terms(tx).Get(s.key(spelt.word+partEnding)) != nil {
			return
		}
	}
	stored := storedShelf(tx, spelt.shelf())
	if i, isThere := stored.find(spelt.word); isThere {
		vocabulary(tx).Put(stored.encode(), stored.without(i).packed())
	}
}

// neighbours returns the words of the index that are just some slips from one, the most used first.
func (x *Index) neighbours(tx *store.Tx, typed spelling, slips int) []string {
	near := neighbourhood{typed: typed, slips: slips, uses: map[string]int{}}
	shortest, longest := byte(typed.length-slips), byte(typed.length+slips)
	for key, raw := range vocabulary(tx).Up([]byte{shortest}, []byte{longest + 1}) {
		near.lookThrough(decodeShelf(shelfKey{key[0], key[1], key[2]}, raw))
	}
	for _, s := range writtenSources(tx) {
		if s.isOld() {
			near.lookThroughTerms(s)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.unwrittenSources(tx) {
		for _, met := range s.memory.words {
			near.consider(met.spelling, len(met.events.list))
		}
	}
	mostUsed := func(a, b string) int { return cmp.Or(near.uses[b]-near.uses[a], strings.Compare(a, b)) }
	return slices.SortedFunc(maps.Keys(near.uses), mostUsed)
}

// lookThroughTerms reads all of a written chunk's terms, as the vocabulary has those of an old one only once it is written again.
func (n neighbourhood) lookThroughTerms(s source) {
	prefix := prefixOf(s.number)
	for key, list := range terms(s.tx).Under(prefix) {
		if spelt, isWord := spellingOfTerm(string(key[len(prefix):])); isWord {
			n.consider(spelt, len(list))
		}
	}
}
