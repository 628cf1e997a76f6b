package worktree

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"teamroom/internal/base/git"
)

// stageSubmodules commits the work in each submodule that the index has, and puts
// those commits in the index. It returns the submodules that are recorded so.
func (c *committer) stageSubmodules(ctx context.Context, links map[string]string, differences []difference) ([]submodule, error) {
	if len(links) == 0 {
		return nil, nil
	}
	submodules, err := c.files.submodules(ctx, c.g)
	if err != nil {
		return nil, err
	}
	byPath := map[string]difference{}
	for _, d := range differences {
		byPath[d.path] = d
	}
	entries := map[string]entry{}
	var staged []submodule
	for _, folder := range slices.Sorted(maps.Keys(links)) {
		d, differs := byPath[folder]
		if differs && d.diskMode != modeSubmodule || !hasFiles(c.files.path(folder)) {
			continue // it was removed or replaced, or is empty
		}
		sub, isDeclared := submodules[folder]
		commit := ""
		if isDeclared && sub.canCommit() {
			commit, err = c.commitSubmodule(ctx, folder, sub, links[folder])
			if err != nil {
				return nil, err
			}
		}
		switch {
		case commit != "":
			entries[folder] = entry{modeSubmodule, commit}
			staged = append(staged, sub)
			continue
		case differs && d.head.isAbsent() && !isDeclared:
			c.report.Repositories = append(c.report.Repositories, folder+"/")
		default:
			c.report.Submodules = append(c.report.Submodules, folder)
		}
		if differs {
			entries[folder] = d.head
		}
		if differs && isDeclared && d.index != d.head {
			c.heldBack[folder] = d.index
		}
	}
	return staged, setEntries(ctx, c.g, c.files.Repo, entries)
}

// canCommit reports whether a submodule has a repository, and its folder is no other repository's.
func (s submodule) canCommit() bool {
	return s.hasRepository() && (s.isFilled() || !exists(s.path(".git")))
}

// commitSubmodule commits a submodule's work, and saves it in the checkout's copy.
// It returns the commit to record for it, or "" if its work has nowhere to be kept.
func (c *committer) commitSubmodule(ctx context.Context, folder string, sub submodule, link string) (string, error) {
	stale, err := sub.follow(ctx, c.g, link)
	if err != nil {
		return "", err
	}
	start := c.start.within(folder)
	if stale || sub.uncopied {
		edited, err := sub.hasEdits(ctx, c.g, start.Given)
		if err != nil || edited {
			return "", err
		}
		if stale {
			return link, nil
		}
		return sub.fetchedHead(ctx, c.g, link)
	}
	start.Commit, err = resolve(ctx, c.g, sub.Repo, recordedRef)
	if err != nil {
		return "", err
	}
	inner, err := commitFiles(ctx, c.g, sub.Files, "", "", c.message, start)
	c.report.add(folder, inner)
	unfinished, isUnfinished := errors.AsType[Unfinished](err)
	if isUnfinished {
		unfinished.Submodule = path.Join(folder, unfinished.Submodule)
		return "", unfinished
	}
	if err != nil {
		return "", err
	}
	head, err := resolve(ctx, c.g, sub.Repo, "HEAD")
	if err != nil || head == start.Commit {
		return head, err
	}
	if err := save(ctx, c.g, sub.Repo, sub.Project, head); err != nil {
		return "", err
	}
	return head, pin(ctx, c.g, sub.Repo, head)
}

// hasEdits reports whether a submodule has changes, in files that it does not ignore, besides what it was given.
func (s submodule) hasEdits(ctx context.Context, g git.Runner, given Loose) (bool, error) {
	loose, err := s.Loose(ctx, g)
	for key := range loose {
		mark, path := splitLooseKey(key)
		if mark != ignored && !s.unchangedSince(given, mark, path) {
			return true, nil
		}
	}
	return false, err
}

// fetchedHead returns a submodule's commit if that came from its remote, and else "".
func (s submodule) fetchedHead(ctx context.Context, g git.Runner, link string) (string, error) {
	head, err := resolve(ctx, g, s.Repo, "HEAD")
	if err != nil {
		return "", err
	}
	fetched, err := onRemoteBranch(ctx, g, s.Repo, head)
	if err != nil || !fetched && head != link {
		return "", err
	}
	return head, nil
}

// onRemoteBranch reports whether a repository knows of a remote's branch that has a commit.
func onRemoteBranch(ctx context.Context, g git.Runner, repo git.Repo, commit string) (bool, error) {
	if !Has(ctx, g, repo, commit) {
		return false, nil
	}
	ref, err := g.Run(ctx, repo, "for-each-ref", "--count=1", "--contains="+commit, "refs/remotes")
	return ref != "", err
}
