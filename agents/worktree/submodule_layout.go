package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"teamroom/internal/base/git"
)

// A merge does not add, move or remove the folders of a checkout's submodules.

// requireRoomForFiles fails if the update puts plain files where the checkout has a submodule checked out.
func (u update) requireRoomForFiles() error {
	for _, gone := range u.edits {
		if !gone.old.isSubmodule() || gone.new.isSubmodule() || !hasFiles(filepath.Join(u.repo.Dir, gone.path)) {
			continue
		}
		for _, e := range u.edits {
			if !e.new.isAbsent() && strings.HasPrefix(e.path+"/", gone.path+"/") {
				return fmt.Errorf("it replaces the submodule %s with plain files, and your copy of that is in the way; run `git submodule deinit %[1]s`, and land again", gone.path)
			}
		}
	}
	return nil
}

// submoduleFolders returns, once the update is made, the folders of its new submodules that
// are empty, and the folders that still have the files of a submodule which is no longer there.
func (u update) submoduleFolders() (empty, leftOver []string) {
	for _, e := range u.edits {
		folder := filepath.Join(u.repo.Dir, e.path)
		filled := exists(filepath.Join(folder, ".git"))
		switch {
		case e.new.isSubmodule() && !e.old.isSubmodule() && !filled:
			empty = append(empty, e.path)
		case e.old.isSubmodule() && !e.new.isSubmodule() && filled:
			leftOver = append(leftOver, e.path)
		}
	}
	for _, sub := range u.submodules {
		folder := strings.TrimPrefix(sub.repo.Dir, u.repo.Dir+"/")
		innerEmpty, innerLeftOver := sub.submoduleFolders()
		empty = append(empty, under(folder, innerEmpty)...)
		leftOver = append(leftOver, under(folder, innerLeftOver)...)
	}
	return empty, leftOver
}

// submoduleURLs returns, as settings, the address of each submodule that is relative to the owner's checkout, as it
// is in a repository with no remote. The agent's git would take it as relative to the tree, and write that to the owner's settings.
func submoduleURLs(ctx context.Context, g git.Runner, checkout git.Repo, config git.Config) ([][2]string, error) {
	file := filepath.Join(checkout.Dir, ".gitmodules")
	if config["remote.origin.url"] != "" || !isRegular(file) {
		return nil, nil
	}
	out, err := g.Run(ctx, checkout, "config", "-z", "--list", "--no-includes", "--file="+file)
	if err != nil {
		return nil, err
	}
	declared := git.ParseConfig(out)
	var settings [][2]string
	for _, name := range declared.Subsections("submodule") {
		key := "submodule." + name + ".url"
		url := declared[key]
		if config[key] == "" && (strings.HasPrefix(url, "../") || strings.HasPrefix(url, "./")) {
			settings = append(settings, [2]string{key, filepath.Join(checkout.Dir, url)})
		}
	}
	return settings, nil
}

// IsNewSubmodule reports whether a folder is neither a submodule of the commit that the branch began at, nor within one.
func (h History) IsNewSubmodule(ctx context.Context, g git.Runner, folder string) (bool, error) {
	folders, err := declaredIn(ctx, g, h.project, h.base)
	if err != nil {
		return false, err
	}
	for _, known := range folders {
		if strings.HasPrefix(folder+"/", known+"/") {
			return false, nil
		}
	}
	return true, nil
}
