package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxName is the most bytes of a word that has parts. A longer one is data, such as a key.
const maxName = 160

// Parts returns the parts of a word of a text that is written as a name in code: Test, Gust and Rounding for
// TestGustRounding, HTTP and Server for HTTPServer, sha and 256 for sha256. Any other word has none.
func Parts(text string, word Word) []Word {
	written := text[word.Start:word.End]
	if len(written) > maxName || isPlain(written) {
		return nil
	}
	starts := partStarts(written)
	if len(starts) == 0 || len(starts) > 1 && isHex(word.Term) {
		return nil
	}
	parts := make([]Word, 0, len(starts)+1)
	from := 0
	for _, to := range append(starts, len(written)) {
		parts = append(parts, Word{fold(written[from:to]), word.Start + from, word.Start + to})
		from = to
	}
	return parts
}

// InParts returns the words of a text with each that has parts replaced by those.
func InParts(text string, all []Word) []Word {
	if !slices.ContainsFunc(all, func(word Word) bool { return !isPlain(text[word.Start:word.End]) }) {
		return all
	}
	split := make([]Word, 0, 2*len(all))
	for _, word := range all {
		parts := Parts(text, word)
		if parts == nil {
			split = append(split, word)
		}
		split = append(split, parts...)
	}
	return split
}

// isPlain is a quick test for most words: an ASCII letter, and then only small ones.
func isPlain(word string) bool {
	for i := range len(word) {
		isSmall := 'a' <= word[i] && word[i] <= 'z'
		if !isSmall && (i > 0 || word[i] < 'A' || word[i] > 'Z') {
			return false
		}
	}
	return true
}

// isHex reports whether a term may be an id or a hash, whose runs of letters and digits mean nothing.
func isHex(term string) bool {
	return strings.Trim(term, "0123456789abcdef") == "" && strings.ContainsAny(term, "0123456789")
}

// partStarts returns the bytes of a word at which its parts begin, but for the first.
func partStarts(word string) (starts []int) {
	var previous rune
	for i, r := range word {
		if unicode.IsMark(r) {
			continue
		}
		if i > 0 && beginsPart(previous, r, word[i+utf8.RuneLen(r):]) {
			starts = append(starts, i)
		}
		previous = r
	}
	return starts
}

func beginsPart(previous, r rune, rest string) bool {
	switch {
	case unicode.IsDigit(previous) != unicode.IsDigit(r):
		return true
	case !unicode.IsUpper(r):
		return false
	case !unicode.IsUpper(previous):
		return true
	}
	// The last capital of a run begins the next part, except in such as URLs and IPv6.
	small := rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLower))]
	return small != "" && small != "s" && small != "v"
}
