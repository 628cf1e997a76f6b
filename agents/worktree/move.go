package worktree

import (
	"context"
	"errors"
	"fmt"

	"teamroom/internal/base/git"
)

// Why a branch is not moved.
var (
	ErrUpToDate = errors.New("the branch has all of the default branch already")
	ErrInTheWay = errors.New("a file in the worktree that is in no commit would be overwritten")
)

// BranchConflict is a Conflict between a tree's branch and one of the owner's.
type BranchConflict struct {
	Branch, With string
	Files        Conflict
}

func (c BranchConflict) Error() string {
	return fmt.Sprintf("%s conflicts with %s in %s; nothing was changed", c.Branch, c.With, c.Files.list())
}

// MoveTo puts the branch and its files at a commit, and returns the tree with its base to match.
// Its loose files stay. If one is in the way, it fails and changes nothing.
func (t Tree) MoveTo(ctx context.Context, g git.Runner, commit string) (Tree, error) {
	if !Has(ctx, g, t.Project, commit) {
		return t, errors.New("your repository no longer has that commit")
	}
	base, err := g.Run(ctx, t.Project, "merge-base", t.Base, commit)
	if err != nil {
		return t, err
	}
	if err := t.Follow(ctx, g, commit); err != nil {
		return t, err
	}
	t.Base = base
	return t.Rebased(ctx, g), nil
}

// Follow is MoveTo for a commit that has the work, as after a squash. The base stays, so that the tree counts as landed.
func (t Tree) Follow(ctx context.Context, g git.Runner, commit string) error {
	current, err := currentBranch(ctx, g, t.Repo)
	if err != nil {
		return err
	}
	if current != t.Branch {
		return errors.New("the worktree is not on its branch")
	}
	if err := t.Files().writeFiles(ctx, g, "reset", "--quiet", "--keep", commit); err != nil {
		return fmt.Errorf("%w: %w", ErrInTheWay, err)
	}
	return t.Files().fillSubmodules(ctx, g)
}

// MergeOfDefault returns a commit that has the branch's work and the default branch, and that branch's name. It moves nothing.
// It fails with ErrUpToDate or a BranchConflict.
func (t Tree) MergeOfDefault(ctx context.Context, g git.Runner) (commit, name string, err error) {
	name = DefaultBranch(ctx, g, t.Project)
	tip := t.Tip(ctx, g)
	newest := Bare(t.Project, name, "").Tip(ctx, g)
	if newest == "" {
		return "", name, errors.New("the project has no default branch")
	}
	commit, err = Join(ctx, g, t.Project, tip, newest, "Merge branch '"+name+"'")
	if files, conflicts := errors.AsType[Conflict](err); conflicts {
		return "", name, BranchConflict{Branch: t.Branch, With: name, Files: files}
	}
	if err == nil && commit == tip {
		return "", name, ErrUpToDate
	}
	return commit, name, err
}
