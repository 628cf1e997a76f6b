package handlers

import (
	"errors"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

func (s *Server) agentCommands() {
	list(s, api.Agents, func(c *call, in api.None) ([]api.Agent, error) {
		c.Staff.Look(false)
		rows, err := listAgents(c, in)
		for _, problem := range c.teams.Machine.Drivers.Problems() {
			c.hint("Note: %v.", problem)
		}
		if len(rows) == 0 {
			c.hint("The team has no agents. Each member's signed-in Claude Code and Codex are found on their daemon's PATH.")
		}
		return rows, err
	})
	serve.Stream(s.Registry, api.Ask, s.team.Asker.Ask)
	list(s, api.Approvals, func(c *call, _ api.None) ([]api.Approval, error) { return approvals(c.Team), nil })
	list(s, api.Trust, trust)
	do(s, api.Untrust, untrust)
	do(s, api.Allow, allow)
	do(s, api.Deny, deny)
	do(s, api.Stop, stop)
}

func listAgents(c *call, _ api.None) ([]api.Agent, error) {
	if err := c.Agents.Roster.Check(c.ctx); err != nil {
		return nil, err
	}
	return agentRows(c.Team)
}

func stop(c *call, in api.ThreadInput) error {
	m, err := c.inThread(in)
	if err != nil {
		return err
	}
	return c.Store.Update(func(tx *store.Tx) error {
		huddles, err := c.Huddles.Stop(tx, m.Event)
		turns := agents.Unfinished(tx, m.Event)
		switch {
		case err != nil:
		case len(turns) > 0:
			turns, err = agents.Cancel(tx, turns...)
		case huddles == 0:
			err = errors.New("no agent is at work in that thread that you may stop; `teamroom agents` shows who is")
		}
		for _, t := range turns {
			name := roster.NameOf(tx.Rules(), t.Agent)
			tx.After(func() { c.hint("Stopping %s.", name) })
		}
		return err
	})
}
