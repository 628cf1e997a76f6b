package sidebar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/tui/theme"
)

// section is the name of a part of the list.
type section string

const (
	starred  section = "Starred"
	directs  section = "Direct"
	spaces   section = "Spaces"
	threads  section = "Threads"
	meetings section = "Meetings"
	sessions section = "Sessions"
	people   section = "People"
	agents   section = "Agents"
	archived section = "Archived"
)

// sectionOrder is from the top down. The rows that come and go most are low, so that they change no other row's number.
var sectionOrder = []section{starred, directs, spaces, threads, meetings, sessions, people, agents, archived}

// recentDirects is how many direct conversations are near the top, besides those that need you. The rest are under People and Agents.
const recentDirects = 5

// beginsFolded reports whether a section is folded until you open it.
func (s section) beginsFolded() bool { return s == agents || s == archived }

// sorter puts each row of an overview in its section.
type sorter struct {
	theme    theme.Theme
	overview api.Overview
	open     api.Place
	rows     []entry
}

// sortIntoSections returns all rows but the top ones and the headings, in the order of the list.
func sortIntoSections(th theme.Theme, overview api.Overview, open api.Place, order api.Order) []entry {
	s := &sorter{theme: th, overview: overview, open: open}
	s.addSpaces()
	s.addPeopleAndAgents()
	for _, thread := range overview.Threads {
		s.add(threads, threadEntry(th, thread))
	}
	for _, session := range overview.Sessions {
		s.add(sessions, sessionEntry(th, session))
	}
	slices.SortStableFunc(s.rows, func(a, b entry) int { return cmp.Or(compareSections(a, b), compareWithin(order, a, b)) })
	return s.rows
}

func (s *sorter) add(to section, e entry) {
	e.section = to
	if e.place.Thread.IsZero() && slices.Contains(s.overview.Calling, e.place.Space) {
		e.note = "● call"
		e.isLive = true
	}
	s.rows = append(s.rows, e)
}

// addSpaces lists a space that you have left only while it is open.
func (s *sorter) addSpaces() {
	for _, space := range s.overview.Spaces {
		row := conversationEntry(space)
		switch {
		case !space.Joined && space.ID != s.open.Space:
		case space.Archived:
			s.add(archived, row)
		case space.Starred:
			s.add(starred, row)
		case space.Meeting:
			s.add(meetings, row)
		default:
			s.add(spaces, row)
		}
	}
}

// addPeopleAndAgents gives each person one row, which is also their conversation with you. An agent always has a row under Agents.
func (s *sorter) addPeopleAndAgents() {
	for _, person := range s.overview.People {
		direct := s.directWith(person.Name)
		s.add(cmp.Or(s.upperSection(direct), people), personEntry(s.theme, person, direct, s.overview.Team.You))
	}
	for _, agent := range s.overview.Agents {
		direct := s.directWith(agent.Name)
		upper := s.upperSection(direct)
		if upper == "" {
			s.add(agents, agentEntry(s.theme, agent, direct))
			continue
		}
		conversation := agentDirectEntry(s.theme, agent, direct)
		s.add(upper, conversation)
		row := agentEntry(s.theme, agent, api.Space{})
		row.star = conversation.star
		s.add(agents, row)
	}
	for _, direct := range s.overview.Directs {
		hasRow := slices.ContainsFunc(s.rows, func(e entry) bool { return e.place.Space == direct.ID })
		if !hasRow {
			s.add(cmp.Or(s.upperSection(direct), people), groupEntry(s.theme, direct))
		}
	}
}

// directWith returns your conversation with one person or agent, or zero if it is not listed.
func (s *sorter) directWith(name string) api.Space {
	for _, direct := range s.overview.Directs {
		if direct.Name == "@"+name {
			return direct
		}
	}
	return api.Space{}
}

// upperSection returns the section near the top that a direct conversation belongs in, if it belongs in one.
func (s *sorter) upperSection(direct api.Space) section {
	if direct.ID.IsZero() {
		return ""
	}
	if direct.Starred {
		return starred
	}
	// The overview has them by recency.
	recent := s.overview.Directs[:min(recentDirects, len(s.overview.Directs))]
	isRecent := slices.ContainsFunc(recent, func(other api.Space) bool { return other.ID == direct.ID })
	if isRecent || conversationEntry(direct).needsYou() || direct.ID == s.open.Space {
		return directs
	}
	return ""
}

func compareSections(a, b entry) int {
	return cmp.Compare(slices.Index(sectionOrder, a.section), slices.Index(sectionOrder, b.section))
}

// compareWithin orders two rows of one section. It leaves those of threads, sessions, people and agents as the daemon gave them.
func compareWithin(order api.Order, a, b entry) int {
	switch {
	case a.section == threads || a.section == sessions || a.section == people || a.section == agents:
		return 0
	case order == api.ByName:
		return cmp.Compare(sortName(a), sortName(b))
	case order == api.ByRecency || a.Quiet && b.Quiet:
		return cmp.Compare(a.Recency, b.Recency)
	case a.Quiet:
		return 1
	case b.Quiet:
		return -1
	case a.section == directs:
		return cmp.Compare(sortName(a), sortName(b))
	}
	return 0
}

func sortName(e entry) string { return strings.ToLower(strings.TrimLeft(e.name, "#⊘ ")) }

// keepPlaces gives rows the sections and the order that they had before, so that none moves under the cursor. A row that is new,
// or has been starred or archived, goes at the end of its section.
func keepPlaces(rows, before []entry) {
	earlier := map[string]int{}
	for i, e := range before {
		earlier[e.key] = i
	}
	rank := map[string]int{}
	for i, e := range rows {
		rank[e.key] = len(before)
		at, existed := earlier[e.key]
		if !existed {
			continue
		}
		if was := before[at].section; was == directs && e.section == people || was == people && e.section == directs {
			rows[i].section = was
		}
		if rows[i].section == before[at].section {
			rank[e.key] = at
		}
	}
	slices.SortStableFunc(rows, func(a, b entry) int { return cmp.Or(compareSections(a, b), cmp.Compare(rank[a.key], rank[b.key])) })
}

// agentsSummary says in two words what the agents do.
func agentsSummary(all []api.Agent) string {
	busy, idle := 0, 0
	for _, agent := range all {
		if isBusy(agent.State) {
			busy++
		}
		if agent.State == api.AgentIdle {
			idle++
		}
	}
	switch {
	case busy > 0:
		return fmt.Sprint(busy, " busy")
	case idle > 0:
		return fmt.Sprint(idle, " idle")
	}
	return fmt.Sprint(len(all), " off")
}
