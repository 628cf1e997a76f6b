package handlers

import (
	"cmp"
	"errors"
	"slices"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A command that agents may run has one of three callers: the owner, an agent
// that the owner started by hand, or a turn. This file says what each may see.

// agent is the name that the caller speaks under, or none for the owner.
func (c *call) agent() string {
	if c.turn != nil {
		return c.turn.Agent.Agent
	}
	return room.Slug(c.Agent)
}

// lent reports whether the caller works for someone else, and so has nothing of the owner's but its space.
func (c *call) lent() bool { return c.turn != nil && c.turn.Kind != driver.Yours }

// session is the coding session that the caller is of, if that is known.
func (c *call) session() string {
	if c.Session == "" && c.Agent != "" {
		c.Session = c.teams.Sessions.Of(proc.Lineage(c.PID))
	}
	return c.Session
}

// ownSpace is that of an agent's turn or folder, if it has one.
func (c *call) ownSpace(tx *store.Tx) room.SpaceID {
	if c.turn != nil {
		return c.turn.Ask.Stream.Space
	}
	return c.Agents.Projects.SpaceAt(tx, c.Dir)
}

// visible lists the spaces that the caller may read.
func (c *call) visible(tx *store.Tx) []rules.Space {
	own, all := c.ownSpace(tx), !c.lent() && c.teams.Settings.Config().AgentsSee == "spaces"
	return slices.DeleteFunc(tx.Rules().SpacesOf(tx.Me().ID), func(s rules.Space) bool {
		if s.Direct != nil && c.turn == nil {
			return c.agent() != ""
		}
		return c.agent() != "" && s.ID != own && (!all || s.Direct != nil)
	})
}

var (
	errUnseen  = errors.New("there is no such space or message that you may see; the tool list has those that you may")
	errNoSpace = errors.New("this folder is no space's, so you see nothing of the room; its owner can run `teamroom space add NAME .` in it")
)

// seen is where for a caller that may be an agent. What it may not see and what is not there get one answer.
func (c *call) seen(tx *store.Tx, in api.Where) (talk.Where, error) {
	if c.agent() == "" {
		return c.where(tx, in)
	}
	w, err := talk.Where{Space: c.ownSpace(tx)}, error(nil)
	if in != (api.Where{}) {
		w, err = c.where(tx, in)
	} else if w.Space.IsZero() {
		return w, errNoSpace
	}
	if err != nil || !slices.ContainsFunc(c.visible(tx), func(s rules.Space) bool { return s.ID == w.Space }) {
		return talk.Where{}, errUnseen
	}
	return w, nil
}

// reader is the caller as the ledger's, in a space.
func (c *call) reader(tx *store.Tx, space string) (ledger.Reader, error) {
	w, err := c.seen(tx, api.Where{Space: space})
	r := ledger.Reader{Person: tx.Me().ID, Session: cmp.Or(c.session(), c.agent())}
	if c.turn != nil {
		r = team.ReaderIn(c.turn)
	}
	r.Space = w.Space
	return r, err
}

// permit has the owner allow what an agent would do.
func (c *call) permit(p driver.Permission) error {
	switch {
	case c.turn != nil:
		return c.turn.Permit(c.ctx, p)
	case c.agent() == "":
		return nil
	}
	where, err := c.CardPlace(c.Dir)
	if err != nil {
		return err
	}
	c.hint("Waiting for %s's approval in teamroom.", c.Store.Me().Handle)
	_ = c.Flush()
	return c.Agents.Approvals.Ask(c.ctx, approval.Approval{Permission: p, Agent: c.agent(), Where: where, Asker: c.Store.Me().ID})
}
