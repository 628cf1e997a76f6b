package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"teamroom/internal/base/git"
)

// A tree's submodule is a repository of its own, where git itself would put it:
// under modules/ in the tree's git directory. It is cloned from the checkout's
// copy, and each commit that the tree records for it is saved in that copy.

const (
	// savedRefs keep commits from being collected. In a tree's submodule they mark what the checkout's copy has.
	savedRefs = "refs/teamroom/commits/"
	// recordedRef is where a tree's submodule was when its parent last recorded it.
	recordedRef = "refs/teamroom/recorded"
)

// declared returns the folder of each submodule that a .gitmodules declares, by its name.
// source is the flag that tells `git config` where that file is.
func declared(ctx context.Context, g git.Runner, repo git.Repo, source string) (map[string]string, error) {
	out, err := g.Run(ctx, repo, "config", "-z", "--list", "--no-includes", source)
	if err != nil {
		return nil, err
	}
	config, folders := git.ParseConfig(out), map[string]string{}
	for _, name := range config.Subsections("submodule") {
		folder := filepath.Clean(config["submodule."+name+".path"])
		if filepath.IsLocal(name) && !strings.Contains(name, "..") && filepath.IsLocal(folder) && folder != "." {
			folders[name] = folder
		}
	}
	return folders, nil
}

func declaredOnDisk(ctx context.Context, g git.Runner, repo git.Repo) (map[string]string, error) {
	path := filepath.Join(repo.Dir, ".gitmodules")
	if !isRegular(path) {
		return nil, nil
	}
	return declared(ctx, g, repo, "--file="+path)
}

func declaredIn(ctx context.Context, g git.Runner, repo git.Repo, commit string) (map[string]string, error) {
	blob, err := resolve(ctx, g, repo, commit+":.gitmodules")
	if err != nil || blob == "" {
		return nil, err
	}
	return declared(ctx, g, repo, "--blob="+blob)
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// copiesIn returns the submodules that a checkout has checked out, by name.
func copiesIn(ctx context.Context, g git.Runner, checkout git.Repo) (map[string]git.Repo, error) {
	folders, err := declaredOnDisk(ctx, g, checkout)
	copies := map[string]git.Repo{}
	for name, folder := range folders {
		repo, found := git.At(filepath.Join(checkout.Dir, folder))
		if found {
			copies[name] = repo
		}
	}
	return copies, err
}

// submodules returns those that the tree declares and has a folder for, by that folder.
func (w Files) submodules(ctx context.Context, g git.Runner) (map[string]submodule, error) {
	folders, err := declaredOnDisk(ctx, g, w.Repo)
	if err != nil || len(folders) == 0 {
		return nil, err
	}
	copies, err := copiesIn(ctx, g, w.Project)
	if err != nil {
		return nil, err
	}
	submodules := map[string]submodule{}
	for name, folder := range folders {
		dir := w.path(folder)
		info, err := os.Lstat(dir)
		// A link would lead the commit to files outside the tree.
		if err != nil || !info.IsDir() || git.Real(dir) != dir {
			continue
		}
		repo := git.Repo{Dir: dir, GitDir: filepath.Join(w.GitDir, "modules", name)}
		sub := submodule{Files{Repo: repo, Project: copies[name], Access: w.Access}}
		if w.uncopied || sub.Project == (git.Repo{}) {
			sub.Project, sub.uncopied = w.Project, true
		}
		submodules[folder] = sub
	}
	return submodules, nil
}

// submodule is the files of a tree's submodule. It has no branch, and its Project is the checkout's copy of it.
type submodule struct{ Files }

func (s submodule) hasRepository() bool { return exists(filepath.Join(s.GitDir, "HEAD")) }

// isFilled reports whether a submodule's folder is the work tree of its repository. One with a .git folder is another's.
func (s submodule) isFilled() bool { return s.hasRepository() && isRegular(s.path(".git")) }

func (w Files) filledSubmodules(ctx context.Context, g git.Runner) (map[string]submodule, error) {
	submodules, err := w.submodules(ctx, g)
	for folder, sub := range submodules {
		if !sub.isFilled() {
			delete(submodules, folder)
		}
	}
	return submodules, err
}

// indexLink returns the commit that the index has for a submodule's folder, or "".
func (w Files) indexLink(ctx context.Context, g git.Runner, folder string) (string, error) {
	lines, err := g.List(ctx, w.Repo, "ls-files", "-z", "--stage", "--", ":(literal)"+folder)
	if err != nil || len(lines) != 1 || !strings.HasPrefix(lines[0], modeSubmodule) || !strings.HasSuffix(lines[0], "\t"+folder) {
		return "", err
	}
	return strings.Fields(lines[0])[1], nil
}

// fillSubmodules brings each submodule to the commit that the tree records, from
// the checkout's copy and without the network. One that has been worked on stays as it is.
func (w Files) fillSubmodules(ctx context.Context, g git.Runner) error {
	submodules, err := w.submodules(ctx, g)
	if err != nil {
		return err
	}
	for folder, sub := range submodules {
		link, err := w.indexLink(ctx, g, folder)
		if err != nil {
			return err
		}
		if link == "" || sub.uncopied {
			continue
		}
		if err := sub.fill(ctx, g, link); err != nil {
			return err
		}
	}
	return nil
}

func (s submodule) fill(ctx context.Context, g git.Runner, link string) error {
	if !s.hasRepository() {
		if hasFiles(s.Dir) || !Has(ctx, g, s.Project, link) {
			return nil
		}
		cloned := s.clone(ctx, g, link) == nil
		if cloned {
			return nil
		}
		// The copy may lack files, as a partial clone does. Omitted reports an empty submodule, and the agent can fill it.
		return errors.Join(os.RemoveAll(s.GitDir), emptyFolder(s.Dir))
	}
	if _, err := s.Restore(ctx, g); err != nil || !s.isFilled() {
		return err
	}
	if _, err := s.follow(ctx, g, link); err != nil {
		return err
	}
	return s.fillSubmodules(ctx, g)
}

func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o755)
}

// clone makes a submodule's repository, and checks a commit out.
func (s submodule) clone(ctx context.Context, g git.Runner, commit string) error {
	if err := emptyFolder(s.Dir); err != nil {
		return err
	}
	if err := g.Clone(ctx, s.Project, s.Repo); err != nil {
		return err
	}
	if err := save(ctx, g, s.Project, s.Repo, commit); err != nil {
		return err
	}
	if _, err := g.Run(ctx, s.Repo, "update-ref", "--no-deref", "HEAD", commit); err != nil {
		return err
	}
	if s.Access == Own {
		if err := s.adoptSettings(ctx, g); err != nil {
			return err
		}
	}
	if err := s.reset(ctx, g, commit); err != nil {
		return err
	}
	if err := s.registerNested(ctx, g); err != nil {
		return err
	}
	return s.markRecorded(ctx, g)
}

// registerNested does `git submodule init` for those within a submodule that the checkout
// has copies of. A sandbox would keep the agent's git from writing those settings.
func (s submodule) registerNested(ctx context.Context, g git.Runner) error {
	copies, err := copiesIn(ctx, g, s.Project)
	if err != nil {
		return err
	}
	for name, repo := range copies {
		for key, value := range map[string]string{"url": repo.GitDir, "active": "true"} {
			if _, err := g.Run(ctx, s.Repo, "config", "--local", "--", "submodule."+name+"."+key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// adoptSettings gives a submodule of the owner's own tree the remote, user, filters
// and keys of the checkout's copy. A lent tree gets none.
func (s submodule) adoptSettings(ctx context.Context, g git.Runner) error {
	out, err := g.Run(ctx, s.Project, "config", "-z", "--local", "--get-regexp", `^(remote\.origin\.url$|user\.|filter\.)`)
	if err != nil && !git.FoundNothing(err) {
		return err
	}
	for key, value := range git.ParseConfig(out) {
		// A lent turn that is already running could read this file.
		if password.MatchString(key + "=" + value) {
			continue
		}
		if _, err := g.Run(ctx, s.Repo, "config", "--local", "--", key, value); err != nil {
			return err
		}
	}
	return s.linkCryptKeys()
}

func (s submodule) markRecorded(ctx context.Context, g git.Runner) error {
	_, err := g.Run(ctx, s.Repo, "update-ref", recordedRef, "HEAD")
	return err
}

// follow moves a submodule to the commit that its parent now records, as after a
// merge there, unless the agent has moved the submodule itself. stale says that it
// could not be moved: the commit cannot be had, or edits are in the way.
func (s submodule) follow(ctx context.Context, g git.Runner, link string) (stale bool, err error) {
	head, err := resolve(ctx, g, s.Repo, "HEAD")
	if err != nil || head == link {
		return false, err
	}
	recorded, err := resolve(ctx, g, s.Repo, recordedRef)
	if err != nil || head != recorded {
		return false, err
	}
	if !s.uncopied && Has(ctx, g, s.Project, link) {
		if err := save(ctx, g, s.Project, s.Repo, link); err != nil {
			return false, err
		}
	}
	moved := s.writeFiles(ctx, g, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", link) == nil
	if !moved {
		return true, nil
	}
	return false, s.markRecorded(ctx, g)
}

// save copies a commit from one repository of this machine to another, and keeps it there under a ref.
func save(ctx context.Context, g git.Runner, from, to git.Repo, commit string) error {
	local := g.WithSetting("protocol.file.allow", "always").WithSetting("protocol.version", "2")
	if !Has(ctx, g, to, commit) {
		_, err := local.Run(ctx, to, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--update-shallow", "--", from.GitDir, commit)
		if err != nil {
			return err
		}
	}
	return pin(ctx, g, to, commit)
}

// pin keeps a commit under a ref, which replaces those of its ancestors.
func pin(ctx context.Context, g git.Runner, repo git.Repo, commit string) error {
	removals, err := g.Run(ctx, repo, "for-each-ref", "--format=delete %(refname)", "--merged="+commit, "--no-contains="+commit, savedRefs)
	if err != nil {
		return err
	}
	commands := strings.TrimSpace("update "+savedRefs+commit+" "+commit+"\n"+removals) + "\n"
	_, err = g.Fed(strings.NewReader(commands)).Run(ctx, repo, "update-ref", "--stdin")
	return err
}

// moduleDirs returns the git directories of all submodules under a git directory, nested ones too.
func moduleDirs(gitDir string) ([]string, error) {
	var dirs []string
	err := filepath.WalkDir(filepath.Join(gitDir, "modules"), func(path string, d fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !d.IsDir() || !isRegular(filepath.Join(path, "HEAD")) {
			return err
		}
		nested, err := moduleDirs(path)
		if err != nil {
			return err
		}
		dirs = append(append(dirs, path), nested...)
		return fs.SkipDir
	})
	return dirs, err
}

// HasUnsavedSubmodule reports whether a submodule's repository may have the only
// copy of a commit, on any branch or in its stash. Its folder need not be there.
func (w Files) HasUnsavedSubmodule(ctx context.Context, g git.Runner) bool {
	dirs, err := moduleDirs(w.GitDir)
	if err != nil {
		return true
	}
	for _, dir := range dirs {
		unsaved, err := g.Run(ctx, git.Repo{Dir: dir, GitDir: dir}, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "refs/stash", "--branches",
			"--not", "--remotes", "--glob="+savedRefs+"*", "--")
		if err != nil || unsaved != "" {
			return true
		}
	}
	return false
}

// submoduleMove is an edit that points a submodule at a commit.
type submoduleMove struct {
	edit
	// checkout is the project's copy of the submodule, if it has one. isKnown says that this has the new commit.
	checkout git.Repo
	isKnown  bool
}

func (m submoduleMove) hasCopy() bool { return m.checkout != git.Repo{} }

// submoduleMoves picks those from some edits that lead up to a commit.
func submoduleMoves(ctx context.Context, g git.Runner, project git.Repo, commit string, edits []edit) ([]submoduleMove, error) {
	var moves []submoduleMove
	for _, e := range edits {
		if e.new.isSubmodule() {
			moves = append(moves, submoduleMove{edit: e})
		}
	}
	if len(moves) == 0 {
		return nil, nil
	}
	copies, err := copiesAt(ctx, g, project, commit)
	if err != nil {
		return nil, err
	}
	for i := range moves {
		m := &moves[i]
		m.checkout = copies[m.path]
		m.isKnown = m.hasCopy() && Has(ctx, g, m.checkout, m.new.id)
	}
	return moves, nil
}

// copiesAt returns the project's copies of submodules, by the folder that a commit gives to each.
func copiesAt(ctx context.Context, g git.Runner, project git.Repo, commit string) (map[string]git.Repo, error) {
	byName, err := copiesIn(ctx, g, project)
	if err != nil || len(byName) == 0 {
		return nil, err
	}
	folders, err := declaredIn(ctx, g, project, commit)
	byFolder := map[string]git.Repo{}
	for name, folder := range folders {
		repo, found := byName[name]
		if found {
			byFolder[folder] = repo
		}
	}
	return byFolder, err
}
