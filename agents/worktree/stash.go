package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// All worktrees of a repository share one stash. On a clean tree `git stash` saves
// nothing, so an agent's `git stash pop` takes the owner's newest entry. No hook can stop that.

// stash is an entry of the repository's stash.
type stash struct{ Commit, Subject string }

var stashedByAgent = regexp.MustCompile(`^(WIP on|On) teamroom[/-]`)

// ownersStashes returns the entries that no agent made, newest first.
func (t Tree) ownersStashes(ctx context.Context, g git.Runner) ([]stash, error) {
	list, err := g.Run(ctx, t.Repo, "log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %gs", "refs/stash", "--")
	var stashes []stash
	for line := range strings.Lines(list) {
		commit, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !stashedByAgent.MatchString(subject) {
			stashes = append(stashes, stash{commit, subject})
		}
	}
	return stashes, err
}

// restoreStashes puts back the owner's entries that left the stash during the turn, unless they went to the owner's checkout.
func (c *committing) restoreStashes(ctx context.Context) error {
	refs, err := c.readSharedRefs()
	if err != nil || len(refs.Stashes) == 0 {
		return err
	}
	now, err := c.ownersStashes(ctx, c.g)
	if err != nil {
		return err
	}
	for _, s := range slices.Backward(refs.Stashes) {
		if slices.Contains(now, s) {
			continue
		}
		owners, err := c.wentToOwner(ctx, s)
		if err != nil {
			return err
		}
		if owners {
			continue
		}
		if _, err := c.g.Run(ctx, c.Repo, "stash", "store", "--quiet", "--message="+s.Subject, s.Commit); err != nil {
			return err
		}
		refs.Taken = append(refs.Taken, s.Commit)
		c.report.StashRestored = true
	}
	refs.Stashes = nil
	return c.writeSharedRefs(refs)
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
func (c *committing) wentToOwner(ctx context.Context, s stash) (bool, error) {
	tracked, others, err := stashedEdits(ctx, c.g, c.Repo, s.Commit)
	if err != nil {
		return false, err
	}
	checkout := Bare(c.Project, "", "")
	if slices.ContainsFunc(others, func(e edit) bool { return !exists(checkout.path(e.path)) }) {
		return false, nil
	}
	if len(tracked) == 0 {
		return true, nil
	}
	patch, err := c.g.Read(ctx, c.Repo, math.MaxInt, "diff-tree", "--patch", "--binary", s.Commit+"^1", s.Commit)
	if err != nil {
		return false, err
	}
	_, err = c.filters.runner(c.g).Fed(bytes.NewReader(patch)).Run(ctx, c.Project, "apply", "--check", "--reverse")
	return err == nil, ctx.Err()
}

// withdrawStashes takes the changes of the owner's entries that the agent took out of the
// index, the files and the agent's own commits. It returns the branch's commit.
func (c *committing) withdrawStashes(ctx context.Context, tip string) (string, error) {
	refs, err := c.readSharedRefs()
	if err != nil || len(refs.Taken) == 0 {
		return tip, err
	}
	since := c.since(ctx, tip)
	if since != tip {
		if err := c.squash(ctx, tip, since); err != nil {
			return "", err
		}
		tip = since
	}
	for _, commit := range refs.Taken {
		if err := c.withdrawStash(ctx, tip, commit); err != nil {
			return "", err
		}
	}
	return tip, nil
}

func (c *committing) withdrawStash(ctx context.Context, tip, stash string) error {
	files, err := c.filters.runner(c.g).Run(ctx, c.Repo, "write-tree")
	if err != nil {
		return err
	}
	work, err := c.g.Run(ctx, c.Repo, "commit-tree", files, "-p", tip, "-m", "The agent's work, with the owner's stash")
	if err != nil {
		return err
	}
	entries, mixed, err := c.entriesWithout(ctx, tip, work, stash)
	if err != nil || len(entries) == 0 {
		return err
	}
	if len(mixed) > 0 {
		if err := pin(ctx, c.g, c.Repo, work); err != nil {
			return err
		}
		c.report.Aside = append(c.report.Aside, fmt.Sprintf("commit %.12s (its edits to %s, made on top of the owner's stash)", work, nameSome(mixed)))
	}
	var wanted string
	err = withIndexOf(ctx, c.g, c.Repo, work, func(g git.Runner) error {
		if err := setEntries(ctx, g, c.Repo, entries); err != nil {
			return err
		}
		wanted, err = g.Run(ctx, c.Repo, "write-tree")
		return err
	})
	if err != nil {
		return err
	}
	if err := c.writeFiles(ctx, c.g, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return err
	}
	return c.writeFiles(ctx, c.g, "read-tree", "-m", "-u", work, wanted)
}

// entriesWithout returns what the files that changed from tip to work are without a stash
// entry's changes. mixed is those whose other changes cannot be told apart, and so go too.
func (c *committing) entriesWithout(ctx context.Context, tip, work, stash string) (entries map[string]entry, mixed []string, err error) {
	undone, err := replay(ctx, c.g, c.Repo, work, stash, stash+"^1")
	conflicts, conflicted := errors.AsType[Conflict](err)
	if err != nil && !conflicted {
		return nil, nil, err
	}
	undoing, err := diffTree(ctx, c.g, c.Repo, work, undone)
	if err != nil {
		return nil, nil, err
	}
	_, others, err := stashedEdits(ctx, c.g, c.Repo, stash)
	if err != nil {
		return nil, nil, err
	}
	changed, err := diffTree(ctx, c.g, c.Repo, tip, work)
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
