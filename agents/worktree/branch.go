package worktree

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"teamroom/internal/base/git"
)

// Bare returns a branch that has no tree of its own.
func Bare(project git.Repo, branch, base string) Tree {
	return Tree{Repo: project, Project: project, Branch: branch, Base: base}
}

// branchNames is the names of a project's branches, and of those that origin is known to have.
// They are in lower case, as a file system may not tell cases apart.
type branchNames []string

func listBranches(ctx context.Context, g git.Runner, project git.Repo) (branchNames, error) {
	out, err := g.Run(ctx, project, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin")
	var names branchNames
	for ref := range strings.FieldsSeq(strings.ToLower(out)) {
		names = append(names, strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/origin/"))
	}
	return names, err
}

// blocks reports whether git would refuse a name because of another: a/b cannot exist beside a.
func (names branchNames) blocks(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(names, func(other string) bool {
		return strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/")
	})
}

func (names branchNames) has(name string) bool { return slices.Contains(names, strings.ToLower(name)) }

// flatten returns the name that a branch gets where another blocks its own.
func flatten(name string) string { return strings.ReplaceAll(name, "/", "-") }

// freeName returns a name for a new branch that is as near as can be to the one wanted.
func freeName(ctx context.Context, g git.Runner, project git.Repo, wanted string) (string, error) {
	names, err := listBranches(ctx, g, project)
	if err != nil {
		return "", err
	}
	if names.blocks(wanted) {
		wanted = flatten(wanted)
	}
	name := wanted
	for n := 2; names.has(name) || names.blocks(name); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name, nil
}

// Named is Bare for a branch of teamroom's, under the name that it has or can have in the project.
func Named(ctx context.Context, g git.Runner, project git.Repo, branch, base string) (Tree, error) {
	t := Bare(project, branch, base)
	if t.hasBranch(ctx, g) {
		return t, nil
	}
	names, err := listBranches(ctx, g, project)
	if names.has(flatten(branch)) || names.blocks(branch) {
		t.Branch = flatten(branch)
	}
	return t, err
}

func (t Tree) hasBranch(ctx context.Context, g git.Runner) bool {
	_, err := g.Run(ctx, t.Project, "show-ref", "--verify", "--quiet", t.ref())
	return err == nil
}

// resolve returns the object that a name stands for, or "" if there is none.
func resolve(ctx context.Context, g git.Runner, repo git.Repo, name string) (string, error) {
	id, err := g.Run(ctx, repo, "rev-parse", "--quiet", "--verify", name)
	if git.FoundNothing(err) {
		return "", nil
	}
	return id, err
}

// currentBranch returns the branch that a repository has checked out, or "" if it is on none.
func currentBranch(ctx context.Context, g git.Runner, repo git.Repo) (string, error) {
	ref, err := g.Run(ctx, repo, "symbolic-ref", "--quiet", "HEAD")
	if git.FoundNothing(err) {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Tip returns the branch's commit, or "" if the branch cannot be read.
func (t Tree) Tip(ctx context.Context, g git.Runner) string {
	tip, err := resolve(ctx, g, t.Project, t.ref())
	if err != nil {
		return ""
	}
	return tip
}

// Point moves the branch to a commit, unless it is checked out anywhere.
func (t Tree) Point(ctx context.Context, g git.Runner, commit string) error {
	_, err := g.Run(ctx, t.Project, "branch", "--force", "--no-track", "--", t.Branch, commit)
	return err
}

// DeleteBranch deletes a branch that has no tree, if it is still at a commit or has landed. It fails if the branch is checked out.
func (t Tree) DeleteBranch(ctx context.Context, g git.Runner, commit string) error {
	tip := t.Tip(ctx, g)
	if tip == "" || tip != commit && t.Unlanded(ctx, g) {
		return nil
	}
	_, err := g.Run(ctx, t.Project, "branch", "-D", "--", t.Branch)
	return err
}

// Within reports whether a commit is in another's history.
func Within(ctx context.Context, g git.Runner, project git.Repo, part, whole string) bool {
	_, err := g.Run(ctx, project, "merge-base", "--is-ancestor", part, whole)
	return err == nil
}

// Rebased returns the tree with its base moved up to what the project's checkout or
// default branch now shares with it, as after a landing or a merge from there.
func (t Tree) Rebased(ctx context.Context, g git.Runner) Tree {
	for _, upstream := range t.upstreams(ctx, g) {
		shared, err := g.Run(ctx, t.Project, "merge-base", upstream, t.ref())
		if err == nil && shared != t.Base && Within(ctx, g, t.Project, t.Base, shared) {
			t.Base = shared
		}
	}
	return t
}

// Unpushed counts the commits under the branch's base that none of some remotes is known to have.
func (h History) Unpushed(ctx context.Context, g git.Runner, remotes ...string) (int, error) {
	out, err := g.Run(ctx, h.project, append([]string{"rev-list", "--count", h.base, "--not"}, branchesOf(remotes...)...)...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Unlanded reports whether the branch has commits that neither the project's checkout nor its default branch has.
func (t Tree) Unlanded(ctx context.Context, g git.Runner) bool {
	return !IsMerged(ctx, g, t.Project, t.ref())
}

// IsMerged reports whether a project's checkout or its default branch has a commit.
func IsMerged(ctx context.Context, g git.Runner, project git.Repo, commit string) bool {
	upstreams := Bare(project, "", "").upstreams(ctx, g)
	return slices.ContainsFunc(upstreams, func(upstream string) bool { return Within(ctx, g, project, commit, upstream) })
}

// DefaultBranch is the one that origin names, else main or master, else that which is checked out.
func DefaultBranch(ctx context.Context, g git.Runner, project git.Repo) string {
	remote, _ := g.Run(ctx, project, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
	current, _ := g.Run(ctx, project, "symbolic-ref", "--short", "HEAD")
	for _, name := range []string{strings.TrimPrefix(remote, "origin/"), "main", "master"} {
		if name != "" && Bare(project, name, "").hasBranch(ctx, g) {
			return name
		}
	}
	return current
}
