package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// ErrOthersPushed says that a push would drop commits which it may not.
var ErrOthersPushed = errors.New("that would drop commits which someone else has pushed there")

// Target is a branch of a remote.
type Target struct {
	Remote, Branch string
	// Upstream is a remote whose commits are published too. It may be the same.
	Upstream string
	// Own is the commits that a push may take off the branch, if that is at one of them. Keep, if set, must stay on it even then.
	Own  []string
	Keep string
}

// Pushed is the commit that a remote's branch got, and the one that it had before, if any.
type Pushed struct{ Head, Over string }

// Push sends the branch to origin under its own name, as PushCommit does.
func (t Tree) Push(ctx context.Context, g git.Runner) error {
	_, err := t.PushCommit(ctx, g, t.Tip(ctx, g), Target{Remote: "origin", Upstream: "origin", Branch: t.Branch})
	return err
}

// PushCommit sends one of the branch's commits, and nothing else, after its LFS files. It refuses commits that the
// owner's git would not have written, and those that point at a submodule's commit which nobody else can fetch.
func (t Tree) PushCommit(ctx context.Context, g git.Runner, commit string, to Target) (Pushed, error) {
	pushed, err := t.release().push(ctx, g, commit, to)
	if err != nil {
		return Pushed{}, fmt.Errorf("%s was not pushed: %w", to.Branch, err)
	}
	return pushed, nil
}

func (r release) push(ctx context.Context, g git.Runner, commit string, to Target) (Pushed, error) {
	project := r.files.Project
	if commit == "" {
		return Pushed{}, errors.New("the branch is gone")
	}
	if err := Verify(ctx, g, project, r.base, commit); err != nil {
		return Pushed{}, err
	}
	tip, err := r.signBranch(ctx, g, commit)
	if err != nil {
		return Pushed{}, err
	}
	edits, err := editsIn(ctx, g, project, tip, branchesOf(to.Remote, to.Upstream)...)
	if err != nil {
		return Pushed{}, err
	}
	if err := r.requirePublishedSubmodules(ctx, g, tip, edits); err != nil {
		return Pushed{}, err
	}
	over, err := to.head(ctx, g, project)
	if err != nil {
		return Pushed{}, err
	}
	args := []string{"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"}
	if over != "" && !Within(ctx, g, project, over, tip) {
		if !slices.Contains(to.Own, over) || to.Keep != "" && !Within(ctx, g, project, to.Keep, tip) {
			return Pushed{}, ErrOthersPushed
		}
		args = append(args, "--force-with-lease="+refOf(to.Branch)+":"+over)
	}
	if err := r.pushLFS(ctx, g, to.Remote, tip, edits); err != nil {
		return Pushed{}, err
	}
	_, err = g.Run(ctx, project, append(args, "--", to.Remote, tip+":"+refOf(to.Branch))...)
	return Pushed{Head: tip, Over: over}, err
}

// head asks the remote for the branch's commit. It is empty if there is no such branch.
func (to Target) head(ctx context.Context, g git.Runner, project git.Repo) (string, error) {
	address, err := g.Run(ctx, project, "remote", "get-url", "--push", "--", to.Remote)
	if err != nil {
		return "", err
	}
	refs, err := g.Run(ctx, project, "ls-remote", "--", address, refOf(to.Branch))
	for line := range strings.Lines(refs) {
		if commit, isBranch := strings.CutSuffix(strings.TrimSpace(line), "\t"+refOf(to.Branch)); isBranch {
			return commit, err
		}
	}
	return "", err
}

// branchesOf returns the arguments of `git rev-list` for all that some remotes are known to have.
func branchesOf(remotes ...string) []string {
	var args []string
	for _, remote := range remotes {
		args = append(args, "--remotes="+remote)
	}
	return args
}

// Outgoing returns the subjects of the commits that a push of one would publish, newest first and less the merges.
func Outgoing(ctx context.Context, g git.Runner, project git.Repo, commit string, remotes ...string) ([]string, error) {
	return subjects(ctx, g, project, append([]string{commit, "--not"}, branchesOf(remotes...)...)...)
}

// pushLFS does the work of the pre-push hook of Git LFS, as hooks are off. It
// runs in the checkout, so a .lfsconfig in the branch cannot send the files elsewhere.
func (r release) pushLFS(ctx context.Context, g git.Runner, remote, tip string, edits []edit) error {
	filters, err := filtersOf(ctx, g, r.files.Project, Own)
	if err != nil {
		return err
	}
	owners, err := filters.ofPaths(ctx, g, r.files.Project, pathsOf(edits))
	if err != nil {
		return err
	}
	ours, err := filters.ofCommit(ctx, g, tip, pathsOf(edits))
	if err != nil {
		return err
	}
	for _, e := range edits {
		if e.new.isFile() && (owners[e.path] == "lfs" || ours[e.path] == "lfs") {
			if _, err := g.Run(ctx, r.files.Project, "lfs", "push", remote, tip); err != nil {
				return fmt.Errorf("its LFS files could not be sent: %w", err)
			}
			return nil
		}
	}
	return nil
}

// requirePublishedSubmodules fails if tip points a submodule, by one of some edits, at a commit that its remote lacks.
func (r release) requirePublishedSubmodules(ctx context.Context, g git.Runner, tip string, edits []edit) error {
	moves, err := submoduleMoves(ctx, g, r.files.Project, tip, edits)
	if err != nil {
		return err
	}
	for _, move := range moves {
		current, err := resolve(ctx, g, r.files.Project, tip+":"+move.path)
		if err != nil {
			return err
		}
		if current != move.new.id {
			continue
		}
		if err := r.requirePublished(ctx, g, move); err != nil {
			return err
		}
	}
	return nil
}

func (r release) requirePublished(ctx context.Context, g git.Runner, move submoduleMove) error {
	if !move.hasCopy() {
		owners, err := resolve(ctx, g, r.files.Project, r.base+":"+move.path)
		if err != nil || owners == move.new.id {
			return err
		}
		sub, err := submoduleKeeper{r.files}.submoduleFor(ctx, g, move)
		if err != nil {
			return err
		}
		return sub.requireFetched(ctx, g, move)
	}
	published, err := isPublished(ctx, g, move.checkout, move.new.id)
	if err != nil {
		return fmt.Errorf("cannot tell whether others can fetch the commit of the submodule %s: %w", move.path, err)
	}
	if !published {
		return fmt.Errorf("nobody else can fetch its commit of the submodule %s; push that first, with `git -C %q push --recurse-submodules=check origin %s:%s`",
			move.path, move.checkout.Dir, move.new.id, refOf(r.branch))
	}
	return nil
}

// isPublished reports whether a repository's origin has a commit. It fetches if that is not already known.
func isPublished(ctx context.Context, g git.Runner, repo git.Repo, commit string) (bool, error) {
	known, err := onRemoteBranch(ctx, g, repo, commit)
	if err != nil || known {
		return known, err
	}
	refs, err := g.Run(ctx, repo, "ls-remote", "origin")
	if err != nil || strings.Contains(refs, commit) {
		return err == nil, err
	}
	if _, err := g.Run(ctx, repo, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "origin"); err != nil {
		return false, err
	}
	return onRemoteBranch(ctx, g, repo, commit)
}
