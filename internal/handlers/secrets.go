package handlers

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
	"teamroom/room/talk"
)

// release commits a file that was held for its secrets, and tells the thread.
func release(c *call, work workspace.Work, where talk.Where, path string) error {
	held, err := work.Held(c.ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(held, path) {
		return fmt.Errorf("%.200q is not held; `teamroom files` marks those that are", path)
	}
	if err := c.confirm("%s may have secrets. Release it to everyone in this space?", text.Line(path)); err != nil {
		return err
	}
	files, err := work.Release(c.ctx, path)
	if err != nil {
		return err
	}
	return c.notice(where, fmt.Sprintf("Released %s. It is now on `%s`.", text.Line(path), work.Tree.Branch), files...)
}

// heldWarning begins a question about taking work of which some files are held. It is empty if none is.
func heldWarning(c *call, work workspace.Work) (string, error) {
	held, err := work.Held(c.ctx)
	if err != nil || len(held) == 0 {
		return "", err
	}
	return fmt.Sprintf("These files may have secrets, and stay in the worktree unless you release them with `teamroom files --release`: %s. ",
		text.Clip(strings.Join(held, ", "), 300)), nil
}
