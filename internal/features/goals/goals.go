// Package goals lets people put several agents to one request: a huddle, a decision or a goal. It also keeps a space's
// crew and its own goal. The rules are in huddle, huddle/decide and huddle/goal.
package goals

import (
	"fmt"
	"slices"

	"teamroom/agents"
	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// nowhere, in place of a space, declines to make a request a goal.
const nowhere = "none"

// Deps is what the feature uses.
type Deps struct {
	Store   *store.Store
	Places  caller.Places
	Sender  post.Sender
	Agents  *agents.Agents
	Huddles *huddle.Huddles
	Goals   *goal.Goals
	// Online returns the machines that are in reach.
	Online func() map[room.DeviceID]bool
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Goals, d.list)
	serve.Do(r, api.Retry, d.retry)
	serve.Do(r, api.Pick, d.pick)
	serve.Do(r, api.Promote, d.promote)
	d.registerCrew(r)
	d.registerSpaceGoal(r)
	d.registerCards(r)

	decide.Add(d.Huddles)
	r.OnlineWorkers.Add("huddles", d.Huddles.Run)
	r.AddOnlineFollower(huddle.Follower())

	r.SendHooks.AddAt(compose.ExpandCrowds, "huddles", huddle.AddressHook)
	r.SendHooks.AddAt(compose.ReadReplies, "pick", decide.PickHook)
	r.SendHooks.AddAt(compose.ReadReplies, "retry", goal.RetryHook)
	r.SendHooks.AddAt(compose.Route, "a goal's plan", goal.PlanHook)
	r.SendHooks.AddAt(compose.BeginWork, "a huddle's terms", huddle.TermsHook)
}

// list gives the newest goals, the oldest of them first.
func (d Deps) list(req *serve.Request, _ api.None) ([]api.TeamGoal, error) {
	online := d.Online()
	var listed []goal.Goal
	var rows []api.TeamGoal
	err := d.Store.View(func(tx *store.Tx) error {
		listed = goal.Newest(tx)
		slices.Reverse(listed)
		for _, one := range listed {
			rows = append(rows, goalRow(tx, one, online))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, one := range listed {
		if one.Base != "" {
			rows[i].Branch = d.Goals.LocalBranch(req.Context, one)
		}
	}
	return rows, nil
}

func goalRow(tx *store.Tx, g goal.Goal, online map[room.DeviceID]bool) api.TeamGoal {
	state := tx.Rules()
	row := api.TeamGoal{
		ID:    g.Ask.ID,
		Space: spaces.Name(state, g.Ask.Stream.Space, tx.Me().ID),
		Asker: state.Handle(g.Ask.Person),
		Title: g.Title(),
		State: string(g.Stage()),
		Note:  g.Holds(state, online),
		Steps: []api.GoalStep{},
	}
	for _, step := range g.Steps {
		stepRow := api.GoalStep{
			ID:       g.StepID(step.Number),
			Title:    step.Title,
			State:    string(step.State),
			Needs:    append([]int{}, step.Needs...),
			Attempts: len(step.Attempts),
		}
		if !g.Over || step.State == goal.Merged {
			stepRow.Doing = step.Doing(state)
		}
		row.Steps = append(row.Steps, stepRow)
	}
	return row
}

func (d Deps) retry(req *serve.Request, in api.StepInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		found, step, err := goal.FindStep(goal.Newest(tx), in.Step, req.Here.Thread)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Step %d starts again.", step), goal.Retry(tx, found, step, req.Key)
	})
}

func (d Deps) pick(req *serve.Request, in api.PickInput) error {
	return d.Store.Update(func(tx *store.Tx) error {
		message, err := caller.InThread(req, tx, in.ID)
		if err != nil {
			return err
		}
		return decide.Pick(tx, message.Event, in.Name, req.Key)
	})
}

func (d Deps) promote(req *serve.Request, in api.PromoteInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		var to room.SpaceID
		if in.Space != nowhere {
			space, err := spaces.FindFor(tx.Rules(), tx.Me().ID, in.Space)
			if err != nil {
				return "", err
			}
			to = space.ID
		}
		request, err := talk.Find(tx, in.ID)
		if err != nil {
			return "", err
		}
		return d.Goals.Promote(tx, request, to, room.Request{Plan: req.InTUI() || request.Request.Plan}, req.Key)
	})
}
