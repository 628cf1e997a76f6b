package worktree_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

// withFilter returns a project whose private/ is stored through a script of its own, as `SEALED` and rot13.
func withFilter(t *testing.T) project {
	p := newProject(t)
	p.sh(p.Dir, `echo 'echo SEALED; tr a-z n-za-m' >seal.sh
		echo 'read -r first; if [ "$first" = SEALED ]; then tr a-z n-za-m; else echo "$first"; cat; fi' >open.sh
		git config filter.seal.clean 'sh seal.sh'; git config filter.seal.smudge 'sh open.sh'; git config filter.seal.required true
		echo 'private/** filter=seal' >.gitattributes; mkdir private; echo secret >private/old; git add .; git commit -qm sealed`)
	p.addOrigin()
	return p
}

// expectSealed fails if the password is in the clear in any commit of a tree's branch.
func (p project) expectSealed(tree worktree.Tree) {
	p.t.Helper()
	if log := p.sh(p.Dir, "git log -p "+tree.Branch); strings.Contains(log, "password") {
		p.t.Errorf("the password is in the clear:\n%s", log)
	}
}

func TestTheOwnersFilterStoresAndRestores(t *testing.T) {
	for name, script := range map[string]string{
		"left for the daemon":     "",
		"staged without it":       "git -c filter.seal.clean=cat add .",
		"committed with it":       "git add .; git commit -qm mine",
		"committed without it":    "git -c filter.seal.clean=cat add .; git commit -qm mine",
		"in a commit since fixed": "git -c filter.seal.clean=cat add .; git commit -qm mine; git add --renormalize .; git commit -qm fixed",
	} {
		t.Run(name, func(t *testing.T) {
			p, ctx := withFilter(t), t.Context()
			tree := p.tree()
			report := p.turn(tree, nil, "echo password >>private/old; echo password >private/new.md; "+script)
			if report.Squashed != strings.Contains(script, "git commit") {
				t.Errorf("got %+v", report)
			}
			p.expectSealed(tree)
			if _, err := tree.History().Read(ctx, p.g, "private/new.md", 100); !errors.Is(err, worktree.ErrWithheld) {
				t.Errorf("a sealed document was read: %v", err)
			}
			if err := tree.Push(ctx, p.g); err != nil {
				t.Fatal(err)
			}
			p.land(tree)
			p.expect(p.Dir, "git status --short; cat private/*", "password\nsecret\npassword")
			if !tree.Remove(ctx, p.g, nil) {
				t.Error("the tree stayed")
			}
		})
	}
}

func TestABranchCannotDropAFilter(t *testing.T) {
	for name, script := range map[string]string{
		"removed":               "rm .gitattributes",
		"redirected":            "echo 'private/** filter=other' >.gitattributes",
		"by an ignored file":    "printf '* -filter' >private/.gitattributes; echo .gitattributes >private/.gitignore",
		"removed and committed": "rm .gitattributes; git add -A; git commit -qm mine",
	} {
		t.Run(name, func(t *testing.T) {
			p := withFilter(t)
			tree := p.tree()
			report := p.turn(tree, nil, "echo password >>private/old; "+script)
			if !slices.Contains(report.Incomplete(), "private/old") || !tree.Files().Holds(t.Context(), p.g, nil) {
				t.Errorf("got %+v", report)
			}
			p.expectSealed(tree)
		})
	}
}

func TestACommitThatGotRoundAFilterDoesNotLeave(t *testing.T) {
	p := withFilter(t)
	tree := p.tree()
	p.sh(tree.Dir, "echo password >private/new; git -c filter.seal.clean=cat add private/new; git commit -qm raw; git rm -qf private/new; git commit -qm gone")
	err := tree.Push(t.Context(), p.g)
	if files, _ := errors.AsType[worktree.Unfiltered](err); !slices.Equal(files, worktree.Unfiltered{"private/new"}) {
		t.Errorf("got %v", err)
	}
	p.expect(p.home, "git -C origin branch", "* main")
	p.refuses(tree, "private/new without the git filter")
}

func TestALentTreeIsNotDecrypted(t *testing.T) {
	p, ctx := withFilter(t), t.Context()
	tree := p.treeFor(worktree.Lent)
	if got := crew.Must(tree.Files().Omitted(ctx, p.g))(t).Withheld; !slices.Equal(got, []string{"private/old"}) {
		t.Errorf("these are said to be withheld: %q", got)
	}
	report := p.turn(tree, nil, `test -z "$(git status --short)"; git checkout -q HEAD -- private; ! grep secret private/old
		echo more >>private/old; echo new >private/new; echo two >a.txt; git add .; git commit -qm mine`)
	if got := p.changed(tree); got != "a.txt" || !slices.Equal(report.Filtered, []string{"private/new", "private/old"}) {
		t.Errorf("the branch changes %q, and the report is %+v", got, report)
	}

	p.sh(p.Dir, "git config filter.seal.teamroomLend true")
	tree = p.treeFor(worktree.Lent)
	p.turn(tree, nil, "echo password >>private/old")
	p.land(tree)
	p.expect(p.Dir, "cat private/old", "secret\npassword")
}

func TestAFilterThatOnlyCleansIsLent(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, "git config filter.strip.clean 'grep -v output'; git config filter.strip.smudge cat; echo '*.nb filter=strip' >.git/info/attributes")
	tree := p.treeFor(worktree.Lent)
	p.turn(tree, nil, "printf 'code\noutput\n' >a.nb")
	p.land(tree)
	p.expect(p.Dir, "git show HEAD:a.nb", "code")
}

func TestASecretIsNotStoredByACheckoutThatIsLocked(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, "echo '*.key filter=git-crypt' >.gitattributes; git add .; git commit -qm locked")
	tree := p.tree()
	if got := p.turn(tree, nil, "echo password >a.key").Filtered; len(got) != 1 || p.changed(tree) != "" {
		t.Errorf("left out %q", got)
	}
}

func TestAFailingFilterStoresNothing(t *testing.T) {
	p, ctx := withFilter(t), t.Context()
	tree := p.tree()
	p.sh(tree.Dir, "echo password >private/new")
	p.sh(p.Dir, "git config filter.seal.required false; echo false >seal.sh")
	if _, err := tree.Commit(ctx, p.g, "work", worktree.Start{}); err == nil {
		t.Error("the commit did not fail")
	}
	p.expectSealed(tree)
}

func TestLandingSparesTheOwnersEditOfAFilteredFile(t *testing.T) {
	p := withFilter(t)
	tree := p.tree()
	p.turn(tree, nil, "echo agents >private/old")
	p.sh(p.Dir, "echo owners >private/old")
	p.refuses(tree, "nothing was changed")
	p.expect(p.Dir, "cat private/old", "owners")
}

func TestABranchThatTakesAFilterOffASecretDoesNotLand(t *testing.T) {
	p := withFilter(t)
	tree := p.treeFor(worktree.Lent)
	p.turn(tree, nil, "rm .gitattributes")
	p.refuses(tree, "takes the git filter seal off private/old")
}

func TestAFilterWhoseOutputLooksLikeItsInput(t *testing.T) {
	p := withFilter(t)
	p.sh(p.Dir, "git config filter.seal.clean 'tr a-z n-za-m'; git config filter.seal.smudge 'tr a-z n-za-m'")
	tree := p.tree()
	p.turn(tree, nil, "echo password >private/new; git -c filter.seal.clean=cat add private/new; git commit -qm raw; git rm -qf private/new; git commit -qm gone")
	p.expectSealed(tree)
}

func TestATreeThatIsLentLosesWhatWasDecrypted(t *testing.T) {
	p := withFilter(t)
	tree := p.tree()
	p.turn(tree, nil, "echo password >private/new")
	tree = crew.Must(tree.Afresh(t.Context(), p.g, false))(t)
	p.expect(tree.Dir, "cat private/*", "SEALED\ncnffjbeq\nSEALED\nfrperg")
}

func TestOnlyPointersAreStoredUnderLFS(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	p.sh(p.Dir, `echo '*.bin filter=lfs' >.gitattributes; git add .; git commit -qm lfs; git switch -qc work; touch empty.bin; echo raw >small.bin; seq 999 >large.bin
		printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n' >pointer.bin; git add .; git commit -qm files; git switch -q main`)
	err := worktree.Verify(ctx, p.g, p.Repo, "main", "work")
	if files, _ := errors.AsType[worktree.Unfiltered](err); !slices.Equal(files, worktree.Unfiltered{"large.bin", "small.bin"}) {
		t.Errorf("got %v", err)
	}
}
