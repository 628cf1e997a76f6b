package worktree

import (
	"context"
	"slices"
	"strings"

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
	// StashApplied says that the agent applied entries of the owner's stash, or tried to. Their changes are not work.
	StashApplied bool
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

// committer makes one commit of a tree or a submodule. It runs each check in turn, and alone moves the branch back.
type committer struct {
	g     git.Runner
	files Files
	// branch and base are empty for a submodule.
	branch, base string
	stager       stager
	scanner      secretScanner
	stashes      stashGuard
	filters      filters
	message      string
	start        Start
	report       Report
	// merged is further parents for the commit.
	merged []string
	// heldBack is submodules' entries that are not committed, but go back in the index for the next commit to try.
	heldBack map[string]entry
}

// Commit puts what has changed in the tree and its submodules on its branch. It
// moves that branch alone, whichever the agent left checked out. A file that is
// as it was at the start is no part of the work. It may fail with Unfinished.
// If the message's first line is empty, a subject is written from the change.
func (t Tree) Commit(ctx context.Context, g git.Runner, message string, start Start) (Report, error) {
	return commitFiles(ctx, g, t.Files(), t.Branch, t.Base, message, start)
}

// commitFiles is Commit for a tree or a submodule.
func commitFiles(ctx context.Context, g git.Runner, files Files, branch, base, message string, start Start) (Report, error) {
	filters, err := files.filters(ctx, g)
	if err != nil {
		return Report{}, err
	}
	c := &committer{g: g, files: files, branch: branch, base: base, filters: filters, message: message, start: start}
	c.heldBack = map[string]entry{}
	c.stager = stager{g: g, files: files, filters: filters, given: start.Given, before: start.Before, report: &c.report}
	c.scanner = secretScanner{g: g, files: files, filters: filters, secrets: start.Secrets}
	c.stashes = stashGuard{g: g, files: files, filters: filters, report: &c.report}
	err = c.run(ctx)
	return c.report, err
}

// prepare leaves the tree on its branch, with no commit there that must not be published, and returns the branch's commit.
func (c *committer) prepare(ctx context.Context) (string, error) {
	if !exists(c.files.path(".git")) {
		restored, err := c.files.restoreFiles(ctx, c.g)
		if err != nil {
			return "", err
		}
		c.report.Restored = restored
	}
	if err := c.stashes.restore(ctx); err != nil {
		return "", err
	}
	if err := (View{c.files, c.branch}).requireFinished(); err != nil {
		return "", err
	}
	if err := (conflictCheck{c.g, c.files}).requireFinished(ctx); err != nil {
		return "", err
	}
	back := &branchReturn{g: c.g, files: c.files, branch: c.branch}
	tip, err := back.run(ctx, c.start.Commit)
	c.report.EndedOn = back.endedOn
	if err != nil {
		return "", err
	}
	if err := c.noteWorkPutAside(ctx); err != nil {
		return "", err
	}
	tip, err = c.squashIfUnfiltered(ctx, tip)
	if err != nil {
		return "", err
	}
	return c.squashIfSecret(ctx, tip)
}

func (c *committer) run(ctx context.Context) error {
	tip, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	links, err := c.files.scanIndex(ctx, c.g)
	if err != nil {
		return err
	}
	differences, err := c.files.status(ctx, c.g, c.filters)
	if err != nil {
		return err
	}
	committed, err := c.stageSubmodules(ctx, links, differences)
	if err != nil {
		return err
	}
	if err := c.stager.stageFiles(ctx, differences); err != nil {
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
	return setEntries(ctx, c.g, c.files.Repo, c.heldBack)
}

// squashIfUnfiltered takes the agent's own commits off the branch if they got
// round a filter, so that their files are stored again. It returns the branch's commit.
func (c *committer) squashIfUnfiltered(ctx context.Context, tip string) (string, error) {
	since := c.start.Commit
	if since == "" || since == tip {
		return tip, nil
	}
	owners, err := c.mergeSource(ctx)
	if err != nil {
		return "", err
	}
	edits, err := editsIn(ctx, c.g, c.files.Repo, tip, since, owners, "--remotes")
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

// mergeSource returns the owner's commit that an agent in the tree would merge. A lent one sees only the default branch.
func (c *committer) mergeSource(ctx context.Context) (string, error) {
	if c.files.Access == Own || c.branch == "" {
		return resolve(ctx, c.g, c.files.Project, "HEAD")
	}
	return startingPoint(ctx, c.g, c.files.Project, Lent)
}

// squash moves the branch from tip back to since. The index and the files stay as they are.
func (c *committer) squash(ctx context.Context, tip, since string) error {
	owners, err := resolve(ctx, c.g, c.files.Project, "HEAD")
	if err != nil {
		return err
	}
	// What the agent merged from the owner's branch stays merged.
	shared, err := c.g.Run(ctx, c.files.Repo, "merge-base", tip, owners)
	if err == nil && !Within(ctx, c.g, c.files.Repo, shared, since) && !slices.Contains(c.merged, shared) {
		c.merged = append(c.merged, shared)
	}
	_, err = c.g.Run(ctx, c.files.Repo, "update-ref", refOf(c.branch), since, tip)
	return err
}

func (c *committer) mayBeUnfiltered(ctx context.Context, edits []edit) (bool, error) {
	paths, err := unfiltered(ctx, c.g, c.files.Project, c.files.Repo, edits)
	if err != nil || len(paths) > 0 {
		return true, err
	}
	ours, err := c.filters.ofPaths(ctx, c.g, c.files.Repo, pathsOf(edits))
	if err != nil {
		return false, err
	}
	// A lent turn's git has not all of the filters, and keeps LFS content where the owner's does not look.
	if c.files.Access == Lent && len(ours) > 0 {
		return true, nil
	}
	owners, err := c.filters.ofPaths(ctx, c.g, c.files.Project, pathsOf(edits))
	for _, name := range owners {
		// What an unknown filter stores cannot always be told from what it restores.
		if mayDecrypt(c.filters.byName[name]) && !isGitCrypt(name) {
			return true, nil
		}
	}
	return false, err
}

// commitIndex commits the index on top of tip, if it differs or a merge is under way.
func (c *committer) commitIndex(ctx context.Context, tip string) error {
	merging, err := resolve(ctx, c.g, c.files.Repo, "MERGE_HEAD")
	if err != nil {
		return err
	}
	if merging != "" {
		c.merged = append(c.merged, merging)
	}
	files, err := c.filters.runner(c.g).Run(ctx, c.files.Repo, "write-tree")
	if err != nil {
		return err
	}
	before, err := resolve(ctx, c.g, c.files.Repo, tip+"^{tree}")
	if err != nil || files == before && len(c.merged) == 0 {
		return err
	}
	message, err := c.messageFor(ctx, tip, files)
	if err != nil {
		return err
	}
	args := []string{"commit-tree", files, "-m", message, "-p", tip}
	for _, parent := range c.merged {
		args = append(args, "-p", parent)
	}
	commit, err := c.g.WithUserOf(c.filters.config).Run(ctx, c.files.Repo, args...)
	if err != nil {
		return err
	}
	if _, err := c.g.Run(ctx, c.files.Repo, "update-ref", refOf(c.branch), commit, tip); err != nil || merging == "" {
		return err
	}
	_, err = c.g.Run(ctx, c.files.Repo, "merge", "--quit")
	return err
}
