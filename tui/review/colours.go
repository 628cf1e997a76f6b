package review

import (
	"context"
	"strings"

	"teamroom/internal/base/diff"
	"teamroom/internal/base/text"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/render"
)

const (
	// partLines is how many lines of a hunk are coloured together, and maxColoured the bytes of the longest that is.
	partLines   = 250
	maxColoured = 1000
	// maxWorkers is how many parts are coloured at once.
	maxWorkers = 2
)

// part is some lines of a hunk.
type part struct {
	hunk  *diff.Hunk
	first int
}

// colours has the syntax of the new file's lines, for each part that has come into sight.
type colours struct {
	link *link.Link
	// tokens has nil for a part that is being coloured.
	tokens  map[part][][]render.Token
	working int
}

func (c *colours) forget() { c.tokens = map[part][][]render.Token{} }

// shown returns a line as it is drawn: clean, with spaces for its tabs and without its line break.
func shown(line diff.Line) string {
	return strings.ReplaceAll(text.Clean(strings.TrimSuffix(strings.TrimSuffix(line.Text, "\n"), "\r")), "\t", "    ")
}

// of returns the tokens of a hunk's line, or none while they are not known. onDone is called when more are.
func (c *colours) of(path string, hunk *diff.Hunk, line int, onDone func()) []render.Token {
	wanted := part{hunk: hunk, first: line - line%partLines}
	tokens, isBegun := c.tokens[wanted]
	if tokens != nil {
		return tokens[line-wanted.first]
	}
	// A part that has to wait is asked for again if it is still in sight by then.
	if isBegun || c.working == maxWorkers {
		return nil
	}
	c.tokens[wanted] = nil
	c.working++
	lines := hunk.Lines[wanted.first:min(len(hunk.Lines), wanted.first+partLines)]
	c.link.Aside(func(context.Context) loop.Step {
		texts := make([]string, len(lines))
		for i, line := range lines {
			if line.Op != diff.Removed && len(line.Text) <= maxColoured {
				texts[i] = shown(line)
			}
		}
		tokens := render.Tokenise(path, texts)
		return func() {
			c.working--
			c.tokens[wanted] = tokens
			onDone()
		}
	})
	return nil
}
