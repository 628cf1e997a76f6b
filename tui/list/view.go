package list

import (
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// View draws the list at exactly a size, scrolled to the cursor or else to the
// open conversation.
func (m *Model) View(focused bool, width, height int) []string {
	if now := (frame{focused, width, height}); m.lines != nil && m.frame == now {
		return m.lines
	}
	shown, chosen := m.shown(), m.Chosen().key()
	var lines []string
	m.rows = nil
	inSight := 0
	for i, e := range shown {
		// Where there is room, a gap parts the sections.
		if e.Heading && len(shown)+8 < height && !shown[i-1].Heading {
			lines, m.rows = append(lines, ""), append(m.rows, Entry{})
		}
		lines, m.rows = append(lines, m.row(e, i == 0, focused && e.key() == chosen, width)), append(m.rows, e)
		if e.note != "" {
			lines, m.rows = append(lines, "    "+m.theme.Dim.Paint(e.note)), append(m.rows, e)
		}
		if focused && e.key() == chosen || !focused && m.isOpen(e) {
			inSight = len(lines)
		}
	}
	if !m.wheeled {
		m.top = max(min(m.top, inSight-2), inSight+1-height)
	}
	m.top = max(0, min(m.top, len(lines)-height))
	m.lines, m.frame = render.Block(lines[m.top:], width, height), frame{focused, width, height}
	return m.lines
}

func (m *Model) row(e Entry, first, chosen bool, width int) string {
	th, indent, count, look := m.theme, "  ", "", theme.Style{}
	if e.Unread > 0 {
		count = fmt.Sprint(e.Unread, " ")
	}
	switch {
	case first:
		look = th.Strong
	case e.Heading && m.folded[e.Section]:
		e.mark, e.style, look = "▸", th.Dim, th.Dim
	case e.Heading:
		e.mark, e.style, look = "▾", th.Dim, th.Dim
	case m.isOpen(e):
		indent, look = th.Accent.Paint("▌")+" ", th.Accent
	case e.muted:
		look = th.Dim
	case e.Unread > 0:
		look = th.Strong
	}
	if e.Heading || e.Section == "" {
		indent = " "
	}
	gap := strings.Repeat(" ", min(1, len(e.mark)))
	if chosen {
		return th.Chosen.Paint(render.Spread("›"+strings.Repeat(" ", min(1, len(indent)-1))+e.mark+gap+e.Name, count, width))
	}
	if e.muted {
		return render.Spread(indent+e.style.Paint(e.mark)+gap+look.Paint(e.Name), th.Dim.Paint(count), width)
	}
	return render.Spread(indent+e.style.Paint(e.mark)+gap+look.Paint(e.Name), th.Accent.Paint(count), width)
}

// At returns the row on a line of the last view.
func (m *Model) At(y int) (Entry, bool) {
	if y += m.top; y < len(m.rows) && m.rows[y].Name != "" {
		return m.rows[y], true
	}
	return Entry{}, false
}

// Scroll moves the view down by some lines, until the cursor next moves.
func (m *Model) Scroll(lines int) { m.top, m.wheeled, m.lines = m.top+lines, true, nil }

// StripWidth is the columns of the strip.
const StripWidth = 4

// Stop is a line of the strip.
type Stop struct {
	Line string
	Do   room.Action
	// Team is set for one of your teams.
	Team room.ID
}

// Strip returns the places, the teams with their unread counts, and you at its foot.
func Strip(th theme.Theme, o api.Overview, height int) []Stop {
	counted := func(mark string, n int) string {
		if n == 0 {
			return " " + th.Dim.Paint(mark)
		}
		return " " + th.Strong.Paint(mark) + th.Accent.Paint(fmt.Sprint(min(n, 99)))
	}
	directs := 0
	for _, d := range o.Directs {
		directs += d.Unread
	}
	stops := []Stop{
		{Line: " " + th.Accent.Paint("⌂"), Do: api.Press(keymap.ToList)},
		{Line: counted("✉", directs), Do: api.Press(keymap.Directs)},
		{Line: counted("@", o.ForYou), Do: api.Press(keymap.Activity)},
		{Line: counted("⚑", o.Later), Do: api.Press(keymap.Later)},
		{},
	}
	for _, t := range o.Teams {
		stop := Stop{Line: counted(initial(t.Name), t.Unread), Team: t.ID}
		if t.ID == o.Team.ID {
			stop = Stop{Line: th.Chosen.Paint(" " + initial(t.Name) + " "), Do: api.Press(keymap.TeamMenu)}
		}
		stops = append(stops, stop)
	}
	stops = append(stops, make([]Stop, max(0, height-len(stops)))...)[:height]
	for _, p := range o.People {
		if dot, style := Dot(th, p.Presence); p.Name == o.Team.You {
			stops[height-1] = Stop{Line: " " + th.Strong.Paint(initial(p.Name)) + style.Paint(dot), Do: api.Press(keymap.YouMenu)}
		}
	}
	for i := range stops {
		stops[i].Line = render.Fit(stops[i].Line, StripWidth)
	}
	return stops
}

func initial(name string) string {
	for _, r := range name {
		return strings.ToUpper(string(r))
	}
	return ""
}
