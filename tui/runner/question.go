package runner

import (
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// lastQuestion is the last sentence that ends in a question mark, with what comes before it and after it.
var lastQuestion = lazyregexp.New(`(?s)^(.*[.?]\s+)?(\p{Lu}[^\n]*?\?)(\s.*)?$`)

// splitQuestion takes the sentence that asks out of a command's question, to be the title. It is empty if none does.
// This only arranges the words: all of them are shown.
func splitQuestion(whole string) (asked, remarks string) {
	parts := lastQuestion.FindStringSubmatch(whole)
	if parts == nil {
		return "", whole
	}
	// Words that are quoted may have sentences of their own, so a split within them is not made.
	if hasOpenQuote(parts[1]) || hasOpenQuote(parts[2]) {
		return "", whole
	}
	return parts[2], strings.TrimSpace(strings.TrimSpace(parts[1]) + parts[3])
}

func hasOpenQuote(words string) bool {
	return strings.Count(words, `"`)%2 == 1 || strings.Count(words, "“") != strings.Count(words, "”")
}
