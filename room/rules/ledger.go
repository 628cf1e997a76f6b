package rules

import (
	"slices"

	"teamroom/room"
)

// rule is an event with its body read. At most one effect is set, and none if
// the kind is unknown or the body unreadable.
type rule struct {
	room.Event
	ofTeam  teamEffect
	ofSpace spaceEffect
}

// effect is a rule's body.
type effect interface {
	// tell says what the rule's writer did, for the audit log.
	tell(s *State, space room.SpaceID) string
}

// An effect changes what it is given, or says why it may not.
type (
	teamEffect interface {
		effect
		apply(t *teamFold, r *rule) Verdict
	}
	spaceEffect interface {
		effect
		amend(sp *space, t *team, r *rule) Verdict
	}
)

func read[Body effect](kind room.KindOf[Body], e room.Event) effect {
	if body, ok := kind.Read(e); ok {
		return body
	}
	return nil
}

// parse does the costly work once, so that folding again is cheap.
func parse(e room.Event) *rule {
	r := &rule{Event: e}
	if e.Stream.Part == room.TeamRules {
		r.ofTeam, _ = readTeamRule(e).(teamEffect)
	} else {
		r.ofSpace, _ = readSpaceRule(e).(spaceEffect)
	}
	return r
}

// ledger is one stream's rules in the room's order, and their verdicts.
type ledger struct {
	rules    []*rule
	verdicts map[room.ID]Verdict
}

// with returns a ledger of more rules, none of them judged.
func (l ledger) with(more []*rule) ledger {
	all := slices.Concat(l.rules, more)
	slices.SortFunc(all, func(a, b *rule) int { return a.Compare(b.Event) })
	all = slices.CompactFunc(all, func(a, b *rule) bool { return a.ID == b.ID })
	return ledger{all, make(map[room.ID]Verdict, len(all))}
}

// follows reports whether a rule was judged already, and had all its parents.
func (l ledger) follows(id room.ID) bool {
	v, judged := l.verdicts[id]
	return judged && v != orphaned
}

// heads returns the rules that no later one names.
func (l ledger) heads() []room.ID {
	var heads []room.ID
	named := map[room.ID]bool{}
	for _, r := range slices.Backward(l.rules) {
		if !l.follows(r.ID) {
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

// seenBy returns some rules and all that their writers had seen.
func (l ledger) seenBy(ids ...room.ID) map[room.ID]bool {
	seen := map[room.ID]bool{}
	for _, id := range ids {
		seen[id] = true
	}
	for _, r := range slices.Backward(l.rules) {
		if seen[r.ID] {
			for _, p := range r.Parents {
				seen[p] = true
			}
		}
	}
	return seen
}

// chain is seenBy as events, oldest first: all that it takes to judge them.
func (l ledger) chain(ids ...room.ID) (chain []room.Sealed) {
	seen := l.seenBy(ids...)
	for _, r := range l.rules {
		if seen[r.ID] {
			chain = append(chain, r.Sealed)
		}
	}
	return chain
}

// differs returns the clock of the first rule that may have talk judged
// otherwise than under an older ledger, or Now.
func (l ledger) differs(old ledger) room.Clock {
	for _, r := range l.rules {
		was, known := old.verdicts[r.ID]
		if now := l.verdicts[r.ID]; known && was != now || !known && now == Counts && !cosmetic(r.Kind) {
			if r.Kind == DirectOpened.Kind() {
				return 0 // it opens the conversation for all time
			}
			return r.Clock
		}
	}
	return Now
}

// cosmetic reports whether no event's verdict depends on rules of a kind.
func cosmetic(kind room.Kind) bool {
	switch kind {
	case TeamNamed.Kind(), Renamed.Kind(), Moved.Kind(), Grouped.Kind(),
		SpaceNamed.Kind(), Purposed.Kind(), TopicSet.Kind(), GoalSet.Kind(), Slowed.Kind(), Linked.Kind():
		return true
	}
	return false
}
