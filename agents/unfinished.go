package agents

import (
	"errors"
	"fmt"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
)

// What each reader is told when git is stopped partway through something in a worktree.

// unfinishedNote is for the thread, under the answer.
func (t *turn) unfinishedNote(u worktree.Unfinished) string {
	if t.apart() {
		return fmt.Sprintf("\n\nThe work was not committed, as %v. The worktree stays; `git worktree list` shows it.", u)
	}
	return fmt.Sprintf("\n\nThe work was not committed, as %v. It is all still there. Ask the agent to %s; until then `land` and `pr` refuse.", u, u.Remedy)
}

// explainToOwner words the refusal of land or pr. It returns any other error as it is.
func (w Work) explainToOwner(err error) error {
	u, unfinished := errors.AsType[worktree.Unfinished](err)
	if !unfinished {
		return err
	}
	return fmt.Errorf("nothing was changed, as %w. Ask the agent to %s, or do so yourself in %s", u, u.Remedy, w.Dir)
}

// explainToTeammate words the failure to move the owner's work to a tree for lent turns.
func explainToTeammate(err error) error {
	u, unfinished := errors.AsType[worktree.Unfinished](err)
	if !unfinished {
		return fmt.Errorf("%w: %w", errNoTree, err)
	}
	return driver.Failure(fmt.Sprintf("%v, which its owner must see to first", u))
}
