package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

const (
	noRow = -1
	// From tableWidth columns on, a piece of work is one line. Below that it is two, under its group's heading.
	tableWidth = 96
	// The widths of the table's columns. The title and the detail share the rest.
	groupWidth, spaceWidth, agentWidth, ageWidth = 11, 13, 15, 5
)

// View implements overlay.Overlay.
func (b *board) View(width, height int) ([]string, *tea.Cursor) {
	lines := []string{b.heading(width), ""}
	b.rowOnLine = []int{noRow, noRow}
	foot := append(b.about(width), b.hints(width))
	free := height - len(lines) - len(foot)
	b.scroll(width, free)
	for i := b.top; i < len(b.shown); i++ {
		row := b.row(i, width)
		if len(row) > free {
			break
		}
		free -= len(row)
		b.pageRows = i - b.top + 1
		for _, line := range row {
			lines = append(lines, line)
			b.rowOnLine = append(b.rowOnLine, i)
		}
	}
	if b.all != nil && len(b.shown) == 0 {
		for _, line := range render.Wrap("No work is open. Mention an agent in a space to ask for some.", width-2) {
			lines = append(lines, " "+b.State.Theme.Dim.Paint(line))
		}
	}
	return append(render.Block(lines, width, height-len(foot)), foot...), nil
}

// about has what the chosen work's row may have no room for: all of what it needs, and which work it conflicts with.
func (b *board) about(width int) []string {
	const aboutLines = 2
	work, _ := b.chosen()
	words := text.Line(cmp.Or(work.Need, work.PullRequest))
	for _, conflict := range work.Conflicts[:min(len(work.Conflicts), aboutLines)] {
		index := slices.IndexFunc(b.all, func(other api.Work) bool { return other.ID == conflict.ID })
		if index >= 0 {
			words += fmt.Sprintf(" ⚠ Conflicts with “%s” in %s.", text.Line(b.all[index].Title), text.Line(strings.Join(conflict.Files, ", ")))
		}
	}
	var lines []string
	for _, line := range render.Wrap(strings.TrimSpace(words), width-2) {
		lines = append(lines, " "+line)
	}
	return render.Block(lines, width, aboutLines)
}

// scroll moves the view as little as keeps the cursor's row within some lines.
func (b *board) scroll(width, lines int) {
	b.top = max(min(b.top, b.at), b.at-lines)
	for b.top < b.at {
		used := 0
		for i := b.top; i <= b.at; i++ {
			used += b.height(i, width)
		}
		if used <= lines {
			return
		}
		b.top++
	}
}

func (b *board) heading(width int) string {
	styles := b.State.Theme
	mine, everyone := styles.Dim, styles.Accent
	if b.onlyMine {
		mine, everyone = everyone, mine
	}
	count := text.When(len(b.shown) > 0, fmt.Sprintf(" · %d open", len(b.shown)))
	filter := mine.Paint("mine") + "  " + everyone.Paint("everyone") + " "
	return render.Spread(" "+styles.Strong.Paint("Work")+styles.Dim.Paint(count), filter, width)
}

// beginsGroup reports whether a row is the first of its group that is in sight.
func (b *board) beginsGroup(index int) bool {
	return index == b.top || b.shown[index-1].Group != b.shown[index].Group
}

func (b *board) height(index, width int) int {
	switch {
	case width >= tableWidth:
		return 1
	case b.beginsGroup(index):
		return 3
	}
	return 2
}

func (b *board) row(index, width int) []string {
	styles := b.State.Theme
	work := b.shown[index]
	group := ""
	if b.beginsGroup(index) {
		group = groupStyle(styles, work.Group).Paint(work.Group.String())
	}
	cursor, title := " ", text.Line(work.Title)
	if index == b.at {
		cursor, title = styles.Accent.Paint("▌"), styles.Strong.Paint(title)
	}
	mark, style := markOf(styles, work)
	title = cursor + style.Paint(mark) + " " + text.When(len(work.Conflicts) > 0, styles.Bad.Paint("⚠")+" ") + title
	age := styles.Dim.Paint(ageOf(work.Updated))
	space, agent := text.Line(api.Label(work.Space)), text.Line(work.Agent)

	if width < tableWidth {
		lines := []string{
			render.Spread(render.Fit(title, width-ageWidth-1), age+" ", width),
			render.Fit(cursor+"  "+styles.Dim.Paint(space+" · "+cmp.Or(b.detail(work), agent)), width),
		}
		if group != "" {
			return append([]string{render.Fit(" "+group, width)}, lines...)
		}
		return lines
	}
	shared := width - groupWidth - spaceWidth - agentWidth - ageWidth
	titleWidth := shared * 9 / 20
	left := cell(" "+group, groupWidth) + cell(title, titleWidth) + cell(styles.Dim.Paint(space), spaceWidth) +
		cell(agent, agentWidth) + cell(styles.Dim.Paint(b.detail(work)), shared-titleWidth-1)
	return []string{render.Spread(left, age+" ", width)}
}

// cell is a text in a column, with a space before the next.
func cell(content string, width int) string { return render.Fit(content, width-1) + " " }

// detail is what an agent at work is doing, and otherwise what the work waits for or has changed.
func (b *board) detail(work api.Work) string {
	switch work.Group {
	case api.GroupWaiting:
		return text.Line(work.WaitingFor) + ": " + work.Detail()
	case api.GroupWorking:
		return cmp.Or(work.Need, b.stepIn(work.ID), work.Label(""))
	case api.GroupStopped:
		return work.Label("") + " · " + work.Detail()
	default:
		return work.Detail()
	}
}

func (b *board) stepIn(thread room.ID) string {
	for _, agent := range b.State.Overview.Agents {
		for _, turn := range agent.Turns {
			if turn.Thread == thread {
				return turn.Doing(time.Now())
			}
		}
	}
	return ""
}

func groupStyle(styles theme.Theme, group api.WorkGroup) theme.Style {
	if group == api.GroupNeedsYou {
		return styles.Waiting
	}
	return styles.Strong
}

// markOf is the sign of a state, which has a shape as well as a colour.
func markOf(styles theme.Theme, work api.Work) (string, theme.Style) {
	switch {
	case work.State == api.WorkWaiting:
		return "◆", styles.Waiting
	case work.State == api.WorkQueued:
		return "○", styles.Dim
	case work.State == api.WorkWorking:
		return "◐", styles.Accent
	case work.Group == api.GroupStopped || work.Checks == api.ChecksFailed:
		return "✗", styles.Bad
	}
	return "●", styles.Good
}

// ageOf is the time since a moment, in its largest unit.
func ageOf(moment time.Time) string {
	elapsed := time.Since(moment)
	if elapsed < time.Minute {
		return "now"
	}
	largest, _, _ := strings.Cut(text.Elapsed(elapsed), " ")
	return largest
}

// hints names the keys that work on the chosen work, as many as fit.
func (b *board) hints(width int) string {
	work, found := b.chosen()
	underWay := work.Group <= api.GroupWorking
	offers := []struct {
		action keymap.Action
		label  string
		works  bool
	}{
		{keymap.BoardClose, "close", true},
		{keymap.BoardReview, "review", work.Files > 0},
		{keymap.BoardLand, "land", work.Files > 0 && !underWay && work.CanLand},
		{keymap.BoardStop, "stop", found && underWay && work.Mine},
		{keymap.BoardDiscard, "discard", found && work.Mine},
		{keymap.BoardOpen, "open", found},
		{keymap.BoardMine, "mine or everyone", true},
	}
	line := ""
	for _, offer := range offers {
		hint := " " + b.State.Keys.Hint(offer.action) + " " + b.State.Theme.Dim.Paint(offer.label) + " "
		if offer.works && ansi.StringWidth(line+hint) <= width {
			line += hint
		}
	}
	return render.Fit(line, width)
}
