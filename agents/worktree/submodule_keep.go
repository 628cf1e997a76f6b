package worktree

import (
	"context"
	"fmt"
	"slices"

	"teamroom/internal/base/git"
)

// submoduleKeeper saves the commits of a tree's submodules in the checkout's copies of those.
type submoduleKeeper struct{ files Files }

// keepCommits makes sure that every submodule commit which the history
// from base to tip points at will outlast the tree. It returns the submodules whose
// remotes are not known to have theirs.
func (k submoduleKeeper) keepCommits(ctx context.Context, g git.Runner, base, tip string) (unpublished []string, err error) {
	edits, err := editsIn(ctx, g, k.files.Project, tip, base, "--remotes")
	if err != nil {
		return nil, err
	}
	moves, err := submoduleMoves(ctx, g, k.files.Project, tip, edits)
	if err != nil || len(moves) == 0 {
		return nil, err
	}
	for _, move := range moves {
		sub, err := k.submoduleFor(ctx, g, move)
		if err != nil {
			return nil, err
		}
		inner, err := sub.keepCommit(ctx, g, move)
		if err != nil {
			return nil, err
		}
		unpublished = append(unpublished, inner...)
	}
	slices.Sort(unpublished)
	return slices.Compact(unpublished), nil
}

// submoduleFor returns the keeper of the tree's submodule that a move is about. Where the tree has none, it is that of the checkout's copy.
func (k submoduleKeeper) submoduleFor(ctx context.Context, g git.Runner, move submoduleMove) (submoduleKeeper, error) {
	bare := submoduleKeeper{checkoutFiles(move.checkout)}
	if k.files.isBare() {
		return bare, nil
	}
	submodules, err := k.files.filledSubmodules(ctx, g)
	sub, filled := submodules[move.path]
	if !filled {
		return bare, err
	}
	return submoduleKeeper{sub.Files}, nil
}

// keepCommit is keepCommits for one move of the keeper's own submodule.
func (k submoduleKeeper) keepCommit(ctx context.Context, g git.Runner, move submoduleMove) (unpublished []string, err error) {
	commit := move.new.id
	if !move.hasCopy() {
		return nil, k.requireFetched(ctx, g, move)
	}
	if !move.isKnown && !Has(ctx, g, k.files.Repo, commit) {
		return nil, fmt.Errorf("it points the submodule %s at the commit %.12s, which your copy of that lacks; "+
			"fetch it there from whoever made it, and try again", move.path, commit)
	}
	if err := save(ctx, g, k.files.Repo, move.checkout, commit); err != nil {
		return nil, err
	}
	inner, err := k.keepCommits(ctx, g, move.old.id, commit)
	if err != nil {
		return nil, err
	}
	unpublished = under(move.path, inner)
	published, err := onRemoteBranch(ctx, g, move.checkout, commit)
	if !published {
		unpublished = append(unpublished, move.path)
	}
	return unpublished, err
}

// requireFetched fails unless the keeper's submodule, of which the checkout has no copy, got a move's commit from its remote.
func (k submoduleKeeper) requireFetched(ctx context.Context, g git.Runner, move submoduleMove) error {
	if !k.files.isBare() {
		fetched, err := onRemoteBranch(ctx, g, k.files.Repo, move.new.id)
		if err != nil || fetched {
			return err
		}
	}
	return fmt.Errorf("it points the submodule %s at the commit %.12s, which your checkout has nowhere to keep; "+
		"run `git submodule update --init --recursive` there, and try again", move.path, move.new.id)
}
