package conversation

import (
	"math"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/render"
)

// This file draws what stands between messages: gaps, rules and the space's quiet lines.

// groupTime is how long one writer's messages share a heading.
const groupTime = 5 * time.Minute

// lead returns what parts a message from the one before, and whether it goes under that one's heading.
func (m *Model) lead(i, width int) (lines []string, grouped bool) {
	th := &m.kit.Theme
	this := m.messages[i]
	var before api.Message
	if i > 0 {
		before = m.messages[i-1]
	}
	var changes spaceChanges
	if i > 0 || !m.older {
		changes = m.changes.between(before.Clock, this.Clock)
	}

	day := dayOf(this.Time)
	// A thread from today needs no date under its heading.
	todaysRoot := this.ID == m.Place.Thread && day == dayOf(time.Now())
	if !todaysRoot && (i == 0 || day != dayOf(before.Time)) {
		earlier := slices.IndexFunc(changes, func(change api.SpaceChange) bool { return dayOf(change.Time) == day })
		if earlier < 0 {
			earlier = len(changes)
		}
		lines = append(changes[:earlier].draw(th.Dim, width), render.Rule(th.Border, th.Dim.Paint(day), width))
		changes = changes[earlier:]
	}
	if quiet := changes.draw(th.Dim, width); quiet != nil {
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
	if sharesHeading(before, this) {
		// A blank line would look like one between a message's paragraphs.
		return []string{th.Border.Paint("┄┄┄")}, true
	}
	return []string{""}, false
}

// trail returns what follows the last message.
func (m *Model) trail(width int) []string {
	if !m.Place.Thread.IsZero() {
		return m.painter.underThread(width)
	}
	if m.newer {
		return nil
	}
	return m.changes.between(m.messages[len(m.messages)-1].Clock, math.MaxInt64).draw(m.kit.Theme.Dim, width)
}

func dayOf(t time.Time) string { return t.Local().Format("Mon 2 Jan 2006") }

// sharesHeading reports whether a message goes under the heading of the one before. An answer's own heading tells of its turn.
func sharesHeading(before, this api.Message) bool {
	sameWriter := this.Author == before.Author && this.Kind == before.Kind && this.ImportedBy == before.ImportedBy
	standsAlone := this.Turn != nil || this.Broadcast || before.Broadcast
	return sameWriter && !standsAlone && before.Replies == 0 && this.Time.Sub(before.Time).Abs() < groupTime
}

// countNew labels the rule above the first new message.
func (m *Model) countNew(first int) string {
	count := 0
	for _, message := range m.messages[first:] {
		if message.Author != m.painter.you || message.Unread {
			count++
		}
	}
	return api.Counted(max(count+m.Backlog.unreadNewer, 1)) + " new"
}
