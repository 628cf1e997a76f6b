package render

import (
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"

	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/tui/theme"
)

const (
	codeGutter = "│"
	// continuedMark follows the gutter where a line goes on from the one above.
	continuedMark = "↪"
	gutterWidth   = 2
	// continuedIndent is how much further right than its line's own indent the rest of a line stands.
	continuedIndent = 4
)

// Code is a fenced block of a message.
type Code struct {
	// Language is what followed the fence, if anything.
	Language string
	// Text is exactly what was sent, and must be cleaned on its way to a screen.
	Text string
}

// CodeBlocks returns the fenced blocks of a text that have anything in them.
func CodeBlocks(message string) (blocks []Code) {
	src := []byte(markup.SeparateFences(message))
	for _, block := range markup.FencedBlocks(src) {
		if block.Lines().Len() > 0 {
			blocks = append(blocks, codeOf(block, src))
		}
	}
	return blocks
}

func codeOf(block *ast.FencedCodeBlock, src []byte) Code {
	code := Code{Text: strings.TrimSuffix(string(block.Lines().Value(src)), "\n")}
	if block.Info != nil {
		code.Language = text.Line(strings.Map(markup.Unmask, string(block.Info.Segment.Value(src))))
	}
	return code
}

// Lines returns the code's lines, clean and without colours.
func (c Code) Lines() []string { return strings.Split(spaced(c.Text), "\n") }

// Coloured returns the code's lines in the colours of its language. It is slow, and is for a goroutine of its own.
func (c Code) Coloured(th *theme.Theme) []string {
	lines := c.Lines()
	for i, tokens := range c.tokens(lines, time.Now().Add(maxHighlighting)) {
		lines[i] = PaintTokens(th, lines[i], tokens, Token.Style)
	}
	return lines
}

func (c Code) tokens(lines []string, deadline time.Time) [][]Token {
	name, _, _ := strings.Cut(c.Language, " ")
	if name == "" {
		return make([][]Token, len(lines))
	}
	return tokenise(lexers.Get(name), lines, deadline)
}

// draw returns the code behind a gutter, under the name of its language.
func (c Code) draw(th *theme.Theme, width int, colourBy time.Time) (drawn []string) {
	gutter := th.Border.Paint(codeGutter)
	for _, line := range Exact(c.Language, width-gutterWidth) {
		drawn = append(drawn, gutter+" "+th.Dim.Paint(line))
	}
	lines := c.Lines()
	for i, tokens := range c.tokens(lines, colourBy) {
		pieces, indent := breakCode(lines[i], width-gutterWidth)
		lead := gutter + " "
		for _, piece := range pieces {
			drawn = append(drawn, lead+PaintTokens(th, piece, tokens, Token.Style))
			tokens = tokens[min(len(piece), len(tokens)):]
			lead = gutter + th.Dim.Paint(continuedMark) + strings.Repeat(" ", indent)
		}
	}
	return drawn
}

// breakCode parts a line into pieces that fit a width, all but the first of them after an indent. Together they are the whole line.
func breakCode(line string, width int) (pieces []string, indent int) {
	own := len(line) - len(strings.TrimLeft(line, " "))
	indent = min(own+continuedIndent, width/2)
	for room := width; ; room = width - indent {
		end := fitting(line, room)
		if end == len(line) {
			return append(pieces, line), indent
		}
		// It breaks after a space, unless that would leave most of the room empty.
		afterSpace := strings.LastIndexByte(line[:end], ' ') + 1
		if afterSpace > end/2 && strings.TrimSpace(line[:afterSpace]) != "" {
			end = afterSpace
		}
		pieces = append(pieces, line[:end])
		line = line[end:]
	}
}

// fitting returns how many bytes of a line fit a width. Those are of one character at least.
func fitting(line string, width int) (end int) {
	for end < len(line) {
		character, columns := ansi.FirstGraphemeCluster(line[end:], ansi.GraphemeWidth)
		width -= columns
		if width < 0 && end > 0 {
			break
		}
		end += len(character)
	}
	return end
}
