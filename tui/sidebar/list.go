package sidebar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/theme"
)

// spacesSection is the one whose first rows have numbers.
const spacesSection = "Spaces"

// entry is a row of the list.
type entry struct {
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

func (e entry) key() string { return e.Section + "\x00" + e.Name + e.id + e.Place.Thread.String() }

// list is the rows of the sidebar, and its cursor.
type list struct {
	theme   theme.Theme
	entries []entry
	folded  map[string]bool
	open    api.Place
	cursor  string

	// The last view, what it was drawn for, and the row on each of its lines.
	lines   []string
	frame   frame
	rows    []entry
	top     int
	wheeled bool
}

type frame struct {
	focused       bool
	width, height int
}

// presenceDot is the sign of a presence, which has a shape as well as a colour.
func presenceDot(th theme.Theme, p api.Presence) (string, theme.Style) {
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

func (l *list) section(name string) {
	l.entries = append(l.entries, entry{Section: name, Name: name, Heading: true})
}

// dropEmptySections takes away those of some sections that have no row.
func (l *list) dropEmptySections(names ...string) {
	for _, name := range names {
		hasRow := slices.ContainsFunc(l.entries, func(e entry) bool { return e.Section == name && !e.Heading })
		if !hasRow {
			l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return e.Section == name })
		}
	}
}

func (l *list) add(e entry) {
	e.Section = l.entries[len(l.entries)-1].Section
	if e.Do.Command == "" {
		e.Do = api.Go(e.Place, room.ID{})
	}
	l.entries = append(l.entries, e)
}

func conversation(th theme.Theme, s api.Space) entry {
	return entry{
		Place: api.Place{Space: s.ID}, About: api.Show(api.SpaceSheet, s.ID.String()),
		Name: Mark(s) + s.Name, Unread: s.Unread, mark: " ", style: th.Dim, muted: s.Muted || s.Archived,
	}
}

// Set fills the list from an overview. A space that you left, or that is
// archived, is in it only while it is open.
func (l *list) Set(th theme.Theme, o api.Overview, open api.Place) {
	l.theme, l.open, l.lines = th, open, nil
	l.entries = []entry{
		{Name: text.Line(o.Team.Name) + " ▾", Do: api.Show(api.TeamSheet, ""), About: api.Show(api.TeamSheet, "")},
		{Name: "For you", Unread: o.ForYou, Do: api.Show(api.ActivitySheet, ""), mark: "◆", style: th.Dim},
		{Name: "Work", Unread: o.Work, Do: api.Press(keymap.Board), mark: "⚒", style: th.Dim},
	}
	spaces := slices.DeleteFunc(slices.Clone(o.Spaces), func(s api.Space) bool { return (!s.Joined || s.Archived) && s.ID != open.Space })
	l.section(spacesSection)
	for i, s := range slices.DeleteFunc(slices.Clone(spaces), func(s api.Space) bool { return s.Meeting }) {
		e := conversation(th, s)
		if i < 9 {
			e.mark = fmt.Sprint(i + 1)
		}
		l.add(e)
	}
	l.section("Threads")
	for _, t := range o.Threads {
		l.add(entry{Place: t.Place, Name: text.Line(t.Title), Unread: t.Unread, mark: "↳", style: th.Dim})
	}
	l.section("Agents")
	for _, a := range o.Agents {
		e := agent(th, a)
		if i := slices.IndexFunc(o.Directs, func(d api.Space) bool { return d.Name == "@"+a.Name }); i >= 0 {
			e.Place, e.Unread = api.Place{Space: o.Directs[i].ID}, o.Directs[i].Unread
			o.Directs = slices.Delete(slices.Clone(o.Directs), i, i+1)
		}
		l.add(e)
	}
	if len(o.Sessions) > 0 {
		l.section("Sessions")
	}
	for _, s := range o.Sessions {
		e := agent(th, api.Agent{State: sessionStates[s.State]})
		e.Name = s.Owner + ": " + s.Title
		e.id = s.ID
		e.note = cmp.Or(s.Step, s.State+" · "+s.Agent)
		e.Do = api.Show(api.SessionSheet, s.ID)
		e.About = e.Do
		l.add(e)
	}
	l.section("People")
	l.people(o)
	l.section("Meetings")
	for _, s := range spaces {
		if s.Meeting {
			l.add(conversation(th, s))
		}
	}
	l.dropEmptySections("Threads", "Meetings")
	for i, e := range l.entries {
		if slices.Contains(o.Calling, e.Place.Space) && e.Place.Thread.IsZero() {
			l.entries[i].note = "● call"
		}
	}
}

var sessionStates = map[string]api.AgentState{
	"idle": api.AgentIdle, "asking": api.AgentWaiting, "ended": api.AgentOffline, "away": api.AgentOffline,
}

// agentNote says what an agent does. Its time comes first, as a narrow list cuts off the end.
func agentNote(a api.Agent, now time.Time) string {
	turn, works := a.Current()
	progress := turn.Progress(now)
	switch {
	case works && progress != "":
		return progress + " · " + text.Line(a.Step)
	case !works && a.AtLimit(now):
		return "At limit to " + api.Upcoming(*a.LimitedUntil, now)
	}
	return text.Line(a.Step)
}

func agent(th theme.Theme, a api.Agent) entry {
	e := entry{About: api.Show(api.AgentSheet, a.Name), Name: a.Name, note: agentNote(a, time.Now()), mark: "◐", style: th.Accent}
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
	e.Do = api.Direct.Action(api.DirectInput{People: a.Name})
	if len(a.Turns) > 0 {
		e.Do = api.Go(a.Turns[0].Place, room.ID{})
	}
	return e
}

// people lists each person with your conversation of two, and then the others.
func (l *list) people(o api.Overview) {
	directs := slices.Clone(o.Directs)
	for _, p := range o.People {
		e := entry{Do: api.Direct.Action(api.DirectInput{People: p.Name})}
		if i := slices.IndexFunc(directs, func(d api.Space) bool { return d.Name == "@"+p.Name }); i >= 0 {
			e, directs = conversation(l.theme, directs[i]), slices.Delete(directs, i, i+1)
		}
		e.mark, e.style = presenceDot(l.theme, p.Presence)
		e.Name = p.Name
		e.About = api.Show(api.PersonSheet, p.Name)
		if p.Name == o.Team.You {
			e.Name += " (you)"
		}
		e.note = text.Line(p.Status)
		l.add(e)
	}
	for _, d := range directs {
		e := conversation(l.theme, d)
		e.Name, e.mark = strings.ReplaceAll(d.Name[1:], ",", ", "), fmt.Sprint(min(9, len(d.People)))
		if len(d.People) < 2 {
			e.mark = "✕" // the others are no longer in the team
		}
		l.add(e)
	}
}

func (l *list) isOpen(e entry) bool {
	return !e.Place.Space.IsZero() && (e.Place == l.open || e.Place == api.Place{Space: l.open.Space})
}

// shown is the rows in sight. A folded section keeps those that are unread or open.
func (l *list) shown() []entry {
	foldedAway := func(e entry) bool { return l.folded[e.Section] && !e.Heading && e.Unread == 0 && !l.isOpen(e) }
	return slices.DeleteFunc(slices.Clone(l.entries), foldedAway)
}

// Nth returns the space with a number.
func (l *list) Nth(digit string) (entry, bool) {
	i := slices.IndexFunc(l.entries, func(e entry) bool { return e.Section == spacesSection && e.mark == digit })
	if i < 0 {
		return entry{}, false
	}
	return l.entries[i], true
}

// Point puts the cursor on the open conversation.
func (l *list) Point() {
	for _, e := range l.entries {
		if l.isOpen(e) {
			l.cursor = e.key()
		}
	}
	l.Move(0)
}

// Chosen returns the row under the cursor.
func (l *list) Chosen() entry {
	shown := l.shown()
	return shown[max(0, slices.IndexFunc(shown, func(e entry) bool { return e.key() == l.cursor }))]
}

// Move moves the cursor.
func (l *list) Move(by int) {
	shown := l.shown()
	at := slices.IndexFunc(shown, func(e entry) bool { return e.key() == l.cursor })
	l.cursor, l.lines, l.wheeled = shown[max(0, min(len(shown)-1, at+by))].key(), nil, false
}

// Fold folds a row's section, or opens it.
func (l *list) Fold(e entry) {
	if e.Section != "" {
		l.folded[e.Section] = !l.folded[e.Section]
		l.cursor, l.lines = entry{Section: e.Section, Name: e.Section}.key(), nil
	}
}

// Beside returns the nearest conversation in a direction, going round the ends.
func (l *list) Beside(by int, unreadOnly bool) (api.Place, bool) {
	shown := l.shown()
	n, at := len(shown), slices.IndexFunc(shown, func(e entry) bool { return e.Place == l.open })
	if at < 0 {
		at = slices.IndexFunc(shown, l.isOpen)
	}
	for step := 1; step <= n; step++ {
		if e := shown[(at+by*step+2*n)%n]; !e.Place.Space.IsZero() && (e.Unread > 0 && !e.muted || !unreadOnly) {
			return e.Place, true
		}
	}
	return api.Place{}, false
}

// Unread counts what is unread and not muted.
func (l *list) Unread() (n int) {
	for _, e := range l.entries {
		if !e.muted && !e.Place.Space.IsZero() {
			n += e.Unread
		}
	}
	return n
}
