package agents

import (
	"context"
	"fmt"

	"teamroom/agents/worktree"
)

// WhyKept says why the work's tree is still there after a landing.
func (w Work) WhyKept(ctx context.Context, landing worktree.Landing) string {
	a := w.at.agents
	paths, err := w.Files().Leftovers(ctx, a.machine.git, w.desk.Given)
	if err != nil {
		a.log.Warn("cannot list a worktree's files", "dir", w.Dir, "why", err)
	}
	why := "it could not be checked or removed"
	switch {
	case len(paths) > 0:
		why = "it has files that are in no commit (" + listPaths(paths) + ")"
	case landing.Unfinished != nil:
		why = "your checkout is not up to date"
	case w.Files().Holds(ctx, a.machine.git, w.desk.Given) && err == nil:
		why = "a submodule there has files, commits or a stash that your copy lacks"
	}
	return fmt.Sprintf("The worktree stays, as %s: %s", why, w.Dir)
}

// catchUp brings a tree that was kept after its landing up to date, or says that it is not.
func (t *turn) catchUp(ctx context.Context, at desk) desk {
	tree, err := at.Tree.CatchUp(ctx, t.agents.machine.git)
	if err != nil {
		t.logf("Its tree was not brought up to date: %v", err)
		t.footnote += "\n\nThe worktree lacks what was committed since this thread's work landed, as its uncommitted files are in the way. A new thread gets the newest code."
	}
	if tree.Base != at.Tree.Base {
		at.Tree, at.Checked = tree, tree.Base
	}
	return at
}
