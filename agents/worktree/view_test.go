package worktree_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

func (p project) lentTree() worktree.Tree {
	p.t.Helper()
	return crew.Must(worktree.Create(p.t.Context(), p.g, p.Repo, filepath.Join(p.home, "trees"), "teamroom/x", "", worktree.Lent))(p.t)
}

// inView runs a script in a tree's view, with none of the owner's settings, and then closes the view and commits the tree.
func (p project) inView(tree worktree.Tree, script string) (string, worktree.ViewReport) {
	p.t.Helper()
	ctx := p.t.Context()
	start := worktree.Start{Commit: tree.Tip(ctx, p.g), Before: crew.Must(tree.Files().Loose(ctx, p.g))(p.t)}
	if err := tree.View().Open(ctx, p.g, "rin·claude", start.Before); err != nil {
		p.t.Fatal(err)
	}
	agent := p
	agent.env = p.env.With("GIT_CONFIG_GLOBAL=/dev/null")
	out := agent.sh(tree.Dir, script)
	report := crew.Must(tree.View().Close(ctx, p.g))(p.t)
	crew.Must(tree.Commit(ctx, p.g, "work", start))(p.t)
	return out, report
}

// expectInView fails unless a script in a view prints a text, and leaves nothing off the branch.
func (p project) expectInView(tree worktree.Tree, script, want string) {
	p.t.Helper()
	got, report := p.inView(tree, script)
	if got != want || report.Unreadable != nil || len(report.Aside) > 0 {
		p.t.Errorf("%s:\ngot  %q\nwant %q\n%+v", script, got, want, report)
	}
}

const (
	plantCanaries = `git switch -qc private; echo CANARY >branch; git add branch; git commit -qm CANARY; git tag CANARY
		echo CANARY-stash >>branch; git stash -q; echo CANARY-index >staged; git add staged
		git remote add mine https://rin:CANARY@example.com/x; git gc -q`
	everythingInGit = `git cat-file --batch-all-objects --batch; git for-each-ref; git config --list; git reflog --all; ls`
)

func TestAViewHasOnlyTheDefaultBranch(t *testing.T) {
	p := withSubmodules(t)
	for _, dir := range []string{"lib/deep", "lib", "."} {
		p.sh(filepath.Join(p.Dir, dir), plantCanaries)
	}
	tree := p.lentTree()
	out, _ := p.inView(tree, `for dir in . lib lib/deep; do (cd $dir; `+everythingInGit+`; git fsck --no-dangling); done`)
	if strings.Contains(out, "CANARY") || !strings.Contains(out, "deep.txt") {
		t.Errorf("the view has:\n%s", out)
	}
	p.expectInView(tree, "git status --short; git log --format=%s; git branch --format='%(refname:short)'", "lib\nfirst\nmain\nteamroom/x")
	p.expect(tree.Dir, "git rev-parse --absolute-git-dir; git -C lib rev-parse --absolute-git-dir", tree.GitDir+"\n"+tree.GitDir+"/modules/vendor/lib")
}

func TestAViewFollowsTheDefaultBranch(t *testing.T) {
	p := newProject(t)
	tree := p.lentTree()
	p.expectInView(tree, "echo work >b.txt", "")
	p.sh(p.Dir, "echo CANARY >oops; git add oops; git commit -qm second")
	p.expectInView(tree, "git log --format=%s main; git show main:oops; git log -1 --format=%s", "second\nfirst\nCANARY\nwork")
	p.sh(p.Dir, "git rm -q oops; echo theirs >a.txt; git commit -qa --amend -m mended; git switch -qc other HEAD~")
	if out, _ := p.inView(tree, everythingInGit); strings.Contains(out, "CANARY") {
		t.Errorf("a commit that the owner rewrote is still there:\n%s", out)
	}
	p.expectInView(tree, "echo ours >a.txt; git commit -qam ours; git merge -q main >/dev/null || echo both >a.txt", "")
	p.expect(tree.Dir, "git status --short; git log -1 --format=%s HEAD^2; git show HEAD:a.txt", "mended\nboth")
	tree = tree.Rebased(t.Context(), p.g)
	p.expect(p.Dir, "git rev-parse main", tree.Base)
	p.refuses(tree, "began on main, which has commits that other lacks")
	p.sh(p.Dir, "git switch -q main")
	p.land(tree)
	if p.sh(p.Dir, "git switch -q other"); !tree.Remove(t.Context(), p.g, nil) {
		t.Error("a tree that has landed on the default branch stayed")
	}
}

func TestWorkInAViewLands(t *testing.T) {
	p := withSubmodules(t)
	tree := p.lentTree()
	p.sh(p.Dir, "echo local.key >>.git/info/exclude")
	p.sh(tree.Dir, "echo KEY >local.key")
	p.expectInView(tree, `git submodule -q update --init --recursive; git mv a.txt b.txt; git add -A; git commit -qm moved
		git -C lib mv lib.txt new.txt; git -C lib commit -qm inner; echo new >lib/deep/deep.txt; git -C lib/deep diff --name-only; git status --short`, "deep.txt\n M lib")
	p.expectInView(tree, "git status --short; git log -2 --format='%s %an %ae'; git -C lib log -2 --format=%s", "work rin rin@example.com\nmoved rin·claude rin@example.com\nwork\ninner")
	p.land(tree)
	p.expect(p.Dir, "git status --short; ls . lib; cat lib/deep/deep.txt", ".:\nb.txt\nlib\n\nlib:\ndeep\nnew.txt\nnew")
}

func TestWorkPutAsideInAViewIsKept(t *testing.T) {
	p := withSubmodules(t)
	tree := p.lentTree()
	_, report := p.inView(tree, `for n in 1 2; do echo stash$n >a.txt; git stash -q; done
		git switch -qc side; echo side >a.txt; git commit -qam side; git switch -q --detach main; echo detached >a.txt; git commit -qam detached
		git switch -q teamroom/x 2>&1; echo inner >lib/lib.txt; git -C lib stash -q`)
	p.sh(p.Dir, "git gc -q --prune=now; git -C lib gc -q --prune=now")
	kept := ""
	for _, name := range report.Aside {
		id := strings.Fields(name)[1]
		if strings.HasSuffix(name, " in lib") {
			kept += p.sh(p.Dir, "git -C lib show "+id+":lib.txt") + " "
		} else {
			kept += p.sh(p.Dir, "git show "+id+":a.txt") + " "
		}
	}
	for _, want := range []string{"stash1", "stash2", "side", "detached", "inner"} {
		if strings.Count(kept, want) != 1 {
			t.Errorf("%s is not kept once: %q in %+v", want, kept, report)
		}
	}
	p.expect(p.Dir, "git stash list; git branch --list side", "")
}

func TestAViewThatOutlastsItsTurn(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	tree := p.lentTree()
	if err := tree.View().Open(ctx, p.g, "rin·claude", nil); err != nil {
		t.Fatal(err)
	}
	p.sh(tree.Dir, "echo two >a.txt; git stash -q; git mv a.txt b.txt; git commit -qm moved; echo new >c.txt")
	first := crew.Must(tree.View().Sync(ctx, p.g))(t)
	p.commit(tree)
	p.sh(tree.Dir, "echo late >b.txt; git commit -qam late")
	second := crew.Must(tree.View().Close(ctx, p.g))(t)
	if len(first.Aside) != 1 || len(second.Aside) != 1 || !strings.HasPrefix(second.Aside[0], "commit") || second.Unreadable != nil {
		t.Errorf("the stash and the late commit are reported as %+v and %+v", first, second)
	}
	p.commit(tree)
	p.expect(tree.Dir, "git status --short; git log --format=%s; git show HEAD:b.txt HEAD:c.txt", "--work\n--work\nmoved\nfirst\nlate\nnew")
}

func TestAViewThatEndsOnAnotherBranch(t *testing.T) {
	p := newProject(t)
	tree := p.lentTree()
	p.expectInView(tree, "echo 1 >one.txt", "")
	p.sh(p.Dir, "echo newer >newer.txt; git add .; git commit -qm newer")
	if _, report := p.inView(tree, "git switch -q main; echo 2 >two.txt"); report.EndedOn != "the branch `main`" || report.Unreadable != nil {
		t.Errorf("got %+v", report)
	}
	p.expectInView(tree, "git switch -qc side; echo 3 >three.txt; git add .; git commit -qm three", "")
	if got := p.changed(tree); got != "one.txt three.txt two.txt" {
		t.Errorf("the branch changes %q", got)
	}
	p.sh(tree.Dir, "git switch -qc mine")
	if err := tree.View().Open(t.Context(), p.g, "rin·claude", nil); err == nil {
		t.Error("a view was made of a branch that the owner had switched to")
	}
}

func TestWhatGitLeftUnfinishedInAViewCanBeResumed(t *testing.T) {
	for command, resume := range map[string]string{"merge": "true", "rebase": "git add a.txt; GIT_EDITOR=true git rebase --continue >/dev/null 2>&1"} {
		t.Run(command, func(t *testing.T) {
			p, ctx := newProject(t), t.Context()
			tree := p.lentTree()
			p.sh(p.Dir, "echo theirs >a.txt; git commit -qam theirs")
			if err := tree.View().Open(ctx, p.g, "rin·claude", nil); err != nil {
				t.Fatal(err)
			}
			p.sh(tree.Dir, "echo mine >a.txt; git commit -qam mine; ! git "+command+" main")
			crew.Must(tree.View().Close(ctx, p.g))(t)
			_, err := tree.Commit(ctx, p.g, "work", worktree.Start{})
			if err == nil || !strings.Contains(err.Error(), "`git "+command+"`, with conflicts in a.txt") {
				t.Fatalf("got %v", err)
			}
			p.expectInView(tree, "echo both >a.txt; "+resume, "")
			p.land(tree)
			p.expect(p.Dir, "cat a.txt", "both")
		})
	}
}

func TestTheAgentsGitIsNotTrusted(t *testing.T) {
	for name, script := range map[string]string{
		"settings":        `printf '#!/bin/sh\ntouch "$HOME/ran"\n' >"$dir/run"; chmod +x "$dir/run"; git config core.fsmonitor "$dir/run"; git config core.alternateRefsCommand "$dir/run"`,
		"the owner's ref": `git -C "$HOME/my project" rev-parse private >"$dir/refs/heads/teamroom/x"`,
		"alternates":      `echo "$HOME/my project/.git/objects" >>"$dir/objects/info/alternates"; git reset -q --soft "$(git -C "$HOME/my project" rev-parse private)"`,
		"the owner's file": `git update-index --add --cacheinfo "100644,$(echo CANARY | git hash-object --stdin),guess"
			git update-ref HEAD "$(git commit-tree -p HEAD -m guess "$(git write-tree --missing-ok)")"`,
		"links":   `rm -r "$dir/objects" "$dir/refs" "$dir/index"; ln -s "$HOME/my project/.git/objects" "$HOME/my project/.git/refs" "$HOME/my project/.git/index" "$dir"`,
		"damaged": `echo junk >"$dir/index"; echo junk >"$dir/HEAD"`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sh(p.Dir, plantCanaries)
			tree := p.lentTree()
			_, report := p.inView(tree, "echo work >b.txt; dir=$(git rev-parse --absolute-git-dir); "+script)
			p.expect(tree.Dir, `test ! -e "$HOME/ran"; git log --format=%s --name-only main..; git status --short`, "work\n\nb.txt")
			if name == "damaged" && (report.Unreadable == nil || p.sh(report.Kept, "cat view/agent/0/HEAD") != "junk") {
				t.Errorf("the damaged git is not reported and kept: %+v", report)
			}
		})
	}
}

func TestASubmoduleClonedInAView(t *testing.T) {
	p := withSubmodules(t)
	p.sh(p.Dir, "git submodule -q deinit lib")
	tree := p.lentTree()
	p.expectInView(tree, "git -c protocol.file.allow=always submodule -q update --init --recursive; git -C lib config alias.planted status", "")
	p.expect(tree.Dir, "git status --short; git -C lib config alias.planted || git -C lib/deep log --format=%s", "first")
	p.expectInView(tree, "git status --short; git -C lib log --format=%s", "deep\nfirst")
}

func TestLFSInAView(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, `git lfs install --skip-repo; git lfs track '*.bin'; echo large >a.bin; echo other >b.bin; git add .; git commit -qm lfs`)
	tree := p.lentTree()
	p.expectInView(tree, "rm a.bin; git checkout -q a.bin; cat a.bin; touch b.bin; git status --short; git mv b.bin c.bin; echo new >a.bin; git commit -qam mine", "large")
	p.land(tree)
	p.expect(p.Dir, "git status --short; cat a.bin c.bin; git lfs fsck", "new\nother\nGit LFS fsck OK")
}

func TestAViewOfEachKindOfClone(t *testing.T) {
	for name, clone := range map[string]string{
		"shallow":     `git clone -q --depth=1 "file://$PWD" ../clone`,
		"partial":     `git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../clone`,
		"borrowing":   `git clone -q --shared . ../clone`,
		"sparse":      `git clone -q . ../clone; git -C ../clone sparse-checkout set --sparse-index other`,
		"split index": `git clone -q -c core.splitIndex=true . ../clone`,
		"no main":     `git clone -q . ../clone; cd ../clone; git switch -qc mine; git branch -qD main; git commit -q --allow-empty -m mine`,
		"sha256":      `git init -qb main --object-format=sha256 ../clone; cp -r a.txt far ../clone; cd ../clone; git add .; git commit -qm second`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sh(p.Dir, "mkdir far; echo far >far/x; echo two >a.txt; git add .; git commit -qm second; "+clone)
			p.Repo = crew.Must(p.g.Discover(t.Context(), filepath.Join(p.home, "clone")))(t)
			tree := p.lentTree()
			p.expectInView(tree, "git status --short; git log --format=%s | head -1; git show HEAD:a.txt; git mv a.txt b.txt; git commit -qm moved", "second\ntwo")
			p.expect(tree.Dir, "git status --short; git log -1 --format=%s; git ls-tree -r --name-only HEAD b.txt far", "moved\nb.txt\nfar/x")
		})
	}
}

func TestTheOwnersWorkMovesOntoTheDefaultBranch(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	p.sh(p.Dir, plantCanaries)
	tree := p.tree()
	p.turn(tree, nil, "echo two >a.txt")
	base, tip, err := tree.OntoDefault(ctx, p.g)
	if err != nil {
		t.Fatal(err)
	}
	p.expect(p.Dir, "git rev-parse main "+tip+"~; git diff --name-only main "+tip, base+"\n"+base+"\na.txt")
	if crew.Must(worktree.IsPrivate(ctx, p.g, p.Repo, base, tip))(t) || !crew.Must(worktree.IsPrivate(ctx, p.g, p.Repo, "", tree.Tip(ctx, p.g)))(t) {
		t.Error("the moved work counts as private, or the owner's branch does not")
	}
	p.turn(tree, nil, "echo more >>branch")
	if _, _, err := tree.OntoDefault(ctx, p.g); !errors.Is(err, worktree.ErrNeedsOwnersBranch) {
		t.Errorf("work in a file of the owner's branch gave %v", err)
	}
}
