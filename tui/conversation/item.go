package conversation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
)

const (
	// groupTime is how long one writer's messages share a heading.
	groupTime = 5 * time.Minute
	// cardLines is how much of a card's body shows before it is opened.
	cardLines = 6
	// A text of more than foldOver lines is folded to foldTo.
	foldOver, foldTo = 24, 14
	maxPreviews      = 2
	barWidth         = 12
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
			own = m.heading(message, width)
		}
		if message.HasLog() {
			logLine = len(above) + len(own)
		}
		var content []string
		content, thread = m.message(message, width)
		own = slices.Concat(own, m.foldedLog(message, width), content)
		if i == len(m.messages)-1 && !m.Place.Thread.IsZero() {
			below = m.underThread(width)
		}
	} else {
		own = m.card(m.cards[i-len(m.messages)], width)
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

// heading returns who wrote a message and when. That of an agent's answer has the turn's model, effort and time too.
func (m *Model) heading(message api.Message, width int) []string {
	th := m.kit.Theme
	heading := th.Strong.Paint(text.Line(message.Author))
	if badge, ok := m.badges[message.Author]; ok {
		heading = th.Badge(text.Line(badge.Mark), slices.Index(api.Colours, badge.Colour)+1) + " " + heading
	}
	if message.ByAgent() {
		heading += "  " + th.Accent.Paint("AGENT")
	}
	clock := "  " + th.Dim.Paint(message.Time.Local().Format("15:04"))
	if message.ImportedBy != "" {
		clock += th.Dim.Paint(" · imported by " + text.Line(message.ImportedBy))
	}
	if message.Turn == nil {
		return []string{heading + clock}
	}
	turn := describeTurn(message)
	withTurn := heading + th.Dim.Paint(" · "+turn)
	switch {
	case ansi.StringWidth(withTurn+clock) <= width:
		return []string{withTurn + clock}
	case ansi.StringWidth(withTurn) <= width:
		return []string{withTurn}
	}
	return []string{heading + clock, th.Dim.Paint(squeeze(turn, width))}
}

// message returns a message's lines under its heading, and those that tell of its thread.
func (m *Model) message(message api.Message, width int) (lines, thread []string) {
	th := m.kit.Theme
	lines = slices.Concat(m.body(message, width), m.limitReset(message, width), m.poll(message, width), m.attached(message, width))
	if len(lines) == 0 {
		lines = []string{""}
	}
	if marks := marksOf(message); marks != "" && ansi.StringWidth(lines[len(lines)-1]+marks) < width {
		lines[len(lines)-1] += " " + th.Dim.Paint(marks)
	} else if marks != "" {
		lines = append(lines, th.Dim.Paint(marks))
	}
	if message.Held != "" {
		lines = append(lines, render.Painted(th.Bad, render.Wrap("Only you see this: "+message.Held+".", width))...)
	}
	lines = append(lines, m.reactions(message, width)...)
	if !m.Place.Thread.IsZero() {
		return lines, nil
	}
	return lines, m.threadLines(message, width)
}

func marksOf(message api.Message) string {
	var marks []string
	for mark, holds := range map[string]bool{"(edited)": message.Edited, "📌": message.Pinned, "⚑": message.Saved, "◌": message.Waiting} {
		if holds {
			marks = append(marks, mark)
		}
	}
	slices.Sort(marks)
	if message.Reply != nil {
		marks = append(marks, "· "+message.Reply.String())
	}
	if message.Comment != "" && message.Comment != api.CommentOpen {
		marks = append(marks, "· "+string(message.Comment))
	}
	return strings.Join(marks, " ")
}

func (m *Model) reactions(message api.Message, width int) (lines []string) {
	for _, emoji := range message.Emojis() {
		count := m.kit.Theme.Dim.Paint(fmt.Sprint(len(message.Reactions[emoji])))
		if slices.Contains(message.Reactions[emoji], m.you) {
			count = m.kit.Theme.Match.Paint(fmt.Sprint(len(message.Reactions[emoji])))
		}
		chip := text.Clip(emoji, 24) + " " + count
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+chip)+3 <= width {
			lines[last] += "   " + chip
		} else {
			lines = append(lines, chip)
		}
	}
	return lines[:min(len(lines), foldTo)]
}

// wholeText returns all the lines of a message's text.
func (m *Model) wholeText(message api.Message, width int) (lines []string) {
	th := m.kit.Theme
	switch {
	case message.Deleted:
		return []string{th.Dim.Paint("This message was deleted.")}
	case message.Text == "":
	case message.Kind == api.Notice:
		for _, line := range m.kit.Content.Text(message.Text, width-2) {
			lines = append(lines, th.Dim.Paint("┆ ")+line)
		}
	default:
		lines = m.kit.Content.Text(message.Text, width)
	}
	return lines
}

// Folds reports whether a message's text is so long that it is shown folded at first.
func (m *Model) Folds(message api.Message) bool {
	return len(m.wholeText(message, m.width-2)) > foldOver
}

func (m *Model) body(message api.Message, width int) []string {
	th := m.kit.Theme
	lines := m.wholeText(message, width)
	if len(lines) <= foldOver || m.unfolded[message.ID] {
		return lines
	}
	return append(lines[:foldTo:foldTo], th.Dim.Paint(fmt.Sprintf("▸ %d more lines: %s", len(lines)-foldTo, m.keysTo(keymap.Unfold))))
}

// keysTo says how to do an action to a message. Tab alone takes the last thing shown, which may be a card or a later message.
func (m *Model) keysTo(action keymap.Action) string {
	return "tab, ↑ to it, then " + m.kit.Keys.Hint(action)
}

func (m *Model) poll(message api.Message, width int) (lines []string) {
	if message.Poll == nil {
		return nil
	}
	th, total, widest := m.kit.Theme, 0, 0
	for _, o := range message.Poll.Options {
		total, widest = total+len(o.Votes), max(widest, ansi.StringWidth(text.Line(o.Text)))
	}
	for _, o := range message.Poll.Options {
		mark, filled := "  ", (len(o.Votes)*barWidth+total/2)/max(total, 1)
		if slices.Contains(o.Votes, m.you) {
			mark = th.Accent.Paint("✓ ")
		}
		lines = append(lines, mark+render.Fit(text.Line(o.Text), min(widest, width-barWidth-7))+" "+
			th.Accent.Paint(strings.Repeat("█", filled))+th.Dim.Paint(strings.Repeat("░", barWidth-filled))+fmt.Sprint(" ", len(o.Votes)))
	}
	how := "one vote each"
	if message.Poll.Multi {
		how = "choose any"
	}
	return append(lines, th.Dim.Paint("  "+how+" · to vote: "+m.keysTo(keymap.OpenLink)))
}

// attached draws a message's pictures, files and links' previews.
func (m *Model) attached(message api.Message, width int) (lines []string) {
	th := m.kit.Theme
	for _, ref := range message.Pictures() {
		lines = append(lines, m.kit.Content.Picture(ref, width)...)
	}
	for _, f := range message.Listed() {
		lines = append(lines, "📎 "+text.Clip(f.Name, width-13)+"  "+th.Dim.Paint(text.Size(f.Size)))
	}
	if len(message.Suggestions()) > 0 {
		lines = append(lines, th.Dim.Paint("to take a suggestion: "+m.keysTo(keymap.OpenLink)))
	}
	if !strings.Contains(message.Text, "://") || message.ImportedBy != "" {
		return lines
	}
	links := slices.DeleteFunc(room.Links(message.Text), room.IsGIF)
	for _, link := range links[:min(len(links), maxPreviews)] {
		page := m.kit.Content.Preview(link)
		described := render.Painted(th.Dim, render.Wrap(page.Description, width-2))
		if page.Title != "" {
			described = append([]string{th.Strong.Paint(text.Line(page.Title))}, described...)
		}
		for _, line := range described[:min(len(described), 3)] {
			lines = append(lines, th.Dim.Paint("▏ ")+line)
		}
	}
	return lines
}

func (m *Model) card(card room.Card, width int) []string {
	if card.ID == workCardID {
		return m.drawWorkCard(card, width)
	}
	inner := width - render.BoxMargin
	var lines []string
	switch {
	case card.Body == "":
	case card.Prose:
		lines = render.Wrap(card.Body, inner)
	case card.Diff:
		lines = render.NumberedDiff(m.kit.Theme, card.Body, inner)
	default:
		lines = render.Exact(card.Body, inner)
	}
	if over := len(lines) - cardLines; over > 1 && !card.Whole {
		lines = append(lines[:cardLines], m.kit.Theme.Dim.Paint(fmt.Sprintf("… %d more lines", over)))
	}
	border := m.kit.Theme.Waiting
	if !card.Waiting {
		border = m.kit.Theme.Dim
	}
	if (!card.Waiting || card.Whole) && card.Note != "" {
		lines = append(lines, render.Wrap(card.Note, inner)...)
	}
	how := "tab, then enter, to choose"
	if card.ID == m.cards[0].ID && (card.Waiting || !card.Whole) {
		how = m.kit.Keys.Hint(keymap.Answer) + " to answer"
	}
	if len(card.Actions) > 0 {
		lines = append(lines, m.kit.Theme.Dim.Paint(how))
	}
	return render.Box(border, m.kit.Theme.Strong.Paint(text.Line(card.Title)), lines, width)
}
