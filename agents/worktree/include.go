package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// NotIncluded is what .worktreeinclude lists and a tree did not get.
type NotIncluded struct {
	// NotLent matches none of the patterns.
	NotLent []string
	// Uncopyable is neither a file nor a link, such as a repository.
	Uncopyable []string
}

func includeList(project git.Repo) string { return filepath.Join(project.Dir, ".worktreeinclude") }

// HasIncludes reports whether the project has a .worktreeinclude.
func (w Files) HasIncludes() bool { return exists(includeList(w.Project)) }

// Include copies in the project's ignored files and links that its
// .worktreeinclude lists: all of them, or those that match some patterns.
func (w Files) Include(ctx context.Context, g git.Runner, all bool, patterns []string) (NotIncluded, error) {
	var left NotIncluded
	if !w.HasIncludes() {
		return left, nil
	}
	listOthers := []string{"ls-files", "-z", "--others", "--ignored"}
	listed, err := g.List(ctx, w.Project, append(listOthers, "--exclude-from="+includeList(w.Project))...)
	if err != nil {
		return left, err
	}
	wanted := listed
	if !all {
		flags := []string{"--exclude="}
		for _, p := range patterns {
			flags = append(flags, "--exclude="+p)
		}
		wanted, err = g.List(ctx, w.Project, append(listOthers, flags...)...)
		if err != nil {
			return left, err
		}
	}
	// One that the tree does not ignore would be committed, and shown in its diff.
	isIgnored, err := ignoredIn(ctx, g, w.Repo, listed)
	if err != nil {
		return left, err
	}
	var names []string
	for _, name := range listed {
		_, isWanted := slices.BinarySearch(wanted, name)
		switch {
		case !isIgnored[name]:
		case !isWanted:
			left.NotLent = append(left.NotLent, name)
		case strings.HasSuffix(name, "/"):
			left.Uncopyable = append(left.Uncopyable, name)
		default:
			names = append(names, name)
		}
	}
	return left, w.copyIn(names)
}

// copyIn copies files and links from the checkout, but for those that the tree has already.
func (w Files) copyIn(names []string) error {
	from, err := os.OpenRoot(w.Project.Dir)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, name := range names {
		info, err := from.Lstat(name)
		if err != nil {
			return err
		}
		if err := to.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if info.Mode().IsRegular() {
			err = copyFile(from, to, name, info.Mode().Perm())
		} else {
			err = w.copyLink(from, to, name)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func copyFile(from, to *os.Root, name string, mode fs.FileMode) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := to.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}

// copyLink makes a link again. One that leads within the checkout leads to the
// same place within the tree, and any other to where it did.
func (w Files) copyLink(from, to *os.Root, name string) error {
	target, err := from.Readlink(name)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			return to.Symlink(target, name)
		}
		target = filepath.Join(w.Project.Dir, filepath.Dir(name), target)
	}
	resolved := filepath.Join(git.Real(filepath.Dir(target)), filepath.Base(target))
	inside, err := filepath.Rel(w.Project.Dir, resolved)
	if err == nil && filepath.IsLocal(inside) {
		target = w.path(inside)
	}
	return to.Symlink(target, name)
}
