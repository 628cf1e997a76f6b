package rules

import (
	"slices"

	"teamroom/room"
)

// Entry is a line of the audit log.
type Entry struct {
	room.Event
	What string
	Held Verdict
}

// Audit lists who changed what, oldest first, in the team and in the spaces
// that a person may read.
func Audit(s *State, reader room.PersonID) []Entry {
	var log []Entry
	add := func(l ledger, r *rule, what string) {
		if what != "" {
			log = append(log, Entry{r.Event, what, l.verdicts[r.ID]})
		}
	}
	for _, r := range s.ledger.rules {
		if m, ok := r.ofTeam.(Removal); ok && m.Person == r.Person {
			add(s.ledger, r, "left the team")
		} else if r.ofTeam != nil {
			add(s.ledger, r, r.ofTeam.tell(s, room.SpaceID{}))
		}
	}
	for id, sp := range s.spaces {
		if sp.Direct != nil || !s.MayRead(reader, room.RulesOf(id)) {
			continue
		}
		for _, r := range sp.rules {
			if m, ok := r.ofSpace.(Seating); ok && m.Person == r.Person && m.In {
				add(sp.ledger, r, "joined "+spaceTitle(s, id))
			} else if ok && m.Person == r.Person {
				add(sp.ledger, r, "left "+spaceTitle(s, id))
			} else if r.ofSpace != nil {
				add(sp.ledger, r, r.ofSpace.tell(s, id))
			}
		}
	}
	slices.SortFunc(log, func(a, b Entry) int { return a.Compare(b.Event) })
	return log
}
