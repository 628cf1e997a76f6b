package markup

import (
	"strings"
	"unicode/utf8"

	"teamroom/internal/base/text"
)

// maxExcerpt is the most bytes of a text that an excerpt is made from.
const maxExcerpt = 600

// These private-use characters keep the place of a search's match while the markup around it is taken away.
const matchStart, matchEnd = "\uf8e0", "\uf8e1"

// Excerpt returns some lines' worth of a text in which a search matched some bytes, without its markup and from a little
// before the first of those. It returns where they now are.
func Excerpt(words string, marks [][2]int) (string, [][2]int) {
	if len(marks) == 0 {
		return Plain(text.Head(words, maxExcerpt)), nil
	}
	// Markup is read from the start of the first match's line, if that is near.
	start := strings.LastIndexByte(words[:marks[0][0]], '\n') + 1
	if marks[0][0] <= maxExcerpt/2 {
		start = 0
	} else if marks[0][0]-start > maxExcerpt/2 {
		start = excerptStart(words, marks)
	}
	end := start + len(text.Head(words[start:], maxExcerpt))

	var marked strings.Builder
	done := start
	for _, mark := range marks {
		if mark[0] >= done && mark[1] <= end {
			marked.WriteString(words[done:mark[0]] + matchStart + words[mark[0]:mark[1]] + matchEnd)
			done = mark[1]
		}
	}
	plain, moved := takeMarks(Plain(marked.String() + words[done:end]))

	skipped := excerptStart(plain, moved)
	ellipsis := text.When(start+skipped > 0, "…")
	for i := range moved {
		moved[i][0] += len(ellipsis) - skipped
		moved[i][1] += len(ellipsis) - skipped
	}
	return ellipsis + plain[skipped:], moved
}

// takeMarks returns a text without matchStart and matchEnd, and the bytes that they enclosed.
func takeMarks(marked string) (plain string, marks [][2]int) {
	for i, part := range strings.Split(marked, matchStart) {
		match, _, closed := strings.Cut(part, matchEnd)
		if i > 0 && closed {
			marks = append(marks, [2]int{len(plain), len(plain) + len(match)})
		}
		plain += strings.ReplaceAll(part, matchEnd, "")
	}
	return plain, marks
}

// excerptStart begins an excerpt a little before its first match, if that would otherwise be out of sight.
func excerptStart(words string, marks [][2]int) int {
	const inSight, lead = 30, 20
	if len(marks) == 0 || marks[0][0] <= inSight {
		return 0
	}
	start := marks[0][0] - lead
	for !utf8.RuneStart(words[start]) {
		start++
	}
	return start
}
