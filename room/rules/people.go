package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"teamroom/room"
)

// Role is what a person may do in a team. One who is not in it has none.
type Role string

// The roles.
const (
	Admin  Role = "admin"
	Member Role = "member"
	Guest  Role = "guest"
)

// Standing is where a person stands in the team at some time.
type Standing struct {
	Role Role
	// Quiet is the wall time, in microseconds, until which they are timed out.
	Quiet int64
	// The clocks at which they last came in, and last became an admin and a guest.
	entered, promoted, confined room.Clock
}

// In reports whether the person is in the team.
func (st Standing) In() bool { return st.Role != "" }

// TimedOut reports whether the person may only read, at a wall time.
func (st Standing) TimedOut(at time.Time) bool { return at.UnixMicro() < st.Quiet }

// rank is lower the longer someone has been an admin.
func (st Standing) rank() room.Clock {
	if st.Role != Admin {
		return Now
	}
	return st.promoted
}

// Person is someone who is in the team, or was.
type Person struct {
	Standing
	ID     room.PersonID
	Handle string
	Login  string // empty until a founder has Tailscale
	Since  room.Clock
	// InvitedBy is who last let them in.
	InvitedBy room.PersonID
	// RemovedBy is who put them out, and is they themselves if they left.
	RemovedBy room.PersonID
}

// Device is one machine of a person's.
type Device struct {
	ID      room.DeviceID
	Person  room.PersonID
	Name    string
	Address room.Address
	Since   room.Clock
	Revoked bool
}

// Group is a name that mentions several people.
type Group struct {
	Name   string          `cbor:"1,keyasint"`
	People []room.PersonID `cbor:"2,keyasint,omitempty"`
}

// Outdated is an error if the team needs a later version than this one.
func (t *team) Outdated() error {
	if t.Floor > Level {
		return fmt.Errorf("team %s now needs a newer teamroom; upgrade to go on", t.Name)
	}
	return nil
}

// Person returns someone who is or was in the team, or the zero Person.
func (t *team) Person(id room.PersonID) Person {
	if p := t.people[id]; p != nil {
		return p.Person
	}
	return Person{}
}

// Device returns a device that is or was in the team.
func (t *team) Device(id room.DeviceID) (Device, bool) {
	if d := t.devices[id]; d != nil {
		return d.Device, true
	}
	return Device{}, false
}

// Active reports whether a device and its person are in the team now.
func (t *team) Active(id room.DeviceID) bool {
	d := t.devices[id]
	return d != nil && !d.Revoked && t.people[d.Person].In()
}

// Redeemer returns the device that one of an inviter's invites let in.
func (t *team) Redeemer(inviter room.DeviceID, invite InviteID) (room.DeviceID, bool) {
	d, ok := t.invites[redeemed{inviter, invite}]
	return d, ok
}

// People lists those in the team, by handle.
func (t *team) People() []Person {
	return slices.DeleteFunc(t.Everyone(), func(p Person) bool { return !p.In() })
}

// Everyone is People with those who have gone.
func (t *team) Everyone() []Person { return slices.Clone(t.everyone) }

// Admins counts the admins.
func (t *team) Admins() (n int) {
	for _, p := range t.people {
		if p.Role == Admin {
			n++
		}
	}
	return n
}

// Devices lists the active devices, oldest first.
func (t *team) Devices() []Device {
	var all []Device
	for id, d := range t.devices {
		if t.Active(id) {
			all = append(all, d.Device)
		}
	}
	slices.SortFunc(all, func(a, b Device) int { return cmp.Or(cmp.Compare(a.Since, b.Since), a.ID.Compare(b.ID)) })
	return all
}

// DevicesOf is Devices for one person.
func (t *team) DevicesOf(person room.PersonID) []Device {
	return slices.DeleteFunc(t.Devices(), func(d Device) bool { return d.Person != person })
}

// PersonNamed finds a person by handle. Those who have gone keep theirs, so
// that nobody else seems to have said what they said.
func (t *team) PersonNamed(typed string) (Person, bool) {
	typed = room.Bare(typed)
	for _, p := range t.people {
		if strings.EqualFold(typed, p.Handle) {
			return p.Person, true
		}
	}
	return Person{}, false
}

// Groups lists the groups by name.
func (t *team) Groups() []Group {
	return slices.SortedFunc(maps.Values(t.groups), func(a, b Group) int { return strings.Compare(a.Name, b.Name) })
}

// GroupNamed finds a group.
func (t *team) GroupNamed(typed string) (Group, bool) {
	g, ok := t.groups[strings.ToLower(room.Bare(typed))]
	return g, ok
}

// Handle names a person.
func (t *team) Handle(id room.PersonID) string { return cmp.Or(t.Person(id).Handle, "unknown") }

// Handles names some people, in the order of their handles.
func (t *team) Handles(ids []room.PersonID) []string {
	handles := make([]string, len(ids))
	for i, id := range ids {
		handles[i] = t.Handle(id)
	}
	slices.Sort(handles)
	return handles
}

// Speaker names the writer of an event.
func (t *team) Speaker(h room.Header) string { return room.Speaker(t.Handle(h.Person), h.Agent) }

// Credentials returns the rules that another machine needs to see how a device
// stands, be it in the team or out, oldest first.
func (t *team) Credentials(id room.DeviceID) []room.Sealed {
	d := t.devices[id]
	if d == nil {
		return nil
	}
	if d.voided {
		return t.TeamRules()
	}
	p := t.people[d.Person]
	return t.ledger.chain(d.admission, d.revocation, p.admission, p.removal)
}

// Departure is an error, worded for a device's owner, if it is out of the team.
func (t *team) Departure(id room.DeviceID) error {
	d := t.devices[id]
	switch {
	case d == nil || t.Active(id):
		return nil
	case d.voided:
		return fmt.Errorf("the invite that let this machine into %s does not count, as its maker lost that right meanwhile; ask for a new one", t.Name)
	case d.Revoked:
		return fmt.Errorf("this machine was revoked from %s, and can only read its history; `teamroom invite --device` on another of yours brings it back", t.Name)
	case t.people[d.Person].RemovedBy == d.Person:
		return fmt.Errorf("you left %s, and can only read its history; a new invite brings you back", t.Name)
	}
	return fmt.Errorf("%s removed you from %s, so you can only read its history; a new invite brings you back", t.Handle(t.people[d.Person].RemovedBy), t.Name)
}

// Departed lists the devices that were put out since a clock, by a revocation
// or with their person.
func (t *team) Departed(since room.Clock) (ids []room.DeviceID) {
	for id, d := range t.devices {
		if !t.Active(id) && max(t.clocks[d.revocation], t.clocks[t.people[d.Person].removal]) >= since {
			ids = append(ids, id)
		}
	}
	return ids
}

// TeamRules returns all the team's own rules, oldest first.
func (t *team) TeamRules() []room.Sealed {
	sealed := make([]room.Sealed, len(t.ledger.rules))
	for i, r := range t.ledger.rules {
		sealed[i] = r.Sealed
	}
	return sealed
}
