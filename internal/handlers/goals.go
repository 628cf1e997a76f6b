package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"teamroom/agents"
	"teamroom/agents/worktree"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxGoals is how many of the newest are listed.
const maxGoals = 50

// goalCommands steer decisions and goals.
func (s *Server) goalCommands() {
	list(s, api.Goals, func(c *call, _ api.None) ([]api.TeamGoal, error) {
		online := c.Mesh.Online()
		var listed []goal.Goal
		var rows []api.TeamGoal
		err := c.Store.View(func(tx *store.Tx) error {
			listed = goals(tx)
			slices.Reverse(listed)
			for _, g := range listed {
				rows = append(rows, goalRow(tx, g, online))
			}
			return nil
		})
		for i, g := range listed {
			if g.Base != "" {
				rows[i].Branch = c.Goals.LocalBranch(c.ctx, g)
			}
		}
		return rows, err
	})
	do(s, api.Retry, retry)
	do(s, api.Pick, func(c *call, in api.PickInput) error {
		return c.Store.Update(func(tx *store.Tx) error {
			m, err := c.inThreadOf(tx, in.ID)
			if err != nil {
				return err
			}
			return decide.Pick(tx, m.Event, in.Name, c.Key)
		})
	})
	do(s, api.Promote, func(c *call, in api.PromoteInput) error {
		return c.change(func(tx *store.Tx) (told string, err error) {
			var space rules.Space
			if in.Space != "none" {
				space, err = spaceNamed(tx.Rules(), in.Space)
			}
			request, missing := talk.Find(tx, in.ID)
			if err = cmp.Or(err, missing); err == nil {
				told, err = c.Goals.Move(tx, request, space.ID)
			}
			if err == nil && told != "" {
				_, err = tx.Write(room.Said.Draft(room.Header{Stream: request.Stream, Thread: request.Root()}, room.Message{Text: told, Notice: true}).Keyed(c.Key))
			}
			return told, err
		})
	})
	s.crewCommands()
}

// goals returns the newest, the newest first.
func goals(tx *store.Tx) (all []goal.Goal) {
	for h := range goal.Sort.Newest(tx) {
		if all = append(all, goal.Fold(h)); len(all) == maxGoals {
			break
		}
	}
	return all
}

func goalRow(tx *store.Tx, g goal.Goal, online map[room.DeviceID]bool) api.TeamGoal {
	state := tx.Rules()
	row := api.TeamGoal{
		ID: g.Ask.ID, Space: spaceName(state, g.Ask.Stream.Space, tx.Me().ID), Asker: state.Handle(g.Ask.Person), Title: g.Title(),
		State: string(g.Stage()), Note: g.Holds(state, online), Steps: []api.GoalStep{},
	}
	for _, p := range g.Steps {
		row.Steps = append(row.Steps, api.GoalStep{
			ID: g.StepID(p.Number), Title: p.Title, State: string(p.State), Doing: text.When(!g.Over || p.State == goal.Merged, p.Doing(state)), Needs: append([]int{}, p.Needs...), Attempts: len(p.Attempts),
		})
	}
	return row
}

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

func retry(c *call, in api.StepInput) error {
	id, number, dotted := strings.Cut(strings.TrimPrefix(strings.ToLower(in.Step), "#"), ".")
	if !dotted {
		id, number = "", id
	}
	n, _ := strconv.Atoi(number)
	return c.change(func(tx *store.Tx) (string, error) {
		found := slices.DeleteFunc(goals(tx), func(g goal.Goal) bool {
			switch {
			case n < 1 || n > len(g.Steps):
				return true
			case dotted:
				return !room.IDBegins(g.Ask.ID.String(), id)
			}
			return g.Over || !c.Here.Thread.IsZero() && g.Ask.Root() != c.Here.Thread
		})
		if len(found) == 0 {
			return "", fmt.Errorf("no goal under way has a step %.20q; `teamroom goals` lists them", in.Step)
		} else if len(found) > 1 {
			return "", errors.New("several goals have such a step; give its id, which `teamroom goals` shows")
		}
		return fmt.Sprintf("Step %d starts again.", n), goal.Retry(tx, found[0], n, c.Key)
	})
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
