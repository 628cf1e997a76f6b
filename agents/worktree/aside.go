package worktree

import (
	"context"
	"fmt"
	"strings"

	"teamroom/internal/base/git"
)

// noteWorkPutAside reports what the agent left in a stash, or in commits that it switched away from.
func (c *committer) noteWorkPutAside(ctx context.Context) error {
	if err := c.noteStashes(ctx); err != nil {
		return err
	}
	commits, err := switchedFrom(ctx, c.g, c.files.Repo)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		if Within(ctx, c.g, c.files.Repo, commit, refOf(c.branch)) {
			continue
		}
		if err := c.saveStray(ctx, commit); err != nil {
			return err
		}
	}
	return nil
}

// switchedFrom returns the commits that were made in a work tree just before it switched to another.
func switchedFrom(ctx context.Context, g git.Runner, repo git.Repo) ([]string, error) {
	log, err := g.Run(ctx, repo, "log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %gs", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	// The log is newest first, so the entry after a switch is where HEAD was until then.
	var commits []string
	switched := false
	for line := range strings.Lines(log) {
		commit, action, _ := strings.Cut(line, " ")
		if switched && strings.HasPrefix(action, "commit") {
			commits = append(commits, commit)
		}
		switched = strings.HasPrefix(action, "checkout: moving")
	}
	return commits, nil
}

// saveStray keeps a commit that may be known only to the tree's reflog, and reports it the first time.
func (c *committer) saveStray(ctx context.Context, commit string) error {
	saved, err := resolve(ctx, c.g, c.files.Project, savedRefs+commit)
	if err != nil || saved != "" {
		return err
	}
	c.report.Aside = append(c.report.Aside, fmt.Sprintf("commit %.12s", commit))
	return save(ctx, c.g, c.files.Repo, c.files.Project, commit)
}

func (c *committer) noteStashes(ctx context.Context) error {
	list, err := c.g.Run(ctx, c.files.Repo,
		"log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%gd %gs", "refs/stash", "--")
	if err != nil {
		return err
	}
	for line := range strings.Lines(list) {
		name, subject, _ := strings.Cut(line, " ")
		// A submodule's stash is its own. The project's is shared with the owner.
		if c.branch == "" || strings.HasPrefix(subject, "WIP on "+c.branch+":") || strings.HasPrefix(subject, "On "+c.branch+":") {
			c.report.Aside = append(c.report.Aside, name)
		}
	}
	return nil
}
