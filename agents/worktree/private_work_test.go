package worktree_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/lab/crew"
)

func TestACopyOfADecryptedFileIsHeldBack(t *testing.T) {
	for name, c := range map[string]struct{ turn, held string }{
		"moved":                 {"mv private open", "open/db"},
		"moved by git":          {"git mv private open", "open/db"},
		"moved and committed":   {"mv private open; git add -A; git commit -qm mine", "open/db"},
		"copied and edited":     {"sed 's/^host.*/host=elsewhere/' private/db >copy; echo more >>copy", "copy"},
		"added to another file": {"cat private/db >>a.txt", "a.txt"},
		"in an undone commit":   {"cp private/db copy; git add .; git commit -qm mine; git rm -q copy; git commit -qm undone", ""},
		"moved with its filter": {"git mv private open; echo 'open/** filter=seal' >.gitattributes", ""},
		"an example of it":      {"printf 'host=localhost\nuser=\n' >example", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := withFilter(t)
			p.sh(p.Dir, `git rm -q private/old; mkdir -p private; printf 'host=localhost\nuser=admin\npassword=hunter2\n' >private/db; git add .; git commit -qm db`)
			tree := p.tree()
			if got := p.turn(tree, nil, c.turn+"; echo new >new").Incomplete(); strings.Join(got, " ") != c.held {
				t.Errorf("held back %q", got)
			}
			// A landing commits again, when the encrypted file may be gone from the branch.
			if got := crew.Must(tree.Commit(t.Context(), p.g, "by hand", worktree.Start{}))(t).Decrypted; strings.Join(got, " ") != c.held {
				t.Errorf("then held back %q", got)
			}
			p.expectSealed(tree)
			p.expect(p.Dir, "git show teamroom/x:new", "new")
		})
	}
}

func TestADocumentThatMovesWithItsFilterIsNotRead(t *testing.T) {
	p := withFilter(t)
	tree := p.tree()
	p.turn(tree, nil, "git mv private open; echo 'open/** filter=seal' >.gitattributes")
	if _, err := tree.History().Read(t.Context(), p.g, "open/old", 100); !errors.Is(err, worktree.ErrWithheld) {
		t.Errorf("got %v", err)
	}
}

const stashList = "git stash list --format='%H %gs'"

func withStashes(t *testing.T) project {
	p := newProject(t)
	p.sh(p.Dir, `seq 9 >a.txt; git commit -qam lines; echo older >a.txt; git stash -q
		echo PRIVATE >>a.txt; echo PRIVATE >notes; git stash -qu`)
	return p
}

func TestTheOwnersStashIsNotTheAgentsWork(t *testing.T) {
	const pop = "git stash -q; git stash pop -q; "
	for name, c := range map[string]struct {
		turn, want string
		aside      int
	}{
		"popped":               {turn: pop + "echo new >new", want: "new"},
		"popped and committed": {turn: pop + "echo new >new; git add .; git commit -qm mine", want: "new"},
		"in an edited file":    {turn: pop + "perl -pi -e s/1/one/ a.txt", want: "a.txt"},
		"edited in turn":       {turn: pop + "perl -pi -e s/PRIVATE/PRIVATE2/ a.txt notes", aside: 1},
		"dropped":              {turn: "git stash drop -q; echo new >new", want: "new"},
		"cleared":              {turn: "git stash clear"},
	} {
		t.Run(name, func(t *testing.T) {
			p := withStashes(t)
			before := p.sh(p.Dir, stashList)
			tree := p.tree()
			report := p.turn(tree, nil, c.turn)
			if !report.StashRestored || len(report.Aside) != c.aside {
				t.Fatalf("got %+v", report)
			}
			if c.aside > 0 && !strings.HasSuffix(report.Aside[0], "(its edits to a.txt, notes, made on top of the owner's stash)") {
				t.Errorf("what was put aside is named %q", report.Aside[0])
			}
			p.expect(p.Dir, stashList, before)
			p.turn(tree, nil, `test -z "$(git status --short)"`)
			if got := p.changed(tree); got != c.want || strings.Contains(p.sh(p.Dir, "git log -p teamroom/x"), "PRIVATE") {
				t.Errorf("the branch changes %q, or has the stash", got)
			}
		})
	}
}

func TestAStashThatItsOwnerPopsStaysPopped(t *testing.T) {
	p := withStashes(t)
	tree := p.tree()
	report := p.turn(tree, nil, `echo new >new; env -u GIT_CONFIG_COUNT git -C "$HOME/my project" stash pop -q`)
	if left := slices.Collect(strings.Lines(p.sh(p.Dir, stashList))); report.StashRestored || len(left) != 1 {
		t.Errorf("the stash has %q", left)
	}
}

func TestAnAppliedStashOfTheOwnersIsNotTheAgentsWork(t *testing.T) {
	const conflict = "echo mine >>a.txt; git commit -qam mine; git stash pop -q || true; "
	for name, c := range map[string]struct {
		turn, want string
		aside      int
	}{
		"applied":               {turn: "git stash apply -q; echo new >new", want: "new"},
		"applied and committed": {turn: "git stash apply -q; echo new >new; git add .; git commit -qm mine", want: "new"},
		"in an edited file":     {turn: "git stash apply -q; perl -pi -e s/1/one/ a.txt", want: "a.txt"},
		"edited in turn":        {turn: "git stash apply -q; perl -pi -e s/PRIVATE/PRIVATE2/ a.txt notes", aside: 1},
		"an older one":          {turn: "git stash apply --index -q 'stash@{1}'; echo new >new", want: "new"},
		"by its number":         {turn: "git stash apply 1 -q; echo new >new", want: "new"},
		"from elsewhere":        {turn: `tree=$PWD; cd /; git -c alias.take='stash apply' -C "$tree" take -q`},
		"applied and dropped":   {turn: "git stash apply -q; git stash drop -q; echo new >new", want: "new"},
		"a file checked out":    {turn: "git checkout -q stash -- a.txt; echo new >new", want: "new"},
		"a file restored":       {turn: "git restore --source='stash@{0}' a.txt; echo new >new", want: "new"},
		"a new file of it":      {turn: "git checkout -q 'stash^3' -- notes; echo new >new", want: "new"},
		"a conflict resolved": {
			turn: conflict + "perl -ni -e 'print unless /^[<=>]/' a.txt; git add a.txt; echo new >new", want: "new", aside: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := withStashes(t)
			before := p.sh(p.Dir, stashList)
			tree := p.tree()
			report := p.turn(tree, nil, c.turn)
			history := p.sh(p.Dir, "git log -p teamroom/x")
			if got := p.changed(tree); got != c.want || strings.Contains(history, "PRIVATE") || strings.Contains(history, "older") {
				t.Fatalf("the branch changes %q, or has the stash", got)
			}
			if !report.StashApplied || len(report.Aside) != c.aside {
				t.Errorf("got %+v", report)
			}
			p.expect(p.Dir, stashList, before)
			if next := p.turn(tree, nil, `test -z "$(git status --short)"`); next.StashApplied {
				t.Error("the next turn reports it again")
			}
		})
	}
}

func TestAConflictWithTheOwnersStashThatALaterTurnResolves(t *testing.T) {
	p := withStashes(t)
	p.sh(p.Dir, "perl -pi -e s/9/nine/ a.txt; git commit -qam nine")
	tree := p.tree()
	if err := tree.BeginTurn(t.Context(), p.g); err != nil {
		t.Fatal(err)
	}
	p.asAgent(tree).sh(tree.Dir, "! git stash pop -q")
	_, err := tree.Commit(t.Context(), p.g, "work", worktree.Start{Commit: tree.Base})
	if _, unfinished := errors.AsType[worktree.Unfinished](err); !unfinished {
		t.Fatalf("got %v", err)
	}
	// Without the stash's changes, its side of the file is that of the commit it was made on.
	report := p.turn(tree, nil, "git checkout -q --theirs a.txt; echo new >new; git add .")
	if got := p.changed(tree); got != "new" || !report.StashApplied || len(report.Aside) != 1 {
		t.Fatalf("the branch changes %q, and the report is %+v", got, report)
	}
	p.expect(p.Dir, "git show "+strings.Fields(report.Aside[0])[1]+":a.txt | tail -1", "PRIVATE")
}

func TestWorkThatIsNotFromTheOwnersStashIsCommitted(t *testing.T) {
	for name, turn := range map[string]string{
		"the same change, made anew":  "echo PRIVATE >>a.txt",
		"its own stash, popped":       "echo mine >a.txt; git stash -q; git stash pop -q",
		"its own stash, off a branch": "git switch -qd; echo mine >a.txt; git stash -q; git switch -q -; git stash apply -q",
		"a message about the stash":   "echo mine >a.txt; git commit -qam 'Explain git stash pop'",
	} {
		t.Run(name, func(t *testing.T) {
			p := withStashes(t)
			tree := p.tree()
			report := p.turn(tree, nil, turn)
			p.turn(tree, nil, "true")
			if got := p.changed(tree); got != "a.txt" || report.StashApplied {
				t.Errorf("the branch changes %q, and the report is %+v", got, report)
			}
		})
	}
}
