package writing

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

const (
	// maxPaths is how many paths are offered, and maxCandidates how many are looked at for those, as some may be deleted.
	maxPaths      = 20
	maxCandidates = 5 * maxPaths
	// maxIndexingTime is how long git may take to list a project's files.
	maxIndexingTime = time.Minute
)

// pathSource is where a conversation's paths come from: its space's folder, or the same part of its thread's worktree.
type pathSource struct {
	folder string
	// worktree is zero if this machine has none for the thread.
	worktree git.Repo
}

func (f feature) projectPaths(req *serve.Request, in api.PathQuery, give func([]string)) error {
	source, err := store.Read(f.Store, func(tx *store.Tx) pathSource { return f.pathSourceOf(tx, req.Here) })
	if err != nil || source.folder == "" {
		return err
	}
	if !exists(source.worktree.Dir) {
		source.worktree = git.Repo{}
	}
	return f.paths.each(req.Context, source, func(index *pathIndex) error {
		// git lists a tracked file until its deletion is staged.
		deleted := func(path string) bool { return !exists(filepath.Join(index.root, path)) }
		paths := slices.DeleteFunc(index.best(in.Letters, maxCandidates), deleted)
		give(paths[:min(len(paths), maxPaths)])
		return req.Flush()
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (d Deps) pathSourceOf(tx *store.Tx, place api.Place) pathSource {
	source := pathSource{folder: workspace.Folder(tx, place.Space)}
	root, inThread := tx.Event(place.Thread)
	if !inThread {
		return source
	}
	// The only error says that the thread has no work on this machine.
	if work, err := d.Agents.WorkIn(tx, root.Event); err == nil {
		source.worktree = work.Tree.Repo
	}
	return source
}

// indexPaths lists the files that git tracks or does not ignore. Paths begin at the repository's root, as an agent works there.
func (d Deps) indexPaths(ctx context.Context, source pathSource) (*pathIndex, error) {
	ctx, cancel := context.WithTimeout(ctx, maxIndexingTime)
	defer cancel()
	repo, err := d.Git.Discover(ctx, source.folder)
	if err != nil {
		return nil, err
	}
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	if part, isPart := strings.CutPrefix(source.folder, repo.Dir+"/"); isPart {
		args = append(args, "--", ":(literal)"+part)
	}
	if source.worktree.Dir != "" {
		repo = source.worktree
	}
	files, err := d.Git.List(ctx, repo, args...)
	if err != nil {
		return nil, err
	}
	return newPathIndex(repo.Dir, files), nil
}
