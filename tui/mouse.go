package tui

import (
	tea "charm.land/bubbletea/v2"

	"teamroom/keymap"
	"teamroom/tui/panes"
)

const (
	wheelLines = 3
	// closeButtonWidth is the columns, at the right of a thread's heading, that close it.
	closeButtonWidth = 3
)

// column is a part of the screen.
type column int

// The columns, from the left.
const (
	inStrip column = iota
	inList
	inListing
	inSpace
	inThread
)

// columnAt returns the column at a cell of a line, and where within it that is.
func (m *model) columnAt(x int) (part column, within int) {
	widths := m.layout()
	for index, width := range []int{widths.strip, widths.list, widths.listing, widths.space} {
		if width == 0 {
			continue
		}
		if x <= width {
			return column(index), x
		}
		x -= width + ruleWidth
	}
	return inThread, x
}

// paneIn returns the pane of a column, or nil.
func (m *model) paneIn(part column) *panes.Pane {
	switch part {
	case inSpace:
		return m.panes.Space()
	case inThread:
		return m.panes.Thread()
	}
	return nil
}

func (m *model) wheel(msg tea.MouseWheelMsg) {
	if m.overlays.Update(msg) {
		return
	}
	linesUp := 0
	switch msg.Button {
	case tea.MouseWheelUp:
		linesUp = wheelLines
	case tea.MouseWheelDown:
		linesUp = -wheelLines
	}
	part, _ := m.columnAt(msg.X)
	switch {
	case part == inList:
		m.sidebar.Scroll(-linesUp)
	case part == inListing:
		m.listing.Pane().Scroll(-linesUp / wheelLines)
	case m.paneIn(part) != nil:
		m.paneIn(part).Conversation.Scroll(linesUp)
	}
}

func (m *model) click(at tea.Mouse) {
	if at.Button != tea.MouseLeft || m.tooSmall() {
		return
	}
	m.notice.Clear()
	m.chord = ""
	if m.overlays.Top() != nil {
		m.overlays.Click(at.X, at.Y)
		return
	}
	part, within := m.columnAt(at.X)
	switch {
	case at.Y >= m.bodyHeight():
		m.footer.Click(at.Y)
	case part == inStrip:
		m.sidebar.ClickStrip(at.Y, m.bodyHeight())
	case part == inList:
		m.sidebar.ClickList(at.Y)
	case part == inListing:
		m.listing.Pane().Click(within, at.Y)
	case m.paneIn(part) == nil:
	case at.Y >= panes.HeadingLines:
		m.selection.Click(m.paneIn(part), at.Y-panes.HeadingLines, at.Mod.Contains(tea.ModAlt))
	case part == inSpace:
		m.router.Press(keymap.Details)
	case at.X >= m.state.Width-closeButtonWidth:
		m.router.Press(keymap.Close)
	}
}
