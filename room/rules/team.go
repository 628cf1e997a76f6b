package rules

import (
	"cmp"
	"slices"

	"teamroom/room"
)

// team is what the team's own rules come to.
type team struct {
	Team  room.ID
	Name  string
	Floor int

	ledger
	clocks   map[room.ID]room.Clock
	people   map[room.PersonID]*person
	everyone []Person
	devices  map[room.DeviceID]*device
	groups   map[string]Group
	switches map[Role]timeline[Switches]
	agents   map[agentKey]timeline[Restraint]
	invites  map[redeemed]room.DeviceID
	ever     map[holder]bool

	// ranks is how senior each rule's writer was, and cuts the removals that count.
	ranks map[room.ID]room.Clock
	cuts  []cut
}

type person struct {
	Person
	standing timeline[Standing]
	// admission and removal are the rules that last let them in and put them out.
	admission, removal room.ID
}

type device struct {
	Device
	active                timeline[bool]
	admission, revocation room.ID
	voided                bool
}

// redeemed is an invite. Only the device that made it can use it up.
type redeemed struct {
	inviter room.DeviceID
	invite  InviteID
}

// holder is a device in one person's name.
type holder struct {
	device room.DeviceID
	person room.PersonID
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
	void, settled := map[room.ID]bool{}, map[room.ID]bool{}
	t := foldOnce(id, l.rules, void)
	for {
		open := slices.DeleteFunc(slices.Clone(t.cuts), func(c cut) bool { return settled[c.ID] })
		if len(open) == 0 {
			t.noteAdmitted()
			t.noteVoided()
			t.listPeople()
			return t
		}
		c := slices.MinFunc(open, func(a, b cut) int { return cmp.Compare(t.ranks[a.ID], t.ranks[b.ID]) })
		settled[c.ID] = true
		if unseen := t.unseenBy(c); len(unseen) > 0 {
			for _, id := range unseen {
				void[id] = true
			}
			t = foldOnce(id, l.rules, void)
		}
	}
}

// unseenBy returns the rules that a cut voids. Those after it need no voiding,
// and those that its target wrote while senior to its writer are beyond it.
func (t *team) unseenBy(c cut) (unseen []room.ID) {
	seen := t.seenBy(c.ID)
	for _, r := range t.rules {
		if r == c.rule {
			break
		}
		targeted := r.Person == c.person || r.Device == c.device
		if targeted && !seen[r.ID] && t.verdicts[r.ID] == Counts && r.ID != t.Team && (r.Person == c.Person || t.ranks[r.ID] > t.ranks[c.ID]) {
			unseen = append(unseen, r.ID)
		}
	}
	return unseen
}

func foldOnce(id room.ID, rules []*rule, void map[room.ID]bool) *team {
	t := &team{
		Team: id, ledger: ledger{rules, make(map[room.ID]Verdict, len(rules))},
		clocks: make(map[room.ID]room.Clock, len(rules)), ranks: make(map[room.ID]room.Clock, len(rules)),
		people: map[room.PersonID]*person{}, devices: map[room.DeviceID]*device{}, groups: map[string]Group{},
		switches: map[Role]timeline[Switches]{}, invites: map[redeemed]room.DeviceID{}, ever: map[holder]bool{},
		agents: map[agentKey]timeline[Restraint]{},
	}
	for _, role := range []Role{Member, Guest} {
		t.switches[role] = t.switches[role].then(0, defaults(role))
	}
	for _, r := range rules {
		t.clocks[r.ID], t.ranks[r.ID] = r.Clock, t.standing(r.Person, Now).rank()
		t.verdicts[r.ID] = t.judge(r, void[r.ID])
	}
	return t
}

func (t *team) judge(r *rule, void bool) Verdict {
	switch {
	case slices.ContainsFunc(r.Parents, func(id room.ID) bool { return !t.follows(id) }):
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
func (t *team) noteAdmitted() {
	for before := -1; before != len(t.ever); {
		before = len(t.ever)
		for _, r := range t.rules {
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
func (t *team) noteVoided() {
	for _, r := range t.rules {
		if !t.Keeps(r.Header) || !t.follows(r.ID) {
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

// Keeps reports whether an event is from a device that the team ever admitted,
// in that device's own name. Such an event is stored, whatever its verdict.
func (t *team) Keeps(h room.Header) bool { return t.ever[holder{h.Device, h.Person}] }

func (t *team) standing(id room.PersonID, at room.Clock) Standing {
	if p := t.people[id]; p != nil {
		return p.standing.at(at)
	}
	return Standing{}
}

// present reports whether an event's writer, and its device, are in the team.
func (t *team) present(h room.Header, at room.Clock) bool {
	d := t.devices[h.Device]
	return d != nil && h.Team == t.Team && d.Person == h.Person && d.active.at(at) && t.standing(h.Person, at).In()
}

// set changes a person's standing from a rule on.
func (p *person) set(r *rule, change func(*Standing)) {
	change(&p.Standing)
	p.standing = p.standing.then(r.Clock, p.Standing)
}
