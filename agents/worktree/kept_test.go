package worktree_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

func TestATreeThatIsKeptCatchesUp(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	tree := p.tree()
	p.turn(tree, nil, "echo two >a.txt; echo KEY >.env")
	p.sh(p.Dir, "git commit -q --allow-empty -m meanwhile")
	if early := crew.Must(tree.CatchUp(ctx, p.g))(t); early.Base != tree.Base {
		t.Error("work that has not landed was moved")
	}
	p.land(tree)
	if got := crew.Must(tree.Files().Leftovers(ctx, p.g, nil))(t); !slices.Equal(got, []string{".env"}) {
		t.Errorf("it is said to be kept for %q", got)
	}
	p.sh(p.Dir, "echo three >a.txt; git commit -qam owner")
	tree = crew.Must(tree.CatchUp(ctx, p.g))(t)
	p.turn(tree, nil, "echo four >>a.txt; test -e .env")
	p.land(tree)
	p.expect(p.Dir, "cat a.txt", "three\nfour")

	p.sh(p.Dir, "echo OTHER >.env; git add -f .env; git commit -qm tracked")
	if _, err := tree.CatchUp(ctx, p.g); err == nil {
		t.Error("it caught up over an ignored file")
	}
	p.expect(tree.Dir, "cat .env", "KEY")
}

func TestAFileThatOnlyARuleMakesDifferKeepsNoTree(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, `printf 'x\r\n' >dos.txt; git add .; git commit -qm dos`)
	tree := p.tree()
	p.turn(tree, nil, "echo '*.txt text eol=lf' >.gitattributes; touch dos.txt")
	p.land(tree)
	if !tree.Remove(t.Context(), p.g, nil) {
		t.Error("the tree stayed")
	}
}

func TestAnEmptyReadOnlyFileIsWorkUnlessASandboxLeftIt(t *testing.T) {
	const turn = "mkdir data; touch .bashrc data/empty; chmod 444 .bashrc data/empty"
	p := newProject(t)
	own, lent := p.tree(), p.treeFor(worktree.Lent)
	p.turn(own, nil, turn)
	if got := p.changed(own); got != ".bashrc data/empty" {
		t.Errorf("an own turn changes %q", got)
	}
	removed := p.turn(lent, nil, turn).Removed
	if got := p.changed(lent); got != "data/empty" || !slices.Equal(removed, []string{".bashrc"}) {
		t.Errorf("a lent turn changes %q, and %q is said to be removed", got, removed)
	}
}

func TestIgnoredFilesAreNamedOrCommitted(t *testing.T) {
	for name, c := range map[string]struct{ turn, want, ignored string }{
		"within a folder that was there": {turn: "echo more >>modules/one; echo new >modules/new", ignored: "modules/new modules/one"},
		"an exception for a new file":    {turn: "mkdir data; echo x | tee data/a.log >b.log; echo '!data/*.log' >>.gitignore", want: ".gitignore data/a.log", ignored: "b.log"},
		"an exception for a new folder":  {turn: "mkdir dist; echo x >dist/a; echo '!dist/' >>.gitignore", want: ".gitignore dist/a"},
		"an exception for what was given": {
			turn: `printf '!.env\n!modules/\n' >>.gitignore`, want: ".gitignore", ignored: ".env modules/one modules/two",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sh(p.Dir, `printf '*.log\nmodules/\ndist/\n' >>.gitignore; git commit -qam ignored`)
			tree := p.tree()
			p.sh(tree.Dir, "mkdir modules; echo given | tee .env modules/one >modules/two")
			ignored := p.turn(tree, crew.Must(tree.Files().Loose(t.Context(), p.g))(t), c.turn).Ignored
			slices.Sort(ignored)
			if got := p.changed(tree); got != c.want || strings.Join(ignored, " ") != c.ignored {
				t.Errorf("the branch changes %q, and %q is said to be ignored", got, ignored)
			}
		})
	}
}
