package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"teamroom/internal/base/paths"
)

// Why a folder cannot be a project's.
var (
	ErrNoFolder = errors.New("does not exist; give the folder of a git checkout")
	ErrNoRepo   = errors.New("is not a git repository; run `git init` and commit there, or give another folder")
	ErrNoCommit = errors.New("has no commit for an agent to start from; make one with `git commit`")
	ErrBare     = errors.New("is a bare repository whose default branch is not checked out; give the folder of one of its worktrees, or make one with `git worktree add`")
)

// Discover finds the repository that a trusted folder is in. For a bare
// repository that is the worktree which has its default branch.
func (r Runner) Discover(ctx context.Context, folder string) (Repo, error) {
	if err := paths.Refusal(folder); err != nil {
		return Repo{}, err
	}
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() {
		return Repo{}, fmt.Errorf("%s %w", folder, ErrNoFolder)
	}
	out, err := r.run(ctx, folder, nil, "rev-parse", "--show-toplevel", "--absolute-git-dir")
	if errors.Is(err, ErrMissing) || err != nil && strings.Contains(err.Error(), "dubious ownership") {
		return Repo{}, err
	}
	if err != nil {
		return r.discoverBare(ctx, folder)
	}
	var repo Repo
	repo.Dir, repo.GitDir, _ = strings.Cut(out, "\n")
	if _, err := r.run(ctx, folder, nil, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return Repo{}, fmt.Errorf("%s %w", folder, ErrNoCommit)
	}
	return repo, nil
}

func (r Runner) discoverBare(ctx context.Context, folder string) (Repo, error) {
	bare, err := r.run(ctx, folder, nil, "rev-parse", "--is-bare-repository")
	if err != nil || bare != "true" {
		return Repo{}, fmt.Errorf("%s %w", folder, ErrNoRepo)
	}
	branch, err := r.run(ctx, folder, nil, "symbolic-ref", "HEAD")
	if err != nil {
		return Repo{}, fmt.Errorf("%s %w", folder, ErrBare)
	}
	dir, err := r.run(ctx, folder, nil, "for-each-ref", "--format=%(worktreepath)", branch)
	if err != nil {
		return Repo{}, err
	}
	repo, found := At(dir)
	if !found {
		return Repo{}, fmt.Errorf("%s %w", folder, ErrBare)
	}
	return repo, nil
}

// At returns the repository whose work tree begins at a trusted folder. It starts no process.
func At(dir string) (Repo, bool) {
	gitDir := filepath.Join(dir, ".git")
	info, err := os.Stat(gitDir)
	if err != nil || !filepath.IsAbs(dir) {
		return Repo{}, false
	}
	if info.Mode().IsRegular() {
		gitDir = follow(dir, gitDir, "gitdir: ")
	}
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Repo{}, false
	}
	return Repo{Dir: Real(dir), GitDir: Real(gitDir)}, true
}
