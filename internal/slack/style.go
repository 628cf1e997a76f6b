package slack

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// style is that of a piece of rich text.
type style struct {
	bold, italic, strike, code bool
}

func styleOf(element node) style {
	s := element.field("style")
	return style{bold: s.flag("bold"), italic: s.flag("italic"), strike: s.flag("strike"), code: s.flag("code")}
}

// run is some rich text of one style.
type run struct {
	style
	words string
}

func joinRuns(runs []run) string {
	var out strings.Builder
	for i, r := range runs {
		before, after := ' ', ' '
		if i > 0 {
			before = lastRune(runs[i-1].words)
		}
		if i+1 < len(runs) {
			after = firstRune(runs[i+1].words)
		}
		out.WriteString(r.markdown(before, after))
	}
	return out.String()
}

// markdown puts a style's marks around the words, given the characters on either side. Slack can style any part
// of a word and Markdown cannot, so a mark that would show as typed is left out.
func (r run) markdown(before, after rune) string {
	words, tail := r.words, ""
	if r.code {
		words = emphasise(words, "`")
	}
	if isWordPart(after) {
		// **Note:**text is not bold, and **Note**:text is.
		trimmed := strings.TrimRight(words, ".,:;!?。、：！？")
		words, tail = trimmed, words[len(trimmed):]
	}
	if tail != "" {
		after = firstRune(tail)
	}
	for _, mark := range r.marks() {
		if canMark(mark, before, firstRune(words)) && canMark(mark, after, lastRune(words)) {
			words = emphasise(words, mark)
		}
	}
	return words + tail
}

// marks lists a style's marks of emphasis, the innermost first.
func (s style) marks() []string {
	var marks []string
	if s.strike {
		marks = append(marks, "~~")
	}
	if s.italic {
		marks = append(marks, "_")
	}
	if s.bold {
		marks = append(marks, "**")
	}
	return marks
}

// canMark reports whether a mark is drawn as a style between a character outside it and one inside.
func canMark(mark string, outside, inside rune) bool {
	switch {
	case unicode.IsSpace(inside):
		return true // the mark goes within the space
	case mark == "**" && (outside == '/' || outside == '\\'):
		return false // it would be taken for a path
	case !isWordPart(outside):
		return true
	case mark == "_" || !isWordPart(inside):
		return false
	}
	// Stars between letters are taken for arithmetic, except in writing that has no spaces.
	return mark == "~~" || !isSpacedWriting(outside) || !isSpacedWriting(inside)
}

func isWordPart(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func isSpacedWriting(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Number)
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
