// Package rules decides who is in a team and whose words count.
//
// It is a pure fold: the same set of rule events gives the same State, in
// whatever order they were added. Rules apply in the room's order, and one
// counts only once all that it names as parents are there.
package rules

import (
	"crypto/ed25519"
	"slices"

	"teamroom/room"
)

// Verdict is why an event does not count. It is empty for one that does.
type Verdict string

// The verdicts.
const (
	Counts     Verdict = ""
	unreadable Verdict = "this version cannot read the rule"
	orphaned   Verdict = "a rule that it follows has not arrived"
	stranger   Verdict = "its writer was not in the team then"
	notAdmin   Verdict = "only an admin may do that"
	misplaced  Verdict = "it is in the wrong stream"
)

// effect is a rule's body. It changes the state or says why it may not.
type effect interface {
	apply(s *State, e room.Event) Verdict
}

type rule struct {
	room.Event
	effect effect // nil if the kind is unknown or the body unreadable
}

func read[Body effect](kind room.KindOf[Body], e room.Event) effect {
	if body, ok := kind.Read(e); ok {
		return body
	}
	return nil
}

// parse does the costly work once, so that folding again is cheap.
func parse(e room.Event) effect {
	switch e.Kind {
	case Founded.Kind():
		return read(Founded, e)
	case Admitted.Kind():
		a, ok := Admitted.Read(e)
		if ok && ed25519.Verify(a.Device[:], consent(e.Team, a.Invite, a.Login), a.Countersign) {
			return a
		}
	case TeamNamed.Kind():
		return read(TeamNamed, e)
	case Floored.Kind():
		return read(Floored, e)
	case Renamed.Kind():
		return read(Renamed, e)
	case LoggedIn.Kind():
		return read(LoggedIn, e)
	case Moved.Kind():
		return read(Moved, e)
	case SpaceCreated.Kind():
		return read(SpaceCreated, e)
	}
	return nil
}

// New returns the state of a team of which no rule is known.
func New(team room.ID) *State {
	return &State{
		Team:     team,
		people:   map[room.PersonID]Person{},
		devices:  map[room.DeviceID]Device{},
		spaces:   map[room.SpaceID]Space{},
		invites:  map[InviteID]room.DeviceID{},
		ever:     map[room.DeviceID]room.PersonID{},
		verdicts: map[room.ID]Verdict{},
	}
}

// With returns the state with more events. Those that are no rules, or are
// there already, change nothing.
func (s *State) With(events ...room.Event) *State {
	var more []rule
	for _, e := range events {
		if _, known := s.verdicts[e.ID]; e.IsRule() && !known {
			more = append(more, rule{e, parse(e)})
		}
	}
	if len(more) == 0 {
		return s
	}
	next := New(s.Team)
	next.rules = slices.Concat(s.rules, more)
	slices.SortFunc(next.rules, func(a, b rule) int { return a.Compare(b.Event) })
	next.rules = slices.CompactFunc(next.rules, func(a, b rule) bool { return a.ID == b.ID })
	next.noteAdmitted()
	for _, r := range next.rules {
		next.verdicts[r.ID] = next.apply(r)
	}
	return next
}

// noteAdmitted finds the devices whose events are kept. It asks for no
// authority, so the set only grows as rules arrive, and no machine comes to
// refuse an event that another has kept.
func (s *State) noteAdmitted() {
	for before := -1; before != len(s.ever); {
		before = len(s.ever)
		for _, r := range s.rules {
			if r.ID == s.Team {
				s.ever[r.Device] = room.PersonOf(r.Device)
			} else if a, ok := r.effect.(Admission); ok && s.Keeps(r.Header) {
				s.ever[a.Device] = room.PersonOf(a.Device)
			}
		}
	}
}

func (s *State) apply(r rule) Verdict {
	for _, parent := range r.Parents {
		if v, earlier := s.verdicts[parent]; !earlier || v == orphaned {
			return orphaned
		}
	}
	_, aboutSpace := r.effect.(NewSpace)
	switch {
	case r.effect == nil:
		return unreadable
	case aboutSpace != (r.Stream.Part == room.SpaceRules):
		return misplaced
	case r.ID != s.Team && (!s.present(r.Header) || r.Agent != ""):
		return stranger
	}
	return r.effect.apply(s, r.Event)
}

// present reports whether the writer was in the team at the event's clock.
func (s *State) present(h room.Header) bool {
	d, ok := s.devices[h.Device]
	return ok && h.Team == s.Team && d.Person == h.Person && d.Since < h.Clock
}

// Keeps reports whether an event is from a device that the team ever admitted,
// in that device's own name. Such an event is stored, whatever its verdict.
func (s *State) Keeps(h room.Header) bool {
	person, ok := s.ever[h.Device]
	return ok && person == h.Person
}

// Judge says whether an event counts, by the rules at its place in the order.
func (s *State) Judge(e room.Event) Verdict {
	if e.IsRule() {
		return s.verdicts[e.ID]
	}
	if !s.present(e.Header) {
		return stranger
	}
	return Counts
}

// MayRead decides all that a person's machines are sent, and all that is taken
// from them.
func (s *State) MayRead(person room.PersonID, stream room.Stream) bool {
	_, member := s.people[person]
	_, exists := s.spaces[stream.Space]
	return member && (exists || stream == room.TeamStream())
}

// Differs returns the earliest clock from which s may judge an event otherwise
// than old did.
func (s *State) Differs(old *State) (since room.Clock, differs bool) {
	for _, r := range s.rules {
		was, known := old.verdicts[r.ID]
		now := s.verdicts[r.ID]
		_, admits := r.effect.(Admission)
		if known && was != now || !known && admits && now == Counts {
			return r.Clock, true
		}
	}
	return 0, false
}

// heads returns the rules of a stream that no later one there names.
func (s *State) heads(stream room.Stream) []room.ID {
	var heads []room.ID
	named := map[room.ID]bool{}
	for _, r := range slices.Backward(s.rules) {
		if r.Stream != stream || s.verdicts[r.ID] == orphaned {
			continue
		}
		if !named[r.ID] && len(heads) < room.MaxParents/2 {
			heads = append(heads, r.ID)
		}
		for _, p := range r.Parents {
			named[p] = true
		}
	}
	return heads
}

// Admitting returns the rules that a machine needs to see that a device
// belongs: its admission and all that this follows, oldest first.
func (s *State) Admitting(device room.DeviceID) []room.Sealed {
	var chain []room.Sealed
	needed := map[room.ID]bool{s.devices[device].admission: true}
	for _, r := range slices.Backward(s.rules) {
		if needed[r.ID] {
			chain = append(chain, r.Sealed)
			for _, p := range r.Parents {
				needed[p] = true
			}
		}
	}
	slices.Reverse(chain)
	return chain
}
