package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
)

// viewWork is what an agent left in one repository of a view. Each is a commit, or "".
type viewWork struct {
	// tip is where the branch is, or a submodule's HEAD, and merging what was being merged into that.
	tip, merging string
	// index has the index's files, if they changed, and indexTree is its tree.
	index, indexTree string
	// stashes and strays are off the branch.
	stashes, strays []string
}

// real is the real repository without its folder, which may be gone or be a link.
func (r viewRepo) real() git.Repo { return bareRepo(r.Tree.GitDir) }

// takeWork moves the agent's work to the real repository, and reports that which is off the branch. It may fail with Unfinished.
func (r *viewRepo) takeWork(ctx context.Context, g git.Runner, report *ViewReport) error {
	g = g.WithEnv("GIT_NO_REPLACE_OBJECTS=1")
	source, err := objectSourceOf(ctx, g, bareRepo(r.Given))
	if err != nil {
		return err
	}
	if err := r.copyAgentData(source); err != nil {
		return err
	}
	if err := r.returnToBranch(ctx, g, report); err != nil {
		return err
	}
	work, err := r.readWork(ctx, g)
	if err != nil {
		return err
	}
	commits := slices.Concat([]string{work.tip, work.merging, work.index}, work.stashes, work.strays)
	commits = slices.DeleteFunc(commits, func(commit string) bool { return commit == "" || commit == r.Head })
	// Going by the given objects proves that the commits need no others. A commit
	// could otherwise name one of the owner's objects, and so get it into the diff.
	if err := fetchCommits(ctx, g.WithSetting("fetch.fsckObjects", "true"), r.Copy, bareRepo(r.Given), r.Head, commits); err != nil {
		return err
	}
	aside, err := r.saveAside(ctx, g, work)
	report.Aside = append(report.Aside, aside...)
	if err != nil {
		return err
	}
	if err := fetchCommits(ctx, g, r.Given, r.real(), r.Head, commits); err != nil {
		return err
	}
	if err := r.apply(ctx, g, work); err != nil {
		return err
	}
	r.Head, r.Index, r.Taken = work.tip, work.indexTree, append(r.Taken, work.merging)
	return r.adoptClonedSubmodules(source.format)
}

// returnToBranch does in the copy what Commit first does in a real tree: it refuses work
// that git has not finished, and brings back what was changed on another branch or commit.
func (r viewRepo) returnToBranch(ctx context.Context, g git.Runner, report *ViewReport) error {
	files := r.Tree.Files()
	files.GitDir = r.Copy
	if git.Real(files.Dir) != files.Dir || !exists(files.path(".git")) {
		return nil // its files are gone
	}
	check := conflictCheck{g, files}
	command := stoppedCommand(r.Agent)
	if command != "" {
		conflicts, err := check.conflicts(ctx, "")
		if err != nil {
			return err
		}
		return unfinishedCommand(command, conflicts)
	}
	if err := check.requireFinished(ctx); err != nil {
		return err
	}
	back := &branchReturn{g: g, files: files, branch: r.Tree.Branch}
	_, err := back.run(ctx, r.Head)
	if err != nil || back.endedOn == "" {
		return err
	}
	report.EndedOn = back.endedOn
	// The files have changed, so a view that stays open must follow.
	return r.copyBack("HEAD", "index")
}

// copyBack replaces some files of the agent's git directory with the copy's.
func (r viewRepo) copyBack(names ...string) error {
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(r.Copy, name))
		if err != nil {
			return err
		}
		if err := renameio.WriteFile(filepath.Join(r.Agent, name), data, 0o600, renameio.WithTempDir(r.Copy)); err != nil {
			return err
		}
	}
	return nil
}

// gitData matches the files of a git directory that are plain data: none holds a setting, a program or another place's path.
var gitData = lazyregexp.New(`^(HEAD|MERGE_HEAD|index|sharedindex\.[0-9a-f]+|packed-refs|refs/.+|logs/.+|` +
	`objects/[0-9a-f]{2}/[0-9a-f]+|objects/pack/[^/]+\.(pack|idx))$`)

// copyAgentData makes r.Copy a repository that has the agent's data, and that git can safely run in.
func (r viewRepo) copyAgentData(given objectSource) error {
	if err := os.RemoveAll(r.Copy); err != nil {
		return err
	}
	if err := initRepo(r.Copy, given.format, given.shallow); err != nil {
		return err
	}
	if err := copyMatching(r.Agent, ".", r.Copy, gitData); err != nil {
		return err
	}
	return writeFilesIn(r.Copy, map[string]string{"objects/info/alternates": r.alternates()})
}

// copyMatching copies the regular files that match a pattern from a folder within root. No link leads it out of root.
func copyMatching(root, folder, to string, pattern *lazyregexp.Regexp) error {
	from, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer from.Close()
	return fs.WalkDir(from.FS(), folder, func(path string, d fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, folder+"/")
		if err != nil || !d.Type().IsRegular() || !pattern.MatchString(name) {
			return err
		}
		file, err := from.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return writeCopy(file, filepath.Join(to, name))
	})
}

func writeCopy(from io.Reader, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Close())
}

func (r viewRepo) readWork(ctx context.Context, g git.Runner) (work viewWork, err error) {
	repo := bareRepo(r.Copy)
	work.tip, err = resolve(ctx, g, repo, r.Tree.ref()+"^{commit}")
	if err != nil {
		return work, err
	}
	now, err := resolve(ctx, g, r.real(), r.Tree.ref())
	if err != nil {
		return work, err
	}
	// If the real branch has moved on, any new commits in the view count as strays.
	if work.tip == "" || now != r.Head && now != work.tip {
		work.tip = r.Head
	}
	work.merging, err = resolve(ctx, g, repo, "MERGE_HEAD^{commit}")
	if err != nil {
		return work, err
	}
	if slices.Contains(r.Taken, work.merging) {
		work.merging = ""
	}
	work.index, work.indexTree, err = r.commitAgentIndex(ctx, g, work.tip)
	if err != nil {
		return work, err
	}
	stashes, err := g.Run(ctx, repo, "rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
	if err != nil {
		return work, err
	}
	work.stashes = strings.Fields(stashes)
	work.strays, err = r.strayCommits(ctx, g, work)
	return work, err
}

// commitAgentIndex returns a commit that has the files of the agent's index, or "" if those have not changed, and their tree.
func (r viewRepo) commitAgentIndex(ctx context.Context, g git.Runner, tip string) (commit, files string, err error) {
	repo := bareRepo(r.Copy)
	if exists(filepath.Join(r.Copy, "index")) {
		files, err = indexTree(ctx, g, repo)
	} else {
		files, err = g.Run(ctx, repo, "rev-parse", "--verify", tip+"^{tree}")
	}
	if err != nil || files == r.Index {
		return "", files, err
	}
	commit, err = g.As("teamroom", "teamroom@localhost").Run(ctx, repo, "commit-tree", files, "-p", tip, "-m", "The agent's index")
	return commit, files, err
}

// strayCommits returns the agent's commits that are off the branch: on another ref, or switched away from.
func (r viewRepo) strayCommits(ctx context.Context, g git.Runner, work viewWork) ([]string, error) {
	repo := bareRepo(r.Copy)
	revisions, err := switchedFrom(ctx, g, repo)
	if err != nil {
		return nil, err
	}
	for _, kept := range []string{work.tip, work.merging, r.Head, r.Default} {
		if kept != "" {
			revisions = append(revisions, "^"+kept)
		}
	}
	out, err := g.Fed(strings.NewReader(joinLines(revisions...))).Run(ctx, repo, "rev-list", "--topo-order", "--parents", "--exclude=refs/stash", "--all", "--stdin")
	if err != nil {
		return nil, err
	}
	var strays []string
	isParent := map[string]bool{}
	for line := range strings.Lines(out) {
		commits := strings.Fields(line)
		if !isParent[commits[0]] {
			strays = append(strays, commits[0])
		}
		for _, parent := range commits[1:] {
			isParent[parent] = true
		}
	}
	return strays, nil
}

// fetchCommits copies some commits, which build on a known one, from a git directory of teamroom's own making. It sets no ref.
func fetchCommits(ctx context.Context, g git.Runner, from string, to git.Repo, known string, commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	g = g.WithSetting("protocol.file.allow", "always").WithSetting("protocol.version", "2")
	_, err := g.Fed(strings.NewReader(joinLines(commits...))).Run(ctx, to,
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--negotiation-tip="+known, "--stdin", "--", from)
	return err
}

// saveAside keeps the work that is off the branch in the owner's repository, and names it. The owner's stash list is left alone.
func (r *viewRepo) saveAside(ctx context.Context, g git.Runner, work viewWork) ([]string, error) {
	var names []string
	for _, commit := range slices.Concat(work.stashes, work.strays) {
		if slices.Contains(r.Taken, commit) {
			continue
		}
		if err := save(ctx, g, bareRepo(r.Given), r.Tree.Project, commit); err != nil {
			return names, err
		}
		r.Taken = append(r.Taken, commit)
		name := fmt.Sprintf("commit %.12s", commit)
		if slices.Contains(work.stashes, commit) {
			name = fmt.Sprintf("stash %.12s", commit)
		}
		if r.Folder != "" {
			name += " in " + r.Folder
		}
		names = append(names, name)
	}
	return names, nil
}

// apply gives the real repository the agent's branch, index and unfinished merge. It can be repeated.
func (r viewRepo) apply(ctx context.Context, g git.Runner, work viewWork) error {
	if work.tip != r.Head {
		if _, err := g.Run(ctx, r.real(), "update-ref", "--no-deref", r.Tree.ref(), work.tip); err != nil {
			return err
		}
	}
	if work.index != "" {
		if _, err := g.Run(ctx, r.real(), "reset", "--quiet", "--no-refresh", work.index, "--", "."); err != nil {
			return err
		}
	}
	if work.merging == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(r.Tree.GitDir, "MERGE_HEAD"), []byte(work.merging+"\n"), 0o644)
}

var clonedData = lazyregexp.New(gitData.String() + `|^shallow$`)

// adoptClonedSubmodules copies the data of each submodule that the agent cloned to where the real git keeps it.
func (r *viewRepo) adoptClonedSubmodules(format string) error {
	dirs, err := moduleDirs(r.Agent)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		folder := strings.TrimPrefix(dir, r.Agent+"/")
		to := filepath.Join(r.Tree.GitDir, folder)
		if slices.Contains(r.Taken, folder) {
			continue
		}
		if exists(to) {
			return fmt.Errorf("the agent cloned %s, which the worktree already has", folder)
		}
		if err := initRepo(to, format, nil); err != nil {
			return err
		}
		if err := copyMatching(r.Agent, folder, to, clonedData); err != nil {
			return err
		}
		r.Taken = append(r.Taken, folder)
	}
	return nil
}
