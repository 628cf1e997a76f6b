package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"teamroom/internal/base/git"
)

// Planned is a tree that is about to be made. Its maker saves this first, so
// that it can be undone if the making is cut short.
type Planned struct {
	Project git.Repo
	// Branch does not exist yet.
	Branch string
}

// Plan picks a branch name for Create that is still free.
func Plan(ctx context.Context, g git.Runner, project git.Repo, branch string) (Planned, error) {
	name, err := freeName(ctx, g, project, branch)
	return Planned{Project: project, Branch: name}, err
}

// Undo deletes whatever was made of a planned tree under parent. No agent may have run in it.
func (p Planned) Undo(ctx context.Context, g git.Runner, parent string) error {
	fields, err := g.List(ctx, p.Project, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return err
	}
	parent, err = filepath.EvalSymlinks(parent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	tree := Tree{Project: p.Project, Branch: p.Branch}
	var dir string
	for _, field := range fields {
		if path, isFolder := strings.CutPrefix(field, "worktree "); isFolder {
			dir = path
		}
		if field != "branch "+tree.ref() || filepath.Dir(dir) != parent {
			continue
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		// The second --force is for a tree that git had locked while it made it.
		if _, err := g.Run(ctx, p.Project, "worktree", "remove", "--force", "--force", "--", dir); err != nil {
			return err
		}
	}
	if !tree.hasBranch(ctx, g) {
		return nil
	}
	_, err = g.Run(ctx, p.Project, "branch", "-D", "--", p.Branch)
	return err
}
