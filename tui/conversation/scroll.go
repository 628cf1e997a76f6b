package conversation

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/render"
)

// Resize sets the size of the view.
func (m *Model) Resize(width, height int) {
	// How much shows of an agent at work depends on the height.
	if width != m.width || height != m.height && len(m.painter.steps) > 0 {
		m.Redraw()
	}
	m.width, m.height = width, height
	m.painter.height = height
	m.fill()
}

// fill scrolls down while there is room above the first message and there is more below.
func (m *Model) fill() {
	if m.anchor == "" || m.older {
		return
	}
	if blank := m.height - m.above(0, m.height); blank > 0 {
		m.Scroll(-blank)
	}
}

// Following reports whether the newest is in view.
func (m *Model) Following() bool { return !m.newer && m.index(m.anchor) < 0 }

// land sets the first view: with the message that was sought in hand and in the
// middle, or else with the line of what is new in sight.
func (m *Model) land() {
	at, below := m.index(string(m.sought[:])), m.height/2
	if at >= 0 {
		m.hand = m.key(at)
	} else if at, below = m.index(string(m.firstNew[:])), m.height-2; at < 0 {
		return
	}
	m.anchor, m.cut = m.key(at), len(m.item(at))-1
	m.Scroll(-max(1, below))
}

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
		if m.cut = 0; !m.newer {
			m.anchor = ""
		}
	}
}

// Page is how many lines one page scrolls.
func (m *Model) Page() int { return max(1, m.height-2) }

// Window is the messages that the view needs: those around its foot, or if it
// follows the newest.
func (m *Model) Window() api.Window {
	w := api.Window{Place: m.Place}
	switch i := m.index(m.anchor); {
	case !m.loaded:
		w.Around, w.Unread = m.sought, true
	case i >= 0 && len(m.messages) > 0:
		w.Around = m.messages[min(i, len(m.messages)-1)].ID
	}
	return w
}

// Middle returns the message in the middle of a view that is scrolled back.
func (m *Model) Middle() (id room.ID) {
	i, cut := m.foot()
	for lines := -cut; !m.Following() && i >= 0 && lines <= m.height/2; i-- {
		if lines += len(m.item(i)); i < len(m.messages) {
			id = m.messages[i].ID
		}
	}
	return id
}

// AtEdge reports whether the view is near an end of its window with more beyond.
func (m *Model) AtEdge() bool {
	// No message has under two lines, so a page's step stays within the margin.
	const leastMargin, mostLines = 20, 60
	page := min(m.height, mostLines)
	foot, _ := m.foot()
	nearNewest := m.anchor == "" || foot > len(m.messages)-leastMargin-page/2
	nearOldest := m.anchor != "" && foot < leastMargin+page
	return m.newer && nearNewest || m.older && nearOldest
}

// PickUp takes the item at the foot of the view in hand, unless one is already.
func (m *Model) PickUp() bool {
	if i, _ := m.foot(); i >= 0 && m.index(m.hand) < 0 {
		m.hand = m.key(i)
	}
	return m.count() > 0
}

// keepHand takes the next item in hand if the one that was in hand, at an index, has gone.
func (m *Model) keepHand(was int) {
	if was >= 0 && m.index(m.hand) < 0 && m.count() > 0 {
		m.hand = m.key(min(was, m.count()-1))
	}
}

// Take takes a message of the window in hand.
func (m *Model) Take(id room.ID) {
	m.hand = string(id[:])
	m.Move(0)
}

// Hit is what a click on a conversation found.
type Hit struct {
	// Found says that there is a message or a card on the line, which is now selected.
	Found bool
	// Again says that the person had selected it before.
	Again bool
	// OnReplies says that the line is one of those that tell of its thread, and OnLog that it sums up an agent's log.
	OnReplies, OnLog bool
}

// TakeAt takes the item on a line of the view in hand.
func (m *Model) TakeAt(y int) Hit {
	i, cut := m.foot()
	foot := m.footLine()
	for end := foot + cut; i >= 0 && y < foot; i-- {
		d := m.drawing(i)
		if end -= len(d.lines); y >= end {
			hit := Hit{Found: true, Again: m.hand == m.key(i), OnReplies: y-end >= d.replies, OnLog: y-end == d.log}
			m.hand = m.key(i)
			return hit
		}
	}
	return Hit{}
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

// footLine returns the line of the view after its last item. A thread that does not fill the view starts at the top.
func (m *Model) footLine() int {
	if m.Place.Thread.IsZero() {
		return m.height
	}
	return min(m.height, m.above(0, m.height))
}

// View draws the conversation at exactly its size.
func (m *Model) View() []string {
	lines := slices.Repeat([]string{strings.Repeat(" ", m.width)}, m.height)
	if m.loaded && m.count() == 0 && m.cleared == 0 {
		dim := m.kit.Theme.Dim
		empty := append(m.changes.draw(dim, m.width-2), dim.Paint("Nothing has been said here yet."))
		for n := 1; n <= min(len(empty), m.height); n++ {
			lines[m.height-n] = render.Fit(" "+empty[len(empty)-n], m.width)
		}
		return lines
	}
	end := m.footLine()
	i, cut := m.foot()
	for ; i >= 0 && end > 0; i, cut = i-1, 0 {
		d := m.drawing(i)
		selected := m.hand != "" && m.key(i) == m.hand
		for n := len(d.lines) - cut - 1; n >= 0 && end > 0; n-- {
			end--
			lines[end] = d.gutter(&m.kit.Theme, n, selected) + d.lines[n]
		}
	}
	return lines
}
