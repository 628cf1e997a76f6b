package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// words splits a list as people type it: with commas, spaces or both.
func words(typed string) []string {
	return strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// anyone finds a person by handle or login, even one who has gone.
func anyone(state *rules.State, typed string) (rules.Person, error) {
	if p, ok := state.PersonNamed(typed); ok {
		return p, nil
	}
	found := slices.DeleteFunc(state.People(), func(p rules.Person) bool { return p.Login == "" || !room.SameName(typed, p.Login) })
	switch len(found) {
	case 0:
		return rules.Person{}, fmt.Errorf("nobody in the team is called %.60q; `teamroom members` lists them, and `teamroom invite` (/team invite) brings someone new", typed)
	case 1:
		return found[0], nil
	}
	return rules.Person{}, fmt.Errorf("both %s and %s have the login %s; give a handle", found[0].Handle, found[1].Handle, found[0].Login)
}

// person finds someone in the team.
func person(state *rules.State, typed string) (rules.Person, error) {
	p, err := anyone(state, typed)
	if err == nil && !p.In() {
		return p, fmt.Errorf("%s is no longer in the team; `teamroom invite %[1]s` brings them back", p.Handle)
	}
	return p, err
}

// people finds all in a list of people and groups.
func people(state *rules.State, typed string, find func(*rules.State, string) (rules.Person, error)) (ids []room.PersonID, err error) {
	for _, name := range words(typed) {
		p, err := find(state, name)
		if group, ok := state.GroupNamed(name); err != nil && ok {
			ids = append(ids, slices.DeleteFunc(slices.Clone(group.People), func(id room.PersonID) bool { return !state.Person(id).In() })...)
		} else if ids = append(ids, p.ID); err != nil {
			return nil, err
		}
	}
	if len(ids) == 0 {
		return nil, api.UsageError("missing PERSON")
	}
	return slices.Compact(slices.SortedFunc(slices.Values(ids), room.PersonID.Compare)), nil
}

func spaceNamed(state *rules.State, typed string) (rules.Space, error) {
	space, ok := state.SpaceNamed(typed)
	if id := (room.SpaceID{}); !ok && id.UnmarshalText([]byte(typed)) == nil {
		space = state.Space(id)
		ok = !space.ID.IsZero() && !space.Closed
	}
	if !ok {
		return space, fmt.Errorf("there is no space %.40q; `teamroom space list` shows them, and `teamroom space create` makes one", typed)
	}
	return space, nil
}

// unmistakable refuses a name that an open space took first from a private one
// of yours, made while the two were apart.
func unmistakable(tx *store.Tx, typed string) error {
	for _, s := range tx.Rules().SpacesOf(tx.Me().ID) {
		if s.Private && !s.Meeting && s.Creator == tx.Me().ID && s.Name != s.Wanted && room.SameName(typed, s.Wanted) {
			return fmt.Errorf("another space had the name #%s first, and yours is now #%s; rename yours with `teamroom space rename --space %[2]s NAME`", s.Wanted, s.Name)
		}
	}
	return nil
}

// label is what a space is called to you, and spaceName the same as a JSON field.
func label(tx *store.Tx, space room.SpaceID) string { return tx.Rules().Label(space, tx.Me().ID) }

func spaceName(state *rules.State, space room.SpaceID, to room.PersonID) string {
	return strings.TrimPrefix(state.Label(space, to), "#")
}

// direct finds your conversation with some people or an agent, which need not exist yet.
func direct(tx *store.Tx, typed string) (room.SpaceID, rules.NewDirect, error) {
	state, me := tx.Rules(), tx.Me()
	others, err := people(state, typed, anyone)
	names := words(typed)
	for _, agent := range roster.List(tx) {
		if err == nil || len(names) > 2 || len(names) == 0 {
			break
		}
		// Its owner has the conversation of each who talks to it, as "sam,rin·claude".
		with, name := me, strings.Replace(room.Bare(names[len(names)-1]), ".", room.AgentMark, 1)
		if len(names) == 2 {
			with, _ = anyone(state, names[0])
		}
		if (room.SameName(name, roster.NameOf(state, agent)) || agent.Person == me.ID && room.SameName(name, agent.Agent)) && (with.ID == me.ID || agent.Person == me.ID && with.In()) {
			id, first := rules.DirectWith(with.ID, agent)
			return id, first, nil
		}
	}
	id, first := rules.DirectOf(append(others, me.ID)...)
	return id, first, err
}

// openDirect is direct for someone who is about to write there.
func openDirect(tx *store.Tx, typed string) (room.SpaceID, error) {
	id, first, err := direct(tx, typed)
	if err == nil && first.Agent.Agent == "" {
		_, err = people(tx.Rules(), typed, person)
	}
	if err == nil && tx.Rules().Space(id).ID.IsZero() {
		_, err = tx.Write(rules.DirectOpened.Draft(tx.Rules().On(room.RulesOf(id)), first))
	}
	return id, err
}

// where finds the conversation that a command means.
func (c *call) where(tx *store.Tx, w api.Where) (at talk.Where, err error) {
	switch {
	case w.Space != "" && w.To != "":
		return at, api.UsageError("give either --space or --to")
	case w.To != "":
		at.Space, _, err = direct(tx, w.To)
	case w.Space != "":
		var space rules.Space
		space, err = spaceNamed(tx.Rules(), w.Space)
		at.Space = space.ID
	case w.Thread != "":
	case !c.Here.Space.IsZero():
		at = talk.Where(c.Here)
	default:
		if at.Space = c.home(tx); at.Space.IsZero() {
			err = errors.New("you are in no space yet; `teamroom status` shows who can be reached, and an admin can add you to one")
		}
	}
	if err != nil || w.Thread == "" {
		return at, err
	}
	m, err := talk.Find(tx, w.Thread)
	if err == nil && !at.Space.IsZero() && m.Stream.Space != at.Space {
		err = fmt.Errorf("that thread is in %s; give --thread alone", label(tx, m.Stream.Space))
	}
	return talk.Where{Space: m.Stream.Space, Thread: m.Root()}, err
}

// space finds the space that a command means.
func (c *call) space(tx *store.Tx, typed ...string) (rules.Space, error) {
	w, err := c.where(tx, api.Where{Space: cmp.Or(typed...)})
	return tx.Rules().Space(w.Space), err
}

// home is the space of the caller's folder, else the team's first: general.
func (c *call) home(tx *store.Tx) room.SpaceID { return c.Home(tx, c.Dir) }

// path makes a path, as it was typed, absolute.
func (c *call) path(typed string) string {
	if typed = c.teams.Path(typed); filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(c.Dir, typed)
}
