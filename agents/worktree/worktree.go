// Package worktree gives an agent a checkout and a branch of its own, and
// commits what it leaves there. Only Merge writes to the owner's checkout.
package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"teamroom/internal/git"
)

// Tree is an agent's worktree. All its paths were recorded before the agent
// first ran, and nothing is read from the tree to find them again.
type Tree struct {
	git.Repo
	Project git.Repo
	Branch  string
	Base    string // the commit that the branch began at
}

func (t Tree) ref() string { return "refs/heads/" + t.Branch }

// Create makes a branch at a commit, such as HEAD, and a worktree for it in a new
// folder under parent. A name that is in use gets a number.
func Create(ctx context.Context, g git.Runner, project git.Repo, parent, branch, at string) (Tree, error) {
	base, err := g.Run(ctx, project, "rev-parse", "--verify", at+"^{commit}")
	if err != nil {
		return Tree{}, err
	}
	t := Tree{Project: project, Base: base, Branch: branch}
	for n := 2; t.hasBranch(ctx, g); n++ {
		t.Branch = fmt.Sprintf("%s-%d", branch, n)
	}
	if _, err := g.Run(ctx, project, "branch", "--no-track", "--", t.Branch, base); err != nil {
		return Tree{}, err
	}
	return t.checkOut(ctx, g, parent)
}

func (t Tree) hasBranch(ctx context.Context, g git.Runner) bool {
	_, err := g.Run(ctx, t.Project, "show-ref", "--verify", "--quiet", t.ref())
	return err == nil
}

// adding is held while a worktree gets its folder, which another agent in the thread would pick too.
var adding sync.Mutex

func (t Tree) add(ctx context.Context, g git.Runner, parent string) (string, error) {
	adding.Lock()
	defer adding.Unlock()
	first := filepath.Join(parent, filepath.Base(t.Branch))
	dir := first
	for n := 2; exists(dir); n++ {
		dir = fmt.Sprintf("%s.%d", first, n)
	}
	_, err := g.Run(ctx, t.Project, "worktree", "add", "--quiet", "--no-checkout", "--", dir, t.Branch)
	return dir, err
}

func (t Tree) checkOut(ctx context.Context, g git.Runner, parent string) (Tree, error) {
	// The files come in a second step, under the settings of the new git
	// directory, whose conditional includes may name other drivers.
	dir, err := t.add(ctx, g, parent)
	if err != nil {
		return Tree{}, err
	}
	if t.Repo, err = g.Discover(ctx, dir); err != nil {
		return Tree{}, err
	}
	_, err = g.Run(ctx, t.Repo, "reset", "--quiet", "--hard")
	return t, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Reopen returns the tree ready for another turn. If it was deleted it is made
// again, from its branch or, if that is gone too, from the project's HEAD.
func (t Tree) Reopen(ctx context.Context, g git.Runner) (Tree, error) {
	branched := t.hasBranch(ctx, g)
	if branched && exists(t.Dir) && exists(t.GitDir) {
		return t, nil
	}
	if !exists(t.Dir) && exists(t.GitDir) {
		if _, err := g.Run(ctx, t.Project, "worktree", "remove", "--", t.Dir); err != nil {
			return Tree{}, err
		}
	}
	if !branched {
		return Create(ctx, g, t.Project, filepath.Dir(t.Dir), t.Branch, "HEAD")
	}
	return t.checkOut(ctx, g, filepath.Dir(t.Dir))
}

// Afresh moves the branch to a new tree that holds its commit and nothing else.
// The old tree is left for its owner.
func (t Tree) Afresh(ctx context.Context, g git.Runner) (Tree, error) {
	if _, err := g.Run(ctx, t.Repo, "update-ref", "--no-deref", "HEAD", t.ref()); err != nil {
		return Tree{}, err
	}
	return t.checkOut(ctx, g, filepath.Dir(t.Dir))
}

// Change is how one file differs between the base and the branch.
type Change struct {
	Path           string
	Added, Removed int
}

// Changes lists what the branch has changed since its base.
func (t Tree) Changes(ctx context.Context, g git.Runner) ([]Change, error) {
	out, err := g.Run(ctx, t.Repo, "diff-tree", "-r", "-z", "--numstat", t.Base, t.ref())
	var changes []Change
	for line := range strings.SplitSeq(out, "\x00") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			c := Change{Path: fields[2]}
			c.Added, _ = strconv.Atoi(fields[0]) // "-" for a binary file
			c.Removed, _ = strconv.Atoi(fields[1])
			changes = append(changes, c)
		}
	}
	return changes, err
}

// Tip returns the branch's commit.
func (t Tree) Tip(ctx context.Context, g git.Runner) string {
	tip, _ := g.Run(ctx, t.Repo, "rev-parse", "--verify", t.ref())
	return tip
}

// Diff returns all that the branch has changed since its base, if that fits in some bytes.
func (t Tree) Diff(ctx context.Context, g git.Runner, most int) ([]byte, error) {
	return g.Read(ctx, t.Repo, most, "diff-tree", "--patch", "--find-renames", t.Base, t.ref())
}

// Added names the files that the branch has gained since a commit.
func (t Tree) Added(ctx context.Context, g git.Runner, since string) []string {
	out, _ := g.Run(ctx, t.Repo, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", since, t.ref())
	return names(out)
}

// Read returns a file as the branch has it, if it fits in some bytes.
func (t Tree) Read(ctx context.Context, g git.Runner, name string, most int) ([]byte, error) {
	return g.Read(ctx, t.Repo, most, "cat-file", "blob", t.ref()+":"+name)
}
