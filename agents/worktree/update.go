package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"teamroom/internal/base/git"
)

// update is the move of the owner's checkout, or of a submodule of it, to another commit.
//
// Git moves it with filters off, as a filter may be a script that the move
// replaces. The files that need a filter are restored beforehand, into a scratch
// folder, and copied over afterwards.
type update struct {
	repo     git.Repo
	from, to string
	edits    []edit
	filters  filters
	// restored is the entries whose files are in scratch.
	restored   map[string]entry
	scratch    string
	submodules []update
}

// planUpdate prepares an update, and fails if it could not be made whole. It changes no file of the checkout.
func planUpdate(ctx context.Context, g git.Runner, repo git.Repo, from, to, scratch string) (update, error) {
	u, err := checkUpdate(ctx, g, repo, from, to, scratch)
	if err != nil {
		return update{}, err
	}
	if err := u.requireRoomForFiles(); err != nil {
		return update{}, err
	}
	if err := u.refreshIndex(ctx, g); err != nil {
		return update{}, err
	}
	moves, err := submoduleMoves(ctx, g, repo, to, u.edits)
	if err != nil {
		return update{}, err
	}
	for _, move := range moves {
		if err := u.planSubmodule(ctx, g, move, scratch); err != nil {
			return update{}, fmt.Errorf("in the submodule %s, %w", move.path, err)
		}
	}
	return u, nil
}

// checkUpdate is the part of planUpdate that holds for a branch which is not checked out, too.
func checkUpdate(ctx context.Context, g git.Runner, repo git.Repo, from, to, scratch string) (update, error) {
	edits, err := diffTree(ctx, g, repo, from, to)
	if err != nil {
		return update{}, err
	}
	filters, err := filtersOf(ctx, g, repo, Own)
	if err != nil {
		return update{}, err
	}
	u := update{repo: repo, from: from, to: to, edits: edits, filters: filters}
	if err := u.requireStillEncrypted(ctx, g); err != nil {
		return update{}, err
	}
	u.scratch, err = os.MkdirTemp(scratch, "files")
	if err != nil {
		return update{}, err
	}
	u.restored, err = u.restoreFiles(ctx, g)
	return u, err
}

// requireStillEncrypted fails if the new commit's attributes take a filter that may encrypt
// off a file. The checkout has that file decrypted, and would commit it so from then on.
func (u update) requireStillEncrypted(ctx context.Context, g git.Runner) error {
	if !slices.ContainsFunc(pathsOf(u.edits), isAttributes) {
		return nil
	}
	before, err := u.filters.ofCommit(ctx, g, u.from, nil)
	if err != nil {
		return err
	}
	after, err := u.filters.ofCommit(ctx, g, u.to, nil)
	if err != nil {
		return err
	}
	for _, e := range u.edits {
		if e.new.isAbsent() {
			delete(before, e.path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(before)) {
		name := before[path]
		if after[path] != name && mayDecrypt(u.filters.byName[name]) {
			return fmt.Errorf("it takes the git filter %s off %s, which would then be committed as it is on disk; if you mean that, use `git merge`", name, path)
		}
	}
	return nil
}

// refreshIndex has the checkout's filters say which of the edited files are
// unchanged, so that git need not compare them when filters are off.
func (u update) refreshIndex(ctx context.Context, g git.Runner) error {
	filterOf, err := u.filters.ofPaths(ctx, g, u.repo, pathsOf(u.edits))
	if err != nil {
		return err
	}
	// Git does not trust its index about a file from the second in which the index was written.
	for path := range filterOf {
		trusted := time.Unix(0, changeTime(filepath.Join(u.repo.Dir, path))).Truncate(time.Second).Add(time.Second + 20*time.Millisecond)
		time.Sleep(min(time.Until(trusted), 2*time.Second))
	}
	if len(filterOf) > 0 {
		g = u.filters.runner(g)
	}
	_, err = g.Run(ctx, u.repo, "update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh")
	return err
}

// restoreFiles writes to scratch the edited files that the new commit stores through a filter.
func (u update) restoreFiles(ctx context.Context, g git.Runner) (map[string]entry, error) {
	restored := map[string]entry{}
	if len(u.filters.byName) == 0 {
		return restored, nil
	}
	err := withIndexOf(ctx, g, u.repo, u.to, func(g git.Runner) error {
		filterOf, err := u.filters.ofPaths(ctx, g, u.repo, pathsOf(u.edits), "--cached")
		if err != nil {
			return err
		}
		for _, e := range u.edits {
			if e.new.isFile() && filterOf[e.path] != "" {
				restored[e.path] = e.new
			}
		}
		if len(restored) == 0 {
			return nil
		}
		paths := slices.Sorted(maps.Keys(restored))
		_, err = u.filters.runner(g).FedList(paths).Run(ctx, git.Repo{Dir: u.scratch, GitDir: u.repo.GitDir}, "checkout-index", "-z", "--stdin")
		if err != nil {
			return fmt.Errorf("a git filter cannot restore its files; an LFS file that was made on another machine must be pushed from there first: %w", err)
		}
		return nil
	})
	return restored, err
}

func (u *update) planSubmodule(ctx context.Context, g git.Runner, move submoduleMove, scratch string) error {
	// Git itself does not move the folder of a submodule that was renamed.
	if !move.isKnown || move.checkout.Dir != filepath.Join(u.repo.Dir, move.path) {
		return nil
	}
	head, err := resolve(ctx, g, move.checkout, "HEAD")
	if err != nil || head == move.new.id {
		return err
	}
	if head != move.old.id && !Within(ctx, g, move.checkout, head, move.new.id) {
		return errors.New("you have another commit checked out than your branch records; commit that change, or run `git submodule update`")
	}
	sub, err := planUpdate(ctx, g, move.checkout, head, move.new.id, scratch)
	if err != nil {
		return err
	}
	if err := sub.requireClearWay(ctx, g); err != nil {
		return err
	}
	u.submodules = append(u.submodules, sub)
	return nil
}

// requireClearWay fails if the update would overwrite work that is not committed.
func (u update) requireClearWay(ctx context.Context, g git.Runner) error {
	if _, err := g.Run(ctx, u.repo, "read-tree", "--dry-run", "-m", "-u", u.from, u.to); err != nil {
		return fmt.Errorf("your uncommitted work is in the way: %w", err)
	}
	// That check lets ignored files be overwritten.
	added, err := diffTree(ctx, g, u.repo, "--diff-filter=A", u.from, u.to)
	for _, e := range added {
		info, err := os.Lstat(filepath.Join(u.repo.Dir, e.path))
		if err == nil && !info.IsDir() {
			return fmt.Errorf("your file %s is in the way", e.path)
		}
	}
	return err
}

// finish does what is left once git has moved the repository: it puts the restored files in place, and moves the submodules.
func (u update) finish(ctx context.Context, g git.Runner) error {
	var failures []error
	written := map[string]entry{}
	for path, e := range u.restored {
		target := filepath.Join(u.repo.Dir, path)
		if !isRegular(target) {
			continue // it is outside a sparse checkout
		}
		failures = append(failures, overwrite(target, filepath.Join(u.scratch, path)))
		written[path] = e
	}
	failures = append(failures, setEntries(ctx, g, u.repo, written))
	for _, sub := range u.submodules {
		failures = append(failures, sub.moveSubmodule(ctx, g))
	}
	return errors.Join(failures...)
}

// moveSubmodule checks the new commit out. A branch that is checked out moves along, if that is a fast-forward.
func (u update) moveSubmodule(ctx context.Context, g git.Runner) error {
	args := []string{"checkout", "--quiet", "--no-overwrite-ignore", "--detach", u.to}
	if Within(ctx, g, u.repo, u.from, u.to) {
		args = []string{"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", u.to}
	}
	if _, err := g.Run(ctx, u.repo, args...); err != nil {
		return err
	}
	return u.finish(ctx, g)
}

// overwrite gives a file the content of another, and keeps its mode.
func overwrite(target, source string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
