package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// registerTrust adds the commands for what needs no card: trusted people's turns, and standing approvals.
func (d Deps) registerTrust(r *serve.Registry) {
	serve.List(r, api.Trust, d.trust)
	serve.Do(r, api.Untrust, d.untrust)
	serve.List(r, api.Always, func(*serve.Request, api.None) ([]api.Standing, error) { return store.Read(d.Store, standingRows) })
	serve.Do(r, api.Unalways, d.revokeStanding)
}

func (d Deps) trust(req *serve.Request, in api.TrustInput) ([]api.Trusted, error) {
	if in.Person == "" && in.For != "" {
		return nil, api.UsageError("missing PERSON, whom --for is for")
	}
	if in.Person == "" {
		return d.listTrusted(req, in.Space)
	}
	var length time.Duration
	if in.For != "" {
		var err error
		if length, err = room.ParseDuration(in.For); err != nil {
			return nil, err
		}
	}
	return nil, req.Change(d.Store, func(tx *store.Tx) (string, error) { return d.giveTrust(req, tx, in, length) })
}

func (d Deps) giveTrust(req *serve.Request, tx *store.Tx, in api.TrustInput, length time.Duration) (hint string, err error) {
	person, err := people.Find(tx.Rules(), in.Person)
	if err != nil {
		return "", err
	}
	space, err := d.trustSpace(req, tx, in.Space)
	if err != nil {
		return "", err
	}
	label := spaces.Label(tx, space.ID)
	if !tx.Rules().MayRead(person.ID, room.TalkIn(space.ID)) {
		return "", fmt.Errorf("%s is not in %s", person.Handle, label)
	}
	d.Agents.Approvals.Trust(tx, person.ID, space.ID, length)

	term := "until you end it"
	if length > 0 {
		term = "for " + room.Duration(length)
	}
	hint = fmt.Sprintf("You trust %s in %s %s. Their requests there run in the sandbox without your approval.", person.Handle, label, term)
	if workspace.Folder(tx, space.ID) == "" {
		hint += " Trust holds only on this machine, which has no folder for " + label + "."
	}
	if person.ID != tx.Me().ID && approval.TakeAccountNotice(tx) {
		hint += "\n" + approval.AccountNotice
	}
	return hint, nil
}

func (d Deps) untrust(req *serve.Request, in api.UntrustInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		person, err := people.FindAny(tx.Rules(), in.Person)
		if err != nil {
			return "", err
		}
		space, err := d.trustSpace(req, tx, in.Space)
		if err != nil {
			return "", err
		}
		label := spaces.Label(tx, space.ID)
		err = approval.Untrust(tx, person.ID, space.ID)
		if errors.Is(err, approval.ErrNotTrusted) {
			return "", fmt.Errorf("%s is not trusted in %s; `teamroom trust` lists who is", person.Handle, label)
		}
		return fmt.Sprintf("%s's requests in %s need your approval again, from their next step.", person.Handle, label), err
	})
}

// trustSpace finds the space that is named, or that is open in the TUI. Unlike other commands, these never guess one.
// A name or an id from the list of trusts always works, though it be a direct conversation's or a closed space's.
func (d Deps) trustSpace(req *serve.Request, tx *store.Tx, typed string) (rules.Space, error) {
	if typed == "" && req.Here.Space.IsZero() {
		return rules.Space{}, api.UsageError("missing --space NAME")
	}
	for _, trust := range approval.Trusts(tx) {
		if typed == trust.Space.String() || typed == trustedRow(tx, trust).Space {
			return tx.Rules().Space(trust.Space), nil
		}
	}
	return d.Places.Space(req, tx, typed)
}

// listTrusted lists whom the owner trusts, in one space if that is named.
func (d Deps) listTrusted(req *serve.Request, spaceName string) (all []api.Trusted, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		trusts := approval.Trusts(tx)
		if spaceName != "" {
			space, err := d.trustSpace(req, tx, spaceName)
			if err != nil {
				return err
			}
			trusts = slices.DeleteFunc(trusts, func(trust approval.Trust) bool { return trust.Space != space.ID })
		}
		for _, trust := range trusts {
			all = append(all, trustedRow(tx, trust))
		}
		return nil
	})
	return all, err
}

func trustedRow(tx *store.Tx, trust approval.Trust) api.Trusted {
	return api.Trusted{Person: tx.Rules().Handle(trust.Person), Space: spaces.Name(tx.Rules(), trust.Space, tx.Me().ID), Until: trust.Until}
}

func standingRows(tx *store.Tx) []api.Standing {
	var all []api.Standing
	for _, standing := range approval.Standings(tx) {
		row := api.Standing{
			ID:      standing.ID(),
			Space:   spaces.Name(tx.Rules(), standing.Space, tx.Me().ID),
			Asker:   "anyone",
			Command: standing.Command,
			Prefix:  standing.Prefix,
			Host:    standing.Host,
		}
		if standing.Host == "" {
			row.Asker = tx.Rules().Handle(standing.Asker)
		}
		all = append(all, row)
	}
	return all
}

func (d Deps) revokeStanding(req *serve.Request, in api.StandingInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		revoked, err := approval.Revoke(tx, in.ID)
		return "Revoked: " + text.Clip(cmp.Or(revoked.Host, revoked.Prefix, revoked.Command), maxEchoed), err
	})
}
