package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// Conflict is the files in which two commits cannot both be had.
type Conflict []string

func (c Conflict) Error() string { return "they conflict in " + strings.Join(c, ", ") }

// Join returns a commit that has the work of two, and touches no tree or branch.
// With a Conflict it is one whose files have the marks of that. It needs git 2.38.
func Join(ctx context.Context, g git.Runner, project git.Repo, ours, theirs, message string) (string, error) {
	if Within(ctx, g, project, theirs, ours) {
		return ours, nil
	}
	if Within(ctx, g, project, ours, theirs) {
		return theirs, nil
	}
	// With conflicts git fails, but still names the merged tree, and then the files.
	out, err := g.List(ctx, project, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	if len(out) == 0 {
		return "", err
	}
	commit, err := g.Run(ctx, project, "commit-tree", out[0], "-p", ours, "-p", theirs, "-m", message)
	if err == nil && len(out) > 1 {
		return commit, Conflict(out[1:])
	}
	return commit, err
}

// Landing is what a merge did to the owner's checkout.
type Landing struct {
	// Onto is the branch that has the work now.
	Onto string
	// Submodules were moved to commits that their remotes are not known to have.
	Submodules []string
	// Empty is the folders of new or moved submodules, and LeftOver those that moved or removed ones had.
	Empty, LeftOver []string
	// Unfinished is why some of the checkout's files do not yet match Onto. Nothing is lost by that.
	Unfinished error
}

// Merge takes the branch into the one that the project has checked out. The merge
// is worked out and checked apart from the checkout, and then taken as a
// fast-forward. So an error means that nothing there has changed.
func (t Tree) Merge(ctx context.Context, g git.Runner) (Landing, error) {
	onto, err := currentBranch(ctx, g, t.Project)
	if err != nil {
		return Landing{}, err
	}
	if onto == "" {
		return Landing{}, errors.New("your checkout is on no branch; switch to the one to land on")
	}
	if err := t.requireBaseIn(ctx, g, onto); err != nil {
		return Landing{}, err
	}
	return t.MergeInto(ctx, g, onto)
}

// MergeInto is Merge for a branch that need not be the one checked out.
func (t Tree) MergeInto(ctx context.Context, g git.Runner, onto string) (Landing, error) {
	landing, err := t.mergeInto(ctx, g, Bare(t.Project, onto, ""))
	files, conflicts := errors.AsType[Conflict](err)
	if conflicts {
		return Landing{}, fmt.Errorf("%s conflicts with %s in %s; nothing was changed. Settle it with `git merge %[1]s`", t.Branch, onto, strings.Join(files, ", "))
	}
	if err != nil {
		return Landing{}, fmt.Errorf("%s was not merged into %s, and nothing was changed: %w", t.Branch, onto, err)
	}
	return landing, nil
}

func (t Tree) mergeInto(ctx context.Context, g git.Runner, onto Tree) (Landing, error) {
	head, err := g.Run(ctx, t.Project, "rev-parse", "--verify", onto.ref())
	if err != nil {
		return Landing{}, err
	}
	merged, err := t.mergeCommit(ctx, g, head)
	if err != nil {
		return Landing{}, err
	}
	unpublished, err := t.keepSubmoduleCommits(ctx, g, head, merged)
	if err != nil {
		return Landing{}, err
	}
	landing := Landing{Onto: onto.Branch, Submodules: unpublished}
	current, err := currentBranch(ctx, g, t.Project)
	if err != nil {
		return Landing{}, err
	}
	scratch, err := newScratch(t.Project)
	if err != nil {
		return Landing{}, err
	}
	defer os.RemoveAll(scratch)
	if current != onto.Branch {
		if _, err := checkUpdate(ctx, g, t.Project, head, merged, scratch); err != nil {
			return Landing{}, err
		}
		return landing, onto.Point(ctx, g, merged)
	}
	update, err := planUpdate(ctx, g, t.Project, head, merged, scratch)
	if err != nil {
		return Landing{}, err
	}
	if _, err := g.Run(ctx, t.Project, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", merged); err != nil {
		return Landing{}, err
	}
	landing.Unfinished = update.finish(context.WithoutCancel(ctx), g)
	landing.Empty, landing.LeftOver = update.submoduleFolders()
	return landing, nil
}

// scratchFolder is where a landing restores files, which may be secrets. It is
// within the common git directory, and hidden from lent turns.
const scratchFolder = "teamroom-landing"

func newScratch(project git.Repo) (string, error) {
	_, common := git.Checkout(project.Dir)
	if common == "" {
		common = project.GitDir
	}
	parent := filepath.Join(common, scratchFolder)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "landing")
}

// releasable returns the branch's commit once it is fit to become the owner's: verified, and signed if they sign.
func (t Tree) releasable(ctx context.Context, g git.Runner) (string, error) {
	tip, err := resolve(ctx, g, t.Project, t.ref())
	if err != nil {
		return "", err
	}
	if tip == "" {
		return "", errors.New("the branch is gone")
	}
	if err := Verify(ctx, g, t.Project, t.Base, tip); err != nil {
		return "", err
	}
	return t.signBranch(ctx, g, tip)
}

// mergeCommit returns a commit that has the branch's work and that of head.
func (t Tree) mergeCommit(ctx context.Context, g git.Runner, head string) (string, error) {
	tip, err := t.releasable(ctx, g)
	if err != nil {
		return "", err
	}
	merged, err := Join(ctx, g, t.Project, head, tip, "Merge branch '"+t.Branch+"'")
	if err != nil || merged == head || merged == tip {
		return merged, err
	}
	config, err := g.Config(ctx, t.Project)
	if err != nil || !config.Bool("commit.gpgsign") {
		return merged, err
	}
	c, err := readCommit(ctx, g, t.Project, merged)
	if err != nil {
		return "", err
	}
	return (&signer{g: g, repo: t.Project, wanted: true}).write(ctx, c)
}

// keepSubmoduleCommits makes sure that every submodule commit which the history
// from base to tip points at will outlast the tree. It returns the submodules whose
// remotes are not known to have theirs.
func (t Tree) keepSubmoduleCommits(ctx context.Context, g git.Runner, base, tip string) (unpublished []string, err error) {
	edits, err := editsIn(ctx, g, t.Project, tip, base, "--remotes")
	if err != nil {
		return nil, err
	}
	moves, err := submoduleMoves(ctx, g, t.Project, tip, edits)
	if err != nil || len(moves) == 0 {
		return nil, err
	}
	for _, move := range moves {
		sub, err := t.submoduleFor(ctx, g, move)
		if err != nil {
			return nil, err
		}
		inner, err := sub.keepCommit(ctx, g, move)
		if err != nil {
			return nil, err
		}
		unpublished = append(unpublished, inner...)
	}
	slices.Sort(unpublished)
	return slices.Compact(unpublished), nil
}

// submoduleFor returns the tree's submodule that a move is about. Where the tree has none, it is a bare one.
func (t Tree) submoduleFor(ctx context.Context, g git.Runner, move submoduleMove) (Tree, error) {
	bare := Bare(move.checkout, "", "")
	if t.isBare() {
		return bare, nil
	}
	submodules, err := t.filledSubmodules(ctx, g)
	sub, filled := submodules[move.path]
	if !filled {
		return bare, err
	}
	return sub, nil
}

// keepCommit is keepSubmoduleCommits for one move of the submodule t.
func (t Tree) keepCommit(ctx context.Context, g git.Runner, move submoduleMove) (unpublished []string, err error) {
	commit := move.new.id
	if !move.hasCopy() {
		return nil, t.requireFetched(ctx, g, move)
	}
	if !move.isKnown && !Has(ctx, g, t.Repo, commit) {
		return nil, fmt.Errorf("it points the submodule %s at the commit %.12s, which your copy of that lacks; fetch it there from whoever made it, and try again", move.path, commit)
	}
	if err := save(ctx, g, t.Repo, move.checkout, commit); err != nil {
		return nil, err
	}
	inner, err := t.keepSubmoduleCommits(ctx, g, move.old.id, commit)
	if err != nil {
		return nil, err
	}
	unpublished = under(move.path, inner)
	published, err := onRemoteBranch(ctx, g, move.checkout, commit)
	if !published {
		unpublished = append(unpublished, move.path)
	}
	return unpublished, err
}

// requireFetched fails unless the submodule t, of which the checkout has no copy, got a move's commit from its remote.
func (t Tree) requireFetched(ctx context.Context, g git.Runner, move submoduleMove) error {
	if !t.isBare() {
		fetched, err := onRemoteBranch(ctx, g, t.Repo, move.new.id)
		if err != nil || fetched {
			return err
		}
	}
	return fmt.Errorf("it points the submodule %s at the commit %.12s, which your checkout has nowhere to keep; run `git submodule update --init --recursive` there, and try again", move.path, move.new.id)
}
