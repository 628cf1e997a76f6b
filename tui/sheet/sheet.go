// Package sheet is a text over the screen, with choices under it: a card, a
// question, a command's output or the keys.
package sheet

import (
	"cmp"
	"slices"
	"strings"

	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// Sheet is what is shown. Body keeps its spacing. Intro, above it, and Note, below it, are prose.
type Sheet struct {
	// Card is the card that the sheet shows, so that it can close with it.
	Card                     string
	Title, Intro, Body, Note string
	// Asks says that the title is a question, which is never cut: one that is too long for the border stands above the text.
	Asks bool
	// Skimmable lets a card be agreed to once the start of its body has been in sight.
	Skimmable bool
	// Diff colours the lines of Body by their first character.
	Diff bool
	// Prose lets a line of Body that is too long break between words.
	Prose bool
	// Draw, if set, gives the lines in place of Body.
	Draw    func(width int) []string
	Choices []Choice
	// DoChecked is given the indexes of the choices whose checkboxes are checked, of which there is at least one.
	DoChecked func(indexes []int)
	// Follows keeps its end in sight as it grows, unless it is scrolled back.
	Follows bool
	// Closed, if set, is called when it is.
	Closed func()
}

// Model is an open sheet. No choice is made for you: one is picked by number, arrow
// or name and then confirmed, and any other key lets go of it, so that ordinary
// typing chooses nothing.
type Model struct {
	Sheet
	theme  *theme.Theme
	picked int // from 1
	// checked is the indexes of the choices whose checkboxes are checked, in order.
	checked []int
	// typing is set by a digit, or a key with no meaning here. A digit that
	// follows is part of a sentence or a number, not a choice.
	typing bool
	// typed is the characters that were typed since the last Enter.
	typed                    string
	top, end, visible, below int
	// seen counts the lines that have been in sight, and needed those that must be before a card is agreed to.
	seen, needed int
	// lines is Body as it was last drawn, at a width.
	lines []string
	width int
	// longest is the columns of the longest line of its texts, once that has been measured.
	longest int
	// files is where each begins in the lines of a diff.
	files []int
	// first is the line of the first choice in the last view.
	first int
}

// New opens a sheet.
func New(th *theme.Theme, s Sheet) *Model { return &Model{Sheet: s, theme: th} }

// mustReadOn reports whether the picked choice agrees to a card of which too little has been seen.
func (m *Model) mustReadOn() bool {
	if m.Card == "" || m.picked == 0 || m.Choices[m.picked-1].Declines {
		return false
	}
	return m.below > 0 && m.seen < m.needed
}

// toFile scrolls a diff to the next file or the one before.
func (m *Model) toFile(next bool) {
	i, _ := slices.BinarySearch(m.files, m.top+1)
	if !next {
		i, _ = slices.BinarySearch(m.files, m.top)
		i--
	}
	if i >= 0 && i < len(m.files) {
		m.top = m.files[i]
	}
}

// Wide reports whether it is code to be read, which takes the whole screen.
func (m *Model) Wide() bool { return m.Follows || len(m.Choices) == 0 && (m.Diff || m.Draw != nil) }

// Close ends what it watches.
func (m *Model) Close() {
	if m.Closed != nil {
		m.Closed()
	}
}

func (m *Model) body(width int) []string {
	if m.Draw != nil {
		return slices.Clip(m.Draw(width))
	}
	if m.width != width {
		m.width, m.lines, m.files = width, nil, nil
		fold := render.Exact
		if m.Prose {
			fold = render.Wrap
		}
		for line := range strings.Lines(m.Body) {
			var style theme.Style
			if strings.HasPrefix(line, "diff ") {
				m.files = append(m.files, len(m.lines))
			}
			if m.Diff {
				style = map[byte]theme.Style{'+': m.theme.Good, '-': m.theme.Bad, '@': m.theme.Accent, 'd': m.theme.Strong}[line[0]]
			}
			m.lines = append(m.lines, render.Painted(style, fold(cmp.Or(strings.TrimSuffix(line, "\n"), " "), width))...)
		}
	}
	return slices.Clip(m.lines)
}

// minBody is how many lines of a skimmable card's body are left in sight above its pinned note.
const minBody = 5

// content returns the lines that scroll, those that stay in sight below them, and how many of the
// former a yes needs seen. The note of a skimmable card stays in sight, if there is room.
func (m *Model) content(width, height int) (scrolled, pinned []string, needed int) {
	intro, body, note := render.Wrap(m.Intro, width), m.body(width), render.Wrap(m.Note, width)
	if m.Asks && !m.titleFits(width) {
		intro = append(render.Painted(m.theme.Strong, render.Wrap(m.Title, width)), intro...)
	}
	if len(intro) > 0 && len(body) > 0 {
		intro = append(intro, "")
	}
	scrolled = slices.Concat(intro, body)
	start := len(intro) + 1
	overflows := len(scrolled)+1+len(note) > height
	if m.Skimmable && overflows && len(intro)+min(len(body), minBody)+len(note) <= height {
		return scrolled, note, start
	}
	if len(scrolled) > 0 && len(note) > 0 {
		scrolled = append(scrolled, "")
	}
	scrolled = append(scrolled, note...)
	if m.Skimmable {
		return scrolled, nil, start
	}
	return scrolled, nil, len(scrolled)
}
