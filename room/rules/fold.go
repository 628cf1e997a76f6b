// Package rules decides who is in a team, who may read what, and whose words
// count.
//
// It is a pure fold: the same set of rule events gives the same State, in
// whatever order they were added. Rules apply in the room's order, and one
// counts only once all that it names as parents are there. The team's rules
// are folded first (teamfold.go), and each space's then against the team as it
// stood at each of their clocks (space.go). Both keep their past, so that talk
// is judged by the rules at its place (judge.go).
package rules

import (
	"maps"
	"strings"

	"teamroom/room"
)

// Level is the version of this fold. A team whose floor is higher has rules
// that this fold would judge wrongly.
const Level = 1

// Verdict is why an event does not count. It is empty for one that does.
type Verdict string

// The verdicts that more than one rule gives.
const (
	Counts     Verdict = ""
	unreadable Verdict = "this version cannot read the rule"
	orphaned   Verdict = "a rule that it follows has not arrived"
	stranger   Verdict = "its writer was not in the team"
	nobody     Verdict = "that person is not in the team"
	notAdmin   Verdict = "only an admin may do that; `teamroom members` shows who is one"
	outsider   Verdict = "only the people in the space may write there"
)

// Err is the verdict as an error, or nil if the event counts.
func (v Verdict) Err() error {
	if v == Counts {
		return nil
	}
	return Refusal{Verdict: v}
}

// Cause is the verdict without the advice that may follow it, after a semicolon.
func (v Verdict) Cause() string {
	cause, _, _ := strings.Cut(string(v), ";")
	return cause
}

// Refusal is the error of an event that does not count.
type Refusal struct{ Verdict }

func (r Refusal) Error() string { return string(r.Verdict) }

// State is what a set of rules comes to. It never changes, so it may be shared.
type State struct {
	*team
	spaces map[room.SpaceID]*space
	// listed is the spaces that exist and are not closed, with their names.
	listed []Space
	index  map[room.SpaceID]int
}

// New returns the state of a team of which no rule is known.
func New(id room.ID) *State {
	return &State{team: foldTeam(id, ledger{}), spaces: map[room.SpaceID]*space{}}
}

// With returns the state with more events. Those that are no rules, or are
// there already, change nothing.
func (s *State) With(events ...room.Event) *State {
	more := map[room.SpaceID][]*rule{}
	for _, e := range events {
		if _, known := s.ledgerOf(e.Stream).verdicts[e.ID]; e.IsRule() && !known {
			more[e.Stream.Space] = append(more[e.Stream.Space], parse(e))
		}
	}
	if len(more) == 0 {
		return s
	}
	next := &State{team: s.team, spaces: maps.Clone(s.spaces)}
	if ofTeam := more[room.SpaceID{}]; ofTeam != nil {
		next.team = foldTeam(s.Team, s.ledger.with(ofTeam))
		delete(more, room.SpaceID{})
		for id := range s.spaces {
			if more[id] == nil {
				more[id] = []*rule{}
			}
		}
	}
	for id, rules := range more {
		next.spaces[id] = foldSpace(id, next.team, s.ledgerOf(room.RulesOf(id)).with(rules))
	}
	next.listed, next.index = listSpaces(next.spaces)
	return next
}

func (s *State) ledgerOf(stream room.Stream) ledger {
	if stream.Part == room.TeamRules {
		return s.ledger
	}
	if sp := s.spaces[stream.Space]; sp != nil {
		return sp.ledger
	}
	return ledger{}
}

// On begins the header of a rule in a stream, naming the rules seen so far.
func (s *State) On(stream room.Stream) room.Header {
	parents := s.ledger.heads()
	if stream != room.TeamStream() {
		parents = append(parents, s.ledgerOf(stream).heads()...)
	}
	return room.Header{Stream: stream, Parents: parents}
}

// Differs returns a function that gives the earliest clock from which s may
// judge a stream's events otherwise than old did, or Now if there is none.
func Differs(s, old *State) func(room.Stream) room.Clock {
	ofTeam := Now
	if s.team != old.team {
		ofTeam = s.ledger.differs(old.ledger)
	}
	return func(stream room.Stream) room.Clock {
		if sp := s.spaces[stream.Space]; sp != old.spaces[stream.Space] {
			return min(ofTeam, sp.differs(old.ledgerOf(room.RulesOf(sp.ID))))
		}
		return ofTeam
	}
}
