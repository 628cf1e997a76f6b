package talk

import (
	"strings"
	"unicode"

	"teamroom/internal/base/lazyregexp"
)

// Name is an @name as it was typed: "@rin", "@claude" or "@rin·claude".
type Name struct {
	First, Second string
	// Dotted says that a full stop joined the two, as in a host's name.
	Dotted bool
}

var (
	// An @ within a word, a path or an address names nobody.
	namePattern = lazyregexp.New(`(?:^|[^\pL\pN@/\\=+.-])@([\pL\pN\pM_-]+)(?:([·.])([\pL\pN\pM_-]+))?`)
	// quotation is fenced code, closed or not, a quoted line or a code span.
	// Unlike Markdown's, a quote ends with its line, as people in a chat expect.
	quotation = lazyregexp.New("(?s:```.*?(```|$))|(?ms:^ *~~~.*?(^ *~~~|\\z))|(?m:^[ \t]*>.*)|``[^\n]+?``|`[^`\n]+`")
	// quotedLine also finds those in which a block of code seems to end, as when a forward's comment leaves one open.
	quotedLine = lazyregexp.New(`(?m)^[ \t]*>.*`)
)

// Names returns the @names of a message. Those in code or in a quotation are
// left out, so that speaking of a request does not make it again.
func Names(message string) []Name {
	if !strings.Contains(message, "@") {
		return nil
	}
	unquoted := quotedLine.ReplaceAllStringFunc(message, func(line string) string { return strings.ReplaceAll(line, "@", " ") })
	var names []Name
	for _, m := range namePattern.FindAllStringSubmatch(quotation.ReplaceAllString(unquoted, " "), -1) {
		names = append(names, Name{First: m[1], Second: m[3], Dotted: m[2] == "."})
	}
	return names
}

// WithoutAddress returns a message's words, trimmed and without the @name that they begin with, if more follows that.
func WithoutAddress(message string) string {
	message = strings.TrimSpace(message)
	end := strings.IndexFunc(message, unicode.IsSpace)
	if end < 0 || !strings.HasPrefix(message, "@") {
		return message
	}
	return strings.TrimSpace(message[end:])
}
