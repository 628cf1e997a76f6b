package conversation

import (
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/render"
)

// groupTime is how long one writer's messages share a heading.
const groupTime = 5 * time.Minute

// noLine stands for a line that an item does not have.
const noLine = -1

// drawing is an item's lines, without the gutter.
type drawing struct {
	lines []string
	// The lines from and up to are its own, and those from replies on its thread's.
	from, to, replies int
	// log is the line that opens the log of an agent's turn, or noLine.
	log int
}

// item returns an item's lines, with the rules and the gap above it. It has one at least.
func (m *Model) item(i int) []string { return m.drawing(i).lines }

func (m *Model) drawing(i int) drawing {
	if d, ok := m.drawn[i]; ok {
		return d
	}
	width := m.width - 2
	var above, own, thread, below []string
	logLine := noLine
	if i < len(m.messages) {
		message := m.messages[i]
		var grouped bool
		above, grouped = m.lead(i, width)
		if !grouped {
			own = m.painter.heading(message, width)
		}
		if message.HasLog() {
			logLine = len(above) + len(own)
		}
		var content []string
		content, thread = m.painter.message(message, width)
		own = slices.Concat(own, m.painter.foldedLog(message, width), content)
		if i == len(m.messages)-1 && !m.Place.Thread.IsZero() {
			below = m.painter.underThread(width)
		}
	} else {
		own = m.painter.card(m.cards[i-len(m.messages)], i == len(m.messages), width)
	}
	d := drawing{lines: slices.Concat(above, own, thread, below), from: len(above), replies: len(above) + len(own), log: logLine}
	d.to = d.replies + len(thread)
	for n, line := range d.lines {
		d.lines[n] = render.Fit(line, m.width-1)
	}
	m.drawn[i] = d
	return d
}

// lead returns what parts a message from the one before, and whether it goes
// under that one's heading.
func (m *Model) lead(i, width int) (lines []string, grouped bool) {
	th, this := m.kit.Theme, m.messages[i]
	var before api.Message
	if i > 0 {
		before = m.messages[i-1]
	}
	if day := dayOf(this.Time); i == 0 || day != dayOf(before.Time) {
		lines = append(lines, render.Rule(th.Dim, day, width))
	}
	if i > 0 && before.ID == m.Place.Thread {
		lines = append(lines, render.Rule(th.Dim, text.Count(before.Replies, "reply", "replies"), width))
	}
	if this.ID == m.firstNew {
		lines = append(lines, render.Rule(th.Accent, "new", width))
	}
	if len(lines) > 0 {
		return lines, false
	}
	if this.Turn != nil {
		// Its heading tells of its turn.
		return []string{""}, false
	}
	if this.Author == before.Author && this.Kind == before.Kind && this.ImportedBy == before.ImportedBy && before.Replies == 0 && this.Time.Sub(before.Time).Abs() < groupTime {
		return nil, true
	}
	return []string{""}, false
}

func dayOf(t time.Time) string { return t.Local().Format("Mon 2 Jan 2006") }

// Folds reports whether a message's text is so long that it is shown folded at first.
func (m *Model) Folds(message api.Message) bool {
	return len(m.painter.wholeText(message, m.width-2)) > foldOver
}
