package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"teamroom/internal/base/git"
)

// Create is the package's Create, but takes the spare's files if they can be made those of the new tree.
// pristine says that the tree is known to have nothing loose and to omit nothing.
func (s Spare) Create(
	ctx context.Context, g git.Runner, project git.Repo, parent, branch, at string, access Access,
) (tree Tree, pristine bool, err error) {
	tree, err = createBranch(ctx, g, project, branch, at, access)
	if err != nil {
		return Tree{}, false, err
	}
	tree, err = tree.add(ctx, g, parent)
	if err != nil {
		return Tree{}, false, err
	}
	exact, err := s.giveTo(ctx, g, tree)
	if err != nil {
		if err := tree.Files().empty(); err != nil {
			return Tree{}, false, err
		}
	}
	if exact && !exists(tree.Files().path(".gitmodules")) {
		return tree, true, nil
	}
	if exact {
		return tree, false, tree.Files().fillSubmodules(ctx, g)
	}
	tree, err = tree.writeAll(ctx, g)
	return tree, false, err
}

// serving returns the spare's origin and the edits that lead from there to the one that is wanted. It reports false
// if the files that those leave alone might not be as git would write them now.
func (s Spare) serving(ctx context.Context, g git.Runner, wanted spareOrigin) (origin spareOrigin, edits []edit, serves bool) {
	origin, whole := s.origin()
	if !whole || origin.Project != wanted.Project || origin.Layout != wanted.Layout {
		return origin, nil, false
	}
	if origin.Commit == wanted.Commit {
		return origin, nil, true
	}
	// This fails if the spare's commit has been rewritten and collected.
	edits, err := diffTree(ctx, g, wanted.Project, origin.Commit, wanted.Commit)
	return origin, edits, err == nil && !slices.ContainsFunc(pathsOf(edits), isAttributes)
}

// giveTo moves the spare's files, if they serve, into a tree that has none yet. exact says that the tree
// then has those of its commit, none of which has a filter. Otherwise it has no others, and a reset makes them so.
func (s Spare) giveTo(ctx context.Context, g git.Runner, tree Tree) (exact bool, err error) {
	if s.Dir == "" || s.Made().IsZero() {
		return false, nil
	}
	config, err := g.Config(ctx, tree.Repo)
	if err != nil {
		return false, err
	}
	layout, err := s.layout(tree.Common(), config)
	if err != nil {
		return false, err
	}
	origin, edits, serves := s.serving(ctx, g, spareOrigin{Project: tree.Project, Commit: tree.Base, Layout: layout})
	if !serves {
		return false, nil
	}
	if err := s.moveInto(tree.Repo); err != nil {
		return false, err
	}
	if !origin.HasFiltered {
		exact, err = tree.Files().applyEdits(ctx, g, origin.Commit, edits)
		if err != nil || exact {
			return exact, err
		}
	}
	_, err = g.Run(ctx, tree.Repo, "clean", "--quiet", "-ffdx")
	return false, err
}

// moveInto makes the spare's files and index those of a worktree whose folder has only its .git file.
func (s Spare) moveInto(repo git.Repo) error {
	if err := os.Remove(s.originFile()); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(repo.Dir, ".git"), filepath.Join(s.filesDir(), ".git")); err != nil {
		return err
	}
	// The folder moves whole, as git would read a file again that had been moved by itself. os.Rename replaces no folder.
	if err := syscall.Rename(s.filesDir(), repo.Dir); err != nil {
		return err
	}
	// The git directory may be on another disk.
	if err := copyPath(s.indexFile(), filepath.Join(repo.GitDir, "index")); err != nil {
		return err
	}
	return s.Remove()
}

// applyEdits moves files that are those of a commit on to HEAD, unless one of the edits between
// them has a filter. It reports whether git then finds no difference, and no other file.
func (w Files) applyEdits(ctx context.Context, g git.Runner, from string, edits []edit) (exact bool, err error) {
	if len(edits) > 0 {
		filters, err := w.filters(ctx, g)
		if err != nil {
			return false, err
		}
		filterOf, err := filters.ofPaths(ctx, g, w.Repo, pathsOf(edits))
		if err != nil || len(filterOf) > 0 {
			return false, err
		}
		if _, err := g.Run(ctx, w.Repo, "read-tree", "-m", "-u", from, "HEAD"); err != nil {
			return false, err
		}
	}
	differences, err := status(ctx, g, w.Repo)
	return err == nil && len(differences) == 0, err
}

// empty leaves a new tree as `git worktree add --no-checkout` made it.
func (w Files) empty() error {
	if err := errors.Join(os.RemoveAll(filepath.Join(w.GitDir, "index")), emptyFolder(w.Dir)); err != nil {
		return err
	}
	return w.writeGitFile()
}
