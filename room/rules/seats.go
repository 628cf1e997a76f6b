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
	// Meeting marks a private space that was made for one occasion.
	Meeting bool `cbor:"5,keyasint,omitzero"`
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
	at := newestTeamRule(t, r) + 1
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
	sp.Meeting = n.Meeting && n.Private
	for _, p := range append(n.people(), r.Person) {
		sp.seat(t, r, p, true)
	}
	return Counts
}

func (n NewSpace) tell(s *State, space room.SpaceID) string {
	told := "created " + spaceTitle(s, space)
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
	// Agent is set for an agent's own conversation, which its owner is in.
	Agent room.Mention `cbor:"2,keyasint,omitzero"`
}

// DirectWith returns a person's conversation with an agent.
func DirectWith(person room.PersonID, agent room.Mention) (room.SpaceID, NewDirect) {
	_, n := DirectOf(person, agent.Person)
	n.Agent = room.Mention{Person: agent.Person, Agent: agent.Agent}
	return n.id(), n
}

func (n NewDirect) id() room.SpaceID {
	id := room.DirectOf(n.People)
	if n.Agent != (room.Mention{}) {
		return room.Hash("direct with", id[:], n.Agent.Person[:], []byte(n.Agent.Agent))
	}
	return id
}

// DirectOf returns the conversation of some people, in any order.
func DirectOf(people ...room.PersonID) (room.SpaceID, NewDirect) {
	people = slices.Compact(slices.SortedFunc(slices.Values(people), room.PersonID.Compare))
	return room.DirectOf(people), NewDirect{People: people}
}

func (n NewDirect) opens(r *rule) bool {
	return r.Stream.Space == n.id() && slices.Contains(n.People, r.Person)
}

func (n NewDirect) people() []room.PersonID { return slices.Clone(n.People) }

func (n NewDirect) amend(sp *space, t *team, r *rule) Verdict {
	switch {
	case !t.present(r.Header, newestTeamRule(t, r)+1):
		return stranger
	case len(n.People) > MaxDirect:
		return "a direct conversation may have at most 25 people; create a private space"
	case n.Agent != (room.Mention{}) && (len(n.People) > 2 || !slices.Contains(n.People, n.Agent.Person) || n.Agent.Agent == "" || n.Agent.Agent != room.Slug(n.Agent.Agent)):
		return unreadable
	case !sp.exists():
		sp.Direct, sp.Agent, sp.Creator, sp.Private, sp.Since = n.People, n.Agent, r.Person, true, r.Clock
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
	sp.seats[person] = sp.seats[person].then(r.Clock, seat{rule: r, in: in, seen: newestTeamRule(t, r)})
}

func (s Seating) tell(state *State, space room.SpaceID) string {
	if s.In {
		return "put " + state.Handle(s.Person) + " in " + spaceTitle(state, space)
	}
	return "took " + state.Handle(s.Person) + " out of " + spaceTitle(state, space)
}

// governs says why a rule's writer is neither an admin nor the space's creator.
func (sp *space) governs(t *team, r *rule) Verdict {
	st := t.standing(r.Person, r.Clock)
	if st.Role != Admin && r.Person != sp.Creator {
		return "only an admin or the space's creator may do that"
	}
	return st.writes(r.Header)
}

// Partings returns the rules that tell a person why they may not read a space
// in which they had a seat, or may think so. They are all that is still sent of it.
func (s *State) Partings(person room.PersonID) (partings []room.Event) {
	for id, sp := range s.spaces {
		if !s.MayRead(person, room.TalkIn(id)) {
			partings = append(partings, sp.parting(person, Now, map[room.ID]bool{})...)
		}
	}
	slices.SortFunc(partings, func(a, b room.Event) int { return a.Compare(b) })
	return partings
}

// parting returns a person's seat at a clock, and for each seat that they were
// given in vain, what stood against it. Nothing later goes with it, so giving
// such a seat tells nobody what its giver could not have.
func (sp *space) parting(person room.PersonID, at room.Clock, seen map[room.ID]bool) (why []room.Event) {
	if held := sp.seats[person].at(at); held.rule != nil {
		why = append(why, held.rule.Event)
	}
	for _, r := range sp.rules {
		if given, ok := r.ofSpace.(Seating); !ok || !given.In || given.Person != person || seen[r.ID] {
			continue
		}
		switch seen[r.ID] = true; sp.verdicts[r.ID] {
		case outsider:
			why = append(why, sp.parting(r.Person, r.Clock+1, seen)...)
		case closed:
			why = append(why, sp.closing.Event)
		}
	}
	return why
}

// Orphaned reports whether a rule waits for one that it follows.
func (s *State) Orphaned(e room.Event) bool { return e.IsRule() && s.Judge(e) == orphaned }

// Chain returns a rule and all of its stream that its writer had seen, oldest
// first.
func (s *State) Chain(e room.Event) []room.Sealed { return s.ledgerOf(e.Stream).chain(e.ID) }
