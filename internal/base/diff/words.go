package diff

import (
	"teamroom/internal/base/lazyregexp"
)

// maxWordsLine is the bytes of the longest line whose words are compared.
const maxWordsLine = 1000

var wordOrSign = lazyregexp.New(`[\pL\pN\pM_]+|\s+|.`)

// Range is the bytes of a text from Start up to End.
type Range struct{ Start, End int }

// ChangedWords returns the words of a removed line and of the one in its place that differ.
// It returns none if the lines have less than half in common, as marks would then only be noise.
func ChangedWords(removed, added string) (inRemoved, inAdded []Range) {
	if len(removed) > maxWordsLine || len(added) > maxWordsLine {
		return nil, nil
	}
	removedAt, addedAt, kept := 0, 0, 0
	for _, word := range compare(wordOrSign.FindAllString(removed, -1), wordOrSign.FindAllString(added, -1)) {
		size := len(word.Text)
		switch word.Op {
		case Removed:
			inRemoved = extend(inRemoved, removedAt, size)
			removedAt += size
		case Added:
			inAdded = extend(inAdded, addedAt, size)
			addedAt += size
		default:
			removedAt += size
			addedAt += size
			if hasWord(word.Text) {
				kept += size
			}
		}
	}
	if kept == 0 || 2*kept < min(wordBytes(removed), wordBytes(added)) {
		return nil, nil
	}
	return inRemoved, inAdded
}

// extend adds some bytes to the last range if they are at most one away from it, and otherwise as a new one.
func extend(ranges []Range, start, size int) []Range {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End+1 >= start {
		ranges[last].End = start + size
		return ranges
	}
	return append(ranges, Range{Start: start, End: start + size})
}

func wordBytes(line string) int {
	total := 0
	for _, word := range wordOrSign.FindAllString(line, -1) {
		if hasWord(word) {
			total += len(word)
		}
	}
	return total
}
