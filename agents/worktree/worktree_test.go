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
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/crew"
)

type project struct {
	git.Repo
	t    *testing.T
	home string
	env  proc.Env
	g    git.Runner
}

func newProject(t *testing.T) project {
	t.Parallel()
	p := project{t: t, home: t.TempDir()}
	p.env = proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "GIT_CONFIG_NOSYSTEM=1"}
	p.g = git.New(p.env).WithDefaultUser("rin", "rin@tailnet.example")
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
	return p.treeFor(worktree.Own)
}

func (p project) treeFor(access worktree.Access) worktree.Tree {
	p.t.Helper()
	return crew.Must(worktree.Create(p.t.Context(), p.g, p.Repo, filepath.Join(p.home, "trees"), "teamroom/x", "HEAD", access))(p.t)
}

// expect fails unless a script prints a text.
func (p project) expect(dir, script, want string) {
	p.t.Helper()
	if got := p.sh(dir, script); got != want {
		p.t.Errorf("%s:\ngot  %q\nwant %q", script, got, want)
	}
}

// asAgent returns the project with the guard on for its scripts, as an agent in a tree has it.
func (p project) asAgent(tree worktree.Tree) project {
	p.t.Helper()
	p.env = p.env.With(crew.Must(tree.Guard(p.t.Context(), p.g, filepath.Join(p.home, "guard")))(p.t)...)
	return p
}

// turn runs a script in a tree, with the guard on as an agent has it, and commits the tree.
func (p project) turn(tree worktree.Tree, given worktree.Loose, script string) worktree.Report {
	p.t.Helper()
	ctx := p.t.Context()
	start := worktree.Start{Commit: tree.Tip(ctx, p.g), Given: given, Before: crew.Must(tree.Files().Loose(ctx, p.g))(p.t)}
	if err := tree.BeginTurn(ctx, p.g); err != nil {
		p.t.Fatal(err)
	}
	p.asAgent(tree).sh(tree.Dir, script)
	return crew.Must(tree.Commit(ctx, p.g.Named("rin·claude"), "work", start))(p.t)
}

// changed names the files that a tree's branch changes.
func (p project) changed(tree worktree.Tree) string {
	p.t.Helper()
	var paths []string
	for _, c := range crew.Must(tree.History().Changes(p.t.Context(), p.g))(p.t) {
		paths = append(paths, c.Path)
	}
	return strings.Join(paths, " ")
}

// land merges a tree, and fails unless the checkout is then up to date.
func (p project) land(tree worktree.Tree) worktree.Landing {
	p.t.Helper()
	landing := crew.Must(tree.Merge(p.t.Context(), p.g, worktree.How{}))(p.t)
	if landing.Unfinished != nil {
		p.t.Fatal(landing.Unfinished)
	}
	return landing
}

// refuses fails unless landing a tree is refused with some words, and changes nothing.
func (p project) refuses(tree worktree.Tree, words string) {
	p.t.Helper()
	const state = "git rev-parse HEAD; git status --short; git diff; git submodule status --recursive"
	before := p.sh(p.Dir, state)
	if _, err := tree.Merge(p.t.Context(), p.g, worktree.How{}); err == nil || !strings.Contains(err.Error(), words) {
		p.t.Fatalf("want a refusal with %q, got %v", words, err)
	}
	p.expect(p.Dir, state, before)
}

func (p project) addOrigin() {
	p.t.Helper()
	p.sh(p.Dir, "git init -q --bare -b main ../origin; git remote add origin ../origin; git push -q origin main")
}

func (p project) commit(tree worktree.Tree) []worktree.Change {
	p.t.Helper()
	if _, err := tree.Commit(p.t.Context(), p.g, "--work", worktree.Start{}); err != nil {
		p.t.Fatal(err)
	}
	return crew.Must(tree.History().Changes(p.t.Context(), p.g))(p.t)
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
	p.sh(p.Dir, `mkdir .husky; printf '#!/bin/sh\necho $0 >>"$HOME/ran"; cat\n' >run.sh; printf '#!/bin/sh\ncat\n' >filter.sh; chmod +x *.sh
		for hook in pre-commit post-checkout post-index-change reference-transaction; do cp run.sh .husky/$hook; done
		echo '* filter=x diff=x' >.gitattributes; git add .; git commit -qm hooks
		git config core.hooksPath .husky; git config core.fsmonitor ./run.sh; git config filter.x.required true
		git config filter.x.clean ./filter.sh; git config filter.x.smudge ./filter.sh
		git config diff.x.textconv ./run.sh; git config diff.x.command ./run.sh`)
	tree := p.tree()
	p.sh(tree.Dir, `echo two >z.txt; cp run.sh filter.sh; git init -q "$HOME/evil"; git -C "$HOME/evil" config core.fsmonitor ./run.sh; echo "gitdir: $HOME/evil/.git" >.git`)
	if got := p.commit(tree); len(got) != 2 {
		t.Fatalf("got %v", got)
	}
	// Nor is the branch's filter run by a tree that is made from it, or as it lands.
	crew.Must(worktree.Create(t.Context(), p.g, p.Repo, p.home, "teamroom/y", tree.Branch, worktree.Own))(t)
	p.land(tree)
	if ran, err := os.ReadFile(filepath.Join(p.home, "ran")); err == nil {
		t.Fatalf("git ran %s", ran)
	}
	// Plain git does run them, so the test can fail.
	p.sh(p.Dir, `echo two >a.txt; git add a.txt </dev/null; test -s "$HOME/ran"`)
}

// remade reopens a tree, and fails unless it had to be made again.
func (p project) remade(tree worktree.Tree) worktree.Tree {
	p.t.Helper()
	tree, restored, err := tree.Reopen(p.t.Context(), p.g)
	if err != nil || !restored {
		p.t.Fatalf("restored is %v: %v", restored, err)
	}
	return tree
}

func TestATreeComesBack(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	if second := p.tree(); second.Branch != "teamroom/x-2" || second.Dir == tree.Dir {
		t.Fatalf("a name in use gave %+v", second)
	}
	p.sh(tree.Dir, "echo work >b.txt; echo KEY >.env")
	p.commit(tree)

	fresh := crew.Must(tree.Afresh(t.Context(), p.g, true))(t)
	if got := p.sh(fresh.Dir, "ls -A; git branch --show-current; cat '"+tree.Dir+"/.env'"); got != ".git\n.gitignore\na.txt\nb.txt\nteamroom/x\nKEY" {
		t.Fatalf("a fresh tree: %q", got)
	}
	p.sh(p.home, "rm -r '"+fresh.Dir+"'")
	back := p.remade(fresh)
	if got := p.sh(back.Dir, "cat b.txt"); got != "work" {
		t.Fatalf("after its folder was deleted: %q", got)
	}
	p.sh(p.Dir, "git worktree remove '"+back.Dir+"'; git branch -qD teamroom/x")
	if anew := p.remade(back); len(p.commit(anew)) != 0 {
		t.Fatal("after its branch was deleted, the tree is not the project's HEAD")
	}
}

func TestABundleIsTakenOnlyWholeAndUnderItsWritersName(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	p.sh(p.home, "git clone -q 'my project' clone; git init -q stranger; git -C stranger commit -qm other --allow-empty")
	tree := p.tree()
	p.sh(tree.Dir, "echo new >b.txt")
	p.commit(tree)
	sound := string(crew.Must(io.ReadAll(crew.Must(tree.History().Bundle(ctx, p.g, tree.Base))(t)))(t))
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
	before := crew.Must(tree.Files().Loose(ctx, p.g))(t)
	p.sh(tree.Dir, "echo build >.gitignore; echo new >':(odd) name'; touch -t 203701010000 touched; git add -A")
	p.sh(tree.Dir, "git init -q tool; echo x >tool/x")
	report := crew.Must(tree.Commit(ctx, p.g, "work", worktree.Start{Before: before}))(t)
	left := slices.Concat(report.Ignored, report.Repositories)
	if got := p.sh(p.Dir, "git ls-tree --name-only "+tree.Branch); got != ".gitignore\n:(odd) name\na.txt\ntouched" || !slices.Equal(left, []string{".env", "tool/"}) {
		t.Errorf("committed %q, and left out %q", got, left)
	}
}

func TestLanding(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	tree := p.tree()
	p.sh(tree.Dir, "echo KEY >.env")
	given := crew.Must(tree.Files().Loose(ctx, p.g))(t)
	p.sh(tree.Dir, "echo plain >b.sec; echo mine >>.env; touch -t 203701010000 .env")
	p.commit(tree)
	p.sh(p.Dir, "echo '*.sec filter=crypt' >.git/info/attributes")
	p.refuses(tree, "b.sec without the git filter")
	if tree.Remove(ctx, p.g, given) {
		t.Fatal("a tree that has not landed was removed")
	}
	p.sh(p.Dir, "rm .git/info/attributes")
	crew.Must(tree.Merge(ctx, p.g, worktree.How{}))(t)
	if tree.Remove(ctx, p.g, given) || len(p.commit(tree.Rebased(ctx, p.g))) > 0 {
		t.Fatal("a file that was changed by hand was removed, or landed work counts as changed")
	}
	given = crew.Must(tree.Files().Loose(ctx, p.g))(t)
	p.sh(p.Dir, "echo cache/ >>.git/info/exclude")
	if p.sh(tree.Dir, "mkdir -p cache/deep; echo mine >cache/deep/notes"); tree.Remove(ctx, p.g, given) {
		t.Fatal("a file in an ignored folder was removed")
	}
	if p.sh(tree.Dir, "rm cache/deep/notes"); !tree.Remove(ctx, p.g, given) || p.sh(p.Dir, "git branch") != "* main" {
		t.Error("a tree with only what it was given, and empty folders, stayed")
	}
}
