package handlers

import (
	"errors"
	"fmt"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func trust(c *call, in api.TrustInput) ([]api.Trusted, error) {
	if in.Person == "" && in.For != "" {
		return nil, api.UsageError("missing PERSON, whom --for is for")
	}
	if in.Person == "" {
		return listTrusted(c, in.Space)
	}
	var length time.Duration
	if in.For != "" {
		var err error
		if length, err = room.ParseDuration(in.For); err != nil {
			return nil, err
		}
	}
	return nil, c.change(func(tx *store.Tx) (string, error) { return c.giveTrust(tx, in, length) })
}

func (c *call) giveTrust(tx *store.Tx, in api.TrustInput, length time.Duration) (told string, err error) {
	who, err := person(tx.Rules(), in.Person)
	if err != nil {
		return "", err
	}
	space, err := c.trustSpace(tx, in.Space)
	if err != nil {
		return "", err
	}
	where := label(tx, space.ID)
	if !tx.Rules().MayRead(who.ID, room.TalkIn(space.ID)) {
		return "", fmt.Errorf("%s is not in %s", who.Handle, where)
	}
	c.Agents.Approvals.Trust(tx, who.ID, space.ID, length)
	term := "until you end it"
	if length > 0 {
		term = "for " + room.Duration(length)
	}
	told = fmt.Sprintf("You trust %s in %s %s. Their turns there need no card inside the sandbox.", who.Handle, where, term)
	if workspace.Folder(tx, space.ID) == "" {
		told += " Trust holds only on this machine, which has no folder for " + where + "."
	}
	if who.ID != tx.Me().ID && approval.TakeAccountNotice(tx) {
		told += "\n" + approval.AccountNotice
	}
	return told, nil
}

func untrust(c *call, in api.UntrustInput) error {
	return c.change(func(tx *store.Tx) (string, error) {
		who, err := anyone(tx.Rules(), in.Person)
		if err != nil {
			return "", err
		}
		space, err := c.trustSpace(tx, in.Space)
		if err != nil {
			return "", err
		}
		where := label(tx, space.ID)
		err = approval.Untrust(tx, who.ID, space.ID)
		if errors.Is(err, approval.ErrNotTrusted) {
			return "", fmt.Errorf("%s is not trusted in %s; `teamroom trust` lists who is", who.Handle, where)
		}
		return fmt.Sprintf("%s's turns in %s need a card again, from their next step.", who.Handle, where), err
	})
}

// trustSpace finds the space that is named, or that is open in the TUI. Unlike other commands, these never guess one.
// A name or an id from the list of trusts always works, though it be a direct conversation's or a closed space's.
func (c *call) trustSpace(tx *store.Tx, typed string) (rules.Space, error) {
	if typed == "" && c.Here.Space.IsZero() {
		return rules.Space{}, api.UsageError("missing --space NAME")
	}
	for _, t := range approval.Trusts(tx) {
		if typed == t.Space.String() || typed == trustedRow(tx, t).Space {
			return tx.Rules().Space(t.Space), nil
		}
	}
	return c.space(tx, typed)
}

// listTrusted lists whom the owner trusts, in one space if that is named.
func listTrusted(c *call, spaceTyped string) (rows []api.Trusted, err error) {
	err = c.Store.View(func(tx *store.Tx) error {
		var only rules.Space
		if spaceTyped != "" {
			var err error
			if only, err = c.trustSpace(tx, spaceTyped); err != nil {
				return err
			}
		}
		for _, t := range approval.Trusts(tx) {
			if spaceTyped == "" || t.Space == only.ID {
				rows = append(rows, trustedRow(tx, t))
			}
		}
		return nil
	})
	return rows, err
}

func trustedRow(tx *store.Tx, t approval.Trust) api.Trusted {
	return api.Trusted{Person: tx.Rules().Handle(t.Person), Space: spaceName(tx.Rules(), t.Space, tx.Me().ID), Until: t.Until}
}

// trustRows adds whom the owner trusts to the sheet of an agent of theirs.
func (s *sheet) trustRows() {
	s.heading("Trusted in the sandbox")
	for _, t := range approval.Trusts(s.tx) {
		row := trustedRow(s.tx, t)
		s.setter("Untrust "+row.Person+" in "+api.Label(row.Space), row.Term(), api.Do(api.Untrust.Name, row.Person, "--space", t.Space.String()))
	}
	if !s.Here.Space.IsZero() {
		give := api.Do(api.Trust.Name)
		s.setter("Trust someone in "+label(s.tx, s.Here.Space)+"…", "", asking(give, "Whose turns need no card inside the sandbox?", "", api.OfPerson))
	}
}
