package worktree

import (
	"context"

	"teamroom/internal/base/git"
)

// ChangedPaths returns the files in which two commits differ. A renamed file is there under both names.
func ChangedPaths(ctx context.Context, g git.Runner, project git.Repo, from, to string) ([]string, error) {
	edits, err := diffTree(ctx, g, project, from, to)
	return pathsOf(edits), err
}

// TryMerge returns a Conflict if two commits cannot be merged. It makes no commit.
func TryMerge(ctx context.Context, g git.Runner, project git.Repo, ours, theirs string) error {
	_, err := mergeTrees(ctx, g, project, ours, theirs)
	return err
}

// mergeTrees returns the tree of a merge. With a Conflict, its files have the marks of that. It needs git 2.38.
func mergeTrees(ctx context.Context, g git.Runner, project git.Repo, ours, theirs string) (string, error) {
	// With conflicts git fails, but still names the merged tree, and then the files.
	out, err := g.List(ctx, project, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	switch len(out) {
	case 0:
		return "", err
	case 1:
		return out[0], nil
	}
	return out[0], Conflict(out[1:])
}
