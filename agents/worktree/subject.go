package worktree

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// MaxSubject is the most columns of a commit's subject that teamroom writes.
const MaxSubject = 72

// conventional matches a subject in the style of Conventional Commits, such as "fix(parser): take a last comma".
var conventional = lazyregexp.New(`^(feat|fix|docs|chore|refactor|test|build|ci|perf|style)(\([^)]*\))?!?: `)

// RecentSubjects returns those of the last few commits before the branch, as examples of the project's style.
func (h History) RecentSubjects(ctx context.Context, g git.Runner) ([]string, error) {
	return subjects(ctx, g, h.project, "--max-count=8", h.base)
}

// subjects returns those of the commits that rev-list finds for some arguments, less the merges.
func subjects(ctx context.Context, g git.Runner, repo git.Repo, args ...string) ([]string, error) {
	list := []string{"rev-list", "--no-merges", "--no-commit-header", "--format=%s"}
	out, err := g.Run(ctx, repo, slices.Concat(list, args, []string{"--"})...)
	var all []string
	for line := range strings.Lines(out) {
		all = append(all, text.Clip(strings.ToValidUTF8(line, "�"), 2*MaxSubject))
	}
	return all, err
}

// messageFor returns the message for the commit of a tree on top of tip.
func (c *committer) messageFor(ctx context.Context, tip, tree string) (string, error) {
	const shortID = 7
	switch {
	case !strings.HasPrefix(c.message, "\n"):
		return c.message, nil
	case len(c.merged) > 0:
		return "Merge commit '" + c.merged[0][:shortID] + "'" + c.message, nil
	}
	subject, err := describeChange(ctx, c.g, c.files.Repo, tip, tree)
	return subject + c.message, err
}

// describeChange writes a subject for what a tree changes of a commit, in the style of the commits before that.
func describeChange(ctx context.Context, g git.Runner, repo git.Repo, commit, tree string) (string, error) {
	edits, err := diffTree(ctx, g, repo, commit, tree)
	if err != nil {
		return "", err
	}
	earlier, err := subjects(ctx, g, repo, "--max-count=8", commit)
	if err != nil {
		return "", err
	}
	return inStyleOf(earlier, summarise(edits)), nil
}

// summarise names the files that some edits add, change and remove, or if they are many counts them.
func summarise(edits []edit) string {
	const maxNamed = 3
	names := map[string][]string{}
	for _, e := range edits {
		verb := "update"
		if e.old.isAbsent() {
			verb = "add"
		} else if e.new.isAbsent() {
			verb = "remove"
		}
		names[verb] = append(names[verb], text.Line(path.Base(e.path)))
	}
	var parts []string
	for _, verb := range []string{"add", "update", "remove"} {
		switch {
		case len(names[verb]) == 0:
		case len(edits) > maxNamed:
			parts = append(parts, verb+" "+text.Count(len(names[verb]), "file", "files"))
		default:
			parts = append(parts, verb+" "+strings.Join(names[verb], " and "))
		}
	}
	summary := strings.Join(parts, ", ")
	if folder := commonFolder(edits); folder != "." && len(edits) > maxNamed {
		summary += " in " + text.Line(folder)
	}
	return summary
}

// commonFolder returns the deepest folder that has all of some edits, or ".".
func commonFolder(edits []edit) string {
	if len(edits) == 0 {
		return "."
	}
	folder := path.Dir(edits[0].path)
	for _, e := range edits {
		for folder != "." && !strings.HasPrefix(e.path, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	return folder
}

// inStyleOf gives a summary in lower case the form that most of some subjects have.
func inStyleOf(examples []string, summary string) string {
	withType, inLowerCase := 0, 0
	for _, subject := range examples {
		if conventional.MatchString(subject) {
			withType++
		}
		if subject != text.Capital(subject) {
			inLowerCase++
		}
	}
	switch {
	case 2*withType > len(examples):
		summary = "chore: " + summary
	case 2*inLowerCase <= len(examples):
		summary = text.Capital(summary)
	}
	return text.Clip(strings.ToValidUTF8(summary, "�"), MaxSubject)
}

// SquashMessage returns a message for all of the branch as one commit: that of its first commit, with the subjects of the others.
func (h History) SquashMessage(ctx context.Context, g git.Runner) (string, error) {
	commits, err := h.ownCommits(ctx, g)
	if err != nil {
		return "", err
	}
	if len(commits) == 0 {
		return "Merge branch '" + h.branch + "'", nil
	}
	first, err := readCommit(ctx, g, h.project, commits[0])
	if err != nil {
		return "", err
	}
	later, err := subjects(ctx, g, h.project, "--reverse", refOf(h.branch), "--not", commits[0], h.base)
	if err != nil {
		return "", err
	}
	subject, body, _ := strings.Cut(strings.ToValidUTF8(first.message, "�"), "\n")
	var list strings.Builder
	for _, other := range slices.Compact(later) {
		if other != subject {
			fmt.Fprintf(&list, "- %s\n", other)
		}
	}
	return strings.TrimSpace(subject + "\n" + text.When(list.Len() > 0, "\n"+list.String()) + body), nil
}

// ownCommits returns the branch's commits that are no merges, oldest first.
func (h History) ownCommits(ctx context.Context, g git.Runner) ([]string, error) {
	out, err := g.Run(ctx, h.project, "rev-list", "--no-merges", "--topo-order", "--reverse", refOf(h.branch), "--not", h.base, "--")
	return strings.Fields(out), err
}
