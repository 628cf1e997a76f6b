package sidebar

import (
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

const (
	// StripWidth is the columns of the strip.
	StripWidth = 4
	// maxStripCount is the largest number that the strip has room for.
	maxStripCount = 99
)

// stripItem is a line of the strip, and what a click on it does.
type stripItem struct {
	line   string
	effect api.Effect
}

// strip returns exactly a height of lines: the places, the teams with their unread counts, and you at the foot.
func strip(styles theme.Theme, overview api.Overview, height int) []stripItem {
	counted := func(mark string, count int) string {
		if count == 0 {
			return " " + styles.Dim.Paint(mark)
		}
		return " " + styles.Strong.Paint(mark) + styles.Accent.Paint(fmt.Sprint(min(count, maxStripCount)))
	}
	unreadDirects := 0
	for _, direct := range overview.Directs {
		unreadDirects += direct.Unread
	}
	items := []stripItem{
		{" " + styles.Accent.Paint("⌂"), api.KeyEffect{Action: keymap.ToList}},
		{counted("⚒", overview.Work), api.KeyEffect{Action: keymap.Board}},
		{counted("✉", unreadDirects), api.KeyEffect{Action: keymap.Directs}},
		{counted("@", overview.ForYou), api.KeyEffect{Action: keymap.Activity}},
		{counted("⚑", overview.Later), api.KeyEffect{Action: keymap.Later}},
		{},
	}
	for _, team := range overview.Teams {
		if team.ID == overview.Team.ID {
			items = append(items, stripItem{styles.Chosen.Paint(" " + initial(team.Name) + " "), api.KeyEffect{Action: keymap.TeamMenu}})
		} else {
			items = append(items, stripItem{counted(initial(team.Name), team.Unread), api.TeamEffect{Team: team.ID}})
		}
	}
	items = append(items, make([]stripItem, max(0, height-len(items)))...)[:height]
	for _, person := range overview.People {
		if person.Name == overview.Team.You {
			dot, style := presenceDot(styles, person.Presence)
			items[height-1] = stripItem{" " + styles.Strong.Paint(initial(person.Name)) + style.Paint(dot), api.KeyEffect{Action: keymap.YouMenu}}
		}
	}
	for i := range items {
		items[i].line = render.Fit(items[i].line, StripWidth)
	}
	return items
}

func initial(name string) string {
	for _, letter := range name {
		return strings.ToUpper(string(letter))
	}
	return ""
}
