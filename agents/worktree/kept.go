package worktree

import (
	"context"
	"slices"

	"teamroom/internal/base/git"
)

// Leftovers returns the paths that are in no commit, besides what the tree was given.
func (w Files) Leftovers(ctx context.Context, g git.Runner, given Loose) ([]string, error) {
	loose, err := w.Loose(ctx, g)
	if err != nil {
		return nil, err
	}
	var paths []string
	for key := range loose {
		mark, path := splitLooseKey(key)
		if !w.unchangedSince(given, mark, path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// CatchUp moves a tree whose work has all landed to where a new tree would begin.
// Its loose files stay. If one is in the way, it fails and changes nothing.
func (t Tree) CatchUp(ctx context.Context, g git.Runner) (Tree, error) {
	upstream, err := startingPoint(ctx, g, t.Project, t.Access)
	if err != nil {
		return t, err
	}
	newest, err := resolve(ctx, g, t.Project, upstream)
	if err != nil {
		return t, err
	}
	tip := t.Tip(ctx, g)
	if tip == t.Base || !Within(ctx, g, t.Project, tip, newest) || stoppedCommand(t.GitDir) != "" {
		return t, nil
	}
	branch, err := currentBranch(ctx, g, t.Repo)
	if err != nil || branch != t.Branch {
		return t, err
	}
	if err := t.Files().writeFiles(ctx, g, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", newest); err != nil {
		return t, err
	}
	t.Base = newest
	return t, t.Files().fillSubmodules(ctx, g)
}
