package picker

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/popup"
	"teamroom/tui/render"
)

const (
	// boxEdges is the lines of the border.
	boxEdges = 2
	// helpLines is the room for a row's help on a wide screen. A narrow one has one line more.
	helpLines = 2
	// helpSlack is the columns that breaking a help between words may waste.
	helpSlack = 8
	// maxColumn is the longest label that others' details are lined up after.
	maxColumn = 40
	// roomyHeight is the least height at which a picker has a line under its filter.
	roomyHeight = 16
)

// View draws the picker, no higher than height, and only as wide as its content needs.
func (m *Model) View(given, height int) ([]string, *tea.Cursor) {
	column := m.column(given - render.BoxMargin - leadWidth - gapWidth)
	m.width = max(m.width, m.contentWidth(column))
	width := popup.Width(m.width, given)
	inner := width - render.BoxMargin

	lines := m.head(given, inner, height)
	m.onLine = slices.Repeat([]int{-1}, len(lines))
	help := m.help(given, inner, height)
	space := max(1, height-boxEdges-len(lines)-len(help))
	m.scroll(inner, space)
	var listed []string
	end := m.top
	for ; end < len(m.rows) && len(listed) < space; end++ {
		row := m.rows[end]
		row.Column = cmp.Or(row.Column, column)
		for _, line := range Draw(*m.theme, row, end == m.at && !m.unpicked(), inner) {
			listed = append(listed, line)
			m.onLine = append(m.onLine, end)
		}
	}
	listed = listed[:min(len(listed), space)]
	m.onLine = m.onLine[:len(lines)+len(listed)]
	lines = slices.Concat(lines, listed, help)

	title := m.theme.Strong.Paint(text.Clip(m.Title, width-popup.TitleMargin))
	hint := popup.CloseHint(given)
	if m.top > 0 || end < len(m.rows) {
		hint = fmt.Sprintf("%d/%d · %s", m.at+1, len(m.rows), hint)
	}
	return popup.Frame(*m.theme, title, hint, lines[:min(len(lines), max(1, height-boxEdges))], width), m.cursor(inner)
}

func (m *Model) titleFits(inner int) bool {
	return ansi.StringWidth(m.Title) <= inner+render.BoxMargin-popup.TitleMargin
}

// column returns the width of the longest label that has a detail beside it. It takes no more than three
// fifths of the room for both, unless all details fit in the rest.
func (m *Model) column(room int) int {
	column, longestDetail := 0, 0
	for _, row := range m.rows {
		if row.Column > 0 || row.Text != "" || row.Detail == "" && !row.Current {
			continue
		}
		if width := ansi.StringWidth(row.Label); width <= maxColumn {
			column = max(column, width)
		}
		longestDetail = max(longestDetail, ansi.StringWidth(row.detail()))
	}
	return min(column, max(room*3/5, room-longestDetail))
}

// contentWidth returns the columns that the title, the note, the filter and the rows need.
func (m *Model) contentWidth(column int) int {
	needed := max(
		ansi.StringWidth(m.Title)+popup.TitleMargin-render.BoxMargin,
		popup.Longest(m.Note),
		ansi.StringWidth(m.input.Prompt+m.input.Value())+1,
	)
	for _, row := range m.rows {
		width := ansi.StringWidth(row.Label)
		if detail := row.detail(); detail != "" {
			width = max(width, cmp.Or(row.Column, column)) + gapWidth + ansi.StringWidth(detail)
		}
		needed = max(needed, leadWidth+max(width, popup.Longest(row.Text)), popup.Longest(row.Help)/helpLines+helpSlack)
	}
	return needed
}

// head draws the filter, and under it the note.
func (m *Model) head(given, inner, height int) []string {
	filter := ViewInput(&m.input, inner)
	if m.input.Value()+m.input.Prompt == "" {
		filter = m.theme.Dim.Paint(m.Placeholder)
	}

	note := m.Note
	switch {
	case note != "":
	case m.unpicked() && popup.OnPhone(given):
		note = "Type the start of a command's name."
	case m.unpicked():
		note = "Pick a row with ↓, or type a command's name."
	case !m.titleFits(inner):
		note = m.Title
	}
	wrapped := render.Painted(m.theme.Dim, render.Wrap(note, inner))
	lines := append([]string{filter}, wrapped[:min(len(wrapped), height/3)]...)
	if height >= roomyHeight {
		lines = append(lines, "")
	}
	return lines
}

// help draws that of the row under the cursor. It has the same height for every row, so that the list stays still.
func (m *Model) help(given, inner, height int) []string {
	if height < roomyHeight || !slices.ContainsFunc(m.rows, func(row Row) bool { return row.Help != "" }) {
		return nil
	}
	count := helpLines
	if popup.OnPhone(given) {
		count++
	}
	wrapped := render.Painted(m.theme.Dim, render.Wrap(m.rows[m.at].Help, inner))
	return append([]string{""}, render.Block(wrapped, inner, count)...)
}

// scroll brings the cursor's row within some lines of the top, with the row above it if that fits.
func (m *Model) scroll(inner, space int) {
	m.top = min(m.top, max(0, m.at-1))
	used := 0
	for i := m.at; i >= m.top && i < len(m.rows); i-- {
		used += len(Draw(*m.theme, m.rows[i], false, inner))
		if used > space {
			m.top = min(i+1, m.at)
		}
	}
}

func (m *Model) cursor(inner int) *tea.Cursor {
	cursor := InputCursor(&m.input, inner)
	cursor.X += render.BoxMargin / 2
	cursor.Y = 1
	return cursor
}
