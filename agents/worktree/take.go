package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// This file brings work that was made in another tree, perhaps on another machine, into a tree.

// Lineage is what is known of how a commit that is to be taken stands to a tree's own.
type Lineage struct {
	// Took is the commit that the tree last took, if any.
	Took string
	// Replaced is the commits that the work has had, and that others have gone on from or undone.
	Replaced []string
}

// WithWork returns a commit that has another's work, and what the branch has made on its own. It moves nothing.
// With a Conflict, that commit's files have the marks of it.
func (t Tree) WithWork(ctx context.Context, g git.Runner, work string, lineage Lineage) (string, error) {
	const message = "Merge the thread's newest work"
	tip := t.Tip(ctx, g)
	if tip == work || tip == lineage.Took || tip == t.Base || slices.Contains(lineage.Replaced, tip) {
		return work, nil
	}
	if !slices.Contains(lineage.Replaced, lineage.Took) || lineage.Took == "" || Within(ctx, g, t.Project, lineage.Took, work) {
		return Join(ctx, g, t.Project, tip, work, message)
	}
	// What the tree took has been undone or rewritten, and a plain merge would bring it back.
	replayed, conflict := replay(ctx, g, t.Project, work, lineage.Took, tip)
	if replayed == "" {
		return "", conflict
	}
	merged, err := g.Run(ctx, t.Project, "commit-tree", replayed+"^{tree}", "-p", tip, "-p", work, "-m", message)
	if err != nil {
		return "", err
	}
	return merged, conflict
}

// BaseOf returns the commit that some work is to be compared with. That is the one which its maker names only if the project's
// own branches or remotes have it, as a base of the maker's own making would hide changes from whoever lands the work.
func BaseOf(ctx context.Context, g git.Runner, project git.Repo, named, work string) (string, error) {
	unknown, err := g.Run(ctx, project, "rev-list", "--max-count=1", named, "--not", "--remotes",
		"--exclude=teamroom/*", "--exclude=teamroom-*", "--branches", "HEAD", "--")
	if err != nil {
		return "", err
	}
	if unknown == "" && Within(ctx, g, project, named, work) {
		return named, nil
	}
	_, main, err := defaultBranch(ctx, g, project)
	if err != nil {
		return "", err
	}
	base, err := g.Run(ctx, project, "merge-base", main, work)
	if git.FoundNothing(err) {
		return "", errors.New("the work has no history in common with this project")
	}
	return base, err
}

// DefaultWith returns the default branch's commit if that has all of a commit's changes, be it by a merge or a squash, or else "".
func DefaultWith(ctx context.Context, g git.Runner, project git.Repo, commit string) (string, error) {
	_, main, err := defaultBranch(ctx, g, project)
	if err != nil {
		return "", err
	}
	merged, err := mergeTrees(ctx, g, project, main, commit)
	if _, conflicts := errors.AsType[Conflict](err); conflicts {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	own, err := resolve(ctx, g, project, main+"^{tree}")
	if err != nil || own != merged {
		return "", err
	}
	return main, nil
}

// NewFiles returns the files that are in no commit and not ignored, besides those that the tree was given.
func (w Files) NewFiles(ctx context.Context, g git.Runner, given Loose) ([]string, error) {
	loose, err := w.Loose(ctx, g)
	var paths []string
	for key := range loose {
		mark, path := splitLooseKey(key)
		if mark == untracked && !strings.HasSuffix(path, "/") && !w.unchangedSince(given, mark, path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, err
}
