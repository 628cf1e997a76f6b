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
	// A listing takes a third of the screen within these bounds, and the sidebar's place unless the screen is roomyFrom wide.
	leastListing, mostListing, roomyFrom = 32, 48, 150
)

// columnWidths is the width of each column, or 0 for one that is not shown.
type columnWidths struct {
	strip, list, listing, space, thread int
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
	widths.listing = m.listingWidth()
	if widths.listing == left {
		return widths
	}
	fitsList := !m.state.Narrow() && (widths.listing == 0 || m.state.Width >= roomyFrom)
	if listFocused || fitsList && !m.sidebar.Hidden() {
		widths.list = listWidth
		left -= listWidth + ruleWidth
	}
	if widths.listing > 0 {
		left -= widths.listing + ruleWidth
	}

	switch {
	case !m.state.InThread():
		widths.space = left
	case m.state.Width < wideFrom || widths.listing > 0:
		widths.thread = left
	default:
		widths.thread = left / 2
		widths.space = left - widths.thread - ruleWidth
	}
	return widths
}

// listingWidth is that of the pane beside the conversation, or 0 while none is in sight.
func (m *model) listingWidth() int {
	pane := m.listing.Pane()
	switch {
	case pane == nil || !pane.ShowsList() || m.state.Focus == state.OnSidebar && m.state.Width < roomyFrom:
		return 0
	case m.state.Narrow():
		return m.state.Width
	}
	return min(max(m.state.Width/3, leastListing), mostListing)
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
