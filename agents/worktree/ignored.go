package worktree

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// noteIgnored reports an ignored file that the work made or changed, or a folder that it made.
func (s stager) noteIgnored(name string) error {
	seen, wasThere := s.before[looseKey(ignored, name)]
	if wasThere && s.files.unchangedSince(s.before, ignored, name) {
		return nil
	}
	if wasThere && strings.HasSuffix(name, "/") {
		return s.noteChangedWithin(name, seen)
	}
	if hasFiles(s.files.path(name)) && !s.files.isMountPoint(name) {
		s.report.Ignored = append(s.report.Ignored, name)
	}
	return nil
}

// noteChangedWithin reports the files of an ignored folder that changed after a time.
func (s stager) noteChangedWithin(folder string, when int64) error {
	return filepath.WalkDir(s.files.path(folder), func(file string, d fs.DirEntry, unreadable error) error {
		name, err := filepath.Rel(s.files.Dir, file)
		if unreadable != nil || !d.IsDir() && changeTime(file) > when {
			s.report.Ignored = append(s.report.Ignored, name)
		}
		return err
	})
}

// isMountPoint reports whether a file looks like one that a lent turn's sandbox left as it was killed.
// It mounts empty, read-only files over the names of settings, at the top of the tree and in hidden folders.
func (w Files) isMountPoint(name string) bool {
	if w.Access != Lent || strings.Contains(name, "/") && !strings.Contains("/"+name, "/.") {
		return false
	}
	info, err := os.Lstat(w.path(name))
	return err == nil && info.Mode() == 0o444 && info.Size() == 0
}

// ignoredByOwner returns those of some new files that the owner's checkout ignores. It leaves out one
// for which the tree's rules make an exception with `!`, unless the tree was given that file.
func (s stager) ignoredByOwner(ctx context.Context, added []string) (map[string]bool, error) {
	found, err := ignoredIn(ctx, s.g, s.files.Project, added)
	if err != nil || len(found) == 0 {
		return found, err
	}
	var files, asked []string
	for name := range found {
		files = append(files, name)
		asked = append(asked, withParents(name)...)
	}
	stillIgnored, err := ignoredIn(ctx, s.g, s.files.Repo, files)
	if err != nil {
		return nil, err
	}
	excepted, err := exceptionsIn(ctx, s.g, s.files.Repo, asked)
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		names := withParents(name)
		isExcepted := slices.ContainsFunc(names, func(name string) bool { return excepted[name] })
		if isExcepted && !stillIgnored[name] && !slices.ContainsFunc(names, s.given.hasIgnored) {
			delete(found, name)
		}
	}
	return found, nil
}

// hasIgnored reports whether a file or folder is among the ignored entries.
func (l Loose) hasIgnored(name string) bool {
	_, asFile := l[looseKey(ignored, name)]
	_, asFolder := l[looseKey(ignored, name+"/")]
	return asFile || asFolder
}

// withParents returns a path and the folders that lead to it.
func withParents(name string) []string {
	var names []string
	for ; name != "."; name = path.Dir(name) {
		names = append(names, name)
	}
	return names
}

// exceptionsIn returns those of some paths whose last matching ignore rule begins with `!`.
func exceptionsIn(ctx context.Context, g git.Runner, repo git.Repo, names []string) (map[string]bool, error) {
	out, err := g.FedList(under(".", names)).Run(ctx, repo, "check-ignore", "-z", "--stdin", "--no-index", "--verbose")
	if err != nil && !git.FoundNothing(err) {
		return nil, err
	}
	found := map[string]bool{}
	// Each match is the rule's file, its line, its pattern and the path.
	for match := range slices.Chunk(strings.Split(out, "\x00"), 4) {
		if len(match) == 4 && strings.HasPrefix(match[2], "!") {
			found[strings.TrimPrefix(match[3], "./")] = true
		}
	}
	return found, nil
}
