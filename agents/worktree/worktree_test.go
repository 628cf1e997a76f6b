package worktree_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/git"
	"teamroom/internal/lab/crew"
	"teamroom/internal/proc"
)

type project struct {
	git.Repo
	t    *testing.T
	home string
	env  proc.Env
	g    git.Runner
}

func newProject(t *testing.T) project {
	p := project{t: t, home: t.TempDir()}
	p.env = proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "GIT_CONFIG_NOSYSTEM=1"}
	p.g = git.New(p.env).As("rin·claude", "")
	p.sh(p.home, `git config --global user.name rin; git config --global user.email rin@example.com
		git init -q -b main 'my project'; cd 'my project'; echo one >a.txt; echo .env >.gitignore; git add .; git commit -qm first`)
	p.Repo = crew.Must(p.g.Discover(t.Context(), filepath.Join(p.home, "my project")))(t)
	return p
}

func (p project) sh(dir, script string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (p project) tree() worktree.Tree {
	p.t.Helper()
	return crew.Must(worktree.Create(p.t.Context(), p.g, p.Repo, filepath.Join(p.home, "trees"), "teamroom/x"))(p.t)
}

func (p project) commit(tree worktree.Tree) []worktree.Change {
	p.t.Helper()
	if err := tree.Commit(p.t.Context(), p.g, "--work"); err != nil {
		p.t.Fatal(err)
	}
	return crew.Must(tree.Changes(p.t.Context(), p.g))(p.t)
}

func TestTheOwnersCheckoutIsUntouched(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, "echo dirty >>a.txt; echo new >staged; git add staged; echo KEY >.env")
	const state = "git status --porcelain --ignored; git rev-parse HEAD main; git branch --show-current; cat a.txt"
	before := p.sh(p.Dir, state)
	tree := p.tree()
	if got := p.sh(tree.Dir, "ls -A; cat a.txt"); got != ".git\n.gitignore\na.txt\none" {
		t.Fatalf("the tree holds %q", got)
	}
	// An agent may leave the tree on any branch, the owner's included.
	p.sh(tree.Dir, `printf 'two\nthree\n' >a.txt; echo x >'naïve name.txt'; git symbolic-ref HEAD refs/heads/main`)
	want := []worktree.Change{{Path: "a.txt", Added: 2, Removed: 1}, {Path: "naïve name.txt", Added: 1}}
	for range 2 {
		if got := p.commit(tree); !slices.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	}
	if commits := p.sh(p.Dir, "git rev-list --count "+tree.Branch); commits != "2" {
		t.Errorf("%s commits, want one more than main", commits)
	}
	if after := p.sh(p.Dir, state); after != before {
		t.Fatalf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestNothingInTheTreeIsRun(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, `mkdir .husky; printf '#!/bin/sh\necho $0 >>"$HOME/ran"; cat\n' >run.sh; chmod +x run.sh
		for hook in pre-commit post-checkout post-index-change reference-transaction; do cp run.sh .husky/$hook; done
		echo '* filter=x diff=x' >.gitattributes; git add .; git commit -qm hooks
		git config core.hooksPath .husky; git config core.fsmonitor ./run.sh; git config filter.x.required true
		for key in filter.x.clean filter.x.smudge diff.x.textconv diff.x.command; do git config $key ./run.sh; done`)
	tree := p.tree()
	p.sh(tree.Dir, `echo two >a.txt; git init -q "$HOME/evil"; git -C "$HOME/evil" config core.fsmonitor ./run.sh; echo "gitdir: $HOME/evil/.git" >.git`)
	if got := p.commit(tree); len(got) != 1 {
		t.Fatalf("got %v", got)
	}
	if ran, err := os.ReadFile(filepath.Join(p.home, "ran")); err == nil {
		t.Fatalf("git ran %s", ran)
	}
	// Plain git does run them, so the test can fail.
	p.sh(p.Dir, `echo two >a.txt; git add a.txt </dev/null; test -s "$HOME/ran"`)
}

func TestATreeComesBack(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	if second := p.tree(); second.Branch != "teamroom/x-2" || second.Dir == tree.Dir {
		t.Fatalf("a name in use gave %+v", second)
	}
	p.sh(tree.Dir, "echo work >b.txt; echo KEY >.env")
	p.commit(tree)

	fresh := crew.Must(tree.Afresh(t.Context(), p.g))(t)
	if got := p.sh(fresh.Dir, "ls -A; git branch --show-current; cat '"+tree.Dir+"/.env'"); got != ".git\n.gitignore\na.txt\nb.txt\nteamroom/x\nKEY" {
		t.Fatalf("a fresh tree: %q", got)
	}
	p.sh(p.home, "rm -r '"+fresh.Dir+"'")
	back := crew.Must(fresh.Reopen(t.Context(), p.g))(t)
	if got := p.sh(back.Dir, "cat b.txt"); got != "work" {
		t.Fatalf("after its folder was deleted: %q", got)
	}
	p.sh(p.Dir, "git worktree remove '"+back.Dir+"'; git branch -qD teamroom/x")
	if anew := crew.Must(back.Reopen(t.Context(), p.g))(t); len(p.commit(anew)) != 0 {
		t.Fatal("after its branch was deleted, the tree is not the project's HEAD")
	}
}

func TestInstructionsNeverComeThroughALink(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, `echo PRIVATE >"$HOME/notes"; ln -s "$HOME/notes" CLAUDE.md; echo 'Use tabs' >AGENTS.md; git add .; git commit -qm docs`)
	if got := p.tree().Instructions(t.Context(), p.g); strings.Contains(got, "PRIVATE") || !strings.Contains(got, "Use tabs") {
		t.Fatalf("got %q", got)
	}
}
