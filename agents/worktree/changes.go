package worktree

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"teamroom/internal/base/git"
)

// History is what a branch has changed since its base. It reads only the project, so the branch needs no tree.
type History struct {
	project      git.Repo
	branch, base string
}

// History returns that of the tree's branch.
func (t Tree) History() History { return History{project: t.Project, branch: t.Branch, base: t.Base} }

// span is two commits of a project, or of one of its submodules.
type span struct {
	repo     git.Repo
	prefix   string // the submodule's folder and a slash, if it is one
	from, to string
}

// spans returns the span from a commit to the branch's, and then that of each
// submodule which moves within it, if the checkout's copy has both commits.
func (h History) spans(ctx context.Context, g git.Runner, since string) ([]span, error) {
	spans := []span{{repo: h.project, from: since, to: refOf(h.branch)}}
	for i := 0; i < len(spans); i++ {
		s := spans[i]
		copies, err := copiesAt(ctx, g, s.repo, s.to)
		if err != nil {
			return nil, err
		}
		if len(copies) == 0 {
			continue
		}
		edits, err := diffTree(ctx, g, s.repo, s.from, s.to)
		if err != nil {
			return nil, err
		}
		for _, e := range edits {
			repo, copied := copies[e.path]
			if copied && Has(ctx, g, repo, e.old.id) && Has(ctx, g, repo, e.new.id) {
				spans = append(spans, span{repo: repo, prefix: s.prefix + e.path + "/", from: e.old.id, to: e.new.id})
			}
		}
	}
	return spans, nil
}

// Change is how one file differs between the base and the branch.
type Change struct {
	Path string
	// RenamedFrom is the path that a renamed file had.
	RenamedFrom    string
	Added, Removed int
}

// Changes lists what the branch has changed since its base. A submodule is listed by its files.
func (h History) Changes(ctx context.Context, g git.Runner) ([]Change, error) {
	return h.ChangesSince(ctx, g, h.base)
}

// ChangesSince is Changes from one of the branch's commits on.
func (h History) ChangesSince(ctx context.Context, g git.Runner, since string) ([]Change, error) {
	spans, err := h.spans(ctx, g, since)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, s := range spans {
		lines, err := g.List(ctx, s.repo, "diff-tree", "-r", "-z", "--numstat", "--find-renames", "--ignore-submodules=none", s.from, s.to)
		if err != nil {
			return nil, err
		}
		if len(lines) > 0 {
			changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Path+"/" == s.prefix })
		}
		changes = append(changes, parseNumstat(lines, s.prefix)...)
	}
	return changes, nil
}

// parseNumstat reads the records of `git diff --numstat -z`. A rename's has no path, and is followed by the old one and the new.
func parseNumstat(records []string, prefix string) []Change {
	var changes []Change
	for i := 0; i < len(records); i++ {
		fields := strings.SplitN(records[i], "\t", 3)
		change := Change{Path: prefix + fields[2], Added: lineCount(fields[0]), Removed: lineCount(fields[1])}
		if fields[2] == "" {
			change.RenamedFrom = prefix + records[i+1]
			change.Path = prefix + records[i+2]
			i += 2
		}
		changes = append(changes, change)
	}
	return changes
}

// lineCount reads a number of `git diff --numstat`, which is "-" for a binary file.
func lineCount(field string) int {
	n, err := strconv.Atoi(field)
	if err != nil {
		return 0
	}
	return n
}

// Diff returns all that the branch has changed since its base, as git stores it, if that fits in some bytes.
func (h History) Diff(ctx context.Context, g git.Runner, most int) ([]byte, error) {
	spans, err := h.spans(ctx, g, h.base)
	if err != nil {
		return nil, err
	}
	var diff []byte
	for _, s := range spans {
		part, err := g.Read(ctx, s.repo, most-len(diff), "diff-tree", "--patch", "--find-renames", "--ignore-submodules=none",
			"--src-prefix=a/"+s.prefix, "--dst-prefix=b/"+s.prefix, s.from, s.to)
		diff = append(diff, part...)
		if err != nil {
			return diff, err
		}
	}
	return diff, nil
}

// Added names the files that the branch has gained since a commit.
func (h History) Added(ctx context.Context, g git.Runner, since string) ([]string, error) {
	spans, err := h.spans(ctx, g, since)
	if err != nil {
		return nil, err
	}
	var added []string
	for _, s := range spans {
		edits, err := diffTree(ctx, g, s.repo, "--diff-filter=A", s.from, s.to)
		if err != nil {
			return nil, err
		}
		for _, e := range edits {
			if !e.new.isSubmodule() {
				added = append(added, s.prefix+e.path)
			}
		}
	}
	return added, nil
}

// ReadStored returns a file as git stores it in a commit, if it fits in some bytes.
func ReadStored(ctx context.Context, g git.Runner, project git.Repo, commit, name string, most int) ([]byte, error) {
	return g.Read(ctx, project, most, "cat-file", "blob", commit+":"+name)
}

// ErrWithheld says that a file is not read, as a filter may keep it secret.
var ErrWithheld = errors.New("it is stored through a git filter that may encrypt it")

// Read returns a file as the branch has it, if it fits in some bytes. An LFS file is read as its content.
func (h History) Read(ctx context.Context, g git.Runner, name string, most int) ([]byte, error) {
	spans, err := h.spans(ctx, g, h.base)
	if err != nil {
		return nil, err
	}
	in := spans[0]
	for _, s := range spans {
		if strings.HasPrefix(name, s.prefix) {
			in = s
		}
	}
	path := strings.TrimPrefix(name, in.prefix)
	filters, err := filtersOf(ctx, g, in.repo, Lent)
	if err != nil {
		return nil, err
	}
	filterOf, err := filters.ofPaths(ctx, g, in.repo, []string{path})
	if err != nil {
		return nil, err
	}
	if filterOf[path] == "" {
		// The branch may give a filter to a path that has none in the checkout.
		filterOf, err = filters.ofCommit(ctx, g, in.to, []string{path})
		if err != nil {
			return nil, err
		}
	}
	filter := filters.byName[filterOf[path]]
	if filter.IsLFS() {
		return g.Filtering(in.repo, filter).Read(ctx, in.repo, most, "cat-file", "--filters", in.to+":"+path)
	}
	if mayDecrypt(filter) || filters.withholds(filterOf[path]) {
		return nil, ErrWithheld
	}
	return g.Read(ctx, in.repo, most, "cat-file", "blob", in.to+":"+path)
}
