package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"teamroom/room"
)

// Role is what a person may do in a team.
type Role string

// The roles.
const (
	Admin  Role = "admin"
	Member Role = "member"
)

// Person is someone in the team.
type Person struct {
	ID     room.PersonID
	Handle string
	Login  string // empty until a founder has Tailscale
	Role   Role
	Since  room.Clock
}

// Device is one machine of a person's.
type Device struct {
	ID      room.DeviceID
	Person  room.PersonID
	Address room.Address
	Since   room.Clock

	admission room.ID
}

// Space is a place to talk.
type Space struct {
	ID    room.SpaceID
	Name  string
	Since room.Clock
}

// State is what a set of rules comes to. It never changes, so it may be shared.
type State struct {
	Team  room.ID
	Name  string
	Floor int

	people  map[room.PersonID]Person
	devices map[room.DeviceID]Device
	spaces  map[room.SpaceID]Space
	invites map[InviteID]room.DeviceID

	rules    []rule // in the room's order
	verdicts map[room.ID]Verdict
	ever     map[room.DeviceID]room.PersonID
}

// Outdated is an error if the team needs a later version than this one.
func (s *State) Outdated() error {
	if s.Floor > Level {
		return fmt.Errorf("team %s now needs a newer teamroom; upgrade to go on", s.Name)
	}
	return nil
}

// Person returns a member, or the zero Person.
func (s *State) Person(id room.PersonID) Person { return s.people[id] }

// Device returns an admitted device.
func (s *State) Device(id room.DeviceID) (Device, bool) {
	d, ok := s.devices[id]
	return d, ok
}

// Space returns a space, or the zero Space.
func (s *State) Space(id room.SpaceID) Space { return s.spaces[id] }

// Redeemer returns the device that an invite admitted.
func (s *State) Redeemer(invite InviteID) (room.DeviceID, bool) {
	d, ok := s.invites[invite]
	return d, ok
}

// People lists the members by handle.
func (s *State) People() []Person {
	return slices.SortedFunc(maps.Values(s.people), func(a, b Person) int {
		return strings.Compare(strings.ToLower(a.Handle), strings.ToLower(b.Handle))
	})
}

// Devices lists the admitted devices.
func (s *State) Devices() []Device {
	return slices.SortedFunc(maps.Values(s.devices), func(a, b Device) int { return a.ID.Compare(b.ID) })
}

// Spaces lists the spaces, oldest first, so that each keeps its row.
func (s *State) Spaces() []Space {
	return slices.SortedFunc(maps.Values(s.spaces), func(a, b Space) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), a.ID.Compare(b.ID))
	})
}

// PersonNamed finds a person by handle.
func (s *State) PersonNamed(typed string) (Person, bool) {
	typed = room.Bare(typed)
	for _, p := range s.people {
		if strings.EqualFold(typed, p.Handle) {
			return p, true
		}
	}
	return Person{}, false
}

// SpaceNamed finds a space by name.
func (s *State) SpaceNamed(typed string) (Space, bool) {
	typed = room.Bare(typed)
	for _, sp := range s.spaces {
		if strings.EqualFold(typed, sp.Name) {
			return sp, true
		}
	}
	return Space{}, false
}

// Speaker names the writer of an event.
func (s *State) Speaker(h room.Header) string {
	return room.Speaker(cmp.Or(s.people[h.Person].Handle, "unknown"), h.Agent)
}
