package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"teamroom/internal/git"
)

// Conflict is the files in which two commits cannot both be had.
type Conflict []string

func (c Conflict) Error() string { return "they conflict in " + strings.Join(c, ", ") }

// Within reports whether a commit is in another's history.
func Within(ctx context.Context, g git.Runner, project git.Repo, part, whole string) bool {
	_, err := g.Run(ctx, project, "merge-base", "--is-ancestor", part, whole)
	return err == nil
}

// Join returns a commit that has the work of two, and touches no tree or branch.
// With a Conflict it is one whose files have the marks of that. It needs git 2.38.
func Join(ctx context.Context, g git.Runner, project git.Repo, ours, theirs, message string) (commit string, err error) {
	if Within(ctx, g, project, theirs, ours) {
		return ours, nil
	} else if Within(ctx, g, project, ours, theirs) {
		return theirs, nil
	}
	out, err := g.Run(ctx, project, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	files := names(out)
	if len(files) == 0 {
		return "", err
	}
	if commit, err = g.Run(ctx, project, "commit-tree", files[0], "-p", ours, "-p", theirs, "-m", message); err == nil && len(files) > 1 {
		err = Conflict(files[1:])
	}
	return commit, err
}

// Merge takes the branch into the one that the project has checked out, which it
// returns. The merge is worked out apart from the checkout and then taken as a
// fast-forward, so a conflict changes nothing, and git refuses to touch
// uncommitted work.
func (t Tree) Merge(ctx context.Context, g git.Runner) (onto string, err error) {
	run := func(args ...string) (string, error) { return g.Run(ctx, t.Project, args...) }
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
	}
	merged, err = Join(ctx, g, t.Project, head, merged, "Merge branch '"+t.Branch+"'")
	if files, ok := errors.AsType[Conflict](err); ok {
		return "", fmt.Errorf("%s conflicts with %s in %s; nothing was changed. Settle it with `git merge %[1]s`", t.Branch, onto, strings.Join(files, ", "))
	} else if err != nil {
		return "", err
	}
	if name := t.filtered(ctx, g, head, merged); name != "" {
		return "", fmt.Errorf("nothing was changed, as %s is kept through a git filter, such as LFS or git-crypt, and teamroom runs none; the branch %s has it unfiltered, so take it by hand", name, t.Branch)
	}
	if _, err := run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", merged); err != nil {
		return "", fmt.Errorf("nothing was changed; %w", err)
	}
	return onto, nil
}

// Remove deletes the tree and its branch if the project has all that is in them,
// but for what the tree was given.
func (t Tree) Remove(ctx context.Context, g git.Runner, given Loose) (removed bool) {
	return !t.Unlanded(ctx, g) && (!exists(t.Dir) || !t.Holds(ctx, g, given)) && t.Discard(ctx, g, false) == nil
}

// filtered returns a file that two commits differ in and that the project keeps through a filter, if there is one.
func (t Tree) filtered(ctx context.Context, g git.Runner, from, to string) (name string) {
	changed, _ := g.Run(ctx, t.Project, "diff-tree", "-r", "-z", "--name-only", from, to)
	out, _ := g.Fed(strings.NewReader(changed)).Run(ctx, t.Project, "check-attr", "-z", "--stdin", "filter")
	for row := range slices.Chunk(names(out), 3) {
		if len(row) == 3 && row[2] != "unspecified" && row[2] != "unset" {
			return row[0]
		}
	}
	return ""
}

// Unpushed counts the commits under the branch's base that origin is not known to have.
func (t Tree) Unpushed(ctx context.Context, g git.Runner) int {
	out, _ := g.Run(ctx, t.Project, "rev-list", "--count", t.Base, "--not", "--remotes=origin")
	n, _ := strconv.Atoi(out)
	return n
}

// Unlanded reports whether the branch has commits that the project's checkout has not.
func (t Tree) Unlanded(ctx context.Context, g git.Runner) bool {
	return !Within(ctx, g, t.Project, t.ref(), "HEAD")
}

// Discard deletes the tree, whatever is in it. Its branch goes too, unless it is to be kept.
func (t Tree) Discard(ctx context.Context, g git.Runner, keep bool) error {
	// Git would refuse a tree whose .git file was edited.
	err := errors.Join(os.RemoveAll(t.Dir), os.RemoveAll(t.GitDir))
	if err == nil && !keep {
		_, err = g.Run(ctx, t.Project, "branch", "-D", "--", t.Branch)
	}
	return err
}

// Advance moves the branch and its files to a later commit.
func (t Tree) Advance(ctx context.Context, g git.Runner, commit string) error {
	_, err := g.Run(ctx, t.Repo, "reset", "--quiet", "--hard", commit)
	return err
}

// Push sends the branch, and no other, to origin under its own name.
func (t Tree) Push(ctx context.Context, g git.Runner) error {
	_, err := g.Run(ctx, t.Project, "push", "--quiet", "--no-follow-tags", "origin", t.ref()+":"+t.ref())
	return err
}

// DefaultBranch is the one that origin names, else main or master, else that which is checked out.
func DefaultBranch(ctx context.Context, g git.Runner, project git.Repo) string {
	remote, _ := g.Run(ctx, project, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
	current, _ := g.Run(ctx, project, "symbolic-ref", "--short", "HEAD")
	for _, name := range []string{strings.TrimPrefix(remote, "origin/"), "main", "master"} {
		if (Tree{Project: project, Branch: name}).hasBranch(ctx, g) {
			return name
		}
	}
	return current
}

// Bare returns a branch that has no tree of its own.
func Bare(project git.Repo, branch, base string) Tree {
	return Tree{Repo: project, Project: project, Branch: branch, Base: base}
}

// Point moves the branch to a commit, unless it is checked out anywhere.
func (t Tree) Point(ctx context.Context, g git.Runner, commit string) error {
	_, err := g.Run(ctx, t.Project, "branch", "--force", "--no-track", "--", t.Branch, commit)
	return err
}

// MergeInto is Merge for a branch that need not be the one checked out.
func (t Tree) MergeInto(ctx context.Context, g git.Runner, branch string) error {
	if current, _ := g.Run(ctx, t.Project, "symbolic-ref", "--short", "HEAD"); current == branch {
		_, err := t.Merge(ctx, g)
		return err
	}
	onto := Bare(t.Project, branch, "")
	merged, err := Join(ctx, g, t.Project, onto.Tip(ctx, g), t.Tip(ctx, g), "Merge branch '"+t.Branch+"'")
	if err == nil {
		err = onto.Point(ctx, g, merged)
	}
	if err != nil {
		return fmt.Errorf("%s was not merged into %s, and nothing was changed: %w", t.Branch, branch, err)
	}
	return nil
}
