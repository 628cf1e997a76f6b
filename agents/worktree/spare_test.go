package worktree_test

import (
	"os"
	"path/filepath"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

const (
	// addManyFiles makes a project large enough for a spare.
	addManyFiles = `mkdir many; for n in $(seq 1000); do echo $n >many/$n; done; git add many; git commit -qm many`
	// treeState prints all that can be told of a tree's files and index.
	treeState = `find . -name .git -prune -o -type f -print0 | sort -z | xargs -0 cksum
		find . -name .git -prune -o -type d -print | sort; find . -name .git -prune -o -perm -100 -print | sort; find . -type l | sort
		git rev-parse HEAD; git ls-files --stage -v; git submodule status --recursive | cut -c1-41`
	addLFS      = `git lfs install --skip-repo; git lfs track '*.bin'; echo CANARY >large.bin; git add .; git commit -qm lfs`
	addGitCrypt = `git-crypt init; echo 'key filter=git-crypt' >.gitattributes; echo CANARY >key; git add .; git commit -qm crypt`
)

func (p project) spare() worktree.Spare {
	return worktree.Spare{Dir: filepath.Join(p.home, ".spare"), Env: p.env}
}

func (p project) fillSpare() {
	p.t.Helper()
	if err := p.spare().Fill(p.t.Context(), p.g, p.Repo); err != nil {
		p.t.Fatal(err)
	}
}

// treeFromSpare makes a tree with the spare and one without, and fails unless they are alike.
// used says that the first has the spare's very files.
func (p project) treeFromSpare(access worktree.Access) (tree worktree.Tree, used, pristine bool) {
	p.t.Helper()
	ctx := p.t.Context()
	trees := filepath.Join(p.home, "trees")
	// An open file keeps its identity from being given to another.
	spared := crew.Must(os.Open(filepath.Join(p.spare().Dir, "files", "many", "1000")))(p.t)
	defer spared.Close()
	tree, pristine, err := p.spare().Create(ctx, p.g, p.Repo, trees, "teamroom/spared", "", access)
	if err != nil {
		p.t.Fatal(err)
	}
	plain := crew.Must(worktree.Create(ctx, p.g, p.Repo, trees, "teamroom/plain", "", access))(p.t)
	if p.sh(tree.Dir, treeState) != p.sh(plain.Dir, treeState) || tree.Access != plain.Access {
		p.t.Errorf("the trees differ:\n%s", p.sh(trees, "diff -r -x .git spared plain || true"))
	}
	if loose := crew.Must(tree.Files().Loose(ctx, p.g))(p.t); len(loose) > 0 {
		p.t.Errorf("these are loose: %v", loose)
	}
	now, err := os.Stat(filepath.Join(tree.Dir, "many", "1000"))
	return tree, err == nil && os.SameFile(crew.Must(spared.Stat())(p.t), now), pristine
}

func TestATreeFromASpareIsLikeANewOne(t *testing.T) {
	const commit = "; git add -A; git commit -qm next"
	for name, test := range map[string]struct {
		// before and after run in the checkout, on either side of the spare's making.
		before, after  string
		used, pristine bool
	}{
		"nothing changed": {used: true, pristine: true},
		"the branch moved": {
			after: "git rm -q many/1 a.txt; mkdir a.txt; echo x >a.txt/x; echo new >many/2; chmod +x many/3; ln -s many link" + commit,
			used:  true, pristine: true,
		},
		"the branch went back": {before: "mkdir d; echo x >d/x" + commit, after: "git reset -q --hard HEAD~", used: true, pristine: true},
		"its commit was collected": {
			before: "echo x >x" + commit, after: "git reset -q --hard HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now",
		},
		"a split index":       {before: "git config core.splitIndex true; git config core.untrackedCache true", used: true, pristine: true},
		"new attributes":      {after: "echo '* eol=crlf' >many/.gitattributes" + commit},
		"new local attribute": {after: "mkdir -p .git/info; echo 'many/* eol=crlf' >.git/info/attributes"},
		"new user attribute":  {after: "mkdir -p ~/.config/git; echo 'many/* eol=crlf' >~/.config/git/attributes"},
		"new line endings":    {after: "git config core.autocrlf true"},
		"now sparse":          {after: "git sparse-checkout set other"},
		"LFS":                 {before: addLFS, used: true},
		"a first LFS file": {
			before: "git lfs install --skip-repo; git lfs track '*.bin'" + commit, after: "echo large >large.bin" + commit, used: true,
		},
		"git-crypt":        {before: addGitCrypt, used: true},
		"stray files":      {after: "cd ~/.spare/files; echo x >.env; git init -q nested; echo '* eol=crlf' >.gitattributes", used: true},
		"lost content":     {after: "cd ~/.spare/files; : >many/1; rm many/2", used: true},
		"a damaged index":  {after: "echo damaged >~/.spare/index"},
		"a cut-off making": {after: "rm ~/.spare/spare.json"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sh(p.Dir, addManyFiles+"\n"+test.before)
			p.fillSpare()
			p.sh(p.Dir, test.after)
			tree, used, pristine := p.treeFromSpare(worktree.Own)
			if used != test.used || pristine != test.pristine {
				t.Errorf("the spare was used: %v; the tree is said to be pristine: %v", used, pristine)
			}
			p.turn(tree, nil, "echo work >work.txt")
			if got := p.changed(tree); got != "work.txt" {
				t.Errorf("the branch changes %q", got)
			}
		})
	}
}

func TestATreeFromASpareHasItsSubmodules(t *testing.T) {
	p := withSubmodules(t)
	p.sh(p.Dir, addManyFiles)
	p.fillSpare()
	tree, used, pristine := p.treeFromSpare(worktree.Lent)
	if !used || pristine {
		t.Errorf("the spare was used: %v; the tree is said to be pristine: %v", used, pristine)
	}
	p.expect(tree.Dir, "cat lib/deep/deep.txt", "old")
}

func TestASpareHasNothingPrivateAndLeavesNoMark(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, addManyFiles+"\n"+addGitCrypt+"\n"+plantCanaries+"\necho CANARY >.env; echo CANARY >>a.txt; git status")
	const projectState = "git worktree list; git for-each-ref; git reflog --all; cksum .git/index .git/config a.txt; ls .git"
	before := p.sh(p.Dir, projectState)
	p.fillSpare()
	p.expect(p.Dir, projectState, before)
	p.expect(p.spare().Dir, "grep -rl CANARY . || true; ls -A files", ".gitattributes\n.gitignore\na.txt\nmany")

	tree, used, _ := p.treeFromSpare(worktree.Lent)
	if !used {
		t.Error("the spare was not used")
	}
	p.expect(tree.Dir, "grep -rl CANARY . || true; test -s key; test ! -e ~/.spare", "")
}

func TestWhichProjectsGetNoSpare(t *testing.T) {
	for name, script := range map[string]string{
		"small":   "true",
		"sparse":  addManyFiles + "; git sparse-checkout set many",
		"partial": addManyFiles + "; git gc -q; for pack in .git/objects/pack/*.pack; do touch ${pack%.pack}.promisor; done",
		// It has 3 GB, in copies of one file.
		"too large": `blob=$(head -c 3000000 /dev/zero | git hash-object -w --stdin)
			for n in $(seq 1000); do printf '100644 %s\t%s\n' $blob $n; done | git update-index --index-info
			git update-ref HEAD $(git commit-tree -m large $(git write-tree))`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sh(p.Dir, script)
			p.fillSpare()
			p.expect(p.home, "test ! -e .spare", "")
		})
	}
}

func TestFillingReplacesOnlyASpareThatCannotServe(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, addManyFiles)
	p.fillSpare()
	p.sh(p.spare().Dir, "touch mark")
	p.fillSpare()
	p.sh(p.spare().Dir, "test -e mark; rm spare.json files/a.txt; touch index.lock")
	p.fillSpare()
	p.expect(p.spare().Dir, "ls; cat files/a.txt", "files\nindex\nspare.json\none")
}
