package conversation

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/render"
)

// This file draws what stands between messages: gaps, rules and the space's quiet lines.

const (
	// groupTime is how long one writer's messages share a heading.
	groupTime = 5 * time.Minute
	// maxChanges is how many quiet lines show in a row.
	maxChanges = 4
)

// lead returns what parts a message from the one before, and whether it goes under that one's heading.
func (m *Model) lead(i, width int) (lines []string, grouped bool) {
	th := &m.kit.Theme
	this := m.messages[i]
	var before api.Message
	if i > 0 {
		before = m.messages[i-1]
	}
	var changes []api.SpaceChange
	if i > 0 || !m.older {
		changes = m.changesBetween(before.Clock, this.Clock)
	}

	day := dayOf(this.Time)
	// A thread from today needs no date under its heading.
	todaysRoot := this.ID == m.Place.Thread && day == dayOf(time.Now())
	if !todaysRoot && (i == 0 || day != dayOf(before.Time)) {
		earlier := slices.IndexFunc(changes, func(change api.SpaceChange) bool { return dayOf(change.Time) == day })
		if earlier < 0 {
			earlier = len(changes)
		}
		lines = append(m.quietLines(changes[:earlier], width), render.Rule(th.Border, th.Dim.Paint(day), width))
		changes = changes[earlier:]
	}
	if quiet := m.quietLines(changes, width); quiet != nil {
		lines = slices.Concat(lines, quiet, []string{""})
	}
	var labels []string
	line := th.Border
	if i > 0 && before.ID == m.Place.Thread {
		labels = append(labels, th.Dim.Paint(text.Count(before.Replies, "reply", "replies")))
	}
	if this.ID == m.firstNew {
		labels = append(labels, th.Accent.Paint(m.countNew(i)))
		line = th.Focused
	}
	if len(labels) > 0 {
		lines = append(lines, render.Rule(line, strings.Join(labels, th.Dim.Paint(" · ")), width))
	}

	if len(lines) > 0 || i == 0 {
		return lines, false
	}
	return []string{""}, sharesHeading(before, this)
}

// trail returns what follows the last message.
func (m *Model) trail(width int) []string {
	if !m.Place.Thread.IsZero() {
		return m.painter.underThread(width)
	}
	if m.newer {
		return nil
	}
	return m.quietLines(m.changesBetween(m.messages[len(m.messages)-1].Clock, math.MaxInt64), width)
}

func dayOf(t time.Time) string { return t.Local().Format("Mon 2 Jan 2006") }

// sharesHeading reports whether a message goes under the heading of the one before. An answer's own heading tells of its turn.
func sharesHeading(before, this api.Message) bool {
	sameWriter := this.Author == before.Author && this.Kind == before.Kind && this.ImportedBy == before.ImportedBy
	return sameWriter && this.Turn == nil && before.Replies == 0 && this.Time.Sub(before.Time).Abs() < groupTime
}

// countNew labels the rule above the first new message.
func (m *Model) countNew(first int) string {
	count := 0
	for _, message := range m.messages[first:] {
		if message.Author != m.painter.you || message.Unread {
			count++
		}
	}
	return fmt.Sprintf("%d%s new", max(count, 1), text.When(m.newer, "+"))
}

// changesBetween returns the space's changes after one clock, and up to another.
func (m *Model) changesBetween(after, upTo room.Clock) []api.SpaceChange {
	firstPast := func(clock room.Clock) int {
		index, _ := slices.BinarySearchFunc(m.changes, clock, func(change api.SpaceChange, clock room.Clock) int {
			return cmp.Or(cmp.Compare(change.Clock, clock), -1)
		})
		return index
	}
	return m.changes[firstPast(after):firstPast(upTo)]
}

// quietLines draws the newest of some changes, under a gap.
func (m *Model) quietLines(changes []api.SpaceChange, width int) []string {
	if len(changes) == 0 {
		return nil
	}
	dim := m.kit.Theme.Dim
	lines := []string{""}
	if len(changes) > maxChanges {
		hidden := len(changes) - maxChanges + 1
		lines = append(lines, dim.Paint(fmt.Sprintf("→ %d earlier changes", hidden)))
		changes = changes[hidden:]
	}
	for _, change := range changes {
		clock := " · " + change.Time.Local().Format("15:04")
		lines = append(lines, dim.Paint(text.Clip("→ "+change.Text, width-len(clock))+clock))
	}
	return lines
}

// emptyLines is what a conversation shows while it has no message and no card.
func (m *Model) emptyLines() []string {
	lines := m.quietLines(m.changes, m.width-2)
	return append(lines, m.kit.Theme.Dim.Paint("Nothing has been said here yet."))
}
