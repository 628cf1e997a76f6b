package conversation

import "teamroom/room"

// Resize sets the size of the view.
func (m *Model) Resize(width, height int) { m.width, m.height = width, height }

// Following reports whether the newest is in view.
func (m *Model) Following() bool { return m.index(m.anchor) < 0 }

// Follow goes to the newest, and puts down what is in hand.
func (m *Model) Follow() { m.anchor, m.cut, m.hand = "", 0, "" }

// foot returns the item at the foot of the view, and its lines cut off below.
func (m *Model) foot() (i, cut int) {
	if i = m.index(m.anchor); i < 0 {
		return m.count() - 1, 0
	}
	return i, min(m.cut, len(m.item(i))-1)
}

// above counts the lines from item first down to the foot, up to a limit.
func (m *Model) above(first, limit int) int {
	i, cut := m.foot()
	lines := -cut
	for ; i >= first && lines < limit; i-- {
		lines += len(m.item(i))
	}
	return lines
}

// Scroll moves the view up by some lines, or down if they are negative.
func (m *Model) Scroll(lines int) {
	if m.count() == 0 {
		return
	}
	if lines > 0 {
		lines = max(0, min(lines, m.above(0, m.height+lines)-m.height))
	}
	i, cut := m.foot()
	for cut += lines; cut < 0 && i < m.count()-1; {
		i++
		cut += len(m.item(i))
	}
	for ; i > 0 && cut >= len(m.item(i)); i-- {
		cut -= len(m.item(i))
	}
	if m.anchor, m.cut = m.key(i), cut; i == m.count()-1 && cut <= 0 {
		m.anchor, m.cut = "", 0
	}
}

// Page is how many lines one page scrolls.
func (m *Model) Page() int { return max(1, m.height-2) }

// Wanted returns the message before which a page should be fetched, when the
// view nears the oldest that is held.
func (m *Model) Wanted() (room.ID, bool) {
	if !m.more || len(m.messages) == 0 || m.above(0, 2*m.height) >= 2*m.height {
		return room.ID{}, false
	}
	return m.messages[0].ID, true
}

// PickUp takes the item at the foot of the view in hand.
func (m *Model) PickUp() bool {
	if i, _ := m.foot(); i >= 0 {
		m.hand = m.key(i)
	}
	return m.count() > 0
}

// PutDown leaves nothing in hand.
func (m *Model) PutDown() { m.hand = "" }

// Move takes the item before or after the one in hand, and brings it into view.
func (m *Model) Move(by int) {
	at := m.index(m.hand)
	if at < 0 {
		m.PickUp()
		return
	}
	at = max(0, min(m.count()-1, at+by))
	m.hand = m.key(at)
	if foot, _ := m.foot(); at >= foot {
		m.anchor, m.cut = m.hand, 0
	}
	m.Scroll(max(0, m.above(at, 1<<30)-m.height))
}

// View draws the conversation, newest at the foot.
func (m *Model) View() []string {
	lines := make([]string, m.height)
	end := m.height
	i, cut := m.foot()
	for ; i >= 0 && end > 0; i, cut = i-1, 0 {
		item := m.item(i)
		item = item[:len(item)-cut]
		item = item[max(0, len(item)-end):]
		end -= len(item)
		copy(lines[end:], item)
	}
	if m.loaded && m.count() == 0 && m.height > 0 {
		lines[m.height-1] = m.theme.Dim.Paint(" Nothing has been said here yet.")
	}
	return lines
}
