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

// conflictCheck finds what git has left unresolved in some files.
type conflictCheck struct {
	g     git.Runner
	files Files
}

// requireFinished returns Unfinished if git is stopped in the tree. A merge whose conflicts are all resolved counts as finished.
func (c conflictCheck) requireFinished(ctx context.Context) error {
	merging, err := resolve(ctx, c.g, c.files.Repo, "MERGE_HEAD")
	if err != nil {
		return err
	}
	conflicts, err := c.conflicts(ctx, merging)
	if err != nil {
		return err
	}
	command := stoppedCommand(c.files.GitDir)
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
func (c conflictCheck) conflicts(ctx context.Context, merging string) ([]string, error) {
	lines, err := c.g.List(ctx, c.files.Repo, "ls-files", "-z", "--unmerged")
	if err != nil || len(lines) == 0 && merging == "" {
		return nil, err
	}
	// Staging a file does not take the markers out of it.
	conflicts, err := c.newlyMarked(ctx, merging)
	if err != nil {
		return nil, err
	}
	sides := map[string][]string{}
	for _, line := range lines {
		fields, path, _ := strings.Cut(line, "\t")
		sides[path] = append(sides[path], strings.Fields(fields)[1])
	}
	for path, ids := range sides {
		edited, err := c.differsFromAll(ctx, path, ids)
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
func (c conflictCheck) differsFromAll(ctx context.Context, path string, ids []string) (bool, error) {
	if !isRegular(c.files.path(path)) {
		return !exists(c.files.path(path)), nil
	}
	filters, err := c.files.filters(ctx, c.g)
	if err != nil {
		return false, err
	}
	id, err := filters.runner(c.g).Run(ctx, c.files.Repo, "hash-object", "--", path)
	return !slices.Contains(ids, id), err
}

// newlyMarked returns the files that have conflict markers, and had none on either side of a merge.
func (c conflictCheck) newlyMarked(ctx context.Context, merging string) ([]string, error) {
	marked, err := c.markedIn(ctx)
	if err != nil || len(marked) == 0 {
		return nil, err
	}
	for _, side := range []string{"HEAD", merging} {
		if side == "" {
			continue
		}
		old, err := c.markedIn(ctx, side)
		if err != nil {
			return nil, err
		}
		marked = slices.DeleteFunc(marked, func(path string) bool { return slices.Contains(old, side+":"+path) })
	}
	return marked, nil
}

// markedIn returns the files that have a conflict marker, in a commit or else on disk.
func (c conflictCheck) markedIn(ctx context.Context, commit ...string) ([]string, error) {
	args := []string{"grep", "-z", "-l", "-I", "--no-color", "--extended-regexp", "-e", "^(<{7,}|>{7,}) "}
	paths, err := c.g.List(ctx, c.files.Repo, slices.Concat(args, commit, []string{"--"})...)
	if git.FoundNothing(err) {
		return nil, nil
	}
	return paths, err
}
