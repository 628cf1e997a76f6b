package worktree_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

// withOtherBranches returns a project whose branch old lacks newer.txt, and whose branch ahead adds private.txt and changes a.txt.
func withOtherBranches(t *testing.T) project {
	p := newProject(t)
	p.sh(p.Dir, `git branch old; echo newer >newer.txt; git add .; git commit -qm newer
		git switch -qc ahead; echo private >private.txt; echo ahead >a.txt; git add .; git commit -qm ahead; git switch -q main`)
	return p
}

func TestOnlyWhatWasChangedOnAnotherBranchIsWork(t *testing.T) {
	const one, two = "echo 1 >one.txt; git add .; git commit -qm one; ", "echo 2 >two.txt; git add .; git commit -qm two; "
	for name, c := range map[string]struct {
		turn, want, endedOn string
		branches            []string
	}{
		"a look at an older branch":  {turn: one + "git switch -q old", want: "one.txt", endedOn: "the branch `old`"},
		"a look at a later branch":   {turn: "git switch -q ahead", endedOn: "the branch `ahead`"},
		"an edit on an older commit": {turn: "git checkout -q HEAD~; echo two >a.txt; echo 1 >one.txt", want: "a.txt one.txt", endedOn: "the commit"},
		"a commit on a later branch": {turn: "git switch -q ahead; " + two, want: "two.txt", endedOn: "the branch `ahead`", branches: []string{"ahead"}},
		"a new branch from main":     {turn: one + "git switch -qc side main; " + two, want: "one.txt two.txt", endedOn: "the branch `side`", branches: []string{"side"}},
		"a new branch from its own":  {turn: "git switch -qc feature/x; " + one + "echo 2 >two.txt", want: "one.txt two.txt", branches: []string{"feature/x"}},
		"a branch that it came from": {turn: "git switch -qc side; git switch -q -", branches: []string{"side"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := withOtherBranches(t)
			tree := p.tree()
			report := p.turn(tree, nil, c.turn)
			if !strings.HasPrefix(report.EndedOn, c.endedOn) || !slices.Equal(report.Branches, c.branches) || len(report.Aside) > 0 {
				t.Errorf("got %+v", report)
			}
			p.turn(tree, nil, `test -z "$(git status --short)"; test "$(git branch --show-current)" = teamroom/x`)
			if got := p.changed(tree); got != c.want {
				t.Errorf("the branch changes %q", got)
			}
		})
	}
}

func TestWhatGitLeftUnfinishedCanBeResumed(t *testing.T) {
	const mine, resolve = "echo mine >a.txt; git commit -qam mine; ", "echo both >a.txt; git add a.txt; export GIT_EDITOR=true; "
	for name, c := range map[string]struct{ turn, state, resume string }{
		"a merge":              {mine + "! git merge ahead", "`git merge`, with conflicts in a.txt", "echo both >a.txt"},
		"staged markers":       {mine + "! git merge ahead; git add .", "`git merge`, with conflicts in a.txt", "echo both >a.txt"},
		"a deleted file":       {"git rm -q a.txt; git commit -qm gone; ! git merge ahead", "conflicts in a.txt", resolve},
		"a squashed merge":     {mine + "! git merge --squash ahead", "has conflicts in a.txt", resolve},
		"a rebase":             {mine + "! git rebase ahead", "`git rebase`", resolve + "git rebase --continue"},
		"a cherry-pick":        {mine + "! git cherry-pick ahead", "`git cherry-pick`", resolve + "git cherry-pick --continue"},
		"a revert":             {mine + "echo more >a.txt; git commit -qam more; ! git revert HEAD~", "`git revert`", resolve + "git revert --continue"},
		"a patch":              {mine + "! git format-patch -1 --stdout ahead | git am -3", "`git am`", resolve + "git am --continue"},
		"a bisect":             {mine + "git bisect start HEAD old", "`git bisect`", "git bisect reset; " + resolve},
		"an edit elsewhere":    {"git switch -q ahead; echo edit >a.txt", "on the branch `ahead`", "git switch -qf teamroom/x; " + resolve},
		"a commit elsewhere":   {"git switch -q --detach ahead; " + mine, "on the commit", "git switch -q teamroom/x; " + resolve},
		"an unrelated history": {"git switch -q --orphan pages", "on the branch `pages`", "git switch -q teamroom/x; " + resolve},
	} {
		t.Run(name, func(t *testing.T) {
			p := withOtherBranches(t)
			tree := p.tree()
			p.sh(tree.Dir, c.turn)
			const state = "git status; git rev-parse teamroom/x; git diff"
			before := p.sh(tree.Dir, state)
			_, err := tree.Commit(t.Context(), p.g, "work", worktree.Start{Commit: tree.Base})
			if _, unfinished := errors.AsType[worktree.Unfinished](err); !unfinished || !strings.Contains(err.Error(), c.state) {
				t.Fatalf("got %v", err)
			}
			tree, _, err = tree.Reopen(t.Context(), p.g)
			if err != nil {
				t.Fatal(err)
			}
			p.expect(tree.Dir, state, before)
			p.turn(tree, nil, c.resume)
			p.land(tree)
			p.expect(p.Dir, "cat a.txt newer.txt", "both\nnewer")
		})
	}
}

func TestAnUnfinishedMergeInASubmoduleIsNamed(t *testing.T) {
	p := withSubmodules(t)
	tree := p.tree()
	p.sh(tree.Dir, `cd lib/deep; git switch -qc side; echo side >deep.txt; git commit -qam side
		git switch -q --detach HEAD~; echo mine >deep.txt; git commit -qam mine; ! git merge side`)
	_, err := tree.Commit(t.Context(), p.g, "work", worktree.Start{})
	if err == nil || !strings.HasPrefix(err.Error(), "the submodule lib/deep has an unfinished `git merge`") {
		t.Errorf("got %v", err)
	}
	if len(crew.Must(tree.History().Changes(t.Context(), p.g))(t)) > 0 {
		t.Error("the conflict was committed")
	}
}
