package field

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// borderLines is the lines of the field's border.
const borderLines = 2

// Resize sets the field's outer width, and the most lines of text that it shows.
func (m *Model) Resize(width, lines int) {
	m.maxRows = max(1, lines)
	width = max(1, width-render.BoxMargin)
	if width != m.width {
		m.width = width
		m.rows = nil
	}
}

// Height is the lines that the field takes, with its border.
func (m *Model) Height() int { return m.countRows(m.maxRows) + borderLines }

// View draws the field, and says where in it the cursor is.
func (m *Model) View(th theme.Theme, placeholder, title string, focused bool) ([]string, *tea.Cursor) {
	var lines []string
	for _, shown := range m.scrollToCursor() {
		lines = append(lines, m.draw(shown))
	}
	if m.text == "" {
		lines = []string{th.Dim.Paint(text.Line(placeholder))}
	}
	if !focused {
		return render.Box(th.Border, title, lines, m.width+render.BoxMargin), nil
	}
	cursor := tea.NewCursor(m.column()+render.BoxMargin/2, m.rowOf(m.cursor)-m.top+1)
	cursor.Shape = tea.CursorBar
	cursor.Blink = false
	return render.Box(th.Focused, title, lines, m.width+render.BoxMargin), cursor
}

// scrollToCursor scrolls as little as brings the cursor into sight and keeps the field full. It returns the rows in sight.
func (m *Model) scrollToCursor() []row {
	cursorRow := m.rowOf(m.cursor)
	top := max(min(m.top, cursorRow), cursorRow+1-m.maxRows)
	bottom := m.countRows(top + m.maxRows)
	m.top = max(0, bottom-m.maxRows)
	return m.rows[m.top:bottom]
}

// draw returns a row's text, with any selected part in reverse.
func (m *Model) draw(shown row) string {
	from, to := m.selection()
	from, to = max(from, shown.start), min(to, shown.end)
	if from >= to {
		return visible(m.text[shown.start:shown.end])
	}
	selected := ansi.Style{}.Reverse(true).Styled(visible(m.text[from:to]))
	return visible(m.text[shown.start:from]) + selected + visible(m.text[to:shown.end])
}

// visible puts a mark in place of each tab, and of all that a terminal would act on.
func visible(typed string) string { return strings.ReplaceAll(text.Clean(typed), "\t", "␉") }
