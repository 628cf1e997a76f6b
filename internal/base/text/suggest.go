package text

import (
	"strings"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

const (
	// A word of under minSuggested letters is near to too much. One of up to shortWord may have one slip, and a longer one two.
	minSuggested, shortWord = 2, 5
	// minBeginning is how many letters must be typed for a name that only begins with them.
	minBeginning = 3
)

// Suggest ends the sentence of an error about a name that was not found. That is ". Did you mean NAME?" if one
// of some names is near to what was typed, and otherwise the advice, if there is any, after a semicolon.
//
// Letter case, and marks such as # or -- before a name, do not count. Give only names that the reader may see.
func Suggest(typed string, names []string, advice string) string {
	if name := Nearest(typed, names); name != "" {
		return DidYouMean(name)
	}
	return When(advice != "", "; "+advice)
}

// DidYouMean ends the sentence of an error with a suggestion.
func DidYouMean(name string) string { return ". Did you mean " + name + "?" }

// Nearest returns the name with the fewest slips, or else one that begins with what was typed, or else "". Of equals it takes the first.
func Nearest(typed string, names []string) string {
	typed = unmarked(typed)
	length := utf8.RuneCountInString(typed)
	if length < minSuggested {
		return ""
	}
	allowed := 1
	if length > shortWord {
		allowed = 2
	}
	var best, begun string
	for _, name := range names {
		bare := unmarked(name)
		if begun == "" && length >= minBeginning && strings.HasPrefix(bare, typed) {
			begun = name
		}
		if length > utf8.RuneCountInString(bare)+allowed {
			continue
		}
		if slips := edlib.OSADamerauLevenshteinDistance(typed, bare); slips <= allowed {
			best = name
			allowed = slips - 1
		}
	}
	if best == "" {
		return begun
	}
	return best
}

func unmarked(name string) string { return strings.ToLower(strings.TrimLeft(name, "#@/-")) }
