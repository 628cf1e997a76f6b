package rules

import (
	"slices"

	"teamroom/room"
)

// Change is something that happened to a space, which its conversation shows between the messages.
type Change struct {
	room.Event
	// Text is a whole sentence, with who did it.
	Text string
}

// ChangesIn lists who came and went in a space and how its topic was set, oldest first.
// The team's first open space also has who joined the team.
func ChangesIn(s *State, id room.SpaceID) []Change {
	sp := s.spaces[id]
	if !sp.exists() || sp.Closed || sp.Direct != nil {
		return nil
	}
	var changes []Change
	for _, r := range sp.rules {
		if told := describeChange(s, r); told != "" && sp.verdicts[r.ID] == Counts {
			changes = append(changes, Change{r.Event, told})
		}
	}
	first := slices.IndexFunc(s.listed, func(other Space) bool { return !other.Private && other.Direct == nil })
	if first >= 0 && s.listed[first].ID == id {
		changes = append(changes, admissions(s)...)
	}
	slices.SortFunc(changes, func(a, b Change) int { return a.Compare(b.Event) })
	return changes
}

// admissions leaves out guests, who are only in the spaces that they are added to.
func admissions(s *State) (changes []Change) {
	for _, r := range s.ledger.rules {
		admission, isAdmission := r.ofTeam.(Admission)
		if !isAdmission || admission.Guest || s.ledger.verdicts[r.ID] != Counts {
			continue
		}
		device, _ := s.Device(admission.Consent.Device) // an admission that counts has made it
		changes = append(changes, Change{r.Event, s.Handle(device.Person) + " joined the team"})
	}
	return changes
}

// describeChange is empty for a rule that a conversation does not show.
func describeChange(s *State, r *rule) string {
	writer := s.Handle(r.Person)
	switch body := r.ofSpace.(type) {
	case Topic:
		if body.Text == "" {
			return writer + " cleared the topic"
		}
		return writer + " set the topic: " + body.Text
	case Seating:
		switch {
		case body.Person == r.Person && body.In:
			return writer + " joined"
		case body.Person == r.Person:
			return writer + " left"
		case body.In:
			return writer + " added " + s.Handle(body.Person)
		}
		return writer + " removed " + s.Handle(body.Person)
	}
	return ""
}
