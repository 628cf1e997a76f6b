package worktree_test

import (
	"errors"
	"io"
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
	return crew.Must(worktree.Create(p.t.Context(), p.g, p.Repo, filepath.Join(p.home, "trees"), "teamroom/x", "HEAD"))(p.t)
}

func (p project) commit(tree worktree.Tree) []worktree.Change {
	p.t.Helper()
	if _, err := tree.Commit(p.t.Context(), p.g, "--work", nil); err != nil {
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

func TestABundleIsTakenOnlyWholeAndUnderItsWritersName(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	p.sh(p.home, "git clone -q 'my project' clone; git init -q stranger; git -C stranger commit -qm other --allow-empty")
	tree := p.tree()
	p.sh(tree.Dir, "echo new >b.txt")
	p.commit(tree)
	sound := string(crew.Must(io.ReadAll(crew.Must(tree.Bundle(ctx, p.g, tree.Base))(t)))(t))
	tip := tree.Tip(ctx, p.g)
	line := tip + " refs/heads/teamroom/x\n"
	for _, c := range []struct {
		into, bundle string
		want         error
	}{
		{"stranger", sound, worktree.ErrLacksBase},
		{"clone", strings.Replace(sound, "teamroom/x", "main", 1), worktree.ErrOtherRefs},
		{"clone", strings.Replace(sound, "teamroom/x", "teamroom/../../../heads/main", 1), worktree.ErrOtherRefs},
		{"clone", strings.Replace(sound, line, line+line, 1), worktree.ErrOtherRefs},
		{"clone", sound[:len(sound)-9], worktree.ErrUnsound},
		{"clone", "no bundle\n", worktree.ErrUnsound},
		{"clone", sound, nil},
	} {
		into := crew.Must(p.g.Discover(ctx, filepath.Join(p.home, c.into)))(t)
		before, want := p.sh(into.Dir, "git show-ref"), ""
		if c.want == nil {
			want = "\n" + tip + " refs/team/rin@example.com/teamroom/x"
		}
		if err := worktree.Unbundle(ctx, p.g, into, strings.NewReader(c.bundle), "rin@example.com"); !errors.Is(err, c.want) || p.sh(into.Dir, "git show-ref") != before+want {
			t.Errorf("want %v, got %v and\n%s", c.want, err, p.sh(into.Dir, "git show-ref"))
		}
	}
	if worktree.Has(ctx, p.g, p.Repo, tip[:12]) || worktree.Has(ctx, p.g, p.Repo, "HEAD") {
		t.Error("a teammate could name a commit without knowing it")
	}
}

func TestOnlyATurnsOwnWorkIsCommitted(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	tree := p.tree()
	p.sh(tree.Dir, "echo KEY >.env; echo TOKEN >scratch; echo old >touched")
	before := crew.Must(tree.Loose(ctx, p.g))(t)
	p.sh(tree.Dir, "echo build >.gitignore; echo new >':(odd) name'; touch -d tomorrow touched; git add -A; git init -q tool; echo x >tool/x")
	left := crew.Must(tree.Commit(ctx, p.g, "work", before))(t)
	if got := p.sh(p.Dir, "git ls-tree --name-only "+tree.Branch); got != ".gitignore\n:(odd) name\na.txt\ntouched" || !slices.Equal(left, []string{".env", "tool/"}) {
		t.Errorf("committed %q, and left out %q", got, left)
	}
}

func TestLanding(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	tree := p.tree()
	p.sh(tree.Dir, "echo KEY >.env")
	given := crew.Must(tree.Loose(ctx, p.g))(t)
	p.sh(tree.Dir, "echo plain >b.sec; echo mine >>.env; touch -d tomorrow .env")
	p.commit(tree)
	p.sh(p.Dir, "echo '*.sec filter=crypt' >.git/info/attributes")
	if _, err := tree.Merge(ctx, p.g); err == nil || !strings.Contains(err.Error(), "b.sec is kept through a git filter") || tree.Remove(ctx, p.g, given) {
		t.Fatalf("got %v", err)
	}
	p.sh(p.Dir, "rm .git/info/attributes")
	crew.Must(tree.Merge(ctx, p.g))(t)
	if tree.Remove(ctx, p.g, given) || len(p.commit(tree.Rebased(ctx, p.g))) > 0 {
		t.Fatal("a file that was changed by hand was removed, or landed work counts as changed")
	}
	given = crew.Must(tree.Loose(ctx, p.g))(t)
	p.sh(p.Dir, "echo cache/ >>.git/info/exclude")
	if p.sh(tree.Dir, "mkdir -p cache/deep; echo mine >cache/deep/notes"); tree.Remove(ctx, p.g, given) {
		t.Fatal("a file in an ignored folder was removed")
	}
	if p.sh(tree.Dir, "rm cache/deep/notes"); !tree.Remove(ctx, p.g, given) || p.sh(p.Dir, "git branch") != "* main" {
		t.Error("a tree with only what it was given, and empty folders, stayed")
	}
}
