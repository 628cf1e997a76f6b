package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/git"
)

// Merge takes the branch into the one that the project has checked out, which it
// returns. The merge is worked out apart from the checkout and then taken as a
// fast-forward, so a conflict changes nothing, and git refuses to touch
// uncommitted work. It needs git 2.38.
func (t Tree) Merge(ctx context.Context, g git.Runner) (onto string, err error) {
	run := func(args ...string) (string, error) { return g.Run(ctx, t.Project, args...) }
	within := func(part, whole string) bool {
		_, err := run("merge-base", "--is-ancestor", part, whole)
		return err == nil
	}
	if onto, err = run("symbolic-ref", "--short", "HEAD"); err != nil {
		return "", errors.New("your checkout is on no branch; switch to the one to land on")
	}
	head, err := run("rev-parse", "--verify", "HEAD")
	merged, missing := run("rev-parse", "--verify", t.ref())
	switch {
	case err != nil:
		return "", err
	case missing != nil:
		return "", fmt.Errorf("the branch %s is gone", t.Branch)
	case within(merged, head):
		return onto, nil
	case !within(head, merged):
		out, err := run("merge-tree", "--write-tree", "--name-only", "--no-messages", head, merged)
		files, conflicts, _ := strings.Cut(out, "\n")
		if conflicts != "" {
			return "", fmt.Errorf("%s conflicts with %s in %s; nothing was changed. Settle it with `git merge %[1]s`", t.Branch, onto, strings.ReplaceAll(conflicts, "\n", ", "))
		}
		if err == nil {
			merged, err = run("commit-tree", files, "-p", head, "-p", merged, "-m", "Merge branch '"+t.Branch+"'")
		}
		if err != nil {
			return "", err
		}
	}
	if _, err := run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", merged); err != nil {
		return "", fmt.Errorf("nothing was changed; %w", err)
	}
	return onto, nil
}

// Remove deletes the tree and its branch if the project has all that is in them.
// An ignored file counts as something that it has not.
func (t Tree) Remove(ctx context.Context, g git.Runner) (removed bool) {
	dirt, err := g.Run(ctx, t.Repo, "status", "--porcelain", "--ignored", "--untracked-files=normal", "--ignore-submodules=all")
	for _, args := range [][]string{{"merge-base", "--is-ancestor", t.ref(), "HEAD"}, {"worktree", "remove", "--force", "--", t.Dir}, {"branch", "-D", "--", t.Branch}} {
		if err == nil && dirt == "" {
			_, err = g.Run(ctx, t.Project, args...)
		}
	}
	return err == nil && dirt == ""
}

// Push sends the branch, and no other, to origin under its own name.
func (t Tree) Push(ctx context.Context, g git.Runner) error {
	_, err := g.Run(ctx, t.Project, "push", "--quiet", "--no-follow-tags", "origin", t.ref()+":"+t.ref())
	return err
}
