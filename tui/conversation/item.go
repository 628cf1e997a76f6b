package conversation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/tui/render"
)

const (
	// groupTime is how long one writer's messages share a heading.
	groupTime = 5 * time.Minute
	// cardLines is how much of a card's body shows before it is opened.
	cardLines = 6
)

// body is a message's text as it was last drawn.
type body struct {
	text  string
	width int
	lines []string
}

// item draws an item, with the rules and the gap above it. It has a line at least.
func (m *Model) item(i int) []string {
	width := m.width - 2
	var above, own, below []string
	if i < len(m.messages) {
		var grouped bool
		above, grouped = m.lead(i, width)
		own = m.message(m.messages[i], grouped, width)
		if i == len(m.messages)-1 && !m.Place.Thread.IsZero() {
			for _, step := range m.stepsIn(m.Place.Thread) {
				below = append(below, "", step)
			}
		}
	} else {
		own = m.card(m.cards[i-len(m.messages)], width)
	}
	lines := slices.Concat(above, own, below)
	for n := range lines {
		gutter := " "
		if m.hand != "" && m.key(i) == m.hand && n >= len(above) && n < len(above)+len(own) {
			gutter = m.theme.Accent.Paint("▌")
		}
		lines[n] = gutter + lines[n]
	}
	return lines
}

// lead returns what parts a message from the one before, and whether it goes
// under that one's heading.
func (m *Model) lead(i, width int) (lines []string, grouped bool) {
	this := m.messages[i]
	var before api.Message
	if i > 0 {
		before = m.messages[i-1]
	}
	if day := this.Time.Local().Format("Mon 2 Jan 2006"); i == 0 || day != before.Time.Local().Format("Mon 2 Jan 2006") {
		lines = append(lines, render.Rule(m.theme.Dim, day, width))
	}
	if i > 0 && before.ID == m.Place.Thread {
		lines = append(lines, render.Rule(m.theme.Dim, text.Count(before.Replies, "reply", "replies"), width))
	}
	if this.ID == m.firstNew {
		lines = append(lines, render.Rule(m.theme.Accent, "new", width))
	}
	if len(lines) > 0 {
		return lines, false
	}
	if this.Author == before.Author && this.Kind == before.Kind && before.Replies == 0 && this.Time.Sub(before.Time).Abs() < groupTime {
		return nil, true
	}
	return []string{""}, false
}

func (m *Model) message(message api.Message, grouped bool, width int) (lines []string) {
	th := m.theme
	if !grouped {
		heading := th.Strong.Paint(text.Line(message.Author))
		if message.ByAgent() {
			heading += "  " + th.Accent.Paint("AGENT")
		}
		lines = append(lines, heading+"  "+th.Dim.Paint(message.Time.Local().Format("15:04")))
	}
	lines = append(lines, m.body(message, width)...)
	if message.Edited {
		if last := len(lines) - 1; ansi.StringWidth(lines[last]) <= width-len(" (edited)") {
			lines[last] += th.Dim.Paint(" (edited)")
		} else {
			lines = append(lines, th.Dim.Paint("(edited)"))
		}
	}
	if message.Waiting {
		lines[len(lines)-1] = render.Spread(lines[len(lines)-1], th.Dim.Paint("◌"), width)
	}
	if message.Held != "" {
		lines = append(lines, render.Painted(th.Bad, render.Wrap("Only you see this: "+message.Held+".", width))...)
	}
	var foot []string
	for _, emoji := range message.Emojis() {
		style := th.Dim
		if slices.Contains(message.Reactions[emoji], m.you) {
			style = th.Accent
		}
		foot = append(foot, text.Line(emoji)+" "+style.Paint(fmt.Sprint(len(message.Reactions[emoji]))))
	}
	if m.Place.Thread.IsZero() && message.Replies > 0 {
		foot = append(foot, th.Accent.Paint("↳ "+text.Count(message.Replies, "reply", "replies")))
	}
	if len(foot) > 0 {
		lines = append(lines, strings.Join(foot, "   "))
	}
	if m.Place.Thread.IsZero() {
		lines = append(lines, m.stepsIn(message.ID)...)
	}
	return lines
}

func (m *Model) body(message api.Message, width int) []string {
	if message.Deleted {
		return []string{m.theme.Dim.Paint("This message was deleted.")}
	}
	b, drawn := m.bodies[message.ID]
	if !drawn || b.text != message.Text || b.width != width {
		b = body{text: message.Text, width: width}
		if message.Kind == api.Notice {
			for _, line := range render.Markdown(m.theme, message.Text, width-2) {
				b.lines = append(b.lines, m.theme.Dim.Paint("┆ ")+line)
			}
		} else {
			b.lines = render.Markdown(m.theme, message.Text, width)
		}
		m.bodies[message.ID] = b
	}
	return b.lines
}

func (m *Model) stepsIn(thread room.ID) (lines []string) {
	for _, s := range m.steps {
		switch {
		case s.Thread != thread:
		case s.State == api.AgentWaiting && strings.HasPrefix(s.Agent, m.you+room.AgentMark):
			lines = append(lines, m.theme.Waiting.Paint("◐ "+s.Agent+" is waiting for you"))
		default:
			lines = append(lines, m.theme.Accent.Paint("◐ "+s.Agent)+" "+m.theme.Dim.Paint(text.Line(s.Step)))
		}
	}
	return lines
}

func (m *Model) card(card room.Card, width int) []string {
	inner := width - render.BoxMargin
	lines := render.Exact(card.Body, inner)
	if over := len(lines) - cardLines; over > 1 {
		lines = append(lines[:cardLines], m.theme.Dim.Paint(fmt.Sprintf("… %d more lines", over)))
	}
	border := m.theme.Waiting
	if !card.Waiting {
		border = m.theme.Dim
		lines = append(lines, render.Wrap(card.Note, inner)...)
	}
	how := "tab, then enter, to choose"
	if card.ID == m.cards[0].ID {
		how = m.answerKey + " to answer"
	}
	return render.Box(border, m.theme.Strong.Paint(text.Line(card.Title)), append(lines, m.theme.Dim.Paint(how)), width)
}
