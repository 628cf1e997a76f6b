package tui

import (
	"cmp"

	"teamroom/tui/sidebar"
	"teamroom/tui/state"
)

const (
	minWidth, minHeight = 40, 12
	listWidth           = 24
	// ruleWidth is the line between two columns, and fieldMargin the blank on each side of the field.
	ruleWidth, fieldMargin = 1, 1
	// wideFrom is the screen's width from which the strip is shown, and a thread stands beside its space.
	wideFrom = 110
)

// columnWidths is the width of each column, or 0 for one that is not shown.
type columnWidths struct {
	strip, list, space, thread int
}

func (m *model) tooSmall() bool { return m.state.Width < minWidth || m.state.Height < minHeight }

// bodyHeight is the lines above the footer.
func (m *model) bodyHeight() int { return m.state.Height - m.footer.Height() }

// layout shares out the screen's width. Unless it is wide a thread takes its space's place, and if it is narrow the list is a drawer.
func (m *model) layout() (widths columnWidths) {
	if m.tooSmall() {
		return widths
	}
	left := m.state.Width
	if left >= wideFrom {
		widths.strip = sidebar.StripWidth
		left -= sidebar.StripWidth + ruleWidth
	}

	listFocused := m.state.Focus == state.OnSidebar
	if listFocused && m.state.Narrow() {
		widths.list = left
		return widths
	}
	if listFocused || !m.state.Narrow() && !m.sidebar.Hidden() {
		widths.list = listWidth
		left -= listWidth + ruleWidth
	}

	switch {
	case !m.state.InThread():
		widths.space = left
	case m.state.Width < wideFrom:
		widths.thread = left
	default:
		widths.thread = left / 2
		widths.space = left - widths.thread - ruleWidth
	}
	return widths
}

// arrange gives each component its size. One that is out of sight gets the least width, as it still takes keys.
func (m *model) arrange() {
	widths := m.layout()
	height := m.bodyHeight()
	m.composer.Resize(cmp.Or(widths.thread, widths.space, minWidth) - 2*fieldMargin)
	m.suggestions.Refresh()
	m.panes.Resize(m.panes.Space(), cmp.Or(widths.space, minWidth), height, m.composer.Height())
	m.panes.Resize(m.panes.Thread(), cmp.Or(widths.thread, minWidth), height, m.composer.Height())
}
