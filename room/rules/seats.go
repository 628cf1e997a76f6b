package rules

import (
	"crypto/rand"
	"slices"
	"strings"

	"teamroom/room"
)

// MaxDirect is the most people in a direct conversation.
const MaxDirect = 25

// opening is a space's first rule. It is judged by the team as its writer knew
// it, so that a removal or a switch that they had not heard of cannot take a
// space from the others in it.
type opening interface {
	// opens reports whether the space's id follows from the rule.
	opens(r *rule) bool
	people() []room.PersonID
}

// NewSpace opens a space, with some people besides its creator.
type NewSpace struct {
	Name    string          `cbor:"1,keyasint"`
	Nonce   []byte          `cbor:"2,keyasint"`
	Private bool            `cbor:"3,keyasint,omitzero"`
	People  []room.PersonID `cbor:"4,keyasint,omitempty"`
}

// CreateSpace drafts the first rule of a new space.
func (s *State) CreateSpace(creator room.PersonID, n NewSpace) room.Draft {
	n.Nonce = []byte(rand.Text())
	return SpaceCreated.Draft(s.On(room.RulesOf(room.SpaceOf(creator, n.Nonce, n.Private))), n)
}

func (n NewSpace) opens(r *rule) bool {
	return r.Stream.Space == room.SpaceOf(r.Person, n.Nonce, n.Private)
}

func (n NewSpace) people() []room.PersonID { return slices.Clone(n.People) }

func (n NewSpace) amend(sp *space, t *team, r *rule) Verdict {
	at := t.seen(r) + 1
	v := t.allows(r.Header, Create, at)
	if v == Counts && slices.ContainsFunc(n.People, func(p room.PersonID) bool { return t.standing(p, at).Role == Guest }) {
		v = t.allows(r.Header, Guests, at)
	}
	switch {
	case sp.exists():
		return "the space exists already"
	case !t.present(r.Header, at):
		return stranger
	case v != Counts:
		return v
	}
	sp.Name, sp.Creator, sp.Private, sp.Since, sp.named = n.Name, r.Person, n.Private, r.Clock, r.Clock
	for _, p := range append(n.people(), r.Person) {
		sp.seat(t, r, p, true)
	}
	return Counts
}

func (n NewSpace) tell(s *State, space room.SpaceID) string {
	told := "created " + s.titled(space)
	if n.Private {
		told += ", private"
	}
	if len(n.People) > 0 {
		told += ", with " + strings.Join(s.Handles(n.People), ", ")
	}
	return told
}

// NewDirect opens a direct conversation. Each of its people may write one.
type NewDirect struct {
	People []room.PersonID `cbor:"1,keyasint"`
}

// DirectOf returns the conversation of some people, in any order.
func DirectOf(people ...room.PersonID) (room.SpaceID, NewDirect) {
	people = slices.Compact(slices.SortedFunc(slices.Values(people), room.PersonID.Compare))
	return room.DirectOf(people), NewDirect{People: people}
}

func (n NewDirect) opens(r *rule) bool {
	return r.Stream.Space == room.DirectOf(n.People) && slices.Contains(n.People, r.Person)
}

func (n NewDirect) people() []room.PersonID { return slices.Clone(n.People) }

func (n NewDirect) amend(sp *space, t *team, r *rule) Verdict {
	switch {
	case !t.present(r.Header, t.seen(r)+1):
		return stranger
	case len(n.People) > MaxDirect:
		return "a direct conversation may have at most 25 people; create a private space"
	case !sp.exists():
		sp.Direct, sp.Creator, sp.Private, sp.Since = n.People, r.Person, true, r.Clock
	}
	return Counts
}

func (NewDirect) tell(*State, room.SpaceID) string { return "" }

// Seating puts a person in a space, or takes them out. It may be its writer.
type Seating struct {
	Person room.PersonID `cbor:"1,keyasint"`
	In     bool          `cbor:"2,keyasint,omitzero"`
}

func (s Seating) amend(sp *space, t *team, r *rule) Verdict {
	writer, target := t.standing(r.Person, r.Clock), t.standing(s.Person, r.Clock)
	v := Counts
	switch {
	case sp.Direct != nil:
		v = "a direct conversation keeps its people; start another with `teamroom say --to A,B`"
	case s.Person == r.Person:
	case sp.Closed:
		v = closed
	case !target.In():
		v = nobody
	case !s.In && !sp.reads(s.Person, target, Now):
		v = "that person is not in the space" // or the rule would be sent to them
	case target.Role == Guest || writer.Role == Guest && s.In:
		v = t.allows(r.Header, Guests, r.Clock)
	case s.In:
		v = writer.writes(r.Header)
	default:
		v = sp.governs(t, r)
	}
	if v == Counts {
		sp.seat(t, r, s.Person, s.In)
	}
	return v
}

func (sp *space) seat(t *team, r *rule, person room.PersonID, in bool) {
	sp.seats[person] = sp.seats[person].then(r.Clock, seat{rule: r, in: in, seen: t.seen(r)})
}

func (s Seating) tell(state *State, space room.SpaceID) string {
	if s.In {
		return "put " + state.Handle(s.Person) + " in " + state.titled(space)
	}
	return "took " + state.Handle(s.Person) + " out of " + state.titled(space)
}

// governs says why a rule's writer is neither an admin nor the space's creator.
func (sp *space) governs(t *team, r *rule) Verdict {
	st := t.standing(r.Person, r.Clock)
	if st.Role != Admin && r.Person != sp.Creator {
		return "only an admin or the space's creator may do that"
	}
	return st.writes(r.Header)
}

// Partings returns the rule that took a person out of each space that they may
// no longer read. It is all of that space that they are still sent.
func (s *State) Partings(person room.PersonID) (partings []room.Event) {
	for _, sp := range s.listed {
		if s.Left(person, sp.ID) && !s.MayRead(person, room.TalkIn(sp.ID)) {
			partings = append(partings, s.spaces[sp.ID].seats[person].now().rule.Event)
		}
	}
	return partings
}

// Chain returns a rule and all of its stream that its writer had seen, oldest
// first.
func (s *State) Chain(e room.Event) []room.Sealed { return s.ledgerOf(e.Stream).chain(e.ID) }
