package handlers

import (
	"slices"

	"teamroom/agents"
	"teamroom/agents/worktree"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/room/store"
)

// goalIn returns the goal that is the newest work in a message's thread, or whose result that message is, as `diff` has it.
func (c *call) goalIn(in api.ThreadInput) (g goal.Goal, found bool, err error) {
	err = c.Store.View(func(tx *store.Tx) error {
		m, err := c.inThreadOf(tx, in.ID)
		if err != nil {
			return err
		}
		g, found = goal.In(tx, m.Event)
		if !found || m.ID == g.Result || !g.Ready && !g.Over {
			return nil
		}
		result, _ := tx.Event(g.Result)
		found = !slices.ContainsFunc(agents.Turns(tx, m.Event), func(t agents.Turn) bool {
			return t.Task.Part == 0 && t.Branch.Commit != "" && t.Ended > max(g.Ask.Clock, result.Clock)
		})
		return nil
	})
	return g, found, err
}

func landGoal(c *call, g goal.Goal) error {
	result, err := c.Goals.Result(c.ctx, g)
	if err != nil {
		return err
	}
	var warning string
	if g.Ask.Person != c.Store.Me().ID {
		warning = "Others asked for the work on " + result.Branch + ". Once landed, its scripts, hooks and settings are your checkout's own. "
	}
	if err := c.confirmLanding(result, worktree.DefaultBranch(c.ctx, c.teams.Git, result.Project), warning); err != nil {
		return err
	}
	landing, err := c.Goals.Land(c.ctx, g)
	if err == nil {
		c.hint("%s", landedWords(landing))
	}
	return err
}
