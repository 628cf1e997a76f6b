package caller

import (
	"errors"
	"fmt"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Places finds the conversations that the owner's commands mean, in one team.
type Places struct {
	// SpaceAt returns the space whose folder or worktree holds a directory, or zero.
	SpaceAt func(tx *store.Tx, dir string) room.SpaceID
}

// Home returns the space of a directory, or else the owner's first.
func (p Places) Home(tx *store.Tx, dir string) room.SpaceID {
	if space := p.SpaceAt(tx, dir); !space.IsZero() {
		return space
	}
	return spaces.First(tx)
}

// Where finds the conversation that a command's flags name. With no flag it is the one that is open in the caller's
// TUI, or else the home of their directory.
func (p Places) Where(req *serve.Request, tx *store.Tx, flags api.Where) (talk.Where, error) {
	if flags == (api.Where{}) {
		return p.unnamed(req, tx)
	}
	space, err := namedSpace(tx, flags)
	if err != nil || flags.Thread == "" {
		return talk.Where{Space: space}, err
	}
	message, err := talk.Find(tx, flags.Thread)
	if err != nil {
		return talk.Where{}, err
	}
	if !space.IsZero() && message.Stream.Space != space {
		return talk.Where{}, fmt.Errorf("that thread is in %s; give --thread alone", spaces.Label(tx, message.Stream.Space))
	}
	return talk.Where{Space: message.Stream.Space, Thread: message.Root()}, nil
}

func (p Places) unnamed(req *serve.Request, tx *store.Tx) (talk.Where, error) {
	if !req.Here.Space.IsZero() {
		return talk.Where(req.Here), nil
	}
	home := p.Home(tx, req.Dir)
	if home.IsZero() {
		return talk.Where{}, errors.New("you are not in any space yet; " +
			"`teamroom status` shows who can be reached, and an admin can add you to one")
	}
	return talk.Where{Space: home}, nil
}

// namedSpace returns the space of --space or --to, or zero if neither is given.
func namedSpace(tx *store.Tx, flags api.Where) (room.SpaceID, error) {
	switch {
	case flags.Space != "" && flags.To != "":
		return room.SpaceID{}, api.UsageError("give either --space or --to")
	case flags.To != "":
		direct, err := spaces.FindDirect(tx, flags.To, roster.List(tx))
		return direct.ID, err
	case flags.Space != "":
		space, err := spaces.FindFor(tx.Rules(), tx.Me().ID, flags.Space)
		return space.ID, err
	}
	return room.SpaceID{}, nil
}

// Space finds the space with a name, or with the empty name the one that the caller is in.
func (p Places) Space(req *serve.Request, tx *store.Tx, name string) (rules.Space, error) {
	where, err := p.Where(req, tx, api.Where{Space: name})
	if err != nil {
		return rules.Space{}, err
	}
	return tx.Rules().Space(where.Space), nil
}

// Destination is Where for a caller who is about to write there. It opens a direct conversation.
func (p Places) Destination(req *serve.Request, tx *store.Tx, flags api.Where) (talk.Where, error) {
	where, err := p.Where(req, tx, flags)
	if err != nil {
		return where, err
	}
	if flags.To != "" {
		if _, err := spaces.OpenDirect(tx, flags.To, roster.List(tx)); err != nil {
			return where, err
		}
	}
	return where, spaces.CheckNameIsClear(tx, flags.Space)
}

// ChangeSpace is Request.Change for the space that Space finds.
func (p Places) ChangeSpace(
	req *serve.Request, st *store.Store, name string, change func(*store.Tx, rules.Space) (hint string, err error),
) error {
	return req.Change(st, func(tx *store.Tx) (string, error) {
		space, err := p.Space(req, tx, name)
		if err != nil {
			return "", err
		}
		return change(tx, space)
	})
}

// ReadSpace is Space in a read of its own.
func (p Places) ReadSpace(req *serve.Request, st *store.Store, name string) (space rules.Space, err error) {
	err = st.View(func(tx *store.Tx) error {
		space, err = p.Space(req, tx, name)
		return err
	})
	return space, err
}
