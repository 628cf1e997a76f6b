// Package list is the left of the screen: the strip of teams, and the list of
// spaces, threads, agents and people.
package list

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/text"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// Entry is a row that can be opened: a conversation, or a name to mention.
type Entry struct {
	Place   api.Place
	Mention string
	Section string
	Name    string
	Unread  int

	mark, note string
	style      theme.Style
}

func (e Entry) is(o Entry) bool { return e.Place == o.Place && e.Mention == o.Mention }

// Model is the list.
type Model struct {
	theme   theme.Theme
	entries []Entry
	cursor  Entry
}

// New returns an empty list.
func New(th theme.Theme) *Model { return &Model{theme: th} }

// Set fills the list from an overview.
func (m *Model) Set(o api.Overview) {
	th := m.theme
	m.entries = nil
	for i, s := range o.Spaces {
		number := " "
		if i < 9 {
			number = fmt.Sprint(i + 1)
		}
		m.entries = append(m.entries, Entry{Section: "Spaces", Place: api.Place{Space: s.ID}, Name: "# " + s.Name, Unread: s.Unread, mark: number, style: th.Dim})
	}
	for _, s := range o.Directs {
		m.entries = append(m.entries, Entry{Section: "Direct", Place: api.Place{Space: s.ID}, Name: s.Name, Unread: s.Unread, mark: " "})
	}
	for _, t := range o.Threads {
		m.entries = append(m.entries, Entry{Section: "Threads", Place: t.Place, Name: text.Line(t.Title), Unread: t.Unread, mark: "↳", style: th.Dim})
	}
	for _, a := range o.Agents {
		e := Entry{Section: "Agents", Mention: a.Name, Name: a.Name, note: text.Line(a.Step), mark: "◐", style: th.Accent}
		switch a.State {
		case api.AgentIdle:
			e.mark, e.style = "●", th.Good
		case api.AgentOffline:
			e.mark, e.style = "○", th.Dim
		case api.AgentWaiting:
			e.style = th.Waiting
		}
		if len(a.Turns) > 0 {
			e.Place = a.Turns[0].Place
		}
		m.entries = append(m.entries, e)
	}
	for _, p := range o.People {
		e := Entry{Section: "People", Mention: p.Name, Name: p.Name, mark: "●", style: th.Good}
		if p.Presence == api.Offline {
			e.mark, e.style = "○", th.Dim
		}
		if p.Name == o.Team.You {
			e.Name += " (you)"
		}
		m.entries = append(m.entries, e)
	}
}

// Entries returns the rows in order.
func (m *Model) Entries() []Entry { return m.entries }

// Point puts the cursor on a conversation.
func (m *Model) Point(place api.Place) { m.cursor = Entry{Place: place} }

func (m *Model) at() int { return max(0, slices.IndexFunc(m.entries, m.cursor.is)) }

// Move moves the cursor.
func (m *Model) Move(by int) {
	if len(m.entries) > 0 {
		m.cursor = m.entries[max(0, min(len(m.entries)-1, m.at()+by))]
	}
}

// Chosen returns the row under the cursor.
func (m *Model) Chosen() (Entry, bool) {
	if len(m.entries) == 0 {
		return Entry{}, false
	}
	return m.entries[m.at()], true
}

// Beside returns the nearest conversation in a direction, going round the ends.
func (m *Model) Beside(from api.Place, by int, unreadOnly bool) (api.Place, bool) {
	n := len(m.entries)
	at := slices.IndexFunc(m.entries, Entry{Place: from}.is)
	if at < 0 {
		at = slices.IndexFunc(m.entries, Entry{Place: api.Place{Space: from.Space}}.is)
	}
	for step := 1; step <= n; step++ {
		if e := m.entries[(at+by*step+2*n)%n]; e.Mention == "" && (e.Unread > 0 || !unreadOnly) {
			return e.Place, true
		}
	}
	return api.Place{}, false
}

// View draws the list, scrolled to the cursor or else to the open conversation.
func (m *Model) View(team string, open api.Place, focused bool, width, height int) []string {
	th := m.theme
	var lines []string
	inSight, section := 0, ""
	for i, e := range m.entries {
		if e.Section != section {
			section, lines = e.Section, append(lines, "", " "+th.Dim.Paint(e.Section))
		}
		isOpen := e.Mention == "" && (e.Place == open || e.Place == api.Place{Space: open.Space})
		name, count := e.Name, ""
		if e.Unread > 0 {
			count = fmt.Sprint(e.Unread, " ")
		}
		switch {
		case isOpen:
			name = th.Accent.Paint(name)
		case e.Unread > 0:
			name = th.Strong.Paint(name)
		}
		line := render.Spread(" "+e.style.Paint(e.mark)+" "+name, th.Accent.Paint(count), width)
		if focused && i == m.at() {
			line = th.Chosen.Paint(render.Spread(" "+e.mark+" "+e.Name, count, width))
		}
		if lines = append(lines, line); focused && i == m.at() || !focused && isOpen {
			inSight = len(lines)
		}
		if e.note != "" {
			lines = append(lines, "   "+th.Dim.Paint(text.Clip(e.note, width-4)))
		}
	}
	lines = lines[max(0, min(inSight+1, len(lines))-(height-1)):]
	return append([]string{" " + th.Strong.Paint(team)}, lines...)
}

// StripWidth is the columns of the strip.
const StripWidth = 4

// Strip draws the teams with their unread counts, and you at its foot.
func Strip(th theme.Theme, o api.Overview, height int) []string {
	lines := make([]string, max(height, len(o.Teams)+3))
	lines[0] = " " + th.Accent.Paint("⌂")
	for i, t := range o.Teams {
		switch {
		case t.ID == o.Team.ID:
			lines[2+i] = th.Chosen.Paint(" " + initial(t.Name) + " ")
		case t.Unread > 0:
			lines[2+i] = " " + th.Strong.Paint(initial(t.Name)) + th.Accent.Paint(fmt.Sprint(min(t.Unread, 99)))
		default:
			lines[2+i] = " " + initial(t.Name)
		}
	}
	lines[len(lines)-1] = " " + th.Strong.Paint(initial(o.Team.You))
	return lines
}

func initial(name string) string {
	for _, r := range name {
		return strings.ToUpper(string(r))
	}
	return ""
}
