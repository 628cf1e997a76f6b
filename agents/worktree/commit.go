package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/git"
)

// Loose is what a tree has that its commit has not, each as git's status marks and
// names it, with the time at which it was last changed. A folder's is 0.
type Loose map[string]int64

const untracked = "?? "

func (t Tree) changed(name string) int64 {
	if info, err := os.Lstat(filepath.Join(t.Dir, name)); err == nil && !info.IsDir() {
		return info.ModTime().UnixNano()
	}
	return 0
}

// Loose returns that of the tree now, its ignored files included.
func (t Tree) Loose(ctx context.Context, g git.Runner) (Loose, error) {
	out, err := g.Run(ctx, t.Repo, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all")
	loose := Loose{}
	for _, entry := range names(out) {
		if name := entry[min(len(entry), len(untracked)):]; !strings.HasSuffix(name, "/") || !t.hollow(name) {
			loose[entry] = t.changed(name)
		}
	}
	return loose, err
}

// hollow reports whether a folder holds only folders. Git lists such a one if it is ignored, and Claude Code leaves one.
func (t Tree) hollow(name string) bool {
	return filepath.WalkDir(filepath.Join(t.Dir, name), func(_ string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			return fs.ErrExist
		}
		return err
	}) == nil
}

// Holds reports whether a tree has anything of its own besides what it was given.
func (t Tree) Holds(ctx context.Context, g git.Runner, given Loose) bool {
	loose, err := t.Loose(ctx, g)
	for entry, changed := range loose {
		if was, ok := given[entry]; !ok || was != changed {
			return true
		}
	}
	return err != nil
}

// Commit puts what is in the tree on its branch, if anything changed. It moves that
// branch alone, whichever the agent left checked out. A new file that is as it was
// before is no part of the work. It returns the others that it leaves out:
// repositories, and what the owner's checkout ignores, whatever the tree now says.
func (t Tree) Commit(ctx context.Context, g git.Runner, message string, before Loose) (left []string, err error) {
	run := func(g git.Runner, args ...string) (out string) {
		if err == nil {
			out, err = g.Run(ctx, t.Repo, args...)
		}
		return out
	}
	fed := func(names []string) git.Runner {
		return g.Fed(strings.NewReader(strings.Join(append(names, ""), "\x00")))
	}
	tip := run(g, "rev-parse", "--verify", t.ref())
	run(g, "read-tree", "--reset", tip)
	run(g, "add", "--update")
	fresh := slices.DeleteFunc(names(run(g, "ls-files", "-z", "--others", "--exclude-standard")), func(name string) bool {
		// A sandbox that was killed leaves its mount points, as empty files that cannot be written.
		if info, err := os.Lstat(filepath.Join(t.Dir, name)); err == nil && info.Mode() == 0o444 && info.Size() == 0 {
			return os.Remove(filepath.Join(t.Dir, name)) == nil
		}
		was, there := before[untracked+name]
		return there && was == t.changed(name)
	})
	if len(fresh) > 0 {
		paths := make([]string, len(fresh))
		for i, name := range fresh {
			paths[i] = "./" + name // a name may look like pathspec magic
		}
		ignored, _ := fed(paths).Run(ctx, t.Project, "check-ignore", "-z", "--stdin", "--no-index") // it fails where none is
		hidden := slices.Sorted(slices.Values(names(ignored)))
		fresh = slices.DeleteFunc(fresh, func(name string) bool {
			_, out := slices.BinarySearch(hidden, "./"+name)
			if out = out || strings.HasSuffix(name, "/"); out {
				left = append(left, name)
			}
			return out
		})
		run(fed(fresh), "update-index", "--add", "--replace", "-z", "--stdin")
	}
	if files := run(g, "write-tree"); files != run(g, "rev-parse", tip+"^{tree}") {
		run(g, "update-ref", t.ref(), run(g, "commit-tree", files, "-p", tip, "-m", message), tip)
	}
	run(g, "symbolic-ref", "HEAD", t.ref())
	return left, err
}

// Rebased returns the tree with its base moved up to what the project's checkout
// now shares with it, as after a landing or a merge from there.
func (t Tree) Rebased(ctx context.Context, g git.Runner) Tree {
	if shared, err := g.Run(ctx, t.Project, "merge-base", "HEAD", t.ref()); err == nil && shared != t.Base && Within(ctx, g, t.Project, t.Base, shared) {
		t.Base = shared
	}
	return t
}
