package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/room"
)

// Casting changes a person's role.
type Casting struct {
	Person room.PersonID `cbor:"1,keyasint"`
	Role   Role          `cbor:"2,keyasint"`
	// Was is the role as the writer knew it. A demotion is one even if its
	// target has slipped in a resignation before it.
	Was Role `cbor:"3,keyasint"`
}

func (c Casting) apply(t *teamFold, r *rule) Verdict {
	p, writer := t.people[c.Person], t.people[r.Person]
	demotes := c.Role != Admin && c.Was == Admin
	switch {
	case !slices.Contains([]Role{Admin, Member, Guest}, c.Role):
		return unreadable
	case p == nil || !p.In() && !demotes:
		return nobody
	case writer.Role == Guest || writer.Role != Admin && (c.Role == Admin || c.Was == Admin || p.Role == Admin):
		return notAdmin
	case p.Role == Admin && c.Role != Admin && !demotes:
		return "that person had become an admin meanwhile"
	}
	if v := t.allows(r.Header, Guests, Now); v != Counts {
		return v
	}
	if demotes {
		if v := t.cut(r, p); v != Counts {
			return v
		}
	}
	if p.In() && p.Role != c.Role {
		p.setRole(r, c.Role)
	}
	return Counts
}

// setRole gives a person another role from a rule on. Becoming an admin lifts a time-out.
func (p *person) setRole(r *rule, role Role) {
	p.set(r, func(st *Standing) {
		st.Role = role
		st.confined = r.Clock
		if role == Admin {
			st.promoted = r.Clock
			st.Quiet = 0
		}
	})
}

func (c Casting) tell(s *State, _ room.SpaceID) string {
	if c.Role == Admin {
		return "made " + s.Handle(c.Person) + " an admin"
	}
	return fmt.Sprintf("made %s a %s", s.Handle(c.Person), c.Role)
}

// cut records that a rule takes a person's authority, if its writer may.
func (t *teamFold) cut(r *rule, p *person) Verdict {
	switch writer := t.people[r.Person]; {
	case p.Role == Admin && p != writer && writer.rank() >= p.rank():
		return Verdict(p.Handle + " has been an admin for longer; only they or a more senior admin may do that")
	case p.Role == Admin && t.Admins() == 1:
		return "the last admin must hand over first, with `teamroom admin PERSON`"
	case p != writer || p.Role == Admin:
		t.cuts = append(t.cuts, cut{rule: r, person: p.ID})
	}
	return Counts
}

// Removal puts a person out of the team. To remove oneself is to leave.
type Removal struct {
	Person room.PersonID `cbor:"1,keyasint"`
}

func (m Removal) apply(t *teamFold, r *rule) Verdict {
	p := t.people[m.Person]
	switch {
	case p == nil:
		return nobody
	case p.ID != r.Person && t.people[r.Person].Role != Admin:
		return notAdmin
	}
	v := t.cut(r, p)
	if v == Counts && p.In() {
		p.removal, p.RemovedBy = r.ID, r.Person
		p.set(r, func(st *Standing) { *st = Standing{} })
	}
	return v
}

func (m Removal) tell(s *State, _ room.SpaceID) string { return "removed " + s.Handle(m.Person) }

// Timeout lets a person only read, until a wall time. With none it is lifted.
type Timeout struct {
	Person room.PersonID `cbor:"1,keyasint"`
	Until  int64         `cbor:"2,keyasint,omitzero"` // microseconds
}

func (o Timeout) apply(t *teamFold, r *rule) Verdict {
	p := t.people[o.Person]
	switch v := t.allows(r.Header, Moderate, Now); {
	case v != Counts:
		return v
	case p == nil || !p.In():
		return nobody
	case p.Role == Admin:
		return "an admin cannot be timed out; make them a member first"
	}
	p.set(r, func(st *Standing) { st.Quiet = o.Until })
	return Counts
}

func (o Timeout) tell(s *State, _ room.SpaceID) string {
	if o.Until == 0 {
		return "lifted the time-out of " + s.Handle(o.Person)
	}
	return "timed " + s.Handle(o.Person) + " out until " + time.UnixMicro(o.Until).UTC().Format("2 Jan 15:04 MST")
}

// A group with no people is deleted.
func (g Group) apply(t *teamFold, r *rule) Verdict {
	switch v := t.allows(r.Header, Guests, Now); {
	case v != Counts:
		return v
	case room.Slug(g.Name) != g.Name || g.Name == "" || len(g.People) > room.MaxMentions:
		return unreadable
	case len(g.People) == 0:
		delete(t.groups, strings.ToLower(g.Name))
	default:
		t.groups[strings.ToLower(g.Name)] = g
	}
	return Counts
}

func (g Group) tell(s *State, _ room.SpaceID) string {
	if len(g.People) == 0 {
		return "deleted the group @" + g.Name
	}
	return "set the group @" + g.Name + " to " + strings.Join(s.Handles(g.People), ", ")
}

// Handle renames its writer.
type Handle struct {
	Handle string `cbor:"1,keyasint"`
}

func (h Handle) apply(t *teamFold, r *rule) Verdict {
	t.people[r.Person].Handle = t.freeHandle(h.Handle, r.Person)
	return Counts
}

func (h Handle) tell(*State, room.SpaceID) string { return "took the handle " + room.Slug(h.Handle) }

func (t *teamFold) freeHandle(wanted string, owner room.PersonID) string {
	return apart(wanted, func(name string) bool {
		p, taken := t.PersonNamed(name)
		return taken && p.ID != owner
	})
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

// TeamName renames the team.
type TeamName struct {
	Name string `cbor:"1,keyasint"`
}

func (n TeamName) apply(t *teamFold, r *rule) Verdict {
	if t.people[r.Person].Role != Admin {
		return notAdmin
	}
	t.Name = cmp.Or(room.Slug(n.Name), t.Name)
	return Counts
}

func (n TeamName) tell(*State, room.SpaceID) string { return "named the team " + room.Slug(n.Name) }

// Floor is the lowest Level that may judge the room from here on.
type Floor struct {
	Level int `cbor:"1,keyasint"`
}

func (f Floor) apply(t *teamFold, r *rule) Verdict {
	if t.people[r.Person].Role != Admin {
		return notAdmin
	}
	t.Floor = max(t.Floor, f.Level)
	return Counts
}

func (f Floor) tell(*State, room.SpaceID) string {
	return fmt.Sprintf("required version %d of the rules", f.Level)
}
