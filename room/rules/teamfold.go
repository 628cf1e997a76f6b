package rules

import (
	"cmp"
	"slices"
	"strings"

	"teamroom/room"
)

// teamFold builds a team from its rules. Only it changes a team, and it is dropped once the team is whole.
type teamFold struct {
	*team
	// ranks is how senior each rule's writer was, and cuts the removals that count.
	ranks map[room.ID]room.Clock
	cuts  []cut
}

// cut is a rule that takes authority from a person or from one device.
type cut struct {
	*rule
	person room.PersonID
	device room.DeviceID
}

// foldTeam folds the team's rules. A cut voids the rules of its target that its
// writer had not seen, and so all that drew authority from those, other cuts
// among them. So cuts are settled one at a time, the most senior writer's
// first: nothing that a junior voids can have given a senior their authority.
func foldTeam(id room.ID, l ledger) *team {
	void := map[room.ID]bool{}
	settled := map[room.ID]bool{}
	t := foldOnce(id, l.rules, void)
	for {
		open := slices.DeleteFunc(slices.Clone(t.cuts), func(c cut) bool { return settled[c.ID] })
		if len(open) == 0 {
			t.noteAdmitted()
			t.noteVoided()
			t.listPeople()
			return t.team
		}
		senior := slices.MinFunc(open, func(a, b cut) int { return cmp.Compare(t.ranks[a.ID], t.ranks[b.ID]) })
		settled[senior.ID] = true
		if unseen := t.unseenBy(senior); len(unseen) > 0 {
			for _, id := range unseen {
				void[id] = true
			}
			t = foldOnce(id, l.rules, void)
		}
	}
}

// unseenBy returns the rules that a cut voids. Those after it need no voiding,
// and those that its target wrote while senior to its writer are beyond it.
func (t *teamFold) unseenBy(c cut) (unseen []room.ID) {
	seen := t.ledger.seenBy(c.ID)
	for _, r := range t.ledger.rules {
		if r == c.rule {
			break
		}
		targeted := r.Person == c.person || r.Device == c.device
		if !targeted || seen[r.ID] || t.ledger.verdicts[r.ID] != Counts || r.ID == t.Team {
			continue
		}
		if r.Person == c.Person || t.ranks[r.ID] > t.ranks[c.ID] {
			unseen = append(unseen, r.ID)
		}
	}
	return unseen
}

// foldOnce applies the rules in order, but for those that are void.
func foldOnce(id room.ID, rules []*rule, void map[room.ID]bool) *teamFold {
	t := &teamFold{ranks: make(map[room.ID]room.Clock, len(rules))}
	t.team = &team{
		Team:     id,
		ledger:   ledger{rules, make(map[room.ID]Verdict, len(rules))},
		clocks:   make(map[room.ID]room.Clock, len(rules)),
		people:   map[room.PersonID]*person{},
		devices:  map[room.DeviceID]*device{},
		groups:   map[string]Group{},
		switches: map[Role]timeline[Switches]{},
		agents:   map[agentKey]timeline[Restraint]{},
		invites:  map[redeemed]room.DeviceID{},
		ever:     map[holder]bool{},
	}
	for _, role := range []Role{Member, Guest} {
		t.switches[role] = t.switches[role].then(0, defaults(role))
	}
	for _, r := range rules {
		t.clocks[r.ID] = r.Clock
		t.ranks[r.ID] = t.standing(r.Person, Now).rank()
		t.ledger.verdicts[r.ID] = t.judge(r, void[r.ID])
	}
	return t
}

// judge applies a rule, or says why it does not count.
func (t *teamFold) judge(r *rule, void bool) Verdict {
	switch {
	case slices.ContainsFunc(r.Parents, func(id room.ID) bool { return !t.ledger.follows(id) }):
		return orphaned
	case r.ofTeam == nil:
		return unreadable
	case void:
		return "its writer was being removed or demoted meanwhile"
	case r.ID != t.Team && (!t.present(r.Header, Now) || r.Agent != ""):
		return stranger
	}
	return r.ofTeam.apply(t, r)
}

// noteAdmitted finds the devices whose events are kept. It asks for no
// authority, so the set only grows as rules arrive, and no machine comes to
// refuse an event that another has kept.
func (t *teamFold) noteAdmitted() {
	for before := -1; before != len(t.ever); {
		before = len(t.ever)
		for _, r := range t.ledger.rules {
			if r.ID == t.Team {
				t.ever[holder{r.Device, room.PersonOf(r.Device)}] = true
			} else if a, ok := r.ofTeam.(Admission); ok && t.Keeps(r.Header) {
				t.ever[holder{a.Consent.Device, room.PersonOf(a.Consent.Device)}] = true
			} else if p, ok := r.ofTeam.(Pairing); ok && t.Keeps(r.Header) {
				t.ever[holder{p.Device, r.Person}] = true
			}
		}
	}
}

// noteVoided lists, as out of the team, those whose admission does not count.
// Their machines exist, and must know who they are and be told how they stand.
func (t *teamFold) noteVoided() {
	for _, r := range t.ledger.rules {
		if !t.Keeps(r.Header) || !t.ledger.follows(r.ID) {
			continue
		}
		if a, ok := r.ofTeam.(Admission); ok && t.devices[a.Consent.Device] == nil {
			t.newPerson(r, a.Consent.Device, a.Handle, a.Consent.Login)
			t.devices[a.Consent.Device].voided = true
		} else if p, ok := r.ofTeam.(Pairing); ok && t.devices[p.Device] == nil && t.people[r.Person] != nil {
			t.devices[p.Device] = &device{Device: Device{ID: p.Device, Person: r.Person, Revoked: true}, voided: true}
		}
	}
}

// listPeople sorts all who are or were in the team by handle.
func (t *teamFold) listPeople() {
	for _, p := range t.people {
		t.everyone = append(t.everyone, p.Person)
	}
	slices.SortFunc(t.everyone, func(a, b Person) int { return strings.Compare(strings.ToLower(a.Handle), strings.ToLower(b.Handle)) })
}
