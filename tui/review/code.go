package review

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/diff"
	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/state"
	"teamroom/tui/theme"
)

const (
	// From twoNumbersWidth columns on, a unified line has both its numbers.
	twoNumbersWidth = 70
	// maxLine is how many bytes of one line are drawn.
	maxLine = 20_000
)

// Besides its token, a byte of a line may be drawn as one of these.
const (
	removedText = render.CommentToken + 1 + iota
	removedWord
	addedWord
	matched
	remark
)

// digitsOf is the width of the line numbers of a file.
func digitsOf(f *file) int {
	const least = 3
	last := f.Hunks[len(f.Hunks)-1]
	return max(least, len(strconv.Itoa(max(last.OldStart, last.NewStart)+len(last.Lines))))
}

func numberOrBlank(number, digits int) string {
	return fmt.Sprintf("%*s ", digits, text.When(number > 0, strconv.Itoa(number)))
}

// codePainter draws lines of code, with their syntax, their changed words and the matches of a search.
type codePainter struct {
	state   *state.State
	search  *search
	colours colours
	// redraw is called when lines that have been drawn have got their colours.
	redraw func()
}

// draw draws a row's line, or side by side its two.
func (c *codePainter) draw(r row, width int, isSplit bool) []string {
	line := r.code()
	digits := digitsOf(r.file)
	if !isSplit && width >= twoNumbersWidth {
		return c.drawLine(r, numberOrBlank(line.Old, digits)+numberOrBlank(line.New, digits), width)
	}
	if !isSplit {
		return c.drawLine(r, numberOrBlank(line.Number(line.Op == diff.Removed), digits), width)
	}
	half := (width - 1) / 2
	var left, right []string
	if line.Op != diff.Added {
		left = c.drawLine(r, numberOrBlank(line.Old, digits), half)
	}
	if r.partner != noLine {
		r.line, r.partner = r.partner, r.line
	}
	if r.code().Op != diff.Removed {
		right = c.drawLine(r, numberOrBlank(r.code().New, digits), width-half-1)
	}
	height := max(len(left), len(right))
	lines := render.Block(left, half, height)
	for i, other := range render.Block(right, width-half-1, height) {
		lines[i] += c.state.Theme.Dim.Paint("│") + other
	}
	return lines
}

// drawLine draws one line after its numbers. A long one goes on below, with a mark in place of those.
func (c *codePainter) drawLine(r row, numbers string, width int) []string {
	styles := c.state.Theme
	gutter, sign, style := styles.Dim.Paint(numbers)+"  ", " ", styles.Dim
	switch r.code().Op {
	case diff.Added:
		sign, style = "+", styles.Good
		gutter = style.Paint(numbers + "+ ")
	case diff.Removed:
		sign, style = "−", styles.Removed
		gutter = style.Paint(numbers + "− ")
	default:
	}
	content, tokens := c.styledText(r)
	var lines []string
	for piece := range strings.SplitSeq(ansi.Hardwrap(content, max(2, width-len(numbers)-2), true), "\n") {
		size := min(len(piece), len(tokens))
		lines = append(lines, gutter+render.PaintTokens(&styles, piece[:size], tokens, styleOf))
		tokens = tokens[size:]
		gutter = style.Paint(strings.Repeat(" ", len(numbers)-2) + "↪ " + sign + " ")
	}
	return lines
}

// styledText returns a row's line as it is shown, and how each of its bytes is drawn.
func (c *codePainter) styledText(r row) (string, []render.Token) {
	line := r.code()
	size := len(line.Text)
	line.Text = text.Head(line.Text, maxLine)
	content := shown(line)
	tokens := make([]render.Token, len(content))
	if line.Op == diff.Removed {
		mark(tokens, 0, len(tokens), removedText)
	} else {
		copy(tokens, c.colours.of(r.file.Path(), r.hunk, r.line, c.redraw))
	}
	if r.partner != noLine {
		markChangedWords(tokens, line.Op, content, r.hunk.Lines[r.partner])
	}
	if c.search.pattern != nil {
		for _, match := range c.search.pattern.FindAllStringIndex(content, -1) {
			mark(tokens, match[0], match[1], matched)
		}
	}
	note := remarkOn(r, size)
	for range len(note) {
		tokens = append(tokens, remark)
	}
	return content + note, tokens
}

func markChangedWords(tokens []render.Token, op diff.Op, content string, partner diff.Line) {
	if len(partner.Text) > maxLine {
		return
	}
	changed, token := []diff.Range(nil), addedWord
	if op == diff.Removed {
		changed, _ = diff.ChangedWords(content, shown(partner))
		token = removedWord
	} else {
		_, changed = diff.ChangedWords(shown(partner), content)
	}
	for _, word := range changed {
		mark(tokens, word.Start, word.End, token)
	}
}

// remarkOn says what cannot be seen of a line that has some bytes.
func remarkOn(r row, size int) string {
	const windowsEnd = "\r\n"
	line := r.code()
	switch {
	case size > maxLine:
		return " … and " + text.Size(int64(size-maxLine)) + " more"
	case line.Op != diff.Kept && !strings.HasSuffix(line.Text, "\n"):
		return "  (no line break)"
	case r.partner != noLine && strings.HasSuffix(line.Text, windowsEnd) && !strings.HasSuffix(r.hunk.Lines[r.partner].Text, windowsEnd):
		return "  (CRLF)"
	}
	return ""
}

func mark(tokens []render.Token, start, end int, token render.Token) {
	for i := start; i < end; i++ {
		tokens[i] = token
	}
}

func styleOf(token render.Token, styles *theme.Theme) theme.Style {
	switch token {
	case removedText:
		return styles.Removed
	case removedWord:
		return styles.RemovedWord
	case addedWord:
		return styles.AddedWord
	case matched:
		return styles.Chosen
	case remark:
		return styles.Dim
	default:
		return token.Style(styles)
	}
}
