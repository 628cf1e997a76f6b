package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
)

// Start is how a tree was before the work that is to be committed.
type Start struct {
	// Commit is where the branch was, if that is known.
	Commit string
	// Given is what was loose once the tree was set up, and Before what was loose as the work began.
	Given, Before Loose
	// Checked, if the branch has it, is the newest commit that is known to bring no secret.
	Checked string
	// Secrets finds them, and Released is the paths that are committed whatever they have.
	Secrets  text.Secrets
	Released []string
}

// within returns the part that is about a submodule's files, with paths from there.
func (s Start) within(folder string) Start {
	part := Start{Given: s.Given.within(folder), Before: s.Before.within(folder), Secrets: s.Secrets}
	for _, path := range s.Released {
		rest, inside := strings.CutPrefix(path, folder+"/")
		if inside {
			part.Released = append(part.Released, rest)
		}
	}
	return part
}

// Report is what a commit left out of the work, or altered. Nothing that it names is deleted, but for Removed.
type Report struct {
	// Ignored is new or changed, and ignored by the tree or the owner's checkout.
	Ignored []string
	// Repositories are within the tree, but are not its submodules.
	Repositories []string
	// Filtered files changed, but cannot be stored through their filter: it is withheld, or the tree drops it.
	Filtered []string
	// Submodules changed, but the checkout has no copy to keep their commits in.
	Submodules []string
	// Held files would bring a secret into the project.
	Held []string
	// Aside is the stashes and commits that the agent made off the branch. They are in the repository.
	Aside []string
	// Squashed says that the agent's own commits were replaced by one, to store their files through the filters.
	Squashed bool
	// SquashedSecret says that they were replaced because they had a secret.
	SquashedSecret bool
	// Restored says that the tree's folder was deleted or emptied, and its files were written again.
	Restored bool
	// EndedOn is the other branch or commit that the agent left checked out. Only what it changed there was taken.
	EndedOn string
	// Branches is the repository's other branches that the agent made or committed to.
	Branches []string
	// Decrypted files have the content of an encrypted one, at a path that is not encrypted.
	Decrypted []string
	// StashRestored says that entries of the owner's left the stash and were put back. Their changes are not work.
	StashRestored bool
	// Removed is the empty files that were deleted, as a sandbox leaves such files.
	Removed []string
}

// Incomplete returns the paths without which the branch is not the work that was done.
func (r Report) Incomplete() []string { return slices.Concat(r.Filtered, r.Decrypted, r.Submodules) }

func (r *Report) add(folder string, inner Report) {
	r.Ignored = append(r.Ignored, under(folder, inner.Ignored)...)
	r.Repositories = append(r.Repositories, under(folder, inner.Repositories)...)
	r.Removed = append(r.Removed, under(folder, inner.Removed)...)
	r.Decrypted = append(r.Decrypted, under(folder, inner.Decrypted)...)
	r.Filtered = append(r.Filtered, under(folder, inner.Filtered)...)
	r.Submodules = append(r.Submodules, under(folder, inner.Submodules)...)
	r.Held = append(r.Held, under(folder, inner.Held)...)
	for _, name := range inner.Aside {
		r.Aside = append(r.Aside, name+" in "+folder)
	}
	r.Squashed = r.Squashed || inner.Squashed
	r.SquashedSecret = r.SquashedSecret || inner.SquashedSecret
	r.Restored = r.Restored || inner.Restored
}

// ClearLocks removes the locks on the tree's indexes that an agent's git left as it was killed.
// It first gives a git that is still running, such as an editor's, a moment to finish.
func (t Tree) ClearLocks() error {
	dirs, err := moduleDirs(t.GitDir)
	if err != nil {
		return err
	}
	for _, dir := range append(dirs, t.GitDir) {
		lock := filepath.Join(dir, "index.lock")
		taken := changeTime(lock)
		if taken == 0 {
			continue
		}
		time.Sleep(min(time.Until(time.Unix(0, taken).Add(lockGrace)), lockGrace))
		if changeTime(lock) != taken {
			continue
		}
		if err := os.Remove(lock); err != nil {
			return err
		}
	}
	return nil
}

const lockGrace = 2 * time.Second

// committing is one call of Commit.
type committing struct {
	Tree
	g       git.Runner
	filters filters
	message string
	start   Start
	report  Report
	// merged is further parents for the commit.
	merged []string
	// heldBack is submodules' entries that are not committed, but go back in the index for the next commit to try.
	heldBack map[string]entry
}

// Commit puts what has changed in the tree and its submodules on its branch. It
// moves that branch alone, whichever the agent left checked out. A file that is
// as it was at the start is no part of the work. It may fail with Unfinished.
func (t Tree) Commit(ctx context.Context, g git.Runner, message string, start Start) (Report, error) {
	filters, err := t.filters(ctx, g)
	if err != nil {
		return Report{}, err
	}
	c := &committing{Tree: t, g: g, filters: filters, message: message, start: start, heldBack: map[string]entry{}}
	err = c.run(ctx)
	return c.report, err
}

func (c *committing) run(ctx context.Context) error {
	if !exists(c.path(".git")) {
		restored, err := c.restoreFiles(ctx, c.g)
		if err != nil {
			return err
		}
		c.report.Restored = restored
	}
	if err := c.restoreStashes(ctx); err != nil {
		return err
	}
	if err := c.requireViewFinished(); err != nil {
		return err
	}
	if err := c.requireFinished(ctx, c.g); err != nil {
		return err
	}
	tip, err := c.returnToBranch(ctx)
	if err != nil {
		return err
	}
	if err := c.noteWorkPutAside(ctx); err != nil {
		return err
	}
	tip, err = c.squashIfUnfiltered(ctx, tip)
	if err != nil {
		return err
	}
	tip, err = c.squashIfSecret(ctx, tip)
	if err != nil {
		return err
	}
	links, err := c.scanIndex(ctx, c.g)
	if err != nil {
		return err
	}
	differences, err := c.status(ctx, c.g, c.filters)
	if err != nil {
		return err
	}
	committed, err := c.stageSubmodules(ctx, links, differences)
	if err != nil {
		return err
	}
	if err := c.stageFiles(ctx, differences); err != nil {
		return err
	}
	tip, err = c.withdrawStashes(ctx, tip)
	if err != nil {
		return err
	}
	tip, err = c.holdDecrypted(ctx, tip)
	if err != nil {
		return err
	}
	if err := c.holdSecrets(ctx, tip); err != nil {
		return err
	}
	if err := c.commitIndex(ctx, tip); err != nil {
		return err
	}
	for _, sub := range committed {
		if err := sub.markRecorded(ctx, c.g); err != nil {
			return err
		}
	}
	if err := c.endTurn(ctx); err != nil {
		return err
	}
	return setEntries(ctx, c.g, c.Repo, c.heldBack)
}

// returnToBranch checks the tree's branch out, with the agent's changes, and returns its commit.
func (c *committing) returnToBranch(ctx context.Context) (string, error) {
	tip, err := resolve(ctx, c.g, c.Repo, c.ref())
	if err != nil || c.Branch == "" {
		return tip, err
	}
	if tip == "" && c.start.Commit == "" {
		return "", fmt.Errorf("the branch %s is gone", c.Branch)
	}
	if tip == "" {
		tip = c.start.Commit
		if _, err := c.g.Run(ctx, c.Repo, "update-ref", c.ref(), tip); err != nil {
			return "", err
		}
	}
	tip, err = c.bringWorkBack(ctx, tip)
	if err != nil {
		return "", err
	}
	_, err = c.g.Run(ctx, c.Repo, "symbolic-ref", "HEAD", c.ref())
	return tip, err
}

// squashIfUnfiltered takes the agent's own commits off the branch if they got
// round a filter, so that their files are stored again. It returns the branch's commit.
func (c *committing) squashIfUnfiltered(ctx context.Context, tip string) (string, error) {
	since := c.start.Commit
	if since == "" || since == tip {
		return tip, nil
	}
	owners, err := c.mergeSource(ctx, c.g)
	if err != nil {
		return "", err
	}
	edits, err := editsIn(ctx, c.g, c.Repo, tip, since, owners, "--remotes")
	if err != nil {
		return "", err
	}
	suspect, err := c.mayBeUnfiltered(ctx, edits)
	if err != nil || !suspect {
		return tip, err
	}
	c.report.Squashed = true
	return since, c.squash(ctx, tip, since)
}

// squash moves the branch from tip back to since. The index and the files stay as they are.
func (c *committing) squash(ctx context.Context, tip, since string) error {
	owners, err := resolve(ctx, c.g, c.Project, "HEAD")
	if err != nil {
		return err
	}
	// What the agent merged from the owner's branch stays merged.
	shared, err := c.g.Run(ctx, c.Repo, "merge-base", tip, owners)
	if err == nil && !Within(ctx, c.g, c.Repo, shared, since) && !slices.Contains(c.merged, shared) {
		c.merged = append(c.merged, shared)
	}
	_, err = c.g.Run(ctx, c.Repo, "update-ref", c.ref(), since, tip)
	return err
}

func (c *committing) mayBeUnfiltered(ctx context.Context, edits []edit) (bool, error) {
	paths, err := unfiltered(ctx, c.g, c.Project, c.Repo, edits)
	if err != nil || len(paths) > 0 {
		return true, err
	}
	ours, err := c.filters.ofPaths(ctx, c.g, c.Repo, pathsOf(edits))
	if err != nil {
		return false, err
	}
	// A lent turn's git has not all of the filters, and keeps LFS content where the owner's does not look.
	if c.Access == Lent && len(ours) > 0 {
		return true, nil
	}
	owners, err := c.filters.ofPaths(ctx, c.g, c.Project, pathsOf(edits))
	for _, name := range owners {
		// What an unknown filter stores cannot always be told from what it restores.
		if mayDecrypt(c.filters.byName[name]) && !isGitCrypt(name) {
			return true, nil
		}
	}
	return false, err
}

// commitIndex commits the index on top of tip, if it differs or a merge is under way.
func (c *committing) commitIndex(ctx context.Context, tip string) error {
	merging, err := resolve(ctx, c.g, c.Repo, "MERGE_HEAD")
	if err != nil {
		return err
	}
	if merging != "" {
		c.merged = append(c.merged, merging)
	}
	files, err := c.filters.runner(c.g).Run(ctx, c.Repo, "write-tree")
	if err != nil {
		return err
	}
	before, err := resolve(ctx, c.g, c.Repo, tip+"^{tree}")
	if err != nil || files == before && len(c.merged) == 0 {
		return err
	}
	args := []string{"commit-tree", files, "-m", c.message, "-p", tip}
	for _, parent := range c.merged {
		args = append(args, "-p", parent)
	}
	commit, err := c.g.WithUserOf(c.filters.config).Run(ctx, c.Repo, args...)
	if err != nil {
		return err
	}
	if _, err := c.g.Run(ctx, c.Repo, "update-ref", c.ref(), commit, tip); err != nil || merging == "" {
		return err
	}
	_, err = c.g.Run(ctx, c.Repo, "merge", "--quit")
	return err
}
