package worktree

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"teamroom/internal/base/git"
)

// Loose is what a tree and its submodules have that their commits have not, each
// as `git status --short` marks and names it. A file has the time at which it last
// changed, and a folder the time at which it was seen.
type Loose map[string]int64

func looseKey(mark, path string) string { return mark + " " + path }

func splitLooseKey(key string) (mark, path string) { return key[:2], key[3:] }

// NewSince returns the untracked entries that are not as they were earlier.
func (l Loose) NewSince(earlier Loose) []string {
	var keys []string
	for key, changed := range l {
		if strings.HasPrefix(key, untracked) && earlier[key] != changed {
			keys = append(keys, key)
		}
	}
	return keys
}

// Without returns a copy that lacks some entries.
func (l Loose) Without(keys []string) Loose {
	rest := maps.Clone(l)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

// within returns the part that is in a submodule, with paths from there.
func (l Loose) within(folder string) Loose {
	part := Loose{}
	for key, changed := range l {
		mark, path := splitLooseKey(key)
		rest, inside := strings.CutPrefix(path, folder+"/")
		if inside {
			part[looseKey(mark, rest)] = changed
		}
	}
	return part
}

// changeTime returns when a file was last written, moved or given another mode, or 0 if it is not there.
func changeTime(path string) int64 {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return 0
	}
	return stat.Ctim.Nano()
}

// changedAfter reports whether a folder has a file that changed after a time, or cannot be read.
func changedAfter(folder string, when int64) bool {
	return filepath.WalkDir(folder, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && changeTime(path) > when {
			return fs.ErrExist
		}
		return err
	}) != nil
}

// hasFiles reports whether a folder holds more than folders. Git lists even an
// empty one if it is ignored, and Claude Code leaves one.
func hasFiles(folder string) bool { return exists(folder) && changedAfter(folder, 0) }

// unchangedSince reports whether a path was loose under a mark at an earlier time, and is as it was then.
func (w Files) unchangedSince(earlier Loose, mark, path string) bool {
	was, found := earlier[looseKey(mark, path)]
	if !found {
		return false
	}
	if strings.HasSuffix(path, "/") {
		// An older teamroom noted no time for a folder.
		return was == 0 || !changedAfter(w.path(path), was)
	}
	return was == changeTime(w.path(path))
}

// Loose returns that of the tree now, its ignored files included.
func (w Files) Loose(ctx context.Context, g git.Runner) (Loose, error) {
	filters, err := w.filters(ctx, g)
	if err != nil {
		return nil, err
	}
	differences, err := w.status(ctx, g, filters)
	if err != nil {
		return nil, err
	}
	intact, err := w.intactFiles(ctx, g, differences)
	if err != nil {
		return nil, err
	}
	loose := Loose{}
	for _, d := range differences {
		if intact[d.path] {
			continue
		}
		if !strings.HasSuffix(d.path, "/") {
			loose[looseKey(d.mark, d.path)] = changeTime(w.path(d.path))
		} else if hasFiles(w.path(d.path)) {
			loose[looseKey(d.mark, d.path)] = time.Now().UnixNano()
		}
	}
	submodules, err := w.filledSubmodules(ctx, g)
	if err != nil {
		return nil, err
	}
	for folder, sub := range submodules {
		inner, err := sub.Loose(ctx, g)
		if err != nil {
			return nil, err
		}
		for key, changed := range inner {
			mark, path := splitLooseKey(key)
			loose[looseKey(mark, folder+"/"+path)] = changed
		}
	}
	return loose, nil
}

// Holds reports whether deleting the tree could lose anything besides what it was given.
func (w Files) Holds(ctx context.Context, g git.Runner, given Loose) bool {
	if w.HasUnsavedSubmodule(ctx, g) {
		return true
	}
	if !hasFiles(w.Dir) {
		return false
	}
	hidden, err := w.hidesFiles(ctx, g)
	if err != nil || hidden {
		return true
	}
	leftovers, err := w.Leftovers(ctx, g, given)
	return err != nil || len(leftovers) > 0
}

// hidesFiles reports whether the tree has files that git's status never lists:
// those in the folder of a submodule that is not filled. It makes git list all others.
func (w Files) hidesFiles(ctx context.Context, g git.Runner) (bool, error) {
	links, err := w.scanIndex(ctx, g)
	if err != nil {
		return false, err
	}
	submodules, err := w.filledSubmodules(ctx, g)
	if err != nil {
		return false, err
	}
	for folder := range links {
		sub, filled := submodules[folder]
		if !filled && hasFiles(w.path(folder)) {
			return true, nil
		}
		if !filled {
			continue
		}
		hidden, err := sub.hidesFiles(ctx, g)
		if err != nil || hidden {
			return hidden, err
		}
	}
	return false, nil
}
