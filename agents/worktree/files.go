package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/git"
)

// Files is the folder and the index of a tree, or of one of its submodules. It writes the files
// through the owner's filters, and tells which are in no commit. It knows of no branch.
type Files struct {
	git.Repo
	// Project is the owner's checkout, whose filters and submodules the files come from.
	Project git.Repo
	Access  Access

	// uncopied marks a submodule of which the checkout has no copy. Its Project is that of its parent.
	uncopied bool
}

// Files returns the tree's folder and index.
func (t Tree) Files() Files { return Files{Repo: t.Repo, Project: t.Project, Access: t.Access} }

// checkoutFiles returns the files of a checkout of the owner's.
func checkoutFiles(checkout git.Repo) Files { return Files{Repo: checkout, Project: checkout} }

// reset moves whatever is checked out, its files and its submodules to a commit.
func (w Files) reset(ctx context.Context, g git.Runner, commit string) error {
	if err := w.writeFiles(ctx, g, "reset", "--quiet", "--hard", commit); err != nil {
		return err
	}
	return w.fillSubmodules(ctx, g)
}

// path returns where one of the tree's files is.
func (w Files) path(name string) string { return filepath.Join(w.Dir, name) }

// isBare reports whether these are the checkout's own files, as they are for a branch that has no tree.
func (w Files) isBare() bool { return w.Repo == w.Project }

// writeFiles runs a git command that checks files out. An LFS file that cannot be had stays a pointer.
func (w Files) writeFiles(ctx context.Context, g git.Runner, args ...string) error {
	filters, err := w.filters(ctx, g)
	if err != nil {
		return err
	}
	_, err = filters.runner(g).WithSetting("lfs.skipDownloadErrors", "true").Run(ctx, w.Repo, args...)
	return err
}

// Restore writes the tree's files again if its folder was deleted or emptied,
// so that their absence is not taken for work. It overwrites none.
func (w Files) Restore(ctx context.Context, g git.Runner) (restored bool, err error) {
	entries, err := os.ReadDir(w.Dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return false, err
	}
	if exists(w.GitDir) && !exists(filepath.Join(w.GitDir, "index")) {
		return w.finishCheckOut(ctx, g)
	}
	if !exists(w.path(".git")) {
		return w.restoreFiles(ctx, g)
	}
	// `rm -r *` leaves the files whose names begin with a dot.
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return isVisible(e.Name()) }) {
		return false, nil
	}
	missing, err := g.List(ctx, w.Repo, "ls-files", "-z", "--deleted")
	if err != nil || len(entries) > 1 && !slices.ContainsFunc(missing, isVisible) {
		return false, err
	}
	return w.restoreFiles(ctx, g)
}

// finishCheckOut writes the files of a tree whose making was cut short. Git writes the index last.
func (w Files) finishCheckOut(ctx context.Context, g git.Runner) (restored bool, err error) {
	if err := errors.Join(os.MkdirAll(w.Dir, 0o755), w.ClearLocks()); err != nil {
		return false, err
	}
	if _, err := g.Run(ctx, w.Repo, "read-tree", "HEAD"); err != nil {
		return false, err
	}
	return w.restoreFiles(ctx, g)
}

func isVisible(path string) bool { return !strings.HasPrefix(path, ".") }

func (w Files) restoreFiles(ctx context.Context, g git.Runner) (restored bool, err error) {
	if err := os.MkdirAll(w.Dir, 0o755); err != nil {
		return false, err
	}
	if !exists(w.path(".git")) {
		if err := w.writeGitFile(); err != nil {
			return false, err
		}
	}
	missing, err := g.List(ctx, w.Repo, "ls-files", "-z", "--deleted")
	if err != nil || len(missing) == 0 {
		return false, err
	}
	if err := w.writeFiles(ctx, g.FedList(missing), "checkout-index", "--index", "-z", "--stdin"); err != nil {
		return false, err
	}
	return true, w.fillSubmodules(ctx, g)
}

func (w Files) writeGitFile() error {
	return os.WriteFile(w.path(".git"), []byte("gitdir: "+w.GitDir+"\n"), 0o644)
}

// ClearLocks removes the locks on the tree's indexes that an agent's git left as it was killed.
// It first gives a git that is still running, such as an editor's, a moment to finish.
func (w Files) ClearLocks() error {
	dirs, err := moduleDirs(w.GitDir)
	if err != nil {
		return err
	}
	for _, dir := range append(dirs, w.GitDir) {
		lock := filepath.Join(dir, "index.lock")
		taken := changeTime(lock)
		if taken == 0 {
			continue
		}
		time.Sleep(min(time.Until(time.Unix(0, taken).Add(lockGrace)), lockGrace))
		if changeTime(lock) != taken {
			continue
		}
		if err := os.Remove(lock); err != nil {
			return err
		}
	}
	return nil
}

const lockGrace = 2 * time.Second
