package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/git"
)

// A view is the git that a lent turn has in place of the owner's. While it is open,
// the .git files of the tree and its submodules lead to repositories that hold only
// the default branch's history and the tree's own. The daemon names the real git
// directory in each of its commands, so it is not affected.
//
// A view is a folder beside the tree:
//
//	view.json  what each repository held as it was opened
//	given/N    the objects of repository N, which the agent may read
//	agent/N    its git directory, which the agent may write, and the daemon never runs git in
//	copy/N     the plain data of agent/N, made as the view closes

// View opens, syncs and closes the view of one tree.
type View struct {
	files  Files
	branch string
}

// View returns the tree's view, which need not be open.
func (t Tree) View() View { return View{files: t.Files(), branch: t.Branch} }

// viewRepo is one repository of a view: that of the tree, or of a submodule.
type viewRepo struct {
	// Tree is the real repository, and Folder where that is within the outermost tree.
	Tree   Tree
	Folder string
	// Head, Index and Default are the commit, the index's tree and the default branch's commit that it began with.
	// The first two move on as its work is taken.
	Head, Index, Default string
	// Taken is the other commits, and the cloned submodules, that the real repository has been given.
	Taken []string
	// Unfinished is set while the agent's git is stopped partway through something. Its work is not taken until then.
	Unfinished *Unfinished

	Given, Agent, Copy string
}

func (v View) dir() string {
	return filepath.Join(filepath.Dir(v.files.Dir), ".views", filepath.Base(v.files.Dir))
}

func (v View) manifest() string { return filepath.Join(v.dir(), "view.json") }

func (v View) isOpen() bool { return exists(v.manifest()) }

// read returns the repositories of the tree's view, or none if it is not open.
func (v View) read() ([]viewRepo, error) {
	if v.branch == "" || v.files.isBare() {
		return nil, nil
	}
	data, err := os.ReadFile(v.manifest())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var repos []viewRepo
	err = json.Unmarshal(data, &repos)
	return repos, err
}

func (v View) write(repos []viewRepo) error {
	manifest, err := json.Marshal(repos)
	if err != nil {
		return err
	}
	return renameio.WriteFile(v.manifest(), manifest, 0o600)
}

// Open gives the tree a view, in which commits have an author's name. Sync or Close must
// follow, before the tree is committed. A view outlasts the daemon, so a later one can close it.
// One that is still open is used again. It fails with Unfinished if the owner has left the tree so.
// loose is what the tree has now.
func (v View) Open(ctx context.Context, g git.Runner, author string, loose Loose) error {
	if v.isOpen() {
		return nil
	}
	if err := v.requireOnBranch(ctx, g); err != nil {
		return err
	}
	if err := os.RemoveAll(v.dir()); err != nil {
		return err
	}
	name, main, err := defaultBranch(ctx, g, v.files.Project)
	if err != nil {
		return err
	}
	repos, err := listViewRepos(ctx, g, v.files, v.branch, "", main)
	if err != nil {
		return err
	}
	for i := range repos {
		r := &repos[i]
		r.Given = filepath.Join(v.dir(), "given", strconv.Itoa(i))
		r.Agent = filepath.Join(v.dir(), "agent", strconv.Itoa(i))
		r.Copy = filepath.Join(v.dir(), "copy", strconv.Itoa(i))
		if err := r.build(ctx, g, filepath.Join(filepath.Dir(v.files.Dir), ".history"), name, author, loose); err != nil {
			return err
		}
	}
	if err := v.write(repos); err != nil {
		return err
	}
	for _, r := range repos {
		if err := pointGitFile(r.Tree.Dir, r.Agent); err != nil {
			return err
		}
	}
	return nil
}

// requireOnBranch fails if the tree has the files of another branch, which a view must not be made of.
func (v View) requireOnBranch(ctx context.Context, g git.Runner) error {
	if err := (conflictCheck{g, v.files}).requireFinished(ctx); err != nil {
		return err
	}
	branch, err := currentBranch(ctx, g, v.files.Repo)
	if err != nil || branch == v.branch {
		return err
	}
	return Unfinished{State: "is not on its branch", Remedy: "run `git switch " + v.branch + "`"}
}

// requireFinished returns Unfinished if the agent's git was stopped in the tree's view when that was last synced.
func (v View) requireFinished() error {
	repos, err := v.read()
	for _, r := range repos {
		if r.Unfinished != nil {
			return *r.Unfinished
		}
	}
	return err
}

// listViewRepos returns the repository of some files, and then those of their submodules.
// main is the commit that the default branch has for the tree, or "".
func listViewRepos(ctx context.Context, g git.Runner, files Files, branch, folder, main string) ([]viewRepo, error) {
	head, err := g.Run(ctx, files.Repo, "rev-parse", "--verify", refOf(branch))
	if err != nil {
		return nil, err
	}
	tree := Tree{Repo: files.Repo, Project: files.Project, Branch: branch, Access: files.Access}
	repos := []viewRepo{{Tree: tree, Folder: folder, Head: head, Default: main}}
	submodules, err := files.filledSubmodules(ctx, g)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(submodules)) {
		sub, link := submodules[path], ""
		if main != "" {
			link, err = resolve(ctx, g, files.Project, main+":"+path)
			if err != nil {
				return nil, err
			}
		}
		if sub.uncopied || !Has(ctx, g, sub.Project, link) {
			link = ""
		}
		inner, err := listViewRepos(ctx, g, sub.Files, "", filepath.Join(folder, path), link)
		if err != nil {
			return nil, err
		}
		repos = append(repos, inner...)
	}
	return repos, nil
}

// pointGitFile makes a folder's .git file lead to a git directory. It does nothing
// if there is no such file, or if a link would lead the write elsewhere.
func pointGitFile(dir, gitDir string) error {
	path := filepath.Join(dir, ".git")
	if git.Real(dir) != dir || !isRegular(path) {
		return nil
	}
	return renameio.WriteFile(path, []byte("gitdir: "+gitDir+"\n"), 0o644, renameio.WithTempDir(dir))
}

// ViewAccess is what a sandbox must allow for a view's git to work.
type ViewAccess struct {
	Read, Write []string
	// ReadOnly is within Write or the tree. It is what tells git which programs to run.
	ReadOnly []string
}

// Access returns what a sandbox must allow for the view. It is empty if none is open.
func (v View) Access() (ViewAccess, error) {
	repos, err := v.read()
	if err != nil || len(repos) == 0 {
		return ViewAccess{}, err
	}
	access := ViewAccess{Read: []string{filepath.Join(v.dir(), "given")}, ReadOnly: []string{v.files.path(".git")}}
	for _, r := range repos {
		access.Write = append(access.Write, r.Agent)
		for _, name := range []string{"config", "hooks", "commondir"} {
			access.ReadOnly = append(access.ReadOnly, filepath.Join(r.Agent, name))
		}
	}
	return access, nil
}

// ViewReport is what closing a view did not put on the branch.
type ViewReport struct {
	// Aside is the stashes and commits that the agent made off the branch. They are now in the owner's repository.
	Aside []string
	// EndedOn is as in Report.
	EndedOn string
	// Unreadable is why some of the agent's git could not be taken, and Kept the folder that still has it.
	Unreadable error
	Kept       string
}

// Sync takes the agent's commits and index into the real repositories. The view stays
// open for a command that still runs, and does not see what is then committed there.
func (v View) Sync(ctx context.Context, g git.Runner) (ViewReport, error) {
	repos, err := v.read()
	if err != nil || len(repos) == 0 {
		return ViewReport{}, err
	}
	var report ViewReport
	for i := range repos {
		r := &repos[i]
		r.Unfinished = nil
		err := r.takeWork(ctx, g, &report)
		if unfinished, isUnfinished := errors.AsType[Unfinished](err); isUnfinished {
			unfinished.Submodule = r.Folder
			r.Unfinished = &unfinished
			continue
		}
		report.Unreadable = errors.Join(report.Unreadable, err)
	}
	if report.Unreadable != nil {
		report.Kept = v.dir()
	}
	return report, errors.Join(v.write(repos), ctx.Err())
}

// Close is Sync, and then leads the .git files back to the real repositories. It does nothing if no
// view is open. One in which git is stopped stays open, to be resumed, and Commit then fails with Unfinished.
func (v View) Close(ctx context.Context, g git.Runner) (ViewReport, error) {
	report, err := v.Sync(ctx, g)
	if err != nil {
		return report, err
	}
	repos, err := v.read()
	if err != nil || len(repos) == 0 || slices.ContainsFunc(repos, func(r viewRepo) bool { return r.Unfinished != nil }) {
		return report, err
	}
	for _, r := range repos {
		if err := pointGitFile(r.Tree.Dir, r.Tree.GitDir); err != nil {
			return report, err
		}
	}
	if err := v.files.reconnectSubmodules(ctx, g); err != nil {
		report.Unreadable = errors.Join(report.Unreadable, err)
	}
	// One rename closes the view, however its removal then goes.
	closed, err := os.MkdirTemp(filepath.Dir(v.dir()), filepath.Base(v.files.Dir)+".closed")
	if err != nil {
		return report, err
	}
	if err := os.Rename(v.dir(), filepath.Join(closed, "view")); err != nil {
		return report, err
	}
	if report.Unreadable == nil {
		return report, os.RemoveAll(closed)
	}
	report.Kept = closed
	return report, nil
}

// reconnectSubmodules leads the .git file of each submodule that the agent moved or cloned to its real git directory.
func (w Files) reconnectSubmodules(ctx context.Context, g git.Runner) error {
	if !exists(w.Dir) || !exists(w.GitDir) {
		return nil
	}
	submodules, err := w.filledSubmodules(ctx, g)
	if err != nil {
		return err
	}
	for _, sub := range submodules {
		if err := pointGitFile(sub.Dir, sub.GitDir); err != nil {
			return err
		}
		if err := sub.reconnectSubmodules(ctx, g); err != nil {
			return err
		}
	}
	return nil
}

// writeFilesIn writes some files, by their paths within a folder. A path that ends in a slash is a folder.
func writeFilesIn(dir string, files map[string]string) error {
	for name, content := range files {
		folder, file := filepath.Split(name)
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return err
		}
		if file == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// joinLines joins some items, each with a line break after it.
func joinLines(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
