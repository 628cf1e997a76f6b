package tui

import (
	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/list"
)

const wheelLines = 3

// column is a part of the screen.
type column int

const (
	inStrip column = iota
	inList
	inSpace
	inThread
)

func (m *model) columnAt(x int) column {
	at := m.layout()
	for c, width := range []int{at.strip, at.list, at.space} {
		if width > 0 && x <= width {
			return column(c)
		} else if width > 0 {
			x -= width + 1
		}
	}
	return inThread
}

func (m *model) paneIn(c column) *pane {
	return map[column]*pane{inSpace: m.space, inThread: m.thread}[c]
}

func (m *model) wheel(msg tea.MouseWheelMsg) {
	lines := map[tea.MouseButton]int{tea.MouseWheelUp: wheelLines, tea.MouseWheelDown: -wheelLines}[msg.Button]
	switch c := m.columnAt(msg.X); {
	case m.toOverlay(msg):
	case c == inList:
		m.list.Scroll(-lines)
	case m.paneIn(c) != nil:
		m.paneIn(c).Scroll(lines)
	}
}

func (m *model) click(at tea.Mouse) {
	if at.Button != tea.MouseLeft || m.width < minWidth || m.height < minHeight {
		return
	}
	m.notice, m.chord = "", ""
	if top := m.top(); top != nil {
		x, y, lines, _ := m.overlayView()
		if at.X < x || at.X >= m.width-x || at.Y < y || at.Y >= y+len(lines) {
			m.settle(true, nil)
		} else {
			m.settle(top.Click(at.Y - y))
		}
		return
	}
	height := m.height - len(m.footer())
	switch c := m.columnAt(at.X); {
	case at.Y == m.height-2 && m.overview.Call != nil:
		m.showSheet(api.CallSheet, "")
	case at.Y >= height:
	case c == inStrip:
		if stop := list.Strip(m.kit.Theme, m.overview, height)[at.Y]; !stop.Team.IsZero() {
			m.watchTeam(stop.Team.String())
		} else {
			m.do(stop.Do)
		}
	case c == inList:
		if e, ok := m.list.At(at.Y); ok {
			m.openEntry(e)
		}
	case m.paneIn(c) != nil:
		m.clickIn(m.paneIn(c), at)
	}
}

// clickIn takes a message in hand. A click on its replies, or a second click,
// opens its thread, or a poll's answers; with Alt it marks it unread.
func (m *model) clickIn(p *pane, at tea.Mouse) {
	switch {
	case at.Y == 0 && p == m.thread:
		if at.X >= m.width-3 {
			m.act(keymap.Close)
		}
		return
	case at.Y == 0:
		m.act(keymap.Details)
		return
	}
	taken, again, onReplies := p.TakeAt(at.Y - 1)
	again = again && !p.pointed
	p.pointed = false
	message, isMessage := p.Message()
	card, isCard := p.Card()
	switch {
	case !taken:
		m.toField()
	case isCard:
		m.showCard(card)
	case isMessage && at.Mod.Contains(tea.ModAlt):
		m.messageActions()[keymap.MarkUnread](message)
		if m.focus != onMessages || p != m.active() {
			p.PutDown()
		}
	case again && !onReplies && message.Poll != nil:
		m.showSheet(api.OpenSheet, message.ID.String())
	case (again || onReplies) && p == m.space:
		m.messageActions()[keymap.Thread](message)
	case p == m.active():
		m.focus = onMessages
	}
}
