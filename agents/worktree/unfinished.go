package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// Unfinished says that git stopped partway through something in a tree. Commit then
// changes nothing there, so that the agent or the owner can go on with it.
type Unfinished struct {
	// State says what was left, and Remedy how to end it.
	State, Remedy string
	// Submodule is the folder in which that is, or "".
	Submodule string
}

func (u Unfinished) Error() string {
	if u.Submodule != "" {
		return fmt.Sprintf("the submodule %s %s", u.Submodule, u.State)
	}
	return "the worktree " + u.State
}

// operations lists the file that git keeps while each of its commands is stopped. The first that exists counts.
var operations = []struct{ file, command string }{
	{"rebase-apply/applying", "am"},
	{"rebase-apply", "rebase"},
	{"rebase-merge", "rebase"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
	{"sequencer", "cherry-pick"},
	{"BISECT_START", "bisect"},
}

// stoppedCommand returns the git command, other than a merge, that is stopped in a git directory, or "".
func stoppedCommand(gitDir string) string {
	for _, operation := range operations {
		if exists(filepath.Join(gitDir, operation.file)) {
			return operation.command
		}
	}
	return ""
}

func unfinishedCommand(command string, conflicts []string) Unfinished {
	u := Unfinished{State: fmt.Sprintf("has an unfinished `git %s`", command), Remedy: fmt.Sprintf("finish it or run `git %s --abort`", command)}
	if command == "bisect" {
		u.Remedy = "run `git bisect reset`"
	}
	if len(conflicts) > 0 {
		u.State += ", with conflicts in " + nameSome(conflicts)
	}
	return u
}

func nameSome(paths []string) string {
	const most = 10
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

// requireFinished returns Unfinished if git is stopped in the tree. A merge whose conflicts are all resolved counts as finished.
func (t Tree) requireFinished(ctx context.Context, g git.Runner) error {
	merging, err := resolve(ctx, g, t.Repo, "MERGE_HEAD")
	if err != nil {
		return err
	}
	conflicts, err := t.conflicts(ctx, g, merging)
	if err != nil {
		return err
	}
	command := stoppedCommand(t.GitDir)
	switch {
	case command != "":
		return unfinishedCommand(command, conflicts)
	case len(conflicts) == 0:
		return nil
	case merging != "":
		return unfinishedCommand("merge", conflicts)
	}
	// `git stash pop`, `git merge --squash` and `git apply --3way` leave nothing but the conflicts.
	return Unfinished{State: "has conflicts in " + nameSome(conflicts), Remedy: "resolve them and run `git add`"}
}

// conflicts returns the files whose conflicts are not resolved. merging is the commit that is being merged, or "".
func (t Tree) conflicts(ctx context.Context, g git.Runner, merging string) ([]string, error) {
	lines, err := g.List(ctx, t.Repo, "ls-files", "-z", "--unmerged")
	if err != nil || len(lines) == 0 && merging == "" {
		return nil, err
	}
	// Staging a file does not take the markers out of it.
	conflicts, err := t.newlyMarked(ctx, g, merging)
	if err != nil {
		return nil, err
	}
	sides := map[string][]string{}
	for _, line := range lines {
		fields, path, _ := strings.Cut(line, "\t")
		sides[path] = append(sides[path], strings.Fields(fields)[1])
	}
	for path, ids := range sides {
		edited, err := t.differsFromAll(ctx, g, path, ids)
		if err != nil {
			return nil, err
		}
		// A binary or deleted file gets no markers. Git leaves one side's version of it.
		if !edited {
			conflicts = append(conflicts, path)
		}
	}
	slices.Sort(conflicts)
	return slices.Compact(conflicts), nil
}

// differsFromAll reports whether a path was deleted, or is a file with other content than some blobs.
func (t Tree) differsFromAll(ctx context.Context, g git.Runner, path string, ids []string) (bool, error) {
	if !isRegular(t.path(path)) {
		return !exists(t.path(path)), nil
	}
	filters, err := t.filters(ctx, g)
	if err != nil {
		return false, err
	}
	id, err := filters.runner(g).Run(ctx, t.Repo, "hash-object", "--", path)
	return !slices.Contains(ids, id), err
}

// newlyMarked returns the files that have conflict markers, and had none on either side of a merge.
func (t Tree) newlyMarked(ctx context.Context, g git.Runner, merging string) ([]string, error) {
	marked, err := t.markedIn(ctx, g)
	if err != nil || len(marked) == 0 {
		return nil, err
	}
	for _, side := range []string{"HEAD", merging} {
		if side == "" {
			continue
		}
		old, err := t.markedIn(ctx, g, side)
		if err != nil {
			return nil, err
		}
		marked = slices.DeleteFunc(marked, func(path string) bool { return slices.Contains(old, side+":"+path) })
	}
	return marked, nil
}

// markedIn returns the files that have a conflict marker, in a commit or else on disk.
func (t Tree) markedIn(ctx context.Context, g git.Runner, commit ...string) ([]string, error) {
	args := []string{"grep", "-z", "-l", "-I", "--no-color", "--extended-regexp", "-e", "^(<{7,}|>{7,}) "}
	paths, err := g.List(ctx, t.Repo, slices.Concat(args, commit, []string{"--"})...)
	if git.FoundNothing(err) {
		return nil, nil
	}
	return paths, err
}
