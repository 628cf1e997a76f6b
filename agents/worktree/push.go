package worktree

import (
	"context"
	"fmt"
	"strings"

	"teamroom/internal/base/git"
)

// Push sends the branch, and no other, to origin under its own name, after its
// LFS files. It refuses commits that the owner's git would not have written, and
// those that point at a submodule's commit which nobody else can fetch.
func (t Tree) Push(ctx context.Context, g git.Runner) error {
	if err := t.release().push(ctx, g); err != nil {
		return fmt.Errorf("%s was not pushed: %w", t.Branch, err)
	}
	return nil
}

func (r release) push(ctx context.Context, g git.Runner) error {
	tip, err := r.releasable(ctx, g)
	if err != nil {
		return err
	}
	edits, err := editsIn(ctx, g, r.files.Project, tip, "--remotes=origin")
	if err != nil {
		return err
	}
	if err := r.requirePublishedSubmodules(ctx, g, tip, edits); err != nil {
		return err
	}
	if err := r.pushLFS(ctx, g, tip, edits); err != nil {
		return err
	}
	_, err = g.Run(ctx, r.files.Project, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "origin", tip+":"+refOf(r.branch))
	return err
}

// pushLFS does the work of the pre-push hook of Git LFS, as hooks are off. It
// runs in the checkout, so a .lfsconfig in the branch cannot send the files elsewhere.
func (r release) pushLFS(ctx context.Context, g git.Runner, tip string, edits []edit) error {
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
			if _, err := g.Run(ctx, r.files.Project, "lfs", "push", "origin", tip); err != nil {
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
