package agents

import (
	"context"
	"fmt"

	"teamroom/agents/worktree"
)

// submoduleRefusal says why work in some submodules keeps land and pr from going on, and what to do about it.
func (w Work) submoduleRefusal(ctx context.Context, folders []string) error {
	isNew, err := w.History().IsNewSubmodule(ctx, w.at.agents.machine.git, folders[0])
	if err != nil {
		return err
	}
	if isNew {
		return fmt.Errorf("nothing was changed, as the agent added the submodule %s and changed it, and your checkout has no copy to keep those changes in. "+
			"Commit them in %s/%[1]s and push them to the submodule's remote, or have the agent undo them. Then try again", folders[0], w.Dir)
	}
	return fmt.Errorf("nothing was changed, as the work in the submodule %s is not on the branch. If your checkout lacks it, run `git submodule update --init --recursive` there and try again. The work is in %s",
		listPaths(folders), w.Dir)
}

// submoduleFolderNotes says what a landing left for the owner to do to their submodules' folders, with a leading space, or "".
func submoduleFolderNotes(landing worktree.Landing) string {
	var notes string
	if len(landing.Empty) > 0 {
		notes += " These submodules are empty until you run `git submodule update --init --recursive`: " + listPaths(landing.Empty) + "."
	}
	if len(landing.LeftOver) > 0 {
		notes += " These folders are no longer submodules, and git leaves them for you to delete: " + listPaths(landing.LeftOver) + "."
	}
	return notes
}
