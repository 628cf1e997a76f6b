package spaces

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/sync/invite"
)

func (d Deps) join(req *serve.Request, in api.SpaceName) (api.Space, error) {
	if _, err := invite.Parse(in.Name); err == nil {
		return api.Space{}, errors.New("that is a code for a team, and this joins a space; use `teamroom join` (/team join)")
	}
	space, err := spaces.FindFor(d.Store.Rules(), d.Store.Me().ID, in.Name)
	if err != nil {
		return api.Space{}, err
	}
	if err := d.Store.Update(func(tx *store.Tx) error { return spaces.Join(tx, space) }); err != nil {
		return api.Space{}, err
	}
	d.offerCheckout(req, space)
	return rows.ReadSpace(d.Store, space.ID)
}

func (d Deps) leave(req *serve.Request, in api.SomeSpace) error {
	return d.Places.ChangeSpace(req, d.Store, cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		me := tx.Me().ID
		if tx.Rules().Left(me, space.ID) {
			return "You had left #" + space.Name + " already.", nil
		}
		if err := spaces.Leave(tx, req.Key, space.ID); err != nil {
			return "", err
		}
		if spaces.MayRead(tx, me, space.ID) {
			return fmt.Sprintf("You left #%s. `teamroom space join %[1]s` (/join) brings you back.", space.Name), nil
		}
		warning := "To come back, someone there must add you."
		if space.Private && len(tx.Rules().PeopleIn(space.ID)) == 0 {
			warning = "Nobody else is in it, so nobody can add you again."
		}
		return "You left #" + space.Name + ".", req.Confirmf("Leave #%s? %s", space.Name, warning)
	})
}

func (d Deps) invite(req *serve.Request, in api.SeatInput) error {
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		ids, err := people.FindList(tx.Rules(), in.People)
		if err != nil {
			return "", offerTeamInvite(req, tx.Rules(), in.People, err)
		}
		return addPeople(req, tx, space, ids)
	})
}

// offerTeamInvite turns the failure to find one name into an offer to invite them to the team, where a TUI can show that.
func offerTeamInvite(req *serve.Request, state *rules.State, typed string, notFound error) error {
	var handles []string
	for _, person := range state.People() {
		handles = append(handles, person.Handle)
	}
	handle := room.Bare(typed)
	isOneName := room.Slug(handle) == strings.ToLower(handle)
	// The error says which teammate a mistyped name may mean.
	if !req.InTUI() || !isOneName || text.Nearest(handle, handles) != "" {
		return notFound
	}
	question, asks := errors.AsType[api.Question](req.Confirmf("Nobody in the team has that name yet. Invite %s to the team?", handle))
	if !asks {
		return notFound
	}
	question.Choices = []room.Action{api.Invite.Action(api.InviteInput{Handle: handle}).Labelled("Make an invite code")}
	return question
}

// addPeople asks first if that shows them the past of a private space.
func addPeople(req *serve.Request, tx *store.Tx, space rules.Space, ids []room.PersonID) (hint string, err error) {
	added, err := spaces.AddPeople(tx, req.Key, space.ID, ids)
	if err != nil {
		return "", err
	}
	if len(added) == 0 {
		return "They are in " + spaces.Label(tx, space.ID) + " already.", nil
	}
	names := strings.Join(tx.Rules().Handles(added), ", ")
	if space.Private {
		err = req.Confirmf("Add %s to #%s? It is private, and they will get its whole history.", names, space.Name)
	}
	return fmt.Sprintf("Added %s to #%s.", names, space.Name), err
}

func (d Deps) remove(req *serve.Request, in api.SeatInput) error {
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		ids, err := people.FindList(tx.Rules(), in.People)
		if err != nil {
			return "", err
		}
		if err := spaces.RemovePeople(tx, req.Key, space.ID, ids); err != nil {
			return "", err
		}
		hint := fmt.Sprintf("Took %s out of #%s.", strings.Join(tx.Rules().Handles(ids), ", "), space.Name)
		if spaces.MayRead(tx, ids[0], space.ID) {
			hint += " It is open to the team, so a member can still read it and come back."
		}
		return hint, nil
	})
}
