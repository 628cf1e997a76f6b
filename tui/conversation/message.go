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
	"teamroom/tui/theme"
)

const (
	// A text of more than foldOver lines is folded to foldTo.
	foldOver, foldTo = 24, 14
	maxPreviews      = 2
)

// painter draws one message or card at a time. It knows nothing of their order, or of which are in view.
type painter struct {
	kit   *Kit
	place api.Place
	you   string
	// height is that of the view, on which depends how much shows of an agent at work.
	height int

	// people is the team, in the order of joining.
	people []string
	// displayNames is by handle.
	displayNames map[string]string
	badges       map[string]api.Badge
	steps        []Step
	// quotas is that of each of your agents on this machine that has worked in the thread.
	quotas   []agentQuota
	unfolded map[room.ID]bool
}

// styleOf returns the style of a writer's name. An agent has its owner's.
func (p *painter) styleOf(author string) theme.Style {
	person, _, _ := strings.Cut(author, room.AgentMark)
	return p.kit.Theme.Person(person, p.people)
}

// heading returns who wrote a message and when. That of an agent's answer has the turn's model, effort and time too.
func (p *painter) heading(message api.Message, width int) []string {
	th := &p.kit.Theme
	heading := p.styleOf(message.Author).Paint(text.Line(message.Author))
	if badge, ok := p.badges[message.Author]; ok {
		heading = th.Badge(text.Line(badge.Mark), slices.Index(api.Colours, badge.Colour)) + " " + heading
	}
	if message.ByAgent() {
		heading += " " + th.Dim.Paint("AGENT")
	}
	clock := " " + th.Dim.Paint(message.Time.Local().Format("15:04"))
	if message.ImportedBy != "" {
		clock += th.Dim.Paint(" · imported by " + text.Line(message.ImportedBy))
	}
	if message.Turn == nil {
		return []string{heading + p.displayName(message, width-ansi.StringWidth(heading+clock)) + clock}
	}
	turn := describeTurn(message)
	withTurn := heading + th.Dim.Paint(" · "+turn)
	whole := withTurn + th.Dim.Paint(" ·") + clock
	switch {
	case ansi.StringWidth(whole) <= width:
		return []string{whole}
	case ansi.StringWidth(withTurn) <= width:
		return []string{withTurn}
	}
	return []string{heading + clock, th.Dim.Paint(squeeze(turn, width))}
}

// displayName returns what follows the writer's handle, in as many columns as are left. Anyone may choose any name,
// so it is never first, nor in a handle's colour.
func (p *painter) displayName(message api.Message, columns int) string {
	const brackets, fewest = len(" ()"), 4
	name := p.displayNames[message.Author]
	if name == "" || message.ImportedBy != "" || columns-brackets < fewest {
		return ""
	}
	return p.kit.Theme.Dim.Paint(" (" + text.Clip(name, columns-brackets) + ")")
}

// broadcastLine says in a space which thread a reply is from, and in that thread that the space has it too.
func (p *painter) broadcastLine(message api.Message, width int) string {
	if p.place.Thread.IsZero() {
		return p.kit.Theme.Accent.Paint(text.Clip("↳ "+message.RepliedTo(), width))
	}
	return p.kit.Theme.Dim.Paint(text.Clip("also sent to "+api.Label(message.Space), width))
}

// message returns a message's lines under its heading.
func (p *painter) message(message api.Message, width int) []string {
	th := &p.kit.Theme
	lines := slices.Concat(p.body(message, width), p.limitReset(message, width), p.poll(message, width), p.attached(message, width))
	if len(lines) == 0 {
		lines = []string{""}
	}
	if marks := marksOf(message); marks != "" {
		last := lines[len(lines)-1]
		if render.InBlock(last) || ansi.StringWidth(last+marks) >= width {
			lines = append(lines, th.Dim.Paint(marks))
		} else {
			lines[len(lines)-1] = last + " " + th.Dim.Paint(marks)
		}
	}
	if message.Held != "" {
		lines = append(lines, render.Painted(th.Bad, render.Wrap("Only you see this: "+message.Held+".", width))...)
	}
	return append(lines, p.reactions(message, width)...)
}

func marksOf(message api.Message) string {
	var marks []string
	all := map[string]bool{"(edited)": message.Edited, "📌": message.Pinned, "⚑": message.Saved, waitingMark: message.Waiting}
	for mark, holds := range all {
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

// wholeText returns all the lines of a message's text.
func (p *painter) wholeText(message api.Message, width int) (lines []string) {
	th := &p.kit.Theme
	switch {
	case message.Deleted:
		return []string{th.Dim.Paint("This message was deleted.")}
	case message.Text == "":
	case message.Kind == api.Notice:
		for _, line := range p.kit.Content.Text(message.Text, width-2) {
			lines = append(lines, th.Dim.Paint("┆ ")+line)
		}
	default:
		lines = p.kit.Content.Text(message.Text, width)
	}
	return lines
}

func (p *painter) body(message api.Message, width int) []string {
	th := &p.kit.Theme
	lines := p.wholeText(message, width)
	if len(lines) <= foldOver || p.unfolded[message.ID] {
		return lines
	}
	return append(lines[:foldTo:foldTo], th.Dim.Paint(fmt.Sprintf("▸ %d more lines: %s", len(lines)-foldTo, p.keysTo(keymap.Unfold))))
}

// keysTo says how to do an action to a message. Tab alone takes the last thing shown, which may be a card or a later message.
func (p *painter) keysTo(action keymap.Action) string {
	if p.kit.Phone {
		return p.kit.Hint(keymap.Browse) + " it, then " + p.kit.Hint(action)
	}
	return p.kit.Hint(keymap.Browse) + ", ↑ to it, then " + p.kit.Hint(action)
}

// attached draws a message's pictures, files and links' previews.
func (p *painter) attached(message api.Message, width int) (lines []string) {
	th := &p.kit.Theme
	for _, ref := range message.Pictures() {
		lines = append(lines, p.kit.Content.Picture(ref, width)...)
	}
	for _, f := range message.Listed() {
		lines = append(lines, "📎 "+text.Clip(f.Name, width-13)+"  "+th.Dim.Paint(text.Size(f.Size)))
	}
	if len(message.Suggestions()) > 0 {
		lines = append(lines, th.Dim.Paint("to take a suggestion: "+p.keysTo(keymap.OpenLink)))
	}
	if !strings.Contains(message.Text, "://") || message.ImportedBy != "" {
		return lines
	}
	links := slices.DeleteFunc(room.Links(message.Text), room.IsGIF)
	for _, link := range links[:min(len(links), maxPreviews)] {
		page := p.kit.Content.Preview(link)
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

// threadLines tells of a message's thread: its replies, how its work stands, and the agents at work there.
func (p *painter) threadLines(message api.Message, width int) []string {
	styles := p.kit.Theme
	steps := p.stepsIn(message.ID, width)
	line := ""
	if message.Replies > 0 {
		line = styles.Accent.Paint("↳ " + text.Count(message.Replies, "reply", "replies"))
	}
	// An agent's step says more than the state, and a plain answer needs none.
	if work := message.Work; work != nil && len(steps) == 0 && work.State != api.WorkAnswered {
		line += text.When(line != "", styles.Dim.Paint(" · ")) + stateStyle(styles, work.State).Paint(work.Label(p.you))
		changes := styles.Dim.Paint(" · " + work.Changes())
		if work.Files > 0 && ansi.StringWidth(line+changes) <= width {
			line += changes
		}
	}
	if line == "" {
		return steps
	}
	if last := message.LastReply; last != nil && len(steps) == 0 {
		who := styles.Dim.Paint(" · " + text.Line(last.Author) + " · " + briefTime(last.Time, message.Time))
		if ansi.StringWidth(line+who) <= width {
			line += who
		}
	}
	return append([]string{line}, steps...)
}

// briefTime is the time of something that happened on the same day as another thing, and otherwise its date.
func briefTime(when, other time.Time) string {
	if dayOf(when) == dayOf(other) {
		return when.Local().Format("15:04")
	}
	return when.Local().Format("2 Jan")
}

func stateStyle(styles theme.Theme, state api.WorkState) theme.Style {
	switch state {
	case api.WorkReady, api.WorkPullRequest:
		return styles.Good
	case api.WorkWaiting:
		return styles.Waiting
	case api.WorkFailed:
		return styles.Bad
	default:
		return styles.Dim
	}
}
