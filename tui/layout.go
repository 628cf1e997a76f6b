package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/text"
	"teamroom/keymap"
	"teamroom/tui/list"
	"teamroom/tui/render"
)

const (
	minWidth, minHeight = 40, 12
	listWidth           = 22
	// The widths below which the strip goes, the list becomes a drawer, and a
	// thread takes the conversation's place.
	stripFrom, listFrom, besideFrom = 110, 72, 72
	// listBesideFrom is the width that the list needs with a thread open.
	listBesideFrom = listWidth + 1 + besideFrom
	overlayWidth   = 76
)

// columns is the width of each column, or 0 for one that is not shown.
type columns struct {
	strip, list, space, thread int
}

func (m *model) layout() (c columns) {
	left := m.width
	if left < minWidth || m.height < minHeight {
		return c
	}
	if left >= stripFrom {
		c.strip, left = list.StripWidth, left-list.StripWidth-1
	}
	switch wide := m.width >= listFrom && (m.thread == nil || m.width >= listBesideFrom); {
	case wide || m.focus == onList && m.width >= listFrom:
		c.list, left = listWidth, left-listWidth-1
	case m.focus == onList:
		c.list = left
		return c
	}
	switch {
	case m.thread == nil:
		c.space = left
	case left < besideFrom:
		c.thread = left
	default:
		c.thread = left / 2
		c.space = left - c.thread - 1
	}
	return c
}

// arrange gives each component its size.
func (m *model) arrange() {
	at, height := m.layout(), m.height-len(m.footer())
	m.field.Resize(cmp.Or(at.thread, at.space, minWidth)-2, max(1, m.height/3))
	box, _ := m.fieldView()
	for _, p := range m.panes() {
		width, rows := at.space, height-1
		if p == m.thread {
			width = at.thread
		}
		if p == m.active() {
			rows -= len(box)
		}
		if width > 0 {
			p.Resize(width, max(1, rows))
		}
	}
}

func (m *model) fieldView() ([]string, *tea.Cursor) {
	placeholder, title := "Message #"+m.spaceAt(m.here()).Name, ""
	if m.thread != nil {
		placeholder = "Reply…"
	}
	if !m.editing.ID.IsZero() {
		title = m.theme.Accent.Paint("Editing") + m.theme.Dim.Paint(" · enter saves, esc cancels")
	}
	return m.field.View(placeholder, title, m.focus == onField)
}

func (m *model) View() tea.View {
	v := tea.View{AltScreen: true, ReportFocus: true, WindowTitle: "teamroom"}
	if m.overview.Team.Name != "" {
		v.WindowTitle = text.Line(m.overview.Team.Name) + " · teamroom"
	}
	if m.width < minWidth || m.height < minHeight {
		lines := render.Wrap(fmt.Sprintf("teamroom needs %d×%d. Ctrl+C twice leaves.", minWidth, minHeight), m.width)
		v.Content = strings.Join(render.Block(lines, m.width, m.height), "\n")
		return v
	}
	footer := m.footer()
	screen, cursor := m.body(m.height - len(footer))
	screen = append(screen, footer...)
	if len(m.overlays) > 0 {
		width, y := min(m.width, overlayWidth), (m.height-minHeight)/6
		x := (m.width - width) / 2
		var lines []string
		if lines, cursor = m.overlays[len(m.overlays)-1].View(width, m.height-2*y); cursor != nil {
			cursor.X, cursor.Y = cursor.X+x, cursor.Y+y
		}
		for i, line := range screen {
			screen[i] = m.theme.Dim.Paint(ansi.Strip(line))
		}
		render.Over(screen, lines, x, y)
	}
	v.Content, v.Cursor = strings.Join(screen, "\n"), cursor
	return v
}

// body draws the columns side by side.
func (m *model) body(height int) (screen []string, cursor *tea.Cursor) {
	at, x := m.layout(), 0
	screen = make([]string, height)
	add := func(width int, lines []string) {
		rule := ""
		if x > 0 {
			rule = m.theme.Dim.Paint("│")
		}
		for i, line := range render.Block(lines, width, height) {
			screen[i] += rule + line
		}
		x += width + 1
	}
	column := func(width int, p *pane) {
		lines := render.Block(nil, 0, height)
		if p != nil {
			lines = render.Block(slices.Concat([]string{m.heading(p, width)}, p.View()), width, height)
		}
		if p == m.active() {
			var box []string
			box, cursor = m.fieldView()
			top := max(0, height-len(box))
			for i := range lines[top:] {
				lines[top+i] = " " + box[i]
			}
			if cursor != nil {
				cursor.X, cursor.Y = cursor.X+x+1, cursor.Y+top
			}
		}
		add(width, lines)
	}
	if at.strip > 0 {
		add(at.strip, list.Strip(m.theme, m.overview, height))
	}
	if at.list > 0 {
		add(at.list, m.list.View(m.overview.Team.Name, m.here(), m.focus == onList, at.list, height))
	}
	if at.space > 0 {
		column(at.space, m.space)
	}
	if at.thread > 0 {
		column(at.thread, m.thread)
	}
	return screen, cursor
}

func (m *model) heading(p *pane, width int) string {
	th, space, right := m.theme, m.spaceAt(p.Place), ""
	left := " " + th.Strong.Paint("# "+space.Name)
	if p == m.thread {
		left, right = " "+th.Strong.Paint("Thread")+"  "+th.Dim.Paint("# "+space.Name), th.Dim.Paint("esc ✕ ")
	} else if space.Folder != "" {
		left += "  " + th.Dim.Paint(text.Line(space.Folder))
	}
	if !p.Following() {
		right = th.Accent.Paint("↓ newer: "+m.keys.Hint(keymap.PageDown)) + " "
	}
	return render.Spread(left, right, width)
}
