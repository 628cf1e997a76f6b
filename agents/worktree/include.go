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

	"teamroom/internal/git"
)

func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

// Include copies in the project's ignored files that its .worktreeinclude lists:
// all of them, or those that match some patterns. It returns the others.
func (t Tree) Include(ctx context.Context, g git.Runner, all bool, patterns []string) (left []string, err error) {
	list := filepath.Join(t.Project.Dir, ".worktreeinclude")
	if !exists(list) {
		return nil, nil
	}
	matching := func(flags ...string) []string {
		out, failed := g.Run(ctx, t.Project, append([]string{"ls-files", "-z", "--others", "--ignored"}, flags...)...)
		err = errors.Join(err, failed)
		return names(out)
	}
	listed := matching("--exclude-from=" + list)
	wanted := listed
	if !all {
		flags := []string{"--exclude="}
		for _, p := range patterns {
			flags = append(flags, "--exclude="+p)
		}
		wanted = matching(flags...)
	}
	from, fromErr := os.OpenRoot(t.Project.Dir)
	if err = errors.Join(err, fromErr); err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenRoot(t.Dir)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	for batch := range slices.Chunk(listed, 200) {
		// One that the tree does not ignore would be committed, and shown in its diff.
		ignored, _ := g.Run(ctx, t.Repo, append([]string{"-c", "core.quotePath=false", "check-ignore", "--"}, batch...)...)
		for _, name := range batch {
			if _, lent := slices.BinarySearch(wanted, name); !slices.Contains(strings.Split(ignored, "\n"), name) {
				continue
			} else if lent {
				err = errors.Join(err, copyFile(from, to, name))
			} else {
				left = append(left, name)
			}
		}
	}
	return left, err
}

// copyFile passes over a link, and a file that is there already.
func copyFile(from, to *os.Root, name string) error {
	info, err := from.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := to.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := to.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}
