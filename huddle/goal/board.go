package goal

import (
	"cmp"
	"fmt"
	"slices"

	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Title is the goal's first words.
func (g Goal) Title() string { return workspace.Subject(g.Ask.Text) }

// StepID names a step among those of all goals.
func (g Goal) StepID(n int) string { return fmt.Sprintf("%s.%d", g.Ask.ID.Short(), n) }

// Stage says in a word how a goal stands.
type Stage string

// The stages.
const (
	StagePlanning Stage = "planning"
	StageAsking   Stage = "asking"
	StageProposed Stage = "proposed"
	StageBuilding Stage = "building"
	StageStuck    Stage = "stuck"
	StageReady    Stage = "ready"
	StageLanded   Stage = "landed"
	StageMet      Stage = "met"
	StageStopped  Stage = "stopped"
	StageFailed   Stage = "failed"
)

// Stage returns that of the goal.
func (g Goal) Stage() Stage {
	switch {
	case g.Landed:
		return StageLanded
	case !g.StoppedBy.IsZero():
		return StageStopped
	case g.Plan.Met != "":
		return StageMet
	case g.Over:
		return StageFailed
	case g.Ready:
		return StageReady
	case g.Plan.Question != "":
		return StageAsking
	case len(g.Steps) == 0:
		return StagePlanning
	case g.NeedsApproval():
		return StageProposed
	case slices.ContainsFunc(g.Steps, func(p Progress) bool { return p.State == Stuck }):
		return StageStuck
	}
	return StageBuilding
}

// Holds says what a goal waits for besides its agents, if anything.
func (g Goal) Holds(state *rules.State, online map[room.DeviceID]bool) string {
	keeper, _ := state.Device(g.Keeper)
	switch {
	case g.Over || g.Ready:
	case !online[g.Keeper]:
		return state.Handle(keeper.Person) + "'s machine keeps this goal, and is out of reach. Nothing is lost; it goes on when that is back."
	case g.Plan.Question != "":
		return "Its planner waits for " + state.Handle(g.Ask.Person) + "'s reply in this thread."
	case g.Stage() == StageProposed:
		return "Nothing is built until " + state.Handle(g.Ask.Person) + " approves the plan."
	}
	return ""
}

// Doing says who has a step, or what it waits for.
func (p Progress) Doing(state *rules.State) string {
	builder, reviewer := roster.NameOf(state, p.Attempt().Agent), roster.NameOf(state, last(p.Reviews).Agent)
	switch p.State {
	case Waiting:
		return cmp.Or(after(p.Needs), "first")
	case Ready:
		return "waits for an agent that is free and not paused, and whose owner is here or trusts the asker"
	case Building:
		return builder + " builds" + map[bool]string{true: fmt.Sprintf(", try %d", len(p.Attempts))}[len(p.Attempts) > 1]
	case Built:
		return "waits for a reviewer"
	case Reviewing:
		return reviewer + " reviews"
	case Stuck:
		return "stuck, as " + text.Line(p.Why)
	}
	return builder + ", reviewed by " + reviewer
}

// Mark is the sign of a state.
func (s State) Mark() string {
	return cmp.Or(map[State]string{Waiting: "○", Ready: "○", Merged: "✓", Stuck: "✗"}[s], "◐")
}

// WaitsForOwner reports whether the goal waits for this machine's owner to land it, to retry a step or to answer its planner.
func (g Goal) WaitsForOwner(tx *store.Tx) bool {
	switch g.Stage() {
	case StageStuck:
		return g.MayRetry(tx.Me().ID)
	case StageAsking:
		return g.Ask.Person == tx.Me().ID
	default:
		return g.Ready && g.Keeper == tx.Device()
	}
}
