// Package worktree gives an agent a checkout and a branch of its own, commits
// what it leaves there, and takes that into the owner's checkout or to origin.
//
// Nothing that a tree holds is ever run. The owner's filters run in the owner's
// checkout. Whatever a commit leaves out is reported, and a tree is removed only
// if it holds nothing else. Only Merge and MergeInto write to the owner's files.
//
// A Tree is the record of one worktree. It makes, commits, lands and removes that, and has three parts:
//
//   - Files is its folder and index: what is loose there, and its submodules.
//   - History is what its branch has changed, which is read from the project alone.
//   - View is the git that a lent turn has in place of the owner's.
//
// A Spare is a large project's files, written ahead for its next tree.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"teamroom/internal/base/git"
)

// Access says how much of the owner's a tree is given.
type Access int

const (
	// Lent keeps the files that a filter would decrypt as git stores them.
	Lent Access = iota
	// Own has every file as the owner's checkout would.
	Own
)

// Tree is an agent's worktree. All its paths were recorded before the agent
// first ran, and nothing is read from the tree to find them again.
type Tree struct {
	git.Repo
	Project git.Repo
	Branch  string
	Base    string // the commit that the branch began at
	Access  Access
	// IsTaken marks a person's own tree of work that began elsewhere.
	IsTaken bool
}

func (t Tree) ref() string { return refOf(t.Branch) }

// refOf returns a branch's ref. A submodule has no branch, and its work is at HEAD.
func refOf(branch string) string {
	if branch == "" {
		return "HEAD"
	}
	return "refs/heads/" + branch
}

// Exists reports whether the tree's folder and its git directory do.
func (t Tree) Exists() bool { return exists(t.Dir) && exists(t.GitDir) }

// Common is the git directory that the tree shares with the project.
func (t Tree) Common() string { return filepath.Dir(filepath.Dir(t.GitDir)) }

// Create makes a branch at a commit, and a worktree for it in a new folder under parent.
// With no commit, the owner's own begins at the checkout's HEAD and a lent one at the
// default branch. The branch gets another name if its own is not free.
func Create(ctx context.Context, g git.Runner, project git.Repo, parent, branch, at string, access Access) (Tree, error) {
	tree, _, err := Spare{}.Create(ctx, g, project, parent, branch, at, access)
	return tree, err
}

// createBranch makes the branch of a new tree, and returns that tree without a folder.
func createBranch(ctx context.Context, g git.Runner, project git.Repo, branch, at string, access Access) (Tree, error) {
	if at == "" {
		var err error
		at, err = startingPoint(ctx, g, project, access)
		if err != nil {
			return Tree{}, err
		}
	}
	base, err := g.Run(ctx, project, "rev-parse", "--verify", at+"^{commit}")
	if err != nil {
		return Tree{}, err
	}
	name, err := freeName(ctx, g, project, branch)
	if err != nil {
		return Tree{}, err
	}
	if _, err := g.Run(ctx, project, "branch", "--no-track", "--", name, base); err != nil {
		return Tree{}, err
	}
	return Tree{Project: project, Base: base, Branch: name, Access: access}, nil
}

// adding is held while a worktree gets its folder, which another agent in the thread would pick too.
var adding sync.Mutex

func (t Tree) addFolder(ctx context.Context, g git.Runner, parent string) (string, error) {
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

// add gives the tree a git directory, and a folder under parent. The files come in a second step,
// under the settings of the new git directory, whose conditional includes may name other drivers.
func (t Tree) add(ctx context.Context, g git.Runner, parent string) (Tree, error) {
	dir, err := t.addFolder(ctx, g, parent)
	if err != nil {
		return Tree{}, err
	}
	t.Repo, err = g.Discover(ctx, dir)
	if err != nil {
		return Tree{}, err
	}
	return t, t.Files().linkCryptKeys()
}

func (t Tree) checkOut(ctx context.Context, g git.Runner, parent string) (Tree, error) {
	t, err := t.add(ctx, g, parent)
	if err != nil {
		return Tree{}, err
	}
	return t.writeAll(ctx, g)
}

// writeAll gives a new tree the files and submodules of its commit.
func (t Tree) writeAll(ctx context.Context, g git.Runner) (Tree, error) {
	err := t.Advance(ctx, g, "HEAD")
	if err != nil && t.Access == Own {
		// A filter may fail to decrypt. The agent can still work on the other files.
		t.Access = Lent
		err = t.Advance(ctx, g, "HEAD")
	}
	return t, err
}

// Advance moves the branch, its files and its submodules to a commit.
func (t Tree) Advance(ctx context.Context, g git.Runner, commit string) error {
	return t.Files().reset(ctx, g, commit)
}

// Reopen returns the tree ready for another turn. If it was deleted or emptied
// it is made again, from its branch or, if that is gone too, as a new one
// is. restored says that its files had to be written again.
func (t Tree) Reopen(ctx context.Context, g git.Runner) (reopened Tree, restored bool, err error) {
	branched := t.hasBranch(ctx, g)
	if branched && exists(t.GitDir) {
		restored, err = t.Files().Restore(ctx, g)
		if err != nil {
			return Tree{}, false, err
		}
		return t, restored, t.Files().fillSubmodules(ctx, g)
	}
	if branched {
		reopened, err = t.checkOut(ctx, g, filepath.Dir(t.Dir))
		return reopened, true, err
	}
	if !exists(t.Dir) && exists(t.GitDir) && !t.Files().HasUnsavedSubmodule(ctx, g) {
		if err := os.RemoveAll(t.GitDir); err != nil {
			return Tree{}, false, err
		}
	}
	reopened, err = Create(ctx, g, t.Project, filepath.Dir(t.Dir), t.Branch, "", t.Access)
	return reopened, true, err
}

// Afresh moves the branch to a new tree for lent turns, which holds its commit
// and nothing else. The old tree is kept for its owner, or else deleted.
func (t Tree) Afresh(ctx context.Context, g git.Runner, keepOld bool) (Tree, error) {
	var err error
	if keepOld {
		_, err = g.Run(ctx, t.Repo, "update-ref", "--no-deref", "HEAD", t.ref())
	} else {
		err = t.Discard(ctx, g, true)
	}
	if err != nil {
		return Tree{}, err
	}
	t.Access = Lent
	return t.checkOut(ctx, g, filepath.Dir(t.Dir))
}

// Remove deletes the tree and its branch if the project has all that is in them,
// but for what the tree was given.
func (t Tree) Remove(ctx context.Context, g git.Runner, given Loose) (removed bool) {
	return !t.Unlanded(ctx, g) && t.RemoveWithCommits(ctx, g, given)
}

// RemoveWithCommits is Remove for a branch whose commits are not wanted.
func (t Tree) RemoveWithCommits(ctx context.Context, g git.Runner, given Loose) (removed bool) {
	if t.View().isOpen() || t.Files().Holds(ctx, g, given) {
		return false
	}
	return t.Discard(ctx, g, false) == nil
}

// Discard deletes the tree, whatever is in it. Its branch goes too, unless it is to be kept.
func (t Tree) Discard(ctx context.Context, g git.Runner, keepBranch bool) error {
	// Git would refuse a tree whose .git file was edited.
	err := errors.Join(os.RemoveAll(t.Dir), os.RemoveAll(t.GitDir), os.RemoveAll(t.View().dir()))
	if err != nil || keepBranch {
		return err
	}
	_, err = g.Run(ctx, t.Project, "branch", "-D", "--", t.Branch)
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
