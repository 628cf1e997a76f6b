package worktree

import (
	"context"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// edit is a path that one commit has otherwise than another.
type edit struct {
	path     string
	old, new entry
}

func pathsOf(edits []edit) []string {
	paths := make([]string, len(edits))
	for i, e := range edits {
		paths[i] = e.path
	}
	return paths
}

// diffTree returns the edits that `git diff-tree` finds. For a merge, old is the first parent's.
func diffTree(ctx context.Context, g git.Runner, repo git.Repo, args ...string) ([]edit, error) {
	lines, err := g.List(ctx, repo, append([]string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none"}, args...)...)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for pair := range slices.Chunk(lines, 2) {
		// A colon for each parent, then the modes of parents and result, then their ids.
		parents := strings.Count(pair[0], ":")
		f := strings.Fields(pair[0][parents:])
		edits = append(edits, edit{path: pair[1], old: entry{f[0], f[parents+1]}, new: entry{f[parents], f[2*parents+1]}})
	}
	return edits, nil
}

// editsIn returns what each commit changes, newest first, in the history of tip
// that is not in that of some others. A merge counts where it differs from all its parents.
func editsIn(ctx context.Context, g git.Runner, repo git.Repo, tip string, not ...string) ([]edit, error) {
	commits, err := g.Run(ctx, repo, slices.Concat([]string{"rev-list", "--topo-order", "--ignore-missing", tip, "--not"}, not, []string{"--"})...)
	if err != nil || commits == "" {
		return nil, err
	}
	return diffTree(ctx, g.Fed(strings.NewReader(commits+"\n")), repo, "--stdin", "--no-commit-id", "--root", "-c")
}
