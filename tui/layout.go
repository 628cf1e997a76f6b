package tui

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/list"
	"teamroom/tui/render"
	"teamroom/tui/sheet"
	"teamroom/tui/viewer"
)

const (
	minWidth, minHeight = 40, 12
	listWidth           = 24
	// The widths below which the strip goes, the list becomes a drawer, and a
	// thread takes the conversation's place.
	stripFrom, listFrom, besideFrom = 110, 72, 72
	// listBesideFrom is the width that the list needs with a thread open.
	listBesideFrom              = listWidth + 1 + besideFrom
	overlayWidth, overlayHeight = 84, 30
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
	switch wide := !m.listHidden && m.width >= listFrom && (m.thread == nil || m.width >= listBesideFrom); {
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
	m.suggest()
	for _, p := range m.panes() {
		width, rows := at.space, height-1
		if p == m.thread {
			width = at.thread
		}
		if p == m.active() {
			rows -= m.field.Height()
		}
		p.Resize(cmp.Or(width, minWidth), max(1, rows))
	}
}

func (m *model) fieldView() ([]string, *tea.Cursor) {
	th, space := m.kit.Theme, m.spaceAt(m.here())
	placeholder, title := "Message "+space.Label(), th.Dim.Paint(m.typists())
	switch {
	case m.thread != nil:
		placeholder = "Reply…"
	case space.Barred != "":
		placeholder = text.Capital(space.Barred)
	case space.Name == "":
		placeholder = "/ for commands"
	case space.Answering != "":
		placeholder += map[string]string{"route": "; a specialist answers", "open-floor": "; specialists may join"}[space.Answering]
	}
	if !m.editing.ID.IsZero() {
		title = th.Accent.Paint("Editing") + th.Dim.Paint(" · enter saves, esc cancels")
	} else if len(m.attached) > 0 {
		title = ""
		for _, f := range m.attached {
			title += "📎 " + text.Line(path.Base(f.Path)) + " " + th.Dim.Paint(text.Size(f.Size)) + " "
		}
	}
	return m.field.View(th, placeholder, strings.TrimSpace(title), m.focus == onField)
}

func (m *model) typists() string {
	var names []string
	for _, t := range m.overview.Typing {
		if t.Place == m.here() {
			names = append(names, t.Name)
		}
	}
	switch names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) {
	case 0:
		return ""
	case 1:
		return names[0] + " is typing…"
	}
	return strings.Join(names, ", ") + " are typing…"
}

func (m *model) title() string {
	if m.overview.Team.Name == "" {
		return "teamroom"
	}
	unread := m.list.Unread()
	for _, t := range m.overview.Teams {
		if t.ID != m.overview.Team.ID {
			unread += t.Unread
		}
	}
	title := text.Line(m.overview.Team.Name) + " · teamroom"
	if unread > 0 {
		title = fmt.Sprintf("(%d) %s", unread, title)
	}
	return m.finish(m.callTitle() + title)
}

func (m *model) View() tea.View {
	v := tea.View{AltScreen: true, ReportFocus: true, WindowTitle: m.title(), BackgroundColor: m.kit.Theme.Paper, ForegroundColor: m.kit.Theme.Ink}
	if m.look.Mouse {
		v.MouseMode = tea.MouseModeCellMotion
	}
	screen := render.Block(render.Wrap(fmt.Sprintf("teamroom needs %d×%d. Ctrl+C twice leaves.", minWidth, minHeight), m.width), m.width, m.height)
	if m.width >= minWidth && m.height >= minHeight {
		screen, v.Cursor = m.screen()
	}
	if v.Cursor != nil {
		v.Cursor.Color = m.kit.Theme.Ink
	}
	for i, line := range screen {
		screen[i] = m.finish(line)
	}
	v.Content = strings.Join(screen, "\n")
	return v
}

func (m *model) screen() ([]string, *tea.Cursor) {
	footer := m.footer()
	screen, cursor := m.body(m.height - len(footer))
	if m.top() != nil {
		for i, line := range screen {
			screen[i] = m.kit.Theme.Dim.Paint(ansi.Strip(line))
		}
	}
	screen = append(screen, footer...)
	if choices := m.chordChoices(); choices != nil {
		render.Over(screen, choices, 0, m.height-len(footer)-len(choices))
	}
	if m.top() == nil {
		return screen, cursor
	}
	x, y, lines, cursor := m.overlayView()
	if render.Over(screen, lines, x, y); cursor != nil {
		cursor.X, cursor.Y = cursor.X+x, cursor.Y+y
	}
	return screen, cursor
}

// overlayView draws the top overlay, and says where. A notice stays in sight.
func (m *model) overlayView() (x, y int, lines []string, cursor *tea.Cursor) {
	width, height := m.width, m.height
	_, whole := m.top().(*viewer.Model)
	if s, ok := m.top().(*sheet.Model); !whole && (!ok || !s.Wide()) {
		width, y = min(m.width, overlayWidth), (m.height-minHeight)/6
		if height = min(m.height-2*y, overlayHeight); m.notice != "" {
			height = min(height, m.height-y-len(m.footer()))
		}
	}
	lines, cursor = m.top().View(width, height)
	return (m.width - width) / 2, y, lines, cursor
}

// body draws the columns side by side.
func (m *model) body(height int) (screen []string, cursor *tea.Cursor) {
	at, x, rule := m.layout(), 0, m.kit.Theme.Dim.Paint("│")
	var columns [][]string
	if at.strip > 0 {
		var lines []string
		for _, stop := range list.Strip(m.kit.Theme, m.overview, height) {
			lines = append(lines, stop.Line)
		}
		columns, x = append(columns, lines), x+at.strip+1
	}
	if at.list > 0 {
		columns, x = append(columns, m.list.View(m.focus == onList, at.list, height)), x+at.list+1
	}
	for i, p := range []*pane{m.space, m.thread} {
		if width := []int{at.space, at.thread}[i]; width > 0 {
			lines, inField := m.column(p, width, height)
			if inField != nil {
				cursor, inField.X = inField, inField.X+x
			}
			columns, x = append(columns, lines), x+width+1
		}
	}
	screen = make([]string, height)
	cells := make([]string, len(columns))
	for y := range screen {
		for i, lines := range columns {
			cells[i] = lines[y]
		}
		screen[y] = strings.Join(cells, rule)
	}
	return screen, cursor
}

// column draws a conversation under its heading, and the field if it is the active one.
func (m *model) column(p *pane, width, height int) (lines []string, cursor *tea.Cursor) {
	if p != nil {
		lines = append([]string{m.heading(p, width)}, p.View()...)
	}
	lines = append(lines, render.Block(nil, width, height-len(lines))...)[:height]
	if p != m.active() {
		return lines, nil
	}
	box, cursor := m.fieldView()
	top := height - len(box)
	box = append(m.suggested(width-2), box...)
	for i, line := range box {
		if y := height - len(box) + i; y >= 0 {
			lines[y] = render.Fit(" "+line, width)
		}
	}
	if cursor != nil {
		cursor.X, cursor.Y = cursor.X+1, cursor.Y+top
	}
	return lines, cursor
}

func (m *model) heading(p *pane, width int) string {
	th, space, right := m.kit.Theme, m.spaceAt(p.Place), ""
	name, here := text.Line(list.Mark(space)+space.Name), 0
	about := []string{cmp.Or(space.Topic, space.Purpose)}
	for _, person := range m.overview.People {
		if person.Presence != api.Offline && slices.Contains(space.People, person.Name) {
			here++
		}
		if space.Name == "@"+person.Name {
			about = append(about, string(person.Presence), person.Status)
		}
	}
	if !space.Direct() && len(space.People) > 1 {
		about = append(about, fmt.Sprint(here, " here"))
	}
	for i, holds := range []bool{space.Archived, space.Muted, space.Slow != "off" && space.Slow != ""} {
		if holds {
			about = append(about, []string{"archived", "muted", "slow " + space.Slow}[i])
		}
	}
	left := " " + th.Strong.Paint(name) + "  " + th.Dim.Paint(text.Line(strings.Join(slices.DeleteFunc(about, func(s string) bool { return s == "" }), " · ")))
	if p == m.thread {
		left, right = " "+th.Strong.Paint("Thread")+"  "+th.Dim.Paint(name), th.Dim.Paint("✕ ")
	}
	if p == m.space && slices.Contains(m.overview.Calling, space.ID) {
		right = th.Good.Paint("● call ")
	}
	if p.Loaded() && !p.Following() {
		right = th.Accent.Paint("↓ newer: "+m.kit.Keys.Hint(keymap.Newest)) + " "
	}
	return render.Spread(left, right, width)
}
