// Package list is the left of the screen: the strip of places and teams, and the
// list of spaces, threads, agents, sessions, people and meetings.
package list

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/theme"
)

// Entry is a row.
type Entry struct {
	// Place is set for a conversation.
	Place api.Place
	// Do is what opening it does, and About what shows its details.
	Do, About room.Action
	Section   string
	Name      string
	Unread    int
	// Heading marks a section's own row.
	Heading bool

	id, mark, note string
	style          theme.Style
	muted          bool
}

func (e Entry) key() string { return e.Section + "\x00" + e.Name + e.id + e.Place.Thread.String() }

// Model is the list.
type Model struct {
	theme   theme.Theme
	entries []Entry
	folded  map[string]bool
	open    api.Place
	cursor  string

	// The last view, what it was drawn for, and the row on each of its lines.
	lines   []string
	frame   frame
	rows    []Entry
	top     int
	wheeled bool
}

type frame struct {
	focused       bool
	width, height int
}

// New returns an empty list.
func New() *Model { return &Model{folded: map[string]bool{}} }

// Dot is the sign of a presence, which has a shape as well as a colour.
func Dot(th theme.Theme, p api.Presence) (string, theme.Style) {
	switch p {
	case api.Here:
		return "●", th.Good
	case api.Away:
		return "◑", th.Dim
	case api.Busy:
		return "⊖", th.Bad
	}
	return "○", th.Dim
}

// Mark is the sign before a space's name.
func Mark(s api.Space) string {
	switch {
	case s.Direct():
		return ""
	case s.Private:
		return "⊘ "
	}
	return "# "
}

func (m *Model) section(name string) {
	m.entries = append(m.entries, Entry{Section: name, Name: name, Heading: true})
}

func (m *Model) add(e Entry) {
	if e.Section = m.entries[len(m.entries)-1].Section; e.Do.Command == "" {
		e.Do = api.Go(e.Place, room.ID{})
	}
	m.entries = append(m.entries, e)
}

func conversation(th theme.Theme, s api.Space) Entry {
	return Entry{
		Place: api.Place{Space: s.ID}, About: api.Show(api.SpaceSheet, s.ID.String()),
		Name: Mark(s) + s.Name, Unread: s.Unread, mark: " ", style: th.Dim, muted: s.Muted || s.Archived,
	}
}

// Set fills the list from an overview. A space that you left, or that is
// archived, is in it only while it is open.
func (m *Model) Set(th theme.Theme, o api.Overview, open api.Place) {
	m.theme, m.open, m.lines = th, open, nil
	m.entries = []Entry{
		{Name: text.Line(o.Team.Name) + " ▾", Do: api.Show(api.TeamSheet, ""), About: api.Show(api.TeamSheet, "")},
		{Name: "For you", Unread: o.ForYou, Do: api.Show(api.ActivitySheet, ""), mark: "◆", style: th.Dim},
	}
	spaces := slices.DeleteFunc(slices.Clone(o.Spaces), func(s api.Space) bool { return (!s.Joined || s.Archived) && s.ID != open.Space })
	m.section("Spaces")
	for i, s := range slices.DeleteFunc(slices.Clone(spaces), func(s api.Space) bool { return s.Meeting }) {
		e := conversation(th, s)
		if i < 9 {
			e.mark = fmt.Sprint(i + 1)
		}
		m.add(e)
	}
	m.section("Threads")
	for _, t := range o.Threads {
		m.add(Entry{Place: t.Place, Name: text.Line(t.Title), Unread: t.Unread, mark: "↳", style: th.Dim})
	}
	m.section("Agents")
	for _, a := range o.Agents {
		e := agent(th, a)
		if i := slices.IndexFunc(o.Directs, func(d api.Space) bool { return d.Name == "@"+a.Name }); i >= 0 {
			e.Place, e.Unread = api.Place{Space: o.Directs[i].ID}, o.Directs[i].Unread
			o.Directs = slices.Delete(slices.Clone(o.Directs), i, i+1)
		}
		m.add(e)
	}
	if len(o.Sessions) > 0 {
		m.section("Sessions")
	}
	for _, s := range o.Sessions {
		e := agent(th, api.Agent{State: sessionStates[s.State]})
		e.Name, e.id, e.note, e.Do = s.Owner+": "+s.Title, s.ID, cmp.Or(s.Step, s.State+" · "+s.Agent), api.Show(api.SessionSheet, s.ID)
		e.About = e.Do
		m.add(e)
	}
	m.section("People")
	m.people(o)
	m.section("Meetings")
	for _, s := range spaces {
		if s.Meeting {
			m.add(conversation(th, s))
		}
	}
	for i, e := range m.entries {
		if slices.Contains(o.Calling, e.Place.Space) && e.Place.Thread.IsZero() {
			m.entries[i].note = "● call"
		}
	}
}

var sessionStates = map[string]api.AgentState{"idle": api.AgentIdle, "asking": api.AgentWaiting, "ended": api.AgentOffline, "away": api.AgentOffline}

func agent(th theme.Theme, a api.Agent) Entry {
	e := Entry{About: api.Show(api.AgentSheet, a.Name), Name: a.Name, note: text.Line(a.Step), mark: "◐", style: th.Accent}
	switch a.State {
	case api.AgentIdle:
		e.mark, e.style = "●", th.Good
	case api.AgentOffline:
		e.mark, e.style = "○", th.Dim
	case api.AgentPaused:
		e.mark, e.style, e.note = "⊖", th.Dim, "Paused"
	case api.AgentWaiting:
		e.mark, e.style = "◆", th.Waiting
	}
	if e.Do = api.Do(api.Direct.Name, a.Name); len(a.Turns) > 0 {
		e.Do = api.Go(a.Turns[0].Place, room.ID{})
	}
	return e
}

// people lists each person with your conversation of two, and then the others.
func (m *Model) people(o api.Overview) {
	directs := slices.Clone(o.Directs)
	for _, p := range o.People {
		e := Entry{Do: api.Do(api.Direct.Name, p.Name)}
		if i := slices.IndexFunc(directs, func(d api.Space) bool { return d.Name == "@"+p.Name }); i >= 0 {
			e, directs = conversation(m.theme, directs[i]), slices.Delete(directs, i, i+1)
		}
		e.mark, e.style = Dot(m.theme, p.Presence)
		if e.Name, e.About = p.Name, api.Show(api.PersonSheet, p.Name); p.Name == o.Team.You {
			e.Name += " (you)"
		}
		e.note = text.Line(p.Status)
		m.add(e)
	}
	for _, d := range directs {
		e := conversation(m.theme, d)
		e.Name, e.mark = strings.ReplaceAll(d.Name[1:], ",", ", "), fmt.Sprint(min(9, len(d.People)))
		m.add(e)
	}
}

// Entries returns all rows in order, folded away or not.
func (m *Model) Entries() []Entry { return m.entries }

func (m *Model) isOpen(e Entry) bool {
	return !e.Place.Space.IsZero() && (e.Place == m.open || e.Place == api.Place{Space: m.open.Space})
}

// shown is the rows in sight. A folded section keeps those that are unread or open.
func (m *Model) shown() []Entry {
	return slices.DeleteFunc(slices.Clone(m.entries), func(e Entry) bool { return m.folded[e.Section] && !e.Heading && e.Unread == 0 && !m.isOpen(e) })
}

// Nth returns the space with a number.
func (m *Model) Nth(digit string) (Entry, bool) {
	i := slices.IndexFunc(m.entries, func(e Entry) bool { return e.Section == "Spaces" && e.mark == digit })
	if i < 0 {
		return Entry{}, false
	}
	return m.entries[i], true
}

// Point puts the cursor on the open conversation.
func (m *Model) Point() {
	for _, e := range m.entries {
		if m.isOpen(e) {
			m.cursor = e.key()
		}
	}
	m.Move(0)
}

// Chosen returns the row under the cursor.
func (m *Model) Chosen() Entry {
	shown := m.shown()
	return shown[max(0, slices.IndexFunc(shown, func(e Entry) bool { return e.key() == m.cursor }))]
}

// Move moves the cursor.
func (m *Model) Move(by int) {
	shown := m.shown()
	at := slices.IndexFunc(shown, func(e Entry) bool { return e.key() == m.cursor })
	m.cursor, m.lines, m.wheeled = shown[max(0, min(len(shown)-1, at+by))].key(), nil, false
}

// Fold folds a row's section, or opens it.
func (m *Model) Fold(e Entry) {
	if e.Section != "" {
		m.folded[e.Section] = !m.folded[e.Section]
		m.cursor, m.lines = Entry{Section: e.Section, Name: e.Section}.key(), nil
	}
}

// Beside returns the nearest conversation in a direction, going round the ends.
func (m *Model) Beside(by int, unreadOnly bool) (api.Place, bool) {
	shown := m.shown()
	n, at := len(shown), slices.IndexFunc(shown, func(e Entry) bool { return e.Place == m.open })
	if at < 0 {
		at = slices.IndexFunc(shown, m.isOpen)
	}
	for step := 1; step <= n; step++ {
		if e := shown[(at+by*step+2*n)%n]; !e.Place.Space.IsZero() && (e.Unread > 0 && !e.muted || !unreadOnly) {
			return e.Place, true
		}
	}
	return api.Place{}, false
}

// Unread counts what is unread and not muted.
func (m *Model) Unread() (n int) {
	for _, e := range m.entries {
		if !e.muted && !e.Place.Space.IsZero() {
			n += e.Unread
		}
	}
	return n
}
