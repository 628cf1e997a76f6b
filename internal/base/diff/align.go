package diff

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// noMatch stands for the place of a text that the other list lacks.
const noMatch = -1

// align returns the index in after of each of before's texts, or noMatch.
//
// The library gives up after about a hundred edits. So the texts that both lists have once
// are matched first, and the library is given only the stretches between those.
func align(before, after []string) []int {
	matches := make([]int, len(before))
	beforeFrom, afterFrom := 0, 0
	for _, pair := range longestAscending(uniquePairs(before, after)) {
		alignStretch(matches[beforeFrom:pair.before], before[beforeFrom:pair.before], after[afterFrom:pair.after], afterFrom)
		matches[pair.before] = pair.after
		beforeFrom, afterFrom = pair.before+1, pair.after+1
	}
	alignStretch(matches[beforeFrom:], before[beforeFrom:], after[afterFrom:], afterFrom)
	return matches
}

// alignStretch fills in the matches of a stretch, whose after begins at an offset.
func alignStretch(matches []int, before, after []string, offset int) {
	at, shift := 0, offset
	if !slices.Equal(before, after) {
		for _, edit := range lcs.DiffLines(before, after) {
			for ; at < edit.Start; at++ {
				matches[at] = at + shift
			}
			for ; at < edit.End; at++ {
				matches[at] = noMatch
			}
			shift = offset + edit.ReplEnd - edit.End
		}
	}
	for ; at < len(before); at++ {
		matches[at] = at + shift
	}
}

// indexPair is the places of one text in two lists.
type indexPair struct{ before, after int }

// uniquePairs returns the places of the texts that each list has exactly once, in the order of before.
func uniquePairs(before, after []string) []indexPair {
	inBefore, inAfter := indexOfUnique(before), indexOfUnique(after)
	var pairs []indexPair
	for i, text := range before {
		if j, found := inAfter[text]; found && j != noMatch && inBefore[text] == i {
			pairs = append(pairs, indexPair{before: i, after: j})
		}
	}
	return pairs
}

// indexOfUnique returns the place of each text, or noMatch for one that stands more than once.
func indexOfUnique(texts []string) map[string]int {
	places := make(map[string]int, len(texts))
	for i, text := range texts {
		if _, seen := places[text]; seen {
			places[text] = noMatch
		} else {
			places[text] = i
		}
	}
	return places
}

// longestAscending returns as many pairs as can be kept without two of them crossing.
func longestAscending(pairs []indexPair) []indexPair {
	// ends has, for each length, the pair that ends the best chain of that length.
	var ends []int
	previous := make([]int, len(pairs))
	for i, pair := range pairs {
		length, _ := slices.BinarySearchFunc(ends, pair.after, func(end, after int) int { return pairs[end].after - after })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(ends) == 0 {
		return nil
	}
	chain := make([]indexPair, len(ends))
	at := ends[len(ends)-1]
	for i := len(chain) - 1; i >= 0; i-- {
		chain[i] = pairs[at]
		at = previous[at]
	}
	return chain
}

// compare returns the lines that make one list of texts into another, with no numbers yet.
func compare(before, after []string) []Line {
	var lines []Line
	next := 0
	addUpTo := func(end int) {
		for ; next < end; next++ {
			lines = append(lines, Line{Op: Added, Text: after[next]})
		}
	}
	for i, match := range align(before, after) {
		if match == noMatch {
			lines = append(lines, Line{Op: Removed, Text: before[i]})
			continue
		}
		addUpTo(match)
		lines = append(lines, Line{Op: Kept, Text: before[i]})
		next++
	}
	addUpTo(len(after))
	return lines
}
