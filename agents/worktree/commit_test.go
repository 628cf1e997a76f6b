package worktree_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

func TestACommitHasAllThatChangedAndNothingElse(t *testing.T) {
	const crlf = `printf 'x\r\n' >dos.txt; printf 'y\r\n' >other.txt; printf 'x\r\ny\n' >mixed.txt; git add .; git commit -qm dos; `
	const folders = "mkdir web api; echo page >web/page; echo route >api/route; echo kept >api/kept; git add .; git commit -qm folders; "
	for name, c := range map[string]struct{ project, setUp, turn, want string }{
		"outside a sparse cone": {
			project: folders + "git sparse-checkout set web",
			turn:    "mkdir api docs; echo new >api/route; echo new >docs/new", want: "M\tapi/route\nA\tdocs/new",
		},
		"with a sparse index": {
			project: folders + "git sparse-checkout set --sparse-index web; git config sparse.expectFilesOutsideOfPatterns true",
			turn:    "mkdir api; echo new >api/route; rm web/page", want: "M\tapi/route\nD\tweb/page",
		},
		"under a line-end rule": {
			project: crlf + "echo '*.txt text eol=crlf' >.gitattributes; git add .gitattributes; git commit -qm rule",
			turn:    "touch dos.txt; echo new >new", want: "A\tnew",
		},
		"a file moved over one that a line-end rule would change": {
			project: crlf + "echo '*.txt text' >.gitattributes; git add .gitattributes; git commit -qm rule",
			turn:    "mv other.txt dos.txt", want: "M\tdos.txt\nD\tother.txt",
		},
		"line ends that the turn renormalises": {
			project: crlf, turn: "echo 'dos.txt text' >.gitattributes; git add --renormalize .", want: "A\t.gitattributes\nM\tdos.txt",
		},
		"marked as unchanged": {
			project: folders, turn: "git update-index --assume-unchanged a.txt; git update-index --skip-worktree web/page api/route; echo two >a.txt; echo two >web/page; rm api/route",
			want: "M\ta.txt\nD\tapi/route\nM\tweb/page",
		},
		"where git ignores times":    {project: "git config core.ignoreStat true", turn: "echo two >a.txt", want: "M\ta.txt"},
		"a mode":                     {turn: "chmod +x a.txt", want: "M\ta.txt"},
		"a mode that is only staged": {project: "git config core.fileMode false", turn: "git update-index --chmod=+x a.txt", want: "M\ta.txt"},
		"a change of case":           {project: "git config core.ignoreCase true", turn: "git mv a.txt A.txt", want: "A\tA.txt\nD\ta.txt"},
		"files and folders swapped": {
			project: folders, turn: "rm -r a.txt web api; mkdir a.txt; echo in >a.txt/in; echo file >web; ln -s web api",
			want: "D\ta.txt\nA\ta.txt/in\nA\tapi\nD\tapi/kept\nD\tapi/route\nA\tweb\nD\tweb/page",
		},
		"a folder where the checkout has a link": {
			project: "ln -s .. up; git add up; git commit -qm link", turn: "rm up; mkdir up; echo in >up/in", want: "D\tup\nA\tup/in",
		},
		"a file that is no longer tracked":       {turn: "git rm -q --cached a.txt; echo a.txt >>.gitignore", want: "M\t.gitignore\nD\ta.txt"},
		"staged, and then changed again":         {turn: "echo two >a.txt; echo x >gone; echo x >meant; git add a.txt gone; git add -N meant; echo one >a.txt; rm gone", want: "A\tmeant"},
		"a file that the set-up command changed": {setUp: "echo lock >>a.txt", turn: "echo new >new", want: "A\tnew"},
		"a tree that the turn deletes":           {turn: `rm -rf "$PWD"`, want: ""},
		"a branch that the turn deletes":         {turn: "git switch -qc mine; git branch -qD teamroom/x; echo two >a.txt", want: "M\ta.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sh(p.Dir, c.project)
			tree := p.tree()
			p.sh(tree.Dir, c.setUp)
			given := crew.Must(tree.Files().Loose(t.Context(), p.g))(t)
			p.turn(tree, given, c.turn)
			p.turn(tree, given, "true")
			p.expect(p.Dir, "git diff --no-renames --name-status main "+tree.Branch, c.want)
		})
	}
}

func TestAnEmptiedFolderIsNotWork(t *testing.T) {
	for _, empty := range []string{"rm -rf .git .gitignore *", "rm .gitignore *", "rm *", "rm .git a.txt"} {
		t.Run(empty, func(t *testing.T) {
			p := newProject(t)
			tree := p.tree()
			p.turn(tree, nil, "echo one >one.txt")
			p.sh(tree.Dir, empty)
			tree = p.remade(tree)
			p.turn(tree, nil, "git status; echo two >two.txt")
			if got := p.changed(tree); got != "one.txt two.txt" {
				t.Errorf("the branch changes %q", got)
			}
		})
	}
}

func TestALockThatAKilledGitLeftIsCleared(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	p.sh(tree.Dir, `echo two >a.txt; touch "$(git rev-parse --git-path index.lock)"`)
	if err := tree.Files().ClearLocks(); err != nil || len(p.commit(tree)) != 1 {
		t.Fatalf("the work was not committed: %v", err)
	}
}

func TestAMergeThatTheTurnBeganIsConcluded(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	p.turn(tree, nil, "echo agent >a.txt")
	p.sh(p.Dir, "echo owner >a.txt; git commit -qam owner")
	p.refuses(tree, "conflicts with main in a.txt")
	p.turn(tree, nil, "! git merge main; echo both >a.txt")
	p.land(tree)
	p.expect(p.Dir, "cat a.txt", "both")
}

func TestIgnoredWorkIsReportedAndKept(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	p.sh(p.Dir, "echo modules/ >>.git/info/exclude")
	tree := p.tree()
	p.sh(tree.Dir, "mkdir modules; echo given >modules/given")
	given := crew.Must(tree.Files().Loose(ctx, p.g))(t)
	if got := p.turn(tree, given, "echo KEY >.env").Ignored; !slices.Equal(got, []string{".env"}) {
		t.Errorf("the turn is said to have made %q", got)
	}
	if got := p.turn(tree, given, "rm .env").Ignored; len(got) > 0 || tree.Files().Holds(ctx, p.g, given) {
		t.Errorf("what the tree was given passes for work: %q", got)
	}
	p.turn(tree, given, "echo patched >modules/given")
	if tree.Remove(ctx, p.g, given) {
		t.Error("an edit within an ignored folder was deleted")
	}
}

func TestAnEditThatGitOverlooksKeepsItsTree(t *testing.T) {
	p := newProject(t)
	tree := p.treeFor(worktree.Lent)
	p.sh(tree.Dir, "git update-index --assume-unchanged a.txt; echo two >a.txt")
	if tree.Remove(t.Context(), p.g, nil) {
		t.Error("the edit was deleted")
	}
}

func TestWorkThatIsPutAsideIsReportedAndKept(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	p.sh(p.Dir, "echo owners >a.txt; git stash -q")
	tree := p.tree()
	got := p.turn(tree, nil, `git switch -q --detach; echo stray >a.txt; git commit -qam stray; git switch -q teamroom/x
		git switch -qc merged; git commit -q --allow-empty -m merged; git switch -q teamroom/x; git merge -q merged
		echo stashed >a.txt; git stash -q`).Aside
	if len(got) != 2 || got[0] != "stash@{0}" {
		t.Fatalf("got %q", got)
	}
	if again := p.turn(tree, nil, "git stash drop -q").Aside; len(again) > 0 {
		t.Errorf("the next turn is said to have put aside %q", again)
	}
	if err := tree.Discard(ctx, p.g, false); err != nil {
		t.Fatal(err)
	}
	p.expect(p.Dir, "git gc -q --prune=now; git show "+strings.TrimPrefix(got[1], "commit ")+":a.txt", "stray")
}

func TestACheckOutThatWasCutShortIsFinished(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	p.sh(tree.Dir, `rm "$(git rev-parse --git-path index)" "$(git ls-tree --name-only HEAD | tail -1)"`)
	if _, _, err := tree.Reopen(t.Context(), p.g); err != nil {
		t.Fatal(err)
	}
	p.expect(tree.Dir, "git status --short", "")
}
