package rules

import (
	"teamroom/room"
)

// team is what the team's own rules come to.
type team struct {
	Team  room.ID
	Name  string
	Floor int

	ledger   ledger
	clocks   map[room.ID]room.Clock
	people   map[room.PersonID]*person
	everyone []Person
	devices  map[room.DeviceID]*device
	groups   map[string]Group
	switches map[Role]timeline[Switches]
	agents   map[agentKey]timeline[Restraint]
	invites  map[redeemed]room.DeviceID
	ever     map[holder]bool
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
