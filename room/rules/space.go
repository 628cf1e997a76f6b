package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"teamroom/room"
)

// Access is the settings of a space that decide whose words count.
type Access struct {
	Archived, Closed, AdminsPost bool
}

// Space is a place to talk: open to the team, private, or a direct conversation.
type Space struct {
	Access
	ID   room.SpaceID
	Name string // empty for a direct conversation
	// Wanted is its name without the number that tells it from another.
	Wanted           string
	Creator          room.PersonID
	Since            room.Clock
	Private, Meeting bool
	// Direct is the people of a direct conversation.
	Direct []room.PersonID
	// Agent is set if that is an agent's own.
	Agent room.Mention

	Purpose, Topic string
	Goal           Goal
	Slow           time.Duration
	Project        Project
}

// space is what one space's rules come to.
type space struct {
	Space
	ledger
	named   room.Clock
	closing *rule
	access  timeline[Access]
	seats   map[room.PersonID]timeline[seat]
	// insiders is all who were ever given a seat, rightly or not.
	insiders map[room.PersonID]bool
}

// seat is whether a person is in a space. Members are in an open space unless
// a seat says otherwise.
type seat struct {
	rule *rule
	in   bool
	// seen is the newest of the team's rules that the seat's writer had seen.
	seen room.Clock
}

func foldSpace(id room.SpaceID, t *team, l ledger) *space {
	sp := &space{Space: Space{ID: id}, ledger: l, seats: map[room.PersonID]timeline[seat]{}, insiders: map[room.PersonID]bool{}}
	for _, r := range l.rules {
		sp.noteInsiders(r)
		sp.verdicts[r.ID] = sp.judge(t, r)
	}
	return sp
}

func (sp *space) exists() bool { return sp != nil && sp.Since != 0 }

// noteInsiders asks for no authority and no parents, so it can tell from any
// first part of a space's rules whose later ones are worth having.
func (sp *space) noteInsiders(r *rule) {
	var people []room.PersonID
	if first, ok := r.ofSpace.(opening); ok && first.opens(r) {
		people = append(first.people(), r.Person)
	} else if s, ok := r.ofSpace.(Seating); ok && s.In && sp.insiders[r.Person] {
		people = []room.PersonID{s.Person}
	}
	for _, p := range people {
		sp.insiders[p] = true
	}
}

func (sp *space) judge(t *team, r *rule) Verdict {
	for _, parent := range r.Parents {
		if !sp.follows(parent) && (!t.ledger.follows(parent) || t.clocks[parent] >= r.Clock) {
			return orphaned
		}
	}
	first, opens := r.ofSpace.(opening)
	switch {
	case r.ofSpace == nil || r.Agent != "":
		return unreadable
	case opens && !first.opens(r):
		return "the space is not its writer's to create"
	case opens:
	case !t.present(r.Header, r.Clock):
		return stranger
	case !sp.reads(r.Person, t.standing(r.Person, r.Clock), Now):
		return outsider
	case sp.Closed && r.Kind != Seated.Kind():
		return closed
	}
	return r.ofSpace.amend(sp, t, r)
}

// newestTeamRule returns the clock of the newest team rule that a space's rule names.
func newestTeamRule(t *team, r *rule) (clock room.Clock) {
	for _, parent := range r.Parents {
		clock = max(clock, t.clocks[parent])
	}
	return clock
}

// reads reports whether a person with a standing may read the space at a clock.
// A seat lapses with its holder's removal from the team and, in an open space,
// with their becoming a guest.
func (sp *space) reads(person room.PersonID, st Standing, at room.Clock) bool {
	switch {
	case !sp.exists() || !st.In():
		return false
	case sp.Direct != nil:
		return slices.Contains(sp.Direct, person)
	case !sp.Private && st.Role != Guest:
		return true
	}
	s := sp.seats[person].at(at)
	return s.in && s.seen >= st.entered && (sp.Private || s.seen >= st.confined)
}

// listSpaces names the spaces that are not closed, and returns them oldest first, with the position of each.
// Of those that want one name, the first to have had it keeps it, so nobody can take a name from a private space that they cannot see.
func listSpaces(spaces map[room.SpaceID]*space) (listed []Space, index map[room.SpaceID]int) {
	var all []*space
	for _, sp := range spaces {
		if sp.exists() && !sp.Closed {
			all = append(all, sp)
		}
	}
	slices.SortFunc(all, func(a, b *space) int {
		return cmp.Or(cmp.Compare(a.named, b.named), a.ID.Compare(b.ID))
	})
	taken := map[string]bool{}
	for _, sp := range all {
		shown := sp.Space
		if shown.Direct == nil {
			shown.Wanted = sp.Name
			shown.Name = apart(sp.Name, func(name string) bool { return taken[strings.ToLower(name)] })
			taken[strings.ToLower(shown.Name)] = true
		}
		listed = append(listed, shown)
	}
	slices.SortFunc(listed, func(a, b Space) int { return cmp.Or(cmp.Compare(a.Since, b.Since), a.ID.Compare(b.ID)) })
	index = make(map[room.SpaceID]int, len(listed))
	for i, sp := range listed {
		index[sp.ID] = i
	}
	return listed, index
}

// Space returns a space, closed or not, or the zero Space.
func (s *State) Space(id room.SpaceID) Space {
	if i, ok := s.index[id]; ok {
		return s.listed[i]
	}
	if sp := s.spaces[id]; sp.exists() {
		return sp.Space
	}
	return Space{}
}

// Spaces lists the spaces and direct conversations that are not closed, oldest
// first. The caller must not change the list.
func (s *State) Spaces() []Space { return s.listed }

// SpacesOf is Spaces for those that a person may read. One who has gone keeps
// those that they had then.
func (s *State) SpacesOf(person room.PersonID) []Space {
	at := Now
	if p := s.people[person]; p != nil && !p.In() {
		at = s.clocks[p.removal]
	}
	st := s.standing(person, at)
	return slices.DeleteFunc(slices.Clone(s.listed), func(sp Space) bool { return !s.spaces[sp.ID].reads(person, st, at) })
}

// SpaceNamed finds a space by name.
func (s *State) SpaceNamed(typed string) (Space, bool) {
	typed = room.Bare(typed)
	for _, sp := range s.listed {
		if sp.Direct == nil && strings.EqualFold(typed, sp.Name) {
			return sp, true
		}
	}
	return Space{}, false
}

// Left reports whether a person has left a space or was taken out of it.
func (s *State) Left(person room.PersonID, id room.SpaceID) bool {
	if sp := s.spaces[id]; sp != nil {
		seat := sp.seats[person].now()
		return seat.rule != nil && !seat.in
	}
	return false
}

// PeopleIn lists who is in a space.
func (s *State) PeopleIn(id room.SpaceID) []room.PersonID {
	var in []room.PersonID
	for _, p := range s.everyone {
		if s.MayRead(p.ID, room.TalkIn(id)) && !s.Left(p.ID, id) {
			in = append(in, p.ID)
		}
	}
	return in
}

// Label is what a space is called to a person: "#ship", or "@sam,theo" for a
// direct conversation.
func (s *State) Label(id room.SpaceID, to room.PersonID) string {
	sp := s.Space(id)
	if sp.Direct == nil {
		return "#" + sp.Name
	}
	others := slices.DeleteFunc(slices.Clone(sp.Direct), func(p room.PersonID) bool { return p == to && len(sp.Direct) > 1 })
	names := s.Handles(others)
	if agent := room.Speaker(s.Handle(sp.Agent.Person), sp.Agent.Agent); sp.Agent.Agent != "" && slices.Contains(others, sp.Agent.Person) {
		names = []string{agent}
	} else if sp.Agent.Agent != "" {
		names = append(names, agent) // its owner sees who talks to it
	}
	return "@" + strings.Join(names, ",")
}
