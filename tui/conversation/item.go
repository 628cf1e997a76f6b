package conversation

import (
	"teamroom/internal/api"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// noLine stands for a line that an item does not have.
const noLine = -1

// drawing is an item's lines, without the gutter.
type drawing struct {
	lines []string
	// The lines from and up to are its own, and those from replies on its thread's.
	from, to, replies int
	// log is the line that opens the log of an agent's turn, or noLine.
	log int
	// namesYou gives it a bar.
	namesYou bool
}

// item returns an item's lines, with the rules and the gap above it. It has one at least.
func (m *Model) item(i int) []string { return m.drawing(i).lines }

func (m *Model) drawing(i int) drawing {
	if d, ok := m.drawn[i]; ok {
		return d
	}
	var d drawing
	if i < len(m.messages) {
		d = m.drawMessage(i, m.width-2)
	} else {
		lines := m.painter.card(m.cards[i-len(m.messages)], i == len(m.messages), m.width-2)
		d = drawing{lines: lines, to: len(lines), replies: len(lines), log: noLine}
	}
	for n, line := range d.lines {
		d.lines[n] = render.Fit(line, m.width-1)
	}
	m.drawn[i] = d
	return d
}

func (m *Model) drawMessage(i, width int) drawing {
	message := m.messages[i]
	above, grouped := m.lead(i, width)
	d := drawing{lines: above, from: len(above), log: noLine, namesYou: message.NamesYou}
	if !grouped {
		d.lines = append(d.lines, m.painter.heading(message, width)...)
	}
	if message.Broadcast {
		d.lines = append(d.lines, m.painter.broadcastLine(message, width))
	}
	if message.HasLog() {
		d.log = len(d.lines)
	}
	d.lines = append(d.lines, m.painter.foldedLog(message, width)...)
	waits, marked := waitingSign(m.messages, i)
	message.Waiting = marked
	d.lines = append(d.lines, m.painter.message(message, width)...)
	d.lines = append(d.lines, m.painter.delivery(waits, width)...)
	d.replies = len(d.lines)
	if m.Place.Thread.IsZero() {
		d.lines = append(d.lines, m.painter.threadLines(message, width)...)
	}
	d.to = len(d.lines)
	if i == len(m.messages)-1 {
		d.lines = append(d.lines, m.trail(width)...)
	}
	return d
}

// gutter returns the column before one of the drawing's lines.
func (d drawing) gutter(th *theme.Theme, line int, selected bool) string {
	switch {
	case line < d.from || line >= d.to:
		return " "
	case selected:
		return th.Accent.Paint("▌")
	case d.namesYou:
		return th.Mention.Paint("┃")
	}
	return " "
}

// Folds reports whether a message's text is so long that it is shown folded at first.
func (m *Model) Folds(message api.Message) bool {
	return len(m.painter.wholeText(message, m.width-2)) > foldOver
}
