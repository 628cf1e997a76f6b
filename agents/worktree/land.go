package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"teamroom/internal/base/git"
)

// Conflict is the files in which two commits cannot both be had.
type Conflict []string

func (c Conflict) Error() string { return "they conflict in " + c.list() }

func (c Conflict) list() string { return strings.Join(c, ", ") }

// Join returns a commit that has the work of two, and touches no tree or branch.
// With a Conflict it is one whose files have the marks of that.
func Join(ctx context.Context, g git.Runner, project git.Repo, ours, theirs, message string) (string, error) {
	if Within(ctx, g, project, theirs, ours) {
		return ours, nil
	}
	if Within(ctx, g, project, ours, theirs) {
		return theirs, nil
	}
	tree, mergeErr := mergeTrees(ctx, g, project, ours, theirs)
	if tree == "" {
		return "", mergeErr
	}
	commit, err := g.Run(ctx, project, "commit-tree", tree, "-p", ours, "-p", theirs, "-m", message)
	if err != nil {
		return "", err
	}
	return commit, mergeErr
}

// Landing is what a merge did to the owner's checkout.
type Landing struct {
	// Onto is the branch that has the work now, at Commit.
	Onto, Commit string
	// Submodules were moved to commits that their remotes are not known to have.
	Submodules []string
	// Empty is the folders of new or moved submodules, and LeftOver those that moved or removed ones had.
	Empty, LeftOver []string
	// Unfinished is why some of the checkout's files do not yet match Onto. Nothing is lost by that.
	Unfinished error
}

// How says what a landing commits. With the zero value that is a fast-forward, or else a merge.
type How struct {
	// Squash makes one commit of all the work. Its message is by default the branch's SquashMessage.
	Squash bool
	// Message, without Squash, is that of a merge commit, which is then always made.
	Message string
}

// Merge takes the branch into the one that the project has checked out. The merge
// is worked out and checked apart from the checkout, and then taken as a
// fast-forward. So an error means that nothing there has changed.
func (t Tree) Merge(ctx context.Context, g git.Runner, how How) (Landing, error) {
	onto, err := currentBranch(ctx, g, t.Project)
	if err != nil {
		return Landing{}, err
	}
	if onto == "" {
		return Landing{}, errors.New("your checkout is not on a branch; switch to the branch that you want to land on")
	}
	if err := t.requireBaseIn(ctx, g, onto); err != nil {
		return Landing{}, err
	}
	return t.MergeInto(ctx, g, onto, how)
}

// MergeInto is Merge for a branch that need not be the one checked out.
func (t Tree) MergeInto(ctx context.Context, g git.Runner, onto string, how How) (Landing, error) {
	landing, err := t.release().mergeInto(ctx, g, Bare(t.Project, onto, ""), how)
	files, conflicts := errors.AsType[Conflict](err)
	if conflicts {
		return Landing{}, fmt.Errorf("%w. Settle it with `git merge %s`", BranchConflict{Branch: t.Branch, With: onto, Files: files}, t.Branch)
	}
	if err != nil {
		return Landing{}, fmt.Errorf("%s was not merged into %s, and nothing was changed: %w", t.Branch, onto, err)
	}
	return landing, nil
}

// release makes a branch the owner's: it verifies and signs the branch, and then merges or pushes it.
type release struct {
	files        Files
	branch, base string
}

func (t Tree) release() release { return release{files: t.Files(), branch: t.Branch, base: t.Base} }

func (r release) mergeInto(ctx context.Context, g git.Runner, onto Tree, how How) (Landing, error) {
	head, err := g.Run(ctx, r.files.Project, "rev-parse", "--verify", onto.ref())
	if err != nil {
		return Landing{}, err
	}
	merged, err := r.mergeCommit(ctx, g, head, how)
	if err != nil {
		return Landing{}, err
	}
	unpublished, err := submoduleKeeper{r.files}.keepCommits(ctx, g, head, merged)
	if err != nil {
		return Landing{}, err
	}
	landing := Landing{Onto: onto.Branch, Commit: merged, Submodules: unpublished}
	current, err := currentBranch(ctx, g, r.files.Project)
	if err != nil {
		return Landing{}, err
	}
	scratch, err := newScratch(r.files.Project)
	if err != nil {
		return Landing{}, err
	}
	defer os.RemoveAll(scratch)
	if current != onto.Branch {
		if _, err := checkUpdate(ctx, g, r.files.Project, head, merged, scratch); err != nil {
			return Landing{}, err
		}
		return landing, onto.Point(ctx, g, merged)
	}
	update, err := planUpdate(ctx, g, r.files.Project, head, merged, scratch)
	if err != nil {
		return Landing{}, err
	}
	if _, err := g.Run(ctx, r.files.Project, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", merged); err != nil {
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
func (r release) releasable(ctx context.Context, g git.Runner) (string, error) {
	tip, err := resolve(ctx, g, r.files.Project, refOf(r.branch))
	if err != nil {
		return "", err
	}
	if tip == "" {
		return "", errors.New("the branch is gone")
	}
	if err := Verify(ctx, g, r.files.Project, r.base, tip); err != nil {
		return "", err
	}
	return r.signBranch(ctx, g, tip)
}

// mergeCommit returns a commit that has the branch's work and that of head.
func (r release) mergeCommit(ctx context.Context, g git.Runner, head string, how How) (string, error) {
	tip, err := r.releasable(ctx, g)
	if err != nil {
		return "", err
	}
	if how != (How{}) {
		return r.commitAsTold(ctx, g, head, tip, how)
	}
	merged, err := Join(ctx, g, r.files.Project, head, tip, "Merge branch '"+r.branch+"'")
	if err != nil || merged == head || merged == tip {
		return merged, err
	}
	config, err := g.Config(ctx, r.files.Project)
	if err != nil || !config.Bool("commit.gpgsign") {
		return merged, err
	}
	c, err := readCommit(ctx, g, r.files.Project, merged)
	if err != nil {
		return "", err
	}
	return (&signer{g: g, repo: r.files.Project, wanted: true}).write(ctx, c)
}

// commitAsTold returns a new commit on head with the work of tip: a squash, which has the author of that work's first commit, or a merge.
func (r release) commitAsTold(ctx context.Context, g git.Runner, head, tip string, how How) (string, error) {
	project := r.files.Project
	tree, err := mergeTrees(ctx, g, project, head, tip)
	if err != nil {
		return "", err
	}
	before, err := resolve(ctx, g, project, head+"^{tree}")
	if err != nil || tree == before {
		return head, err
	}
	config, err := g.Config(ctx, project)
	if err != nil {
		return "", err
	}
	commit := commitObject{tree: tree, parents: []string{head, tip}, encoding: "UTF-8", message: how.Message}
	owner, err := g.Run(ctx, project, "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return "", err
	}
	commit.author = parseIdentity(owner)
	if how.Squash {
		commit, err = r.squashed(ctx, g, commit)
	}
	if err != nil {
		return "", err
	}
	commit.message = strings.TrimSpace(commit.message) + "\n"
	return (&signer{g: g, repo: project, wanted: config.Bool("commit.gpgsign")}).write(ctx, commit)
}

// squashed returns a merge commit as a squash.
func (r release) squashed(ctx context.Context, g git.Runner, commit commitObject) (commitObject, error) {
	history := History{project: r.files.Project, branch: r.branch, base: r.base}
	commit.parents = commit.parents[:1]
	own, err := history.ownCommits(ctx, g)
	if err == nil && len(own) > 0 {
		var first commitObject
		first, err = readCommit(ctx, g, history.project, own[0])
		commit.author.name = first.author.name
		commit.author.email = first.author.email
	}
	if err == nil && commit.message == "" {
		commit.message, err = history.SquashMessage(ctx, g)
	}
	return commit, err
}
