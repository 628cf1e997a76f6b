package rules

import (
	"cmp"
	"fmt"

	"teamroom/room"
)

func (f Founding) apply(s *State, e room.Event) Verdict {
	if e.ID != s.Team || e.Person != room.PersonOf(e.Device) {
		return "a team is founded once"
	}
	s.Name = cmp.Or(room.Slug(f.Name), "team")
	s.enter(e, e.Device, Person{Handle: f.Handle, Role: Admin})
	return Counts
}

func (a Admission) apply(s *State, e room.Event) Verdict {
	_, used := s.invites[a.Invite]
	_, known := s.devices[a.Device]
	switch {
	case s.people[e.Person].Role != Admin:
		return notAdmin
	case used:
		return "the invite was used already"
	case known:
		return "the device is in the team already"
	case a.Login == "":
		return "an admission needs a login"
	}
	s.invites[a.Invite] = a.Device
	s.enter(e, a.Device, Person{Handle: a.Handle, Login: a.Login, Role: Member})
	return Counts
}

// enter makes a new person of a new key. They inherit nothing from anyone who
// has the same handle or login.
func (s *State) enter(e room.Event, device room.DeviceID, p Person) {
	p.ID, p.Since = room.PersonOf(device), e.Clock
	p.Handle = apart(p.Handle, func(name string) bool { return s.handleTaken(name, p.ID) })
	s.people[p.ID] = p
	s.devices[device] = Device{ID: device, Person: p.ID, Since: e.Clock, admission: e.ID}
}

func (n TeamName) apply(s *State, e room.Event) Verdict {
	if s.people[e.Person].Role != Admin {
		return notAdmin
	}
	s.Name = cmp.Or(room.Slug(n.Name), s.Name)
	return Counts
}

func (f Floor) apply(s *State, e room.Event) Verdict {
	if s.people[e.Person].Role != Admin {
		return notAdmin
	}
	s.Floor = max(s.Floor, f.Level)
	return Counts
}

func (h Handle) apply(s *State, e room.Event) Verdict {
	p := s.people[e.Person]
	p.Handle = apart(h.Handle, func(name string) bool { return s.handleTaken(name, p.ID) })
	s.people[p.ID] = p
	return Counts
}

// Once others rely on a login it is fixed, or a copied key could move it.
func (l Login) apply(s *State, e room.Event) Verdict {
	p := s.people[e.Person]
	if p.Login != "" && len(s.people) > 1 {
		return "the team has bound another login to you"
	}
	p.Login = l.Login
	s.people[p.ID] = p
	return Counts
}

func (l Location) apply(s *State, e room.Event) Verdict {
	d := s.devices[e.Device]
	d.Address = l.Address
	s.devices[d.ID] = d
	return Counts
}

func (n NewSpace) apply(s *State, e room.Event) Verdict {
	id := e.Stream.Space
	if _, exists := s.spaces[id]; exists || id != room.SpaceOf(e.Person, n.Nonce, false) {
		return "the space is not its writer's to create"
	}
	name := apart(n.Name, func(name string) bool {
		_, taken := s.SpaceNamed(name)
		return taken
	})
	s.spaces[id] = Space{ID: id, Name: name, Since: e.Clock}
	return Counts
}

func (s *State) handleTaken(name string, except room.PersonID) bool {
	p, taken := s.PersonNamed(name)
	return taken && p.ID != except
}

// apart numbers a name that an earlier rule took, since two machines may give
// out one name before they meet.
func apart(wanted string, taken func(string) bool) string {
	base := cmp.Or(room.Slug(wanted), "unnamed")
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}
