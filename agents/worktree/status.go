package worktree

import (
	"context"
	"fmt"
	"os"
	"strings"

	"teamroom/internal/base/git"
)

// The modes that git gives to an entry.
const (
	modeAbsent    = "000000"
	modeSubmodule = "160000"
)

// entry is what a commit or the index has at a path.
type entry struct{ mode, id string }

func (e entry) isFile() bool      { return strings.HasPrefix(e.mode, "100") }
func (e entry) isSubmodule() bool { return e.mode == modeSubmodule }
func (e entry) isAbsent() bool    { return e.mode == modeAbsent || e.mode == "" }

// The marks of `git status --short` for files that git does not track.
const (
	untracked = "??"
	ignored   = "!!"
)

// difference is a path that is not the same in a tree's commit, its index and its folder.
type difference struct {
	path        string
	mark        string // the two characters of `git status --short`
	head, index entry
	diskMode    string
}

func (d difference) isStaged() bool {
	return d.mark != untracked && d.mark != ignored && d.mark[0] != ' '
}

// status lists a repository's differences. It does not look into submodules, as git would obey their .git files.
func status(ctx context.Context, g git.Runner, repo git.Repo) ([]difference, error) {
	lines, err := g.List(ctx, repo, "status", "--porcelain=v2", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	var all []difference
	for _, line := range lines {
		switch line[0] {
		case '?':
			all = append(all, difference{path: line[2:], mark: untracked})
		case '!':
			all = append(all, difference{path: line[2:], mark: ignored})
		case '1':
			f := strings.SplitN(line, " ", 9)
			all = append(all, difference{path: f[8], mark: strings.ReplaceAll(f[1], ".", " "), head: entry{f[3], f[6]}, index: entry{f[4], f[7]}, diskMode: f[5]})
		case 'u': // a conflict, whose second stage is the commit's
			f := strings.SplitN(line, " ", 11)
			all = append(all, difference{path: f[10], mark: f[1], head: entry{f[4], f[8]}, index: entry{f[4], f[8]}, diskMode: f[6]})
		}
	}
	return all, nil
}

// status lists the tree's differences. If a filter fails, the files that it keeps may be among them.
func (w Files) status(ctx context.Context, g git.Runner, filters filters) ([]difference, error) {
	all, err := status(ctx, filters.runner(g), w.Repo)
	if err != nil {
		return status(ctx, g, w.Repo)
	}
	return all, nil
}

// scanIndex clears the marks that make git overlook a file, but for those of a
// sparse checkout, which git clears itself for a file that is there. It returns
// the commit that the index has for each submodule's path.
func (w Files) scanIndex(ctx context.Context, g git.Runner) (map[string]string, error) {
	lines, err := g.List(ctx, w.Repo, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	links := map[string]string{}
	var assumed, skipped []string
	for _, line := range lines {
		fields, path, _ := strings.Cut(line, "\t")
		tag := fields[0]
		if tag == 'h' || tag == 's' {
			assumed = append(assumed, path)
		}
		if tag == 'S' || tag == 's' {
			skipped = append(skipped, path)
		}
		if strings.HasPrefix(fields[2:], modeSubmodule) {
			links[path] = strings.Fields(fields)[2]
		}
	}
	if err := updateIndex(ctx, g, w.Repo, assumed, "--no-assume-unchanged", "--stdin"); err != nil || len(skipped) == 0 {
		return links, err
	}
	config, err := g.Config(ctx, w.Repo)
	if err != nil || config.Bool("core.sparsecheckout") {
		return links, err
	}
	return links, updateIndex(ctx, g, w.Repo, skipped, "--no-skip-worktree", "--stdin")
}

// updateIndex gives some lines to `git update-index`, if there are any.
func updateIndex(ctx context.Context, g git.Runner, repo git.Repo, lines []string, flags ...string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := g.FedList(lines).Run(ctx, repo, append([]string{"update-index", "-z"}, flags...)...)
	return err
}

// setEntries puts entries in the index, by path. Git then reads each such file again before it trusts it.
func setEntries(ctx context.Context, g git.Runner, repo git.Repo, entries map[string]entry) error {
	var removals, others []string
	for path, e := range entries {
		line := fmt.Sprintf("%s %s\t%s", e.mode, e.id, path)
		if e.isAbsent() {
			removals = append(removals, line)
		} else {
			others = append(others, line)
		}
	}
	return updateIndex(ctx, g, repo, append(removals, others...), "--index-info")
}

// withPlainIndex returns a runner whose index is a file that needs no other, and says nothing of untracked files.
func withPlainIndex(g git.Runner, path string) git.Runner {
	return g.WithEnv("GIT_INDEX_FILE="+path).WithSetting("core.splitIndex", "false").WithSetting("core.untrackedCache", "false")
}

// withIndexOf calls use with a runner whose index is a temporary one that holds a commit.
func withIndexOf(ctx context.Context, g git.Runner, repo git.Repo, commit string, use func(git.Runner) error) error {
	dir, err := os.MkdirTemp("", "teamroom-index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	g = g.WithEnv("GIT_INDEX_FILE="+dir+"/index").WithSetting("core.sparseCheckout", "false").WithSetting("core.splitIndex", "false")
	if _, err := g.Run(ctx, repo, "read-tree", commit); err != nil {
		return err
	}
	return use(g)
}
