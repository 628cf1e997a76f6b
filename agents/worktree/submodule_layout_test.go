package worktree_test

import (
	"slices"
	"testing"

	"teamroom/internal/lab/crew"
)

func TestLandingNamesTheFoldersOfAMovedSubmodule(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	p.turn(tree, nil, "git mv lib moved")
	if got := p.land(tree); !slices.Equal(got.Empty, []string{"moved"}) || !slices.Equal(got.LeftOver, []string{"lib"}) {
		t.Errorf("got %+v", got)
	}
}

func TestASubmoduleThatBecomesPlainFiles(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	p.turn(tree, nil, "git rm -q --cached lib; rm -rf lib/.git lib/deep .gitmodules; git add -A")
	p.refuses(tree, "run `git submodule deinit lib`")
	p.sh(p.Dir, "git submodule -q deinit lib")
	p.land(tree)
	p.expect(p.Dir, "git status --short; git show HEAD:lib/lib.txt", "old")
}

func TestARelativeAddressStaysRelativeToTheCheckout(t *testing.T) {
	p := withSubmodules(t)
	p.sh(p.Dir, "git submodule -q add ../deep near; git commit -qm near; git submodule -q deinit near; rm -rf .git/modules/near")
	tree := p.tree()
	p.turn(tree, nil, "git submodule -q update --init near; echo new >near/deep.txt")
	p.sh(p.Dir, "git submodule -q update --init near")
	p.turn(tree, nil, "true")
	p.land(tree)
	p.expect(p.Dir, "cat near/deep.txt", "new")
}

func TestWorkInANewSubmoduleLandsOnceItIsPushed(t *testing.T) {
	p, ctx := withSubmodules(t), t.Context()
	tree := p.tree()
	held := p.turn(tree, nil, `git submodule -q add "$HOME/deep" added; echo new >added/deep.txt`).Submodules
	isNew := func(folder string) bool { return crew.Must(tree.History().IsNewSubmodule(ctx, p.g, folder))(t) }
	if !slices.Equal(held, []string{"added"}) || !isNew("added") || isNew("lib/deep") {
		t.Fatalf("held back %q, or the wrong submodule counts as new", held)
	}
	p.sh(tree.Dir, "cd added; git commit -qam new; git push -q origin HEAD:refs/heads/new")
	p.commit(tree)
	p.land(tree)
	p.expect(p.Dir, "git submodule -q update --init; cat added/deep.txt", "new")
}
