package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
	"teamroom/tui/sidebar"
	"teamroom/tui/state"
)

// HeadingLines is the lines of a pane above its conversation: its title, and a rule.
const HeadingLines = 2

// Resize sets the size of a pane, with its heading. The active one leaves some lines for the field. The pane may be nil.
func (p *Panes) Resize(pane *Pane, width, height, fieldLines int) {
	if pane == nil {
		return
	}
	lines := height - HeadingLines
	if p.IsActive(pane) {
		lines -= fieldLines
	}
	pane.Conversation.Resize(width, max(1, lines))
}

// View draws a pane's heading and conversation, at exactly a size. A nil pane is blank.
func (p *Panes) View(pane *Pane, width, height int) []string {
	lines := []string{render.Fit("", width), p.State.Theme.Border.Paint(strings.Repeat("─", width))}
	if pane != nil {
		lines[0] = p.heading(pane, width)
		lines = append(lines, pane.Conversation.View()...)
	}
	return append(lines, render.Block(nil, width, height-len(lines))...)[:height]
}

func (p *Panes) heading(pane *Pane, width int) string {
	styles := p.State.Theme
	space := p.State.SpaceAt(pane.Conversation.Place)
	title := text.Line(sidebar.Mark(space) + space.Name)
	var detail, corner string
	if pane == p.thread {
		detail = title + text.When(pane.Conversation.Title() != "", " · "+pane.Conversation.Title())
		title = "Thread"
		corner = styles.Dim.Paint("✕ ")
	} else {
		detail = text.Line(describe(space, p.State.Overview.People))
		corner = styles.Dim.Paint(countPresent(space, p.State.Overview.People))
		if slices.Contains(p.State.Overview.Calling, space.ID) {
			corner = styles.Good.Paint("● call ")
		}
	}
	if more := p.moreToRead(pane); more != "" {
		corner = styles.Accent.Paint(more) + " "
	}
	return render.Spread(" "+styles.Strong.Paint(title)+"  "+styles.Dim.Paint(detail), corner, width)
}

// moreToRead says how many messages are below the view, or else how many unread ones were skipped above it.
func (p *Panes) moreToRead(pane *Pane) string {
	shown := pane.Conversation
	withKey := func(words string, action keymap.Action) string {
		return words + text.When(p.IsActive(pane) && p.State.Focus != state.OnListing, ": "+p.State.Hint(action))
	}
	switch {
	case !shown.Loaded():
		return ""
	case !shown.Following() && shown.OutOfSight().Newer > 0:
		return withKey("↓ "+api.Counted(shown.OutOfSight().Newer)+" newer", keymap.Newest)
	case !shown.Following():
		return withKey("↓ more", keymap.Newest)
	case pane.skipped() > 0:
		return withKey("↑ "+api.Counted(pane.skipped())+" unread", keymap.NextUnread)
	}
	return ""
}

// countPresent says how many of a space's people are connected. It is empty for a direct conversation, and where you are alone.
func countPresent(space api.Space, people []api.Member) string {
	if space.Direct() || len(space.People) < 2 {
		return ""
	}
	present := 0
	for _, person := range people {
		if person.Presence != api.Offline && slices.Contains(space.People, person.Name) {
			present++
		}
	}
	return fmt.Sprint(present, " here ")
}

// describe says what a space is for and how it is set, or how the other person of a direct conversation is.
func describe(space api.Space, people []api.Member) string {
	facts := []string{markup.Plain(cmp.Or(space.Topic, space.Purpose))}
	for _, person := range people {
		if space.Name == "@"+person.Name {
			facts = append(facts, string(person.Presence), person.Status)
		}
	}
	if space.Archived {
		facts = append(facts, "archived")
	}
	if space.Muted {
		facts = append(facts, "muted")
	}
	if space.Slow != "off" && space.Slow != "" {
		facts = append(facts, "slow mode "+space.Slow)
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}
