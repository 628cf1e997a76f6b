package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"teamroom/internal/base/git"
)

// defaultBranch returns the name and commit of the branch that lent work starts from.
// It is the checkout's HEAD only if neither the project nor its origin has a default branch.
func defaultBranch(ctx context.Context, g git.Runner, project git.Repo) (name, commit string, err error) {
	origins, err := g.Run(ctx, project, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD")
	if err != nil {
		return "", "", err
	}
	for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
		for _, name := range []string{origins, "main", "master"} {
			if name == "" {
				continue
			}
			commit, err := resolve(ctx, g, project, prefix+name)
			if err != nil || commit != "" {
				return name, commit, err
			}
		}
	}
	name, err = currentBranch(ctx, g, project)
	if err != nil {
		return "", "", err
	}
	commit, err = resolve(ctx, g, project, "HEAD")
	return name, commit, err
}

// startingPoint returns where a new branch begins: at the checkout's HEAD for
// the owner, and at the default branch for anyone else.
func startingPoint(ctx context.Context, g git.Runner, project git.Repo, access Access) (string, error) {
	if access == Own {
		return "HEAD", nil
	}
	_, commit, err := defaultBranch(ctx, g, project)
	return commit, err
}

// upstreams returns the commits that a branch may have come from or landed on: the checkout's HEAD and the default branch.
func (t Tree) upstreams(ctx context.Context, g git.Runner) []string {
	_, commit, err := defaultBranch(ctx, g, t.Project)
	if err != nil {
		return []string{"HEAD"}
	}
	return []string{commit, "HEAD"}
}

// ErrNeedsOwnersBranch says that a thread's work cannot be separated from the owner's branch that it began on.
var ErrNeedsOwnersBranch = errors.New("the work does not apply to the default branch")

// OntoDefault returns a commit that has the branch's work and otherwise only the
// default branch's history, and the commit there that it builds on. Those are
// the branch's own tip and base, unless it began on another branch of the owner's.
func (t Tree) OntoDefault(ctx context.Context, g git.Runner) (base, tip string, err error) {
	_, main, err := defaultBranch(ctx, g, t.Project)
	if err != nil {
		return "", "", err
	}
	tip = t.Tip(ctx, g)
	if Within(ctx, g, t.Project, t.Base, main) {
		return t.Base, tip, nil
	}
	base, err = g.Run(ctx, t.Project, "merge-base", main, t.Base)
	if git.FoundNothing(err) {
		base, err = main, nil
	}
	if err != nil || tip == t.Base {
		return base, base, err
	}
	merged, err := replay(ctx, g, t.Project, base, t.Base, tip)
	if _, conflicts := errors.AsType[Conflict](err); conflicts {
		// The marks of a conflict would quote the owner's branch.
		return "", "", ErrNeedsOwnersBranch
	}
	if err != nil {
		return "", "", err
	}
	tip, err = g.Run(ctx, t.Project, "commit-tree", merged+"^{tree}", "-p", base, "-m", "Carry over the thread's earlier work")
	return base, tip, err
}

// IsPrivate reports whether the history of some commits has one that is on a branch or in
// the stash of the owner's, and neither on the default branch nor on a remote. Empty names are skipped.
func IsPrivate(ctx context.Context, g git.Runner, project git.Repo, commits ...string) (bool, error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return commit == "" })
	if len(commits) == 0 {
		return false, nil
	}
	_, main, err := defaultBranch(ctx, g, project)
	if err != nil {
		return false, err
	}
	count := slices.Concat([]string{"rev-list", "--count", "--ignore-missing"}, commits, []string{"--not", main, "--remotes"})
	unpublished, err := g.Run(ctx, project, count...)
	if err != nil {
		return false, err
	}
	notOwners, err := g.Run(ctx, project, append(count, "refs/stash", "--exclude=teamroom/*", "--exclude=teamroom-*", "--branches")...)
	return unpublished != notOwners, err
}

// requireBaseIn fails if merging a lent or taken branch into another would also bring in commits of the default branch.
func (t Tree) requireBaseIn(ctx context.Context, g git.Runner, onto string) error {
	if t.Access != Lent && !t.IsTaken || Within(ctx, g, t.Project, t.Base, "refs/heads/"+onto) {
		return nil
	}
	name, main, err := defaultBranch(ctx, g, t.Project)
	if err != nil || name == onto || !Within(ctx, g, t.Project, t.Base, main) {
		return err
	}
	return fmt.Errorf("nothing was changed, as %s began on %s, which has commits that %s lacks; switch to %[2]s, or merge it into %[3]s, and land again", t.Branch, name, onto)
}
