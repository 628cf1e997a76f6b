package agents

import (
	"context"

	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/room/store"
)

// createTree makes a tree for the turn. Its desk first records the plan, so that a
// failure or a crash leaves no worktree or branch that teamroom knows nothing of.
func (t *turn) createTree(ctx context.Context, project git.Repo, branch, commit string, access worktree.Access) (worktree.Tree, error) {
	plan, err := worktree.Plan(ctx, t.git(), project, branch)
	if err != nil {
		return worktree.Tree{}, err
	}
	err = t.agents.store.Update(func(tx *store.Tx) error {
		at, _ := desks.Get(tx, []byte(t.desk()))
		at.Making = plan
		desks.Put(tx, []byte(t.desk()), at)
		return nil
	})
	if err != nil {
		return worktree.Tree{}, err
	}
	return worktree.Create(ctx, t.git(), project, t.agents.trees(t.Ask.Stream.Space), plan.Branch, commit, access)
}

// undoHalfMadeTree removes a tree that createTree began, and that never became the desk's.
func (t *turn) undoHalfMadeTree(ctx context.Context, at desk) {
	if at.Making.Branch == "" {
		return
	}
	if err := at.Making.Undo(ctx, t.agents.machine.git, t.agents.trees(t.Ask.Stream.Space)); err != nil {
		t.agents.log.Warn("cannot remove a half-made worktree", "branch", at.Making.Branch, "why", err)
	}
	t.updateDesk(func(at *desk) { at.Making = worktree.Planned{} })
}
