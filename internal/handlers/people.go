package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/presence"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	peers "teamroom/sync"
)

// farewellWait is how long leave waits for another machine to hear of it.
const farewellWait = 5 * time.Second

func (s *Server) peopleCommands() {
	list(s, api.Members, func(c *call, _ api.None) ([]api.Member, error) { return members(c.Team) })
	do(s, api.Kick, kick)
	do(s, api.MakeAdmin, func(c *call, in api.PersonInput) error { return c.recast(in.Person, rules.Admin, "an admin") })
	do(s, api.MakeMember, func(c *call, in api.PersonInput) error { return c.recast(in.Person, rules.Member, "a member") })
	do(s, api.MakeGuest, makeGuest)
	do(s, api.Timeout, timeout)
	list(s, api.SetGroup, setGroup)
	list(s, api.ListGroups, func(c *call, _ api.None) (rows []api.Group, err error) {
		for _, g := range c.Store.Rules().Groups() {
			rows = append(rows, groupRow(c.Store.Rules(), g))
		}
		return rows, nil
	})
	list(s, api.Switches, func(c *call, _ api.None) ([]api.Switch, error) { return switchRows(c.Store.Rules()), nil })
	do(s, api.SetSwitch, setSwitch)
	list(s, api.Audit, func(c *call, _ api.None) ([]api.AuditEntry, error) { return auditOf(c.Store.Rules(), c.Store.Me()) })
	do(s, api.Leave, leave)
}

func members(t *team.Team) ([]api.Member, error) {
	states := t.Presence.States()
	rows := []api.Member{}
	err := t.Store.View(func(tx *store.Tx) error {
		for _, p := range tx.Rules().People() {
			row := api.Member{Name: p.Handle, Login: p.Login, Role: string(p.Role), Presence: api.Presence(cmp.Or(states[p.ID], presence.Offline))}
			if row.Status = presence.StatusOf(tx, p.ID).Text; p.TimedOut(tx.Now()) {
				row.TimedOut = time.UnixMicro(p.Quiet)
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

// govern changes how a person stands with f, which says what it did.
func (c *call) govern(typed string, f func(*store.Tx, rules.Person) (string, error)) error {
	return c.change(func(tx *store.Tx) (string, error) {
		p, err := person(tx.Rules(), typed)
		if err != nil {
			return "", err
		}
		return f(tx, p)
	})
}

func kick(c *call, in api.PersonInput) error {
	return c.govern(in.Person, func(tx *store.Tx, p rules.Person) (string, error) {
		if p.ID == tx.Me().ID {
			return "", errors.New("to go yourself, use `teamroom leave` (/team leave)")
		}
		return fmt.Sprintf("Removed %s. `teamroom invite %[1]s` brings them back.", p.Handle), cmp.Or(
			rule(c, tx, room.TeamStream(), rules.Removed, rules.Removal{Person: p.ID}),
			c.confirm("Remove %s from %s? They keep the history that they have, and get nothing more.", p.Handle, tx.Rules().Name))
	})
}

func (c *call) cast(tx *store.Tx, p rules.Person, role rules.Role) error {
	if p.Role == role {
		return nil
	}
	return rule(c, tx, room.TeamStream(), rules.Cast, rules.Casting{Person: p.ID, Role: role, Was: p.Role})
}

func (c *call) recast(typed string, role rules.Role, as string) error {
	return c.govern(typed, func(tx *store.Tx, p rules.Person) (string, error) {
		return p.Handle + " is " + as + ".", c.cast(tx, p, role)
	})
}

// guestSpaces finds a guest's spaces, and the question to ask if any is private.
func (c *call) guestSpaces(state *rules.State, typed string, guest rules.Person) (ids []room.SpaceID, question, err error) {
	var private []string
	for _, name := range words(typed) {
		space, err := spaceNamed(state, name)
		if err != nil {
			return nil, nil, err
		}
		ids = append(ids, space.ID)
		if space.Private && !state.MayRead(guest.ID, room.TalkIn(space.ID)) {
			private = append(private, "#"+space.Name)
		}
	}
	switch {
	case len(ids) == 0:
		return nil, nil, api.UsageError("missing SPACE")
	case len(private) == 1:
		question = c.confirm("Add %s to %s? It is private, and they will get its whole history.", guest.Handle, private[0])
	case len(private) > 1:
		question = c.confirm("Add %s to %s? These are private, and they will get the whole history of each.", guest.Handle, strings.Join(private, ", "))
	}
	return ids, question, nil
}

func makeGuest(c *call, in api.GuestInput) error {
	return c.govern(in.Person, func(tx *store.Tx, p rules.Person) (string, error) {
		wanted, question, err := c.guestSpaces(tx.Rules(), in.Spaces, p)
		if err != nil {
			return "", err
		}
		// Whoever does this to themselves could not seat themselves afterwards.
		if p.ID == tx.Me().ID {
			return "", errors.New("you cannot make yourself a guest; an admin can")
		}
		if err := cmp.Or(tx.Rules().May(tx.Me().ID, rules.Guests, tx.Now()).Err(), c.cast(tx, p, rules.Guest)); err != nil {
			return "", err
		}
		var names []string
		for _, space := range tx.Rules().SpacesOf(tx.Me().ID) {
			in := slices.Contains(wanted, space.ID)
			if in {
				names = append(names, "#"+space.Name)
			}
			if space.Direct == nil && in != tx.Rules().MayRead(p.ID, room.TalkIn(space.ID)) {
				if err := rule(c, tx, room.RulesOf(space.ID), rules.Seated, rules.Seating{Person: p.ID, In: in}); err != nil {
					return "", err
				}
			}
		}
		return p.Handle + " is a guest of " + strings.Join(names, ", ") + ".", question
	})
}

func timeout(c *call, in api.TimeoutInput) error {
	length, err := lengthOrOff(in.For)
	if err != nil {
		return err
	}
	return c.govern(in.Person, func(tx *store.Tx, p rules.Person) (string, error) {
		o, told := rules.Timeout{Person: p.ID}, p.Handle+" may write."
		if length > 0 {
			o.Until = tx.Now().Add(length).UnixMicro()
			told = fmt.Sprintf("%s can only read for %s. `teamroom timeout %[1]s off` lifts that.", p.Handle, room.Duration(length))
		}
		return told, rule(c, tx, room.TeamStream(), rules.TimedOut, o)
	})
}

func groupRow(state *rules.State, g rules.Group) api.Group {
	in := slices.DeleteFunc(slices.Clone(g.People), func(id room.PersonID) bool { return !state.Person(id).In() })
	return api.Group{Name: g.Name, People: state.Handles(in)}
}

func setGroup(c *call, in api.GroupInput) ([]api.Group, error) {
	name, err := room.ParseHandle(strings.TrimRight(in.Name, ":,"))
	if err != nil {
		return nil, err
	}
	state := c.Store.Rules()
	group, exists := state.GroupNamed(name)
	_, isPerson := state.PersonNamed(name)
	switch {
	case in.Delete && in.People != "":
		return nil, api.UsageError("give either people or --delete")
	case in.People == "" && !exists:
		return nil, fmt.Errorf("there is no group @%s; `teamroom group %[1]s PERSON, ...` makes it", name)
	case in.People == "" && !in.Delete:
		return []api.Group{groupRow(state, group)}, nil
	case in.Delete:
		return nil, c.change(func(tx *store.Tx) (string, error) {
			return "Deleted @" + name + ".", rule(c, tx, room.TeamStream(), rules.Grouped, rules.Group{Name: name})
		})
	case isPerson || c.teams.Machine.Drivers.Has(name):
		return nil, fmt.Errorf("@%s means someone else already; choose another name", name)
	}
	if group.People, err = people(state, in.People, person); err != nil {
		return nil, err
	}
	group.Name = name
	return []api.Group{groupRow(state, group)}, c.change(func(tx *store.Tx) (string, error) {
		return "", rule(c, tx, room.TeamStream(), rules.Grouped, group)
	})
}

func switchRows(state *rules.State) (rows []api.Switch) {
	for _, sw := range rules.AllSwitches() {
		rows = append(rows, api.Switch{
			Name: string(sw.Switch), Allows: sw.Allows,
			Members: state.Switches(rules.Member).Has(sw.Switch), Guests: state.Switches(rules.Guest).Has(sw.Switch),
		})
	}
	return rows
}

func setSwitch(c *call, in api.SwitchInput) error {
	role, state := rules.Role(strings.TrimSuffix(strings.ToLower(in.Who), "s")), strings.ToLower(in.State)
	all := rules.AllSwitches()
	i := slices.IndexFunc(all, func(sw rules.SwitchInfo) bool { return room.SameName(in.Switch, string(sw.Switch)) })
	switch {
	case role != rules.Member && role != rules.Guest:
		return api.UsageError("give members or guests first")
	case i < 0:
		return fmt.Errorf("there is no switch %.40q; `teamroom switches` lists them", in.Switch)
	case state != "on" && state != "off":
		return api.UsageError("give on or off last")
	}
	return c.change(func(tx *store.Tx) (string, error) {
		told := fmt.Sprintf("%ss may not %s.", role, all[i].Allows)
		if state == "on" {
			told = fmt.Sprintf("%ss may %s.", role, all[i].Allows)
		}
		return text.Capital(told), rule(c, tx, room.TeamStream(), rules.Switched, rules.Switching{Role: role, Switch: all[i].Switch, On: state == "on"})
	})
}

func auditOf(state *rules.State, me rules.Person) (rows []api.AuditEntry, err error) {
	if me.Role != rules.Admin {
		return nil, errors.New("the audit log is for admins; `teamroom members` shows who is one")
	}
	for _, e := range state.Audit(me.ID) {
		void, _, _ := strings.Cut(string(e.Held), ";")
		rows = append(rows, api.AuditEntry{Time: e.Time(), Who: state.Handle(e.Person), Kind: e.Kind, What: e.What, Void: void})
	}
	return rows, nil
}

func leave(c *call, _ api.None) error {
	err := c.change(func(tx *store.Tx) (string, error) {
		name := tx.Rules().Name
		if len(tx.Rules().People()) == 1 && tx.Me().In() {
			return "", fmt.Errorf("you are the only one in %s, and its last admin; `teamroom team forget %[1]s` deletes it", name)
		}
		return "You left " + name + ". What you said stays, and you can still read its history here.", cmp.Or(
			rule(c, tx, room.TeamStream(), rules.Removed, rules.Removal{Person: tx.Me().ID}),
			c.confirm("Leave %s, on all your machines? Your agents stop there, and it takes a new invite to come back.", name))
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.ctx, farewellWait)
	defer cancel()
	if c.teams.Changed.Until(ctx, func() (bool, error) {
		leaving, err := store.Read(c.Store, peers.Leaving)
		return !leaving, err
	}) != nil {
		c.hint("No teammate could be reached; they will be told once one can.")
	}
	return nil
}
