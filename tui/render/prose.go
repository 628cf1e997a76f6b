package render

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/theme"
)

// unbrokenHyphen stands for a hyphen while a text is wrapped, so that -41, 2027-01-04 and --force stay whole.
const unbrokenHyphen = "\u2011"

var (
	sgr = lazyregexp.New("\x1b\\[[0-9;]*m")
	// markedWord is an address, an @name or a #space. The last two begin a word.
	markedWord = lazyregexp.New(`https?://[^\s<>"|]+|(^|[\s(])(@[\pL\pN_-]+([·.][\pL\pN_-]+)?|#\pL[\pL\pN_-]*)`)
)

// prose marks the names and links in a clean text, and breaks it between words. Each line opens and closes its own styles.
func prose(th *theme.Theme, words string, width int) []string {
	words = markWords(th, words)
	if len(words) <= width && !strings.Contains(words, "\n") {
		return []string{words}
	}
	words = flow(strings.ReplaceAll(words, "-", unbrokenHyphen), width)
	if strings.Contains(words, "\x1b") {
		words = lipgloss.Wrap(words, 0, "")
	}
	return strings.Split(strings.ReplaceAll(words, unbrokenHyphen, "-"), "\n")
}

// markWords styles the addresses, @names and #spaces in a text, except those in code.
func markWords(th *theme.Theme, styled string) string {
	if !strings.ContainsAny(styled, "@#") && !strings.Contains(styled, "://") {
		return styled
	}
	code := ansi.Style{}.ForegroundColor(lipgloss.Color(th.Code.Inline)).String()
	return betweenStyles(styled, func(style, words string) string {
		if style == code {
			return words
		}
		return markedWord.ReplaceAllStringFunc(words, func(match string) string { return markWord(th, match, style) })
	})
}

// markWord styles one match of markedWord, and then goes back to the style that was in force.
func markWord(th *theme.Theme, match, style string) string {
	if !strings.HasPrefix(match, "http") {
		start := strings.IndexAny(match, "@#")
		return match[:start] + th.Accent.Paint(match[start:]) + style
	}
	// The punctuation that follows an address is not part of it.
	for _, address := range room.Links(match) {
		if rest, ok := strings.CutPrefix(match, address); ok {
			return th.Link.Paint(address) + style + rest
		}
	}
	return match
}

// betweenStyles changes each run of words in a styled text. It tells change of the escape sequence before the run, if any.
func betweenStyles(styled string, change func(style, words string) string) string {
	var b strings.Builder
	style := ""
	done := 0
	for _, at := range sgr.FindAllStringIndex(styled, -1) {
		b.WriteString(change(style, styled[done:at[0]]))
		style = styled[at[0]:at[1]]
		b.WriteString(style)
		done = at[1]
	}
	return b.String() + change(style, styled[done:])
}

// Inert cleans a line that a library has styled, and keeps the styles.
func Inert(line string) string {
	return betweenStyles(line, func(_, words string) string { return text.Clean(words) })
}
