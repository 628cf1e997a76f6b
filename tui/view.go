package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/call"
	"teamroom/tui/panes"
	"teamroom/tui/render"
	"teamroom/tui/status"
	"teamroom/tui/theme"
)

// View implements tea.Model.
func (m *model) View() tea.View {
	styles := m.state.Theme
	view := tea.View{AltScreen: true, ReportFocus: true, WindowTitle: m.title(), BackgroundColor: styles.Paper, ForegroundColor: styles.Ink}
	if m.terminal.UsesMouse() {
		view.MouseMode = tea.MouseModeCellMotion
	}
	lines, cursor := m.screen()
	if cursor != nil {
		cursor.Color = styles.Ink
	}
	for i, line := range lines {
		lines[i] = m.terminal.Adapt(line)
	}
	view.Content = strings.Join(lines, "\n")
	view.Cursor = cursor
	return view
}

// title is the window's, with what is unread in all teams.
func (m *model) title() string {
	overview := &m.state.Overview
	if overview.Team.Name == "" {
		return "teamroom"
	}
	unread := m.sidebar.Unread()
	for _, team := range overview.Teams {
		if team.ID != overview.Team.ID {
			unread += team.Unread
		}
	}
	title := text.Line(overview.Team.Name) + " · teamroom"
	if unread > 0 {
		title = fmt.Sprintf("(%d) %s", unread, title)
	}
	return m.terminal.Adapt(call.TitlePrefix(overview.Call) + title)
}

// screen draws the columns and the footer, and over those the keys of a chord and the top overlay.
func (m *model) screen() ([]string, *tea.Cursor) {
	if m.tooSmall() {
		complaint := fmt.Sprintf("teamroom needs %d×%d. Ctrl+C twice quits.", minWidth, minHeight)
		return render.Block(render.Wrap(complaint, m.state.Width), m.state.Width, m.state.Height), nil
	}
	situation := m.situation()
	footer := m.footer.View(situation)
	bodyHeight := m.state.Height - len(footer)
	lines, cursor := m.body(bodyHeight)
	if situation.OverlayOpen {
		render.Over(lines, m.overlays.Backdrop(), 0, 0)
		for i, line := range lines {
			lines[i] = m.state.Theme.Border.Paint(ansi.Strip(line))
		}
	}
	lines = append(lines, footer...)
	if m.chord != "" {
		choices := m.footer.ChordChoices(m.state.Keys.Continuing(m.chord, m.scopes()...))
		render.Over(lines, choices, 0, bodyHeight-len(choices))
	}
	if !situation.OverlayOpen {
		return lines, cursor
	}
	// A notice stays in sight under an overlay.
	uncovered := 0
	if m.notice.Shown() {
		uncovered = len(footer)
	}
	top := m.overlays.View(uncovered)
	render.Over(lines, top.Lines, top.X, top.Y)
	return lines, top.Cursor
}

func (m *model) situation() status.Situation {
	situation := status.Situation{Chord: m.chord, OverlayOpen: m.overlays.Top() != nil}
	situation.NothingTyped = m.composer.Empty()
	situation.InCode = m.composer.InCode()
	situation.OnSelected = m.selection.Offers()
	if pane := m.listing.Pane(); pane != nil {
		situation.Listing = status.Listing{
			Title: pane.Title(), Offers: pane.Offers(), Typing: pane.Typing(), TakesBack: pane.TakesBack(), ReturnsOnEnter: pane.ReturnsOnEnter(),
		}
	} else if m.layout().list == 0 {
		situation.HiddenUnread = m.sidebar.Unread()
	}
	return situation
}

// body draws the columns side by side.
func (m *model) body(height int) ([]string, *tea.Cursor) {
	widths := m.layout()
	var columns [][]string
	var cursor *tea.Cursor
	x := 0
	add := func(lines []string, width int) {
		columns = append(columns, lines)
		x += width + ruleWidth
	}
	addPane := func(pane *panes.Pane, width int) {
		lines := m.panes.View(pane, width, height)
		if m.panes.IsActive(pane) {
			cursor = cmp.Or(m.drawField(lines, x, width), cursor)
		}
		add(lines, width)
	}
	if widths.strip > 0 {
		add(m.sidebar.ViewStrip(height), widths.strip)
	}
	if widths.list > 0 {
		add(m.sidebar.ViewList(widths.list, height), widths.list)
	}
	firstPane := len(columns)
	if widths.listing > 0 {
		lines, inQuery := m.listing.Pane().View(widths.listing, height)
		if inQuery != nil {
			inQuery.X += x
			cursor = inQuery
		}
		add(lines, widths.listing)
	}
	if widths.space > 0 {
		addPane(m.panes.Space(), widths.space)
	}
	if widths.thread > 0 {
		addPane(m.panes.Thread(), widths.thread)
	}
	return joinColumns(columns, firstPane, height, m.state.Theme.Border), cursor
}

// drawField draws the field and its suggestions over the foot of a column that begins at x. It returns the screen's cursor, if any.
func (m *model) drawField(lines []string, x, width int) *tea.Cursor {
	box, cursor := m.composer.View()
	if cursor != nil {
		cursor.X += x + fieldMargin
		cursor.Y += len(lines) - len(box)
	}
	box = append(m.suggestions.View(width-2*fieldMargin), box...)
	top := len(lines) - len(box)
	for i, line := range box {
		if top+i >= 0 {
			lines[top+i] = render.Fit(" "+line, width)
		}
	}
	return cursor
}

// joinColumns puts a rule between the columns. Those from firstPane on have a rule under their heading, which it meets.
func joinColumns(columns [][]string, firstPane, height int, border theme.Style) []string {
	rule := border.Paint("│")
	joined := make([]string, height)
	cells := make([]string, len(columns))
	for y := range joined {
		for i, lines := range columns {
			cells[i] = lines[y]
		}
		joined[y] = strings.Join(cells, rule)
		if y != panes.HeadingLines-1 || firstPane == len(columns) {
			continue
		}
		joined[y] = strings.Join(cells[firstPane:], border.Paint("┼"))
		if firstPane > 0 {
			joined[y] = strings.Join(cells[:firstPane], rule) + border.Paint("├") + joined[y]
		}
	}
	return joined
}
