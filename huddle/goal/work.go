package goal

import (
	"context"
	"slices"

	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/huddle"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// FindHuddle is a work.FindHuddle for goals, and for huddles with a lead.
func FindHuddle(tx *store.Tx, message room.Event) (work.Huddle, bool) {
	led, isLed := huddle.NewestLed(tx, message)
	g, isGoal := In(tx, message)
	if !isGoal || isLed && led.Ask.Compare(g.Ask.Event) > 0 {
		return led, isLed
	}
	return work.Huddle{Ask: g.Ask.Event, Piece: g.piece(tx), CoversTurns: true}, true
}

var workStates = map[Stage]work.State{
	StagePlanning: work.Working, StageBuilding: work.Working,
	StageAsking: work.Waiting, StageProposed: work.Waiting, StageStuck: work.Waiting,
	StageReady: work.Ready, StageLanded: work.Landed, StageMet: work.Answered, StageStopped: work.Stopped, StageFailed: work.Failed,
}

func (g Goal) piece(tx *store.Tx) work.Piece {
	piece := work.Piece{State: workStates[g.Stage()], Agent: g.Team(tx), Updated: g.Updated(), Steps: len(g.Steps), Branch: g.workBranch(tx)}
	for _, step := range g.Steps {
		if step.State == Merged {
			piece.Merged++
		}
	}
	switch {
	case piece.State == work.Waiting:
		piece.WaitingFor = g.Ask.Person
	case piece.State == work.Working && !slices.ContainsFunc(g.Turns, func(turn agents.Turn) bool { return turn.Started }):
		piece.State = work.Queued
	case piece.State == work.Ready && g.Tip == g.Base:
		piece.State = work.Answered
	case g.landing.WithWork:
		// The thread has that landing in its place, after the changes and the comments that came before it.
		piece.State = work.Ready
		piece.Branch.Landed = false
	}
	return piece
}

// workBranch returns the goal's branch, once a step is merged into it. Its changes are counted when it is ready.
func (g Goal) workBranch(tx *store.Tx) work.Branch {
	if g.Tip == g.Base {
		return work.Branch{}
	}
	branch := work.Branch{
		Revision: room.Revision{Branch: g.Branch(), Base: g.Base, Commit: g.Tip}, Maker: g.Team(tx), Bundles: g.Bundles, Landed: g.Landed,
	}
	for _, e := range g.Events {
		if e.Kind == merged.Kind() && e.Device == g.Keeper {
			branch.Made = e.Clock
		}
	}
	result, _ := talk.Get(tx, g.Result)
	if g.Ready {
		// That message has the diff.
		branch.Bundles = append(slices.Clip(g.Bundles), g.Result)
	}
	if result.Revision != nil {
		branch.Files = result.Revision.Files
		branch.Added = result.Revision.Added
		branch.Removed = result.Revision.Removed
	}
	return branch
}

// AsWork returns the work of a ready goal's thread, and reports whether that is the goal's branch or has gone on from it.
func (g Goal) AsWork(tx *store.Tx) (work.Piece, bool) {
	piece, found := work.Of(tx, g.thread())
	if !found || !g.Ready || g.Tip == g.Base {
		return work.Piece{}, false
	}
	goesOn := func(revision work.Revision) bool { return revision.Before == g.Tip }
	return piece, piece.Branch.Commit == g.Tip || slices.ContainsFunc(work.ReviewOf(tx, g.thread()).Revisions, goesOn)
}

// awaitLanding ends a ready goal once its thread's work has landed. Until then it lands the goal, if the owner's settings say so.
func (k keeping) awaitLanding(ctx context.Context) error {
	var piece work.Piece
	var hasGoal bool
	err := k.store.View(func(tx *store.Tx) error {
		piece, hasGoal = k.goal.AsWork(tx)
		return nil
	})
	switch {
	case err != nil:
		return err
	case hasGoal && piece.Branch.Landed:
		how := landing{WithWork: true, Elsewhere: piece.LandedBy != k.store.Me().ID || piece.PullRequest != ""}
		return k.store.Update(func(tx *store.Tx) error { return k.goal.endAsLanded(tx, how) })
	case k.options.Settings().Land:
		return k.landUnasked(ctx)
	}
	return nil
}

func (g Goal) endAsLanded(tx *store.Tx, how landing) error {
	if _, err := tx.Write(landed.Draft(g.Header(), how).Keyed(g.Key("land"))); err != nil {
		return err
	}
	return g.End(tx, "")
}
