package worktree_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

// withSubmodules returns a project with the submodule lib, which has the submodule deep.
func withSubmodules(t *testing.T) project {
	p := newProject(t)
	p.sh(p.home, `git config --global protocol.file.allow always
		for name in deep lib; do git init -qb main $name; echo old >$name/$name.txt; git -C $name add .; git -C $name commit -qm first; done
		git -C lib submodule -q add "$HOME/deep" deep; git -C lib commit -qm deep
		cd 'my project'; git submodule -q add --name vendor/lib "$HOME/lib" lib; git submodule -q update --init --recursive; git commit -qm lib`)
	return p
}

const submoduleState = "git status --short; git submodule status --recursive | cut -c1-41; cat lib/lib.txt lib/deep/deep.txt"

func TestWorkInSubmodulesLands(t *testing.T) {
	for name, script := range map[string]string{
		"edits":              "echo new >lib/lib.txt; echo new >lib/deep/deep.txt",
		"the agent's commit": "cd lib; git switch -q main; echo new >lib.txt; git commit -qam mine; echo new >deep/deep.txt",
		"commits all the way up": `echo new >lib/lib.txt; cd lib/deep; echo new >deep.txt
			git commit -qam deep; cd ..; git commit -qam lib; cd ..; git commit -qam top`,
	} {
		t.Run(name, func(t *testing.T) {
			p, ctx := withSubmodules(t), t.Context()
			// The copies in the checkout are all that there is.
			p.sh(p.home, "rm -rf lib deep")
			before := p.sh(p.Dir, submoduleState)
			tree := p.treeFor(worktree.Lent)
			p.turn(tree, nil, "git submodule update --init --recursive; "+script)
			p.turn(tree, nil, "echo '# More' >lib/more.md")
			p.expect(p.Dir, submoduleState, before)
			diff := string(crew.Must(tree.History().Diff(ctx, p.g, 1<<20))(t))
			if got := p.changed(tree); got != "lib/lib.txt lib/more.md lib/deep/deep.txt" || !strings.Contains(diff, "+++ b/lib/deep/deep.txt") {
				t.Errorf("the branch changes %q:\n%s", got, diff)
			}
			added := crew.Must(tree.History().Added(ctx, p.g, tree.Base))(t)
			if len(added) != 1 || string(crew.Must(tree.History().Read(ctx, p.g, added[0], 100))(t)) != "# More\n" {
				t.Errorf("the branch adds %q", added)
			}
			if got := p.land(tree).Submodules; !slices.Equal(got, []string{"lib", "lib/deep"}) || !tree.Remove(ctx, p.g, nil) {
				t.Errorf("the tree stayed, or these are to be pushed: %q", got)
			}
			p.expect(p.Dir, `git submodule -q foreach --recursive 'git reflog expire --expire=now --all; git gc -q --prune=now'
				git status --short; cat lib/lib.txt lib/deep/deep.txt lib/more.md; git -C lib branch --show-current`, "new\nnew\n# More\nmain")
		})
	}
}

func TestLandingSparesTheOwnersWorkInASubmodule(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	p.turn(tree, nil, "echo new >lib/deep/deep.txt; echo new >lib/build; echo new >top")
	p.sh(p.Dir, "echo mine >lib/deep/deep.txt")
	p.refuses(tree, "in the submodule lib, in the submodule deep, your uncommitted work is in the way")
	p.sh(p.Dir, `git -C lib/deep checkout -q .; cd lib; echo mine >build; echo build >>"$(git rev-parse --git-path info/exclude)"`)
	p.refuses(tree, "build is in the way")
	p.sh(p.Dir, "rm lib/build; git -C lib commit -q --allow-empty -m mine")
	p.refuses(tree, "another commit checked out")
	p.sh(p.Dir, "git commit -qam mine")
	p.refuses(tree, "conflicts with main in lib")
	p.sh(p.Dir, "git reset -q --hard HEAD~; git submodule -q update; echo mine >lib/lib.txt")
	p.land(tree)
	p.expect(p.Dir, "cat lib/lib.txt lib/deep/deep.txt", "mine\nnew")
}

func TestASubmoduleFollowsTheBranch(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	p.sh(p.Dir, "echo newer >lib/lib.txt; git -C lib commit -qam newer; git commit -qam newer")
	p.turn(tree, nil, "git merge -q main; echo more >lib/more")
	p.land(tree)
	p.expect(p.Dir, "git status --short; cat lib/lib.txt lib/more", "newer\nmore")
}

func TestASubmoduleThatTheCheckoutLacks(t *testing.T) {
	p, ctx := withSubmodules(t), t.Context()
	p.sh(p.Dir, "git submodule -q deinit lib")
	tree := p.tree()
	if got := crew.Must(tree.Files().Omitted(ctx, p.g))(t).Submodules; !slices.Equal(got, []string{"lib"}) {
		t.Errorf("these are said to be empty: %q", got)
	}
	for _, script := range []string{
		"echo stray >lib/stray",
		"rm lib/stray; git submodule update --init --recursive; echo new >lib/lib.txt",
		"git -C lib commit -qam mine",
	} {
		if got := p.turn(tree, nil, script).Submodules; !slices.Equal(got, []string{"lib"}) || p.changed(tree) != "" || tree.Remove(ctx, p.g, nil) {
			t.Fatalf("after %s, the work was lost, or %q was left out", script, got)
		}
	}
	p.sh(p.Dir, "git submodule -q update --init --recursive")
	p.commit(tree)
	p.land(tree)
	p.expect(p.Dir, "git status --short; cat lib/lib.txt", "new")
}

func TestANewSubmoduleLandsIfItsRemoteHasIt(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	if got := p.turn(tree, nil, `git submodule -q add "$HOME/deep" other; echo new >other/deep.txt`).Submodules; len(got) != 1 {
		t.Errorf("left out %q", got)
	}
	p.turn(tree, nil, "git -C other checkout -q .")
	p.land(tree)
	p.expect(p.Dir, "git submodule -q update --init; cat other/deep.txt", "old")
}

func TestACommitThatIsGoneDoesNotLand(t *testing.T) {
	p, ctx := withSubmodules(t), t.Context()
	p.sh(p.Dir, "git switch -qc goal; git update-index --cacheinfo 160000,"+strings.Repeat("1", 40)+",lib; git commit -qm gone; git switch -q main")
	p.refuses(worktree.Bare(p.Repo, "goal", p.sh(p.Dir, "git rev-parse main")), "which your copy of that lacks")
	tree := p.treeFor(worktree.Lent)
	if err := tree.Advance(ctx, p.g, "goal"); err != nil {
		t.Fatal(err)
	}
	if got := crew.Must(tree.Files().Omitted(ctx, p.g))(t).Submodules; !slices.Equal(got, []string{"lib"}) {
		t.Errorf("these are said to be out of date: %q", got)
	}
	// Work elsewhere in that tree does not move the submodule back.
	p.turn(tree, nil, "echo two >a.txt")
	p.expect(p.Dir, "git diff --name-only goal "+tree.Branch, "a.txt")
	p.sh(p.Dir, "git switch -qc elsewhere")
	if _, err := worktree.Bare(p.Repo, "goal", p.sh(p.Dir, "git rev-parse main")).MergeInto(ctx, p.g, "main", worktree.How{}); err == nil {
		t.Error("it was merged into a branch that is not checked out")
	}
}

func TestATreeWithTheOnlyCopyOfSubmoduleWorkStays(t *testing.T) {
	for name, script := range map[string]string{
		"an edit":                      "echo new >lib/deep/deep.txt",
		"a new file":                   "echo new >lib/new",
		"a stash":                      "cd lib; echo new >lib.txt; git stash -q",
		"another branch":               "cd lib; git switch -qc side; git commit -q --allow-empty -m side; git switch -q --detach HEAD~",
		"a commit, in a deleted tree":  `git -C lib/deep commit -q --allow-empty -m mine; rm -rf "$PWD"`,
		"another repository in place":  `rm -rf lib; git clone -q "$HOME/lib" lib; git -C lib commit -q --allow-empty -m mine`,
		"an edit that is marked as no": "cd lib; git update-index --assume-unchanged lib.txt; echo new >lib.txt",
	} {
		t.Run(name, func(t *testing.T) {
			p := withSubmodules(t)
			tree := p.tree()
			if tree.Files().Holds(t.Context(), p.g, nil) {
				t.Fatal("a new tree holds work")
			}
			p.sh(tree.Dir, script)
			if tree.Remove(t.Context(), p.g, nil) {
				t.Error("the tree was removed")
			}
		})
	}
}

func TestSubmoduleWorkOutlastsItsTree(t *testing.T) {
	p, ctx := withSubmodules(t), t.Context()
	tree := p.tree()
	p.turn(tree, nil, "echo new >lib/deep/deep.txt")
	p.sh(tree.Dir, `rm -rf "$PWD"`)
	tree = p.remade(tree)
	p.expect(tree.Dir, "git status --short; cat lib/deep/deep.txt", "new")
	tree = crew.Must(tree.Afresh(ctx, p.g, false))(t)
	p.expect(tree.Dir, "git status --short; cat lib/deep/deep.txt", "new")
	if err := tree.Discard(ctx, p.g, true); err != nil {
		t.Fatal(err)
	}
	p.sh(p.Dir, "git submodule -q foreach --recursive git gc -q --prune=now")
	p.land(worktree.Bare(p.Repo, tree.Branch, tree.Base))
	p.expect(p.Dir, "git status --short; cat lib/deep/deep.txt", "new")
}

func TestALinkInASubmodulesPlaceIsNotFollowed(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	p.turn(tree, nil, `mkdir "$HOME/private"; echo KEY >"$HOME/private/key"; cp lib/.git "$HOME/private"; rm -rf lib; ln -s "$HOME/private" lib`)
	if got := p.changed(tree); got != "lib" {
		t.Errorf("the branch changes %q", got)
	}
}

func TestAPushWaitsForTheSubmodulesCommit(t *testing.T) {
	p, ctx := withSubmodules(t), t.Context()
	p.addOrigin()
	tree := p.tree()
	p.turn(tree, nil, "echo new >lib/lib.txt; cd lib; ! git push -q origin HEAD:refs/heads/agents")
	err := tree.Push(ctx, p.g)
	if err == nil || p.sh(p.home, "git -C origin branch") != "* main" {
		t.Fatal("the branch was pushed")
	}
	p.sh(p.home, strings.Split(err.Error(), "`")[1])
	if err := tree.Push(ctx, p.g); err != nil {
		t.Fatal(err)
	}
	p.expect(p.home, "git clone -q --recurse-submodules -b teamroom/x origin fresh; cat fresh/lib/lib.txt", "new")
}

func TestAShallowSubmoduleIsFilled(t *testing.T) {
	p := withSubmodules(t)
	p.sh(p.Dir, `git submodule -q add --depth 1 "file://$HOME/lib" shallow; git commit -qm shallow`)
	tree := p.tree()
	p.turn(tree, nil, "echo new >>shallow/lib.txt")
	p.land(tree)
	p.expect(p.Dir, "git status --short; cat shallow/lib.txt", "old\nnew")
}

func TestASubmoduleThatIsAPartialClone(t *testing.T) {
	p := withSubmodules(t)
	p.sh(p.home, "cd deep; git config uploadpack.allowFilter true; echo newer >deep.txt; git commit -qam newer")
	p.sh(p.Dir, `git clone -q --filter=blob:none "file://$HOME/deep" partial; git submodule -q add "file://$HOME/deep" partial; git commit -qm partial`)
	tree := p.tree()
	p.turn(tree, nil, "echo new >>partial/deep.txt")
	p.land(tree)
	p.expect(p.Dir, "git status --short; cat partial/deep.txt", "newer\nnew")

	// The checkout has never had the files of the first commit.
	p.sh(p.Dir, "git update-index --cacheinfo 160000,$(git -C partial rev-parse HEAD~2),partial; git commit -qm back")
	if got := crew.Must(p.tree().Files().Omitted(t.Context(), p.g))(t).Submodules; !slices.Equal(got, []string{"partial"}) {
		t.Errorf("these are said to be empty: %q", got)
	}
}

func TestASubmoduleThatIsMovedOrRemoved(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	p.turn(tree, nil, "git mv lib moved; echo new >moved/lib.txt")
	p.land(tree)
	if !tree.Remove(t.Context(), p.g, nil) {
		t.Error("the tree stayed")
	}
	p.expect(p.Dir, "rm -rf lib; git submodule -q update --init --force; cat moved/lib.txt", "new")
	tree = p.tree()
	p.turn(tree, nil, "git rm -qf moved")
	p.land(tree)
	p.expect(p.Dir, "git ls-files", ".gitignore\n.gitmodules\na.txt")
}
