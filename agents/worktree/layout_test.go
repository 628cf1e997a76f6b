package worktree_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/lab/crew"
)

func TestABareRepositoryIsUsedThroughItsWorktree(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	root := filepath.Join(p.home, "root")
	p.sh(p.home, "git clone -q --bare 'my project' root/.bare; echo 'gitdir: ./.bare' >root/.git")
	if _, err := p.g.Discover(ctx, root); !errors.Is(err, git.ErrBare) {
		t.Fatalf("with no worktree: %v", err)
	}
	p.sh(root, "git worktree add -q other; git worktree add -q main")
	p.Repo = crew.Must(p.g.Discover(ctx, root))(t)
	tree := p.tree()
	p.turn(tree, nil, "echo two >a.txt")
	p.land(tree)
	p.expect(root, "cat main/a.txt other/a.txt", "two\none")
}

func TestALinkedCheckoutsBranchIsGuarded(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	first := p.Dir
	p.sh(p.Dir, "git worktree add -q ../feature")
	p.Repo = crew.Must(p.g.Discover(ctx, filepath.Join(p.home, "feature")))(t)
	tree := p.tree()
	p.turn(tree, nil, "echo two >a.txt; git commit -qam mine; git branch free; for b in feature main; do git update-ref refs/heads/$b HEAD || true; done")
	p.expect(p.Dir, "git rev-list --count feature main", "1")
	if got := crew.Must(tree.Checkouts())(t); !slices.Contains(got, first) || !slices.Contains(got, p.Dir) || slices.Contains(got, tree.Dir) {
		t.Errorf("the owner's checkouts are %q", got)
	}
	if onto := p.land(tree).Onto; onto != "feature" {
		t.Errorf("it landed on %s", onto)
	}
}

func TestABranchWhoseNameIsBlocked(t *testing.T) {
	for name, script := range map[string]string{
		"by a shorter one": "git branch teamroom",
		"by a longer one":  "git branch teamroom/x/more",
		"by one on origin": "git push -q origin main:teamroom",
		"in another case":  "git branch Teamroom",
	} {
		t.Run(name, func(t *testing.T) {
			p, ctx := newProject(t), t.Context()
			p.addOrigin()
			p.sh(p.Dir, "git clone -q . ../clone; "+script)
			tree := p.tree()
			p.turn(tree, nil, "echo two >a.txt")
			if named := crew.Must(worktree.Named(ctx, p.g, p.Repo, "teamroom/x", ""))(t); named.Branch != "teamroom-x" || tree.Branch != named.Branch {
				t.Errorf("the branch is %s, and is found as %s", tree.Branch, named.Branch)
			}
			bundle := crew.Must(tree.History().Bundle(ctx, p.g, tree.Base))(t)
			defer bundle.Close()
			clone := crew.Must(p.g.Discover(ctx, filepath.Join(p.home, "clone")))(t)
			if err := errors.Join(worktree.Unbundle(ctx, p.g, clone, bundle, "rin"), tree.Push(ctx, p.g)); err != nil {
				t.Fatal(err)
			}
			p.expect(clone.Dir, "git show refs/team/rin/teamroom/teamroom-x:a.txt", "two")
		})
	}
}

func TestIncludedLinksLeadWhereTheyShould(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, `echo modules/ | tee .worktreeinclude >>.gitignore; git add .; git commit -qm modules
		mkdir -p modules/.bin; echo tool >modules/tool; echo shared >../shared; git init -q modules/repo; cd modules/.bin
		ln -s ../tool near; ln -s "$PWD/../tool" absolute; ln -s ../../../shared outside; ln -s nowhere broken`)
	tree := p.tree()
	left := crew.Must(tree.Files().Include(t.Context(), p.g, true, nil))(t)
	p.expect(tree.Dir, "echo ours >modules/tool; cd modules/.bin; cat near absolute outside; readlink broken", "ours\nours\nshared\nnowhere")
	if got := strings.Join(left.Uncopyable, " "); got != "modules/repo/" {
		t.Errorf("left out %q", got)
	}
}
