package conversation

import (
	"cmp"
	"fmt"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/theme"
)

// maxChanges is how many quiet lines show in a row.
const maxChanges = 4

// spaceChanges is who came and went in a space and how its topic was set, oldest first.
type spaceChanges []api.SpaceChange

// between returns those after one clock, and up to another.
func (changes spaceChanges) between(after, upTo room.Clock) spaceChanges {
	firstPast := func(clock room.Clock) int {
		index, _ := slices.BinarySearchFunc(changes, clock, func(change api.SpaceChange, clock room.Clock) int {
			return cmp.Or(cmp.Compare(change.Clock, clock), -1)
		})
		return index
	}
	return changes[firstPast(after):firstPast(upTo)]
}

// draw gives the newest of them a quiet line each, under a gap.
func (changes spaceChanges) draw(dim theme.Style, width int) []string {
	if len(changes) == 0 {
		return nil
	}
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
