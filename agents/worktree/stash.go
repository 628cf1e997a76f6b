package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
)

// All worktrees of a repository share one stash. On a clean tree `git stash` saves
// nothing, so an agent's `git stash pop` takes the owner's newest entry. No hook can stop that.

// stash is an entry of the repository's stash.
type stash struct{ Commit, Subject string }

var stashedByAgent = lazyregexp.New(`^(WIP on|On) teamroom[/-]`)

// ownersStashes returns the entries that no agent made, newest first.
func ownersStashes(ctx context.Context, g git.Runner, repo git.Repo) ([]stash, error) {
	list, err := g.Run(ctx, repo, "log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %gs", "refs/stash", "--")
	var stashes []stash
	for line := range strings.Lines(list) {
		commit, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !stashedByAgent.MatchString(subject) {
			stashes = append(stashes, stash{commit, subject})
		}
	}
	return stashes, err
}

// stashGuard keeps the owner's stash entries in the stash, and their changes out of the work.
type stashGuard struct {
	g       git.Runner
	files   Files
	filters filters
	// report gets the entries that were put back, and the edits that were put aside.
	report *Report
}

// restore puts back the owner's entries that left the stash during the turn, unless they went to the owner's checkout.
// It notes those and the ones that were applied, so that their changes are withdrawn even if a later turn makes the commit.
func (s stashGuard) restore(ctx context.Context) error {
	if err := takeApplied(s.files.Repo); err != nil {
		return err
	}
	refs, err := readSharedRefs(s.files.Repo)
	if err != nil || len(refs.Stashes) == 0 {
		return err
	}
	now, err := ownersStashes(ctx, s.g, s.files.Repo)
	if err != nil {
		return err
	}
	for _, stashed := range slices.Backward(refs.Stashes) {
		if slices.Contains(now, stashed) {
			continue
		}
		owners, err := s.wentToOwner(ctx, stashed)
		if err != nil {
			return err
		}
		if owners {
			continue
		}
		if _, err := s.g.Run(ctx, s.files.Repo, "stash", "store", "--quiet", "--message="+stashed.Subject, stashed.Commit); err != nil {
			return err
		}
		refs.take(stashed)
		s.report.StashRestored = true
	}
	refs.Stashes = nil
	return writeSharedRefs(s.files.Repo, refs)
}

// stashedEdits returns the changes that a stash entry holds, its untracked files included.
func stashedEdits(ctx context.Context, g git.Runner, repo git.Repo, commit string) (tracked, others []edit, err error) {
	tracked, err = diffTree(ctx, g, repo, commit+"^1", commit)
	if err != nil {
		return nil, nil, err
	}
	third, err := resolve(ctx, g, repo, commit+"^3")
	if err != nil || third == "" {
		return tracked, nil, err
	}
	others, err = diffTree(ctx, g, repo, "--root", "--no-commit-id", third)
	return tracked, others, err
}

// wentToOwner reports whether the owner's checkout has all that an entry holds.
func (s stashGuard) wentToOwner(ctx context.Context, stashed stash) (bool, error) {
	tracked, others, err := stashedEdits(ctx, s.g, s.files.Repo, stashed.Commit)
	if err != nil {
		return false, err
	}
	checkout := checkoutFiles(s.files.Project)
	if slices.ContainsFunc(others, func(e edit) bool { return !exists(checkout.path(e.path)) }) {
		return false, nil
	}
	if len(tracked) == 0 {
		return true, nil
	}
	patch, err := s.g.Read(ctx, s.files.Repo, math.MaxInt, "diff-tree", "--patch", "--binary", stashed.Commit+"^1", stashed.Commit)
	if err != nil {
		return false, err
	}
	_, err = s.filters.runner(s.g).Fed(bytes.NewReader(patch)).Run(ctx, s.files.Project, "apply", "--check", "--reverse")
	return err == nil, ctx.Err()
}

// withdrawStashes takes the changes of the owner's entries that the agent took out of the
// index, the files and the agent's own commits. It returns the branch's commit.
func (c *committer) withdrawStashes(ctx context.Context, tip string) (string, error) {
	refs, err := readSharedRefs(c.files.Repo)
	if err != nil || len(refs.Taken) == 0 {
		return tip, err
	}
	c.report.StashApplied = refs.Applied
	since := c.since(ctx, tip)
	if since != tip {
		if err := c.squash(ctx, tip, since); err != nil {
			return "", err
		}
		tip = since
	}
	for _, commit := range refs.Taken {
		if err := c.stashes.withdraw(ctx, tip, commit); err != nil {
			return "", err
		}
	}
	return tip, nil
}

func (s stashGuard) withdraw(ctx context.Context, tip, stash string) error {
	files, err := s.filters.runner(s.g).Run(ctx, s.files.Repo, "write-tree")
	if err != nil {
		return err
	}
	work, err := s.g.Run(ctx, s.files.Repo, "commit-tree", files, "-p", tip, "-m", "The agent's work, with the owner's stash")
	if err != nil {
		return err
	}
	entries, mixed, err := s.entriesWithout(ctx, tip, work, stash)
	if err != nil || len(entries) == 0 {
		return err
	}
	if len(mixed) > 0 {
		if err := pin(ctx, s.g, s.files.Repo, work); err != nil {
			return err
		}
		aside := fmt.Sprintf("commit %.12s (its edits to %s, made on top of the owner's stash)", work, nameSome(mixed))
		s.report.Aside = append(s.report.Aside, aside)
	}
	var wanted string
	err = withIndexOf(ctx, s.g, s.files.Repo, work, func(g git.Runner) error {
		if err := setEntries(ctx, g, s.files.Repo, entries); err != nil {
			return err
		}
		wanted, err = g.Run(ctx, s.files.Repo, "write-tree")
		return err
	})
	if err != nil {
		return err
	}
	if err := s.files.writeFiles(ctx, s.g, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return err
	}
	return s.files.writeFiles(ctx, s.g, "read-tree", "-m", "-u", work, wanted)
}

// entriesWithout returns what the files that changed from tip to work are without a stash
// entry's changes. mixed is those whose other changes cannot be told apart, and so go too.
func (s stashGuard) entriesWithout(ctx context.Context, tip, work, stash string) (entries map[string]entry, mixed []string, err error) {
	undone, err := replay(ctx, s.g, s.files.Repo, work, stash, stash+"^1")
	conflicts, conflicted := errors.AsType[Conflict](err)
	if err != nil && !conflicted {
		return nil, nil, err
	}
	// Where the entry conflicts with the branch, undoing it would leave the lines of the commit that it was made on.
	_, err = replay(ctx, s.g, s.files.Repo, tip, stash+"^1", stash)
	withBranch, conflicted := errors.AsType[Conflict](err)
	if err != nil && !conflicted {
		return nil, nil, err
	}
	conflicts = append(conflicts, withBranch...)
	undoing, err := diffTree(ctx, s.g, s.files.Repo, work, undone)
	if err != nil {
		return nil, nil, err
	}
	_, others, err := stashedEdits(ctx, s.g, s.files.Repo, stash)
	if err != nil {
		return nil, nil, err
	}
	changed, err := diffTree(ctx, s.g, s.files.Repo, tip, work)
	if err != nil {
		return nil, nil, err
	}
	without, stashed := newEntries(undoing), newEntries(others)
	entries = map[string]entry{}
	for _, e := range changed {
		original, wasUntracked := stashed[e.path]
		clean, wasTracked := without[e.path]
		switch {
		case slices.Contains(conflicts, e.path) || wasUntracked && original != e.new:
			entries[e.path], mixed = e.old, append(mixed, e.path)
		case wasUntracked:
			entries[e.path] = e.old
		case wasTracked:
			entries[e.path] = clean
		}
	}
	return entries, mixed, nil
}

// newEntries returns what some edits leave, by path.
func newEntries(edits []edit) map[string]entry {
	entries := map[string]entry{}
	for _, e := range edits {
		entries[e.path] = e.new
	}
	return entries
}
