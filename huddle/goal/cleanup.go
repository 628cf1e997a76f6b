package goal

import (
	"context"
	"errors"

	"teamroom/agents/worktree"
	"teamroom/room"
)

// LandedKind is that of the event which says that a goal has landed.
func LandedKind() room.Kind { return landed.Kind() }

// DeleteBranches deletes this machine's branches of a goal and of its steps. One stays if it is
// checked out, or if someone has added a commit to it that has not landed.
func (gs *Goals) DeleteBranches(ctx context.Context, g Goal) error {
	project, err := gs.project(ctx, g)
	if err != nil {
		return err
	}
	whole, err := worktree.Named(ctx, gs.git, project, g.Branch(), g.Base)
	if err != nil {
		return err
	}
	var failures []error
	// Until the keeper's landing has been pulled, another machine may still want to land the goal itself.
	if g.Keeper == gs.store.Device() || !g.Landed || !whole.Unlanded(ctx, gs.git) {
		failures = append(failures, whole.DeleteBranch(ctx, gs.git, g.Tip))
	}
	for _, attempt := range g.Tasks(stepJob) {
		if attempt.Agent.Device == gs.store.Device() && attempt.Branch.Name != "" {
			failures = append(failures, worktree.Bare(project, attempt.Branch.Name, "").DeleteBranch(ctx, gs.git, attempt.Branch.Commit))
		}
	}
	return errors.Join(failures...)
}
