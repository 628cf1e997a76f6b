package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/room"
)

// Limits is how one party has restricted an agent. The zero value is not at all.
type Limits struct {
	Paused bool `cbor:"1,keyasint,omitzero"`
	// With Only, none but its owner, People and those in Groups may ask it.
	Only        bool            `cbor:"2,keyasint,omitzero"`
	People      []room.PersonID `cbor:"3,keyasint,omitempty"`
	Groups      []string        `cbor:"4,keyasint,omitempty"`
	AnswersOnly bool            `cbor:"5,keyasint,omitzero"`
	// Rate is the most messages in a minute.
	Rate int `cbor:"6,keyasint,omitzero"`
}

// Aspect is a part of Limits that is set by itself, so that two changes made
// apart both hold.
type Aspect string

// The aspects.
const (
	Pausing   Aspect = "paused"
	Askers    Aspect = "askers"
	Answering Aspect = "answers"
	Rated     Aspect = "rate"
)

func (l *Limits) take(aspect Aspect, from Limits) (known bool) {
	switch aspect {
	case Pausing:
		l.Paused = from.Paused
	case Askers:
		l.Only, l.People, l.Groups = from.Only, from.People, from.Groups
	case Answering:
		l.AnswersOnly = from.AnswersOnly
	case Rated:
		l.Rate = max(0, from.Rate)
	default:
		return false
	}
	return true
}

// Restraint is an agent's owner's limits and the admins'. Both hold, so that an
// admin can never open an agent further than its owner has.
type Restraint struct {
	Own, Imposed Limits
}

// Paused reports whether either has paused it.
func (r Restraint) Paused() bool { return r.Own.Paused || r.Imposed.Paused }

// AnswersOnly reports whether either has taken its tools.
func (r Restraint) AnswersOnly() bool { return r.Own.AnswersOnly || r.Imposed.AnswersOnly }

// UsualRate is an agent's messages in a minute, unless its owner says otherwise.
const UsualRate = 30

// Rate is the lower of the two.
func (r Restraint) Rate() int {
	own := cmp.Or(r.Own.Rate, UsualRate)
	return min(own, cmp.Or(r.Imposed.Rate, own))
}

type agentKey struct {
	owner room.PersonID
	name  string
}

// Restraint returns the limits on an agent now.
func (t *team) Restraint(owner room.PersonID, agent string) Restraint {
	return t.agents[agentKey{owner, agent}].now()
}

// MayAsk says why an agent's limits keep a person from asking it.
func (s *State) MayAsk(asker, owner room.PersonID, agent string) Verdict {
	r := s.Restraint(owner, agent)
	for _, l := range []Limits{r.Own, r.Imposed} {
		grouped := func(name string) bool { return slices.Contains(s.groups[strings.ToLower(name)].People, asker) }
		if l.Only && asker != owner && !slices.Contains(l.People, asker) && !slices.ContainsFunc(l.Groups, grouped) {
			return Verdict(room.Speaker(s.Handle(owner), agent) + " takes requests from " + s.Askers(owner, l))
		}
	}
	return Counts
}

// Askers says in words who may ask under some limits.
func (s *State) Askers(owner room.PersonID, l Limits) string {
	if !l.Only {
		return "anyone"
	}
	names := s.Handles(append([]room.PersonID{owner}, slices.DeleteFunc(slices.Clone(l.People), func(p room.PersonID) bool { return p == owner })...))
	for _, group := range l.Groups {
		names = append(names, "@"+group)
	}
	return "only " + strings.Join(names, ", ")
}

// Restriction sets one aspect of an agent's limits: its owner's if they write
// it, and otherwise the admins'. An owner who may restrict others' sets both.
type Restriction struct {
	Owner  room.PersonID `cbor:"1,keyasint"`
	Agent  string        `cbor:"2,keyasint"`
	Aspect Aspect        `cbor:"3,keyasint"`
	Limits Limits        `cbor:"4,keyasint"`
}

func (n Restriction) apply(t *teamFold, r *rule) Verdict {
	key, moderates := agentKey{n.Owner, n.Agent}, t.allows(r.Header, Restrict, Now)
	next := t.agents[key].now()
	layer := &next.Imposed
	if r.Person == n.Owner {
		if layer = &next.Own; moderates == Counts {
			next.Imposed.take(n.Aspect, Limits{})
		}
	} else if moderates != Counts {
		return moderates
	}
	if !layer.take(n.Aspect, n.Limits) || len(n.Limits.People)+len(n.Limits.Groups) > room.MaxMentions {
		return unreadable
	}
	t.agents[key] = t.agents[key].then(r.Clock, next)
	return Counts
}

func (n Restriction) tell(s *State, _ room.SpaceID) string {
	name := room.Speaker(s.Handle(n.Owner), n.Agent)
	switch l := n.Limits; {
	case n.Aspect == Pausing && l.Paused:
		return "paused " + name
	case n.Aspect == Pausing:
		return "resumed " + name
	case n.Aspect == Askers:
		return "let " + s.Askers(n.Owner, l) + " ask " + name
	case n.Aspect == Answering && l.AnswersOnly:
		return "held " + name + " to answers only"
	case n.Aspect == Answering:
		return "gave " + name + " its tools back"
	case l.Rate > 0:
		return fmt.Sprintf("held %s to %d messages a minute", name, l.Rate)
	}
	return "lifted the rate of " + name
}
