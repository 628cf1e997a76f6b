package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/sync/invite"
)

func (s *Server) spaceCommands() {
	one(s, api.SpaceCreate, func(c *call, in api.NewSpace) (api.Space, error) { return addSpace(c, in, true) })
	one(s, api.SpaceAdd, func(c *call, in api.NewSpace) (api.Space, error) { return addSpace(c, in, false) })
	list(s, api.SpaceList, func(c *call, _ api.None) ([]api.Space, error) { return store.Read(c.Store, spaceRows) })
	list(s, api.SpaceBrowse, func(c *call, _ api.None) (rows []api.Listing, err error) {
		spaces, err := store.Read(c.Store, spaceRows)
		for _, space := range spaces {
			rows = append(rows, api.Listing{Space: space})
		}
		return rows, err
	})
	one(s, api.SpaceJoin, joinSpace)
	do(s, api.SpaceLeave, leaveSpace)
	do(s, api.SpaceInvite, func(c *call, in api.SeatInput) error { return c.reseat(in, c.seat) })
	do(s, api.SpaceRemove, func(c *call, in api.SeatInput) error { return c.reseat(in, c.unseat) })
	one(s, api.Direct, openDM)
	do(s, api.CloseDirect, func(c *call, in api.PersonInput) error {
		return c.Store.Update(func(tx *store.Tx) error {
			id, _, err := direct(tx, in.Person)
			return cmp.Or(err, personal.MarkAllRead(tx, id), personal.Closed.Set(tx, id, int64(tx.Clock())))
		})
	})
	list(s, api.Directs, func(c *call, _ api.None) ([]api.Space, error) { return store.Read(c.Store, directRows) })
}

func spaceRow(tx *store.Tx, s rules.Space) api.Space {
	state, me := tx.Rules(), tx.Me().ID
	row := api.Space{
		ID: s.ID, Name: spaceName(state, s.ID, me), Private: s.Private, Folder: workspace.Folder(tx, s.ID), Joined: !state.Left(me, s.ID),
		Archived: s.Archived, Purpose: s.Purpose, Topic: s.Topic, Goal: s.Goal.Text, DoneWhen: s.Goal.DoneWhen, Met: s.Goal.Met, Meeting: s.Meeting, Muted: personal.Muted.Holds(tx, s.ID),
		Slow: slowOf(s), Posting: postingOf(s), People: state.Handles(state.PeopleIn(s.ID)),
	}
	if row.Joined {
		row.Unread = personal.Unread(tx, talk.Where{Space: s.ID})
	}
	message := room.Header{Team: state.Team, Stream: room.TalkIn(s.ID), Device: tx.Device(), Person: me, Kind: room.Said.Kind(), Wall: tx.Now().UnixMicro()}
	if why := cmp.Or(state.Departure(tx.Device()), state.JudgeAt(message, rules.Now).Err()); why != nil {
		row.Barred = why.Error()
	}
	return row
}

func spaceRows(tx *store.Tx) (rows []api.Space) {
	for _, s := range tx.Rules().SpacesOf(tx.Me().ID) {
		if s.Direct == nil {
			rows = append(rows, spaceRow(tx, s))
		}
	}
	return rows
}

// directRows leaves out a conversation that another opened and said nothing in,
// and one that you closed and nothing was said in since.
func directRows(tx *store.Tx) (rows []api.Space) {
	newest := map[room.SpaceID]room.Clock{}
	for _, s := range tx.Rules().SpacesOf(tx.Me().ID) {
		if s.Direct == nil {
			continue
		}
		place, spoken := talk.Newest(tx, talk.Where{Space: s.ID})
		closed := room.Clock(personal.Closed.Get(tx, s.ID))
		if newest[s.ID] = max(s.Since, place.Clock()); (spoken || s.Creator == tx.Me().ID || closed < 0) && newest[s.ID] > closed || personal.Unread(tx, talk.Where{Space: s.ID}) > 0 {
			rows = append(rows, spaceRow(tx, s))
		}
	}
	slices.SortFunc(rows, func(a, b api.Space) int { return cmp.Compare(newest[b.ID], newest[a.ID]) })
	return rows
}

func (c *call) spaceRow(id room.SpaceID) (api.Space, error) {
	return store.Read(c.Store, func(tx *store.Tx) api.Space { return spaceRow(tx, tx.Rules().Space(id)) })
}

func addSpace(c *call, in api.NewSpace, mustBeNew bool) (row api.Space, err error) {
	name, err := room.ParseName(in.Name)
	if err != nil {
		return row, err
	}
	folder, err := c.project(in.Folder)
	if err != nil {
		return row, err
	}
	var with []room.PersonID
	if in.With != "" {
		if with, err = people(c.Store.Rules(), in.With, person); err != nil {
			return row, err
		}
	}
	private := in.Private || with != nil
	err = c.change(func(tx *store.Tx) (told string, err error) {
		space, exists := tx.Rules().SpaceNamed(name)
		switch {
		case !exists:
			var first room.Event
			first, err = tx.Write(tx.Rules().CreateSpace(tx.Me().ID, rules.NewSpace{Name: name, Private: private, People: with}).Keyed(c.Key))
			space.ID = first.Stream.Space
		case mustBeNew:
			err = fmt.Errorf("#%s exists already; choose another name, or name your folder for it with `teamroom space add %[1]s FOLDER`", space.Name)
		case !tx.Rules().MayRead(tx.Me().ID, room.TalkIn(space.ID)):
			err = fmt.Errorf("you are no longer in #%s; someone there can add you", space.Name)
		case private && !space.Private:
			err = fmt.Errorf("#%s is open to the team, and that never changes; create a private space under another name", space.Name)
		case with != nil:
			told, err = c.seat(tx, space, with)
		}
		if folder != "" {
			workspace.SetFolder(tx, space.ID, folder)
		}
		return told, err
	})
	if err != nil {
		return row, err
	}
	space, _ := c.Store.Rules().SpaceNamed(name)
	if c.Staff.Look(false); folder == "" {
		c.offerCheckout(space)
	} else if err := c.Agents.Projects.Link(c.ctx, space.ID, folder); err != nil {
		c.hint("Teammates will not be offered their own checkouts of it: %v.", err)
	}
	if folder != "" && len(c.teams.Machine.Drivers.Working()) > 0 {
		if err := c.teams.Machine.CheckSandbox(c.ctx); err != nil {
			c.hint("%s.", text.Capital(err.Error()))
		}
	}
	return c.spaceRow(space.ID)
}

// project checks that a folder, as it was typed, is one that agents can work from.
func (c *call) project(folder string) (string, error) {
	if folder == "" {
		return "", nil
	}
	if _, err := c.teams.Git.Discover(c.ctx, c.path(folder)); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(c.path(folder))
}

// unfoldered lists the spaces of yours that have a project, but no folder here.
func unfoldered(tx *store.Tx) []rules.Space {
	return slices.DeleteFunc(tx.Rules().SpacesOf(tx.Me().ID), func(s rules.Space) bool {
		return len(s.Project.Roots) == 0 || s.Archived || workspace.Folder(tx, s.ID) != ""
	})
}

func (c *call) checkouts(spaces []rules.Space) map[room.SpaceID]string {
	return c.Agents.Projects.Checkouts(c.ctx, spaces, c.Dir, c.teams.Env.Get("HOME"))
}

func (c *call) offerCheckout(space rules.Space) {
	spaces := store.ReadOr(c.Store, nil, unfoldered)
	for _, folder := range c.checkouts(slices.DeleteFunc(spaces, func(s rules.Space) bool { return s.ID != space.ID })) {
		c.hint("%s is a checkout of this space's project. To let your agents work on it: teamroom space add %s %[1]q", folder, space.Name)
	}
}

func joinSpace(c *call, in api.SpaceName) (api.Space, error) {
	space, err := spaceNamed(c.Store.Rules(), in.Name)
	if _, notCode := invite.Parse(in.Name); notCode == nil {
		err = errors.New("that is a code for a team, and this joins a space; use `teamroom join` (/team join)")
	}
	if err != nil {
		return api.Space{}, err
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		if !tx.Rules().MayRead(tx.Me().ID, room.TalkIn(space.ID)) {
			return cmp.Or(tx.Rules().Departure(tx.Device()), fmt.Errorf("you cannot join #%s by yourself; someone there can add you", space.Name))
		}
		return team.Rejoin(tx, space.ID)
	})
	if err != nil {
		return api.Space{}, err
	}
	c.offerCheckout(space)
	return c.spaceRow(space.ID)
}

func leaveSpace(c *call, in api.SomeSpace) error {
	return c.change(func(tx *store.Tx) (string, error) {
		space, err := c.space(tx, in.Name, in.Space)
		me := tx.Me().ID
		if err != nil || tx.Rules().Left(me, space.ID) {
			return "You had left #" + space.Name + " already.", err
		}
		if err := rule(c, tx, room.RulesOf(space.ID), rules.Seated, rules.Seating{Person: me}); err != nil {
			return "", err
		}
		if tx.Rules().MayRead(me, room.TalkIn(space.ID)) {
			return fmt.Sprintf("You left #%s. `teamroom space join %[1]s` (/join) brings you back.", space.Name), nil
		}
		if len(tx.Rules().PeopleIn(space.ID)) == 0 && space.Private {
			return "You left #" + space.Name + ".", c.confirm("Leave #%s? Nobody else is in it, so nobody can add you again.", space.Name)
		}
		return "You left #" + space.Name + ".", c.confirm("Leave #%s? To come back, someone there must add you.", space.Name)
	})
}

func (c *call) reseat(in api.SeatInput, how func(*store.Tx, rules.Space, []room.PersonID) (string, error)) error {
	return c.change(func(tx *store.Tx) (string, error) {
		space, err := c.space(tx, in.Space)
		if err != nil {
			return "", err
		}
		ids, err := people(tx.Rules(), in.People, person)
		if err != nil {
			return "", err
		}
		return how(tx, space, ids)
	})
}

// seat adds people to a space. It asks first if that shows them its past.
func (c *call) seat(tx *store.Tx, space rules.Space, ids []room.PersonID) (string, error) {
	in := tx.Rules().PeopleIn(space.ID)
	ids = slices.DeleteFunc(slices.Clone(ids), func(id room.PersonID) bool { return slices.Contains(in, id) })
	if len(ids) == 0 {
		return "They are in " + label(tx, space.ID) + " already.", nil
	}
	for _, id := range ids {
		if err := rule(c, tx, room.RulesOf(space.ID), rules.Seated, rules.Seating{Person: id, In: true}); err != nil {
			return "", err
		}
	}
	names := strings.Join(tx.Rules().Handles(ids), ", ")
	told := fmt.Sprintf("Added %s to #%s.", names, space.Name)
	if space.Private {
		return told, c.confirm("Add %s to #%s? It is private, and they will get its whole history.", names, space.Name)
	}
	return told, nil
}

func (c *call) unseat(tx *store.Tx, space rules.Space, ids []room.PersonID) (string, error) {
	in := tx.Rules().PeopleIn(space.ID)
	for _, id := range ids {
		switch {
		case id == tx.Me().ID:
			return "", errors.New("to go yourself, use `teamroom space leave` (/leave)")
		case !slices.Contains(in, id):
			return "", fmt.Errorf("%s is not in %s", tx.Rules().Handle(id), label(tx, space.ID))
		}
		if err := rule(c, tx, room.RulesOf(space.ID), rules.Seated, rules.Seating{Person: id}); err != nil {
			return "", err
		}
	}
	told := fmt.Sprintf("Took %s out of #%s.", strings.Join(tx.Rules().Handles(ids), ", "), space.Name)
	if tx.Rules().MayRead(ids[0], room.TalkIn(space.ID)) {
		told += " It is open to the team, so a member can still read it and come back."
	}
	return told, nil
}

func openDM(c *call, in api.DirectInput) (row api.Space, err error) {
	// In "dm sam, theo hello" the list goes on after a comma.
	for strings.HasSuffix(in.People, ",") && in.Text != "" {
		next, rest, _ := strings.Cut(in.Text, " ")
		in.People, in.Text = in.People+next, rest
	}
	if err := c.Agents.CheckFor(c.ctx, talk.Names("@"+room.Bare(in.People))); err != nil {
		return row, err
	} else if in.Text != "" {
		if _, err := say(c, api.SayInput{Where: api.Where{To: in.People}, Text: in.Text}); err != nil {
			return row, err
		}
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		id, err := openDirect(tx, in.People)
		if row = spaceRow(tx, tx.Rules().Space(id)); err == nil && !slices.ContainsFunc(directRows(tx), func(s api.Space) bool { return s.ID == id }) {
			return personal.Closed.Set(tx, id, -1) // opened on purpose
		}
		return err
	})
	return row, err
}
