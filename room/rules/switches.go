package rules

import (
	"fmt"
	"slices"
	"time"

	"teamroom/room"
)

// Switch is something that members or guests may be allowed. Admins always are.
type Switch string

// The switches.
const (
	Post     Switch = "post"
	React    Switch = "react"
	Pin      Switch = "pin"
	Here     Switch = "here"
	Ask      Switch = "ask"
	Create   Switch = "create"
	Invite   Switch = "invite"
	Archive  Switch = "archive"
	Guests   Switch = "guests"
	Restrict Switch = "restrict"
	Moderate Switch = "moderate"
)

// SwitchInfo says what a switch allows, and to whom at first.
type SwitchInfo struct {
	Switch
	Allows string
	roles  []Role
}

// The position in this table is a switch's bit, which is never stored or sent.
var switchTable = []SwitchInfo{
	{Post, "post", []Role{Member, Guest}},
	{React, "react", []Role{Member, Guest}},
	{Pin, "pin messages", []Role{Member}},
	{Here, "use @here and @channel", []Role{Member}},
	{Ask, "ask other people's agents", []Role{Member}},
	{Create, "create spaces", []Role{Member}},
	{Invite, "invite people", nil},
	{Archive, "archive spaces", nil},
	{Guests, "manage guests and groups", nil},
	{Restrict, "restrict other people's agents", nil},
	{Moderate, "impose slow mode and time-outs", nil},
}

// AllSwitches lists the switches.
func AllSwitches() []SwitchInfo { return slices.Clone(switchTable) }

func (sw Switch) index() int {
	return slices.IndexFunc(switchTable, func(info SwitchInfo) bool { return info.Switch == sw })
}

// Switches is a set of those that are on.
type Switches uint32

// Has reports whether a switch is on.
func (set Switches) Has(sw Switch) bool { return set&(1<<sw.index()) != 0 }

func defaults(role Role) (set Switches) {
	for i, info := range switchTable {
		if slices.Contains(info.roles, role) {
			set |= 1 << i
		}
	}
	return set
}

// Switches returns what members or guests are allowed now.
func (t *team) Switches(role Role) Switches { return t.switches[role].now() }

// Switching turns a switch on or off, for members or for guests.
type Switching struct {
	Role   Role   `cbor:"1,keyasint"`
	Switch Switch `cbor:"2,keyasint"`
	On     bool   `cbor:"3,keyasint,omitzero"`
}

func (w Switching) apply(t *teamFold, r *rule) Verdict {
	switch {
	case t.people[r.Person].Role != Admin:
		return notAdmin
	case w.Switch.index() < 0 || t.switches[w.Role] == nil:
		return unreadable
	}
	set := t.Switches(w.Role) &^ (1 << w.Switch.index())
	if w.On {
		set |= 1 << w.Switch.index()
	}
	t.switches[w.Role] = t.switches[w.Role].then(r.Clock, set)
	return Counts
}

func (w Switching) tell(*State, room.SpaceID) string {
	if w.On {
		return fmt.Sprintf("turned %s on for %ss", w.Switch, w.Role)
	}
	return fmt.Sprintf("turned %s off for %ss", w.Switch, w.Role)
}

// May says why a person may not do something now, or nothing if they may.
func (t *team) May(person room.PersonID, sw Switch, now time.Time) Verdict {
	return t.allows(room.Header{Person: person, Wall: now.UnixMicro()}, sw, Now)
}

// Allows judges an event's writer by a switch, at its place in the order.
func (t *team) Allows(h room.Header, sw Switch) Verdict { return t.allows(h, sw, h.Clock) }

// allows judges an event's writer by a switch, as things stood at a clock.
func (t *team) allows(h room.Header, sw Switch, at room.Clock) Verdict {
	st := t.standing(h.Person, at)
	if v := st.writes(h); v != Counts || st.Role == Admin || t.switches[st.Role].at(at).Has(sw) {
		return v
	}
	return Verdict(fmt.Sprintf("%ss may not %s; an admin can allow it with `teamroom switch %[1]ss %[3]s on`", st.Role, switchTable[sw.index()].Allows, sw))
}

// writes says why a person may write nothing at all.
func (st Standing) writes(h room.Header) Verdict {
	switch {
	case !st.In():
		return stranger
	case st.TimedOut(h.Time()):
		// In UTC, as a verdict is the same on every machine.
		return Verdict("a time-out allows only reading until " + time.UnixMicro(st.Quiet).UTC().Format("2 Jan 15:04:05 MST"))
	}
	return Counts
}
