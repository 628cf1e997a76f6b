package worktree_test

import (
	"strings"
	"testing"

	"teamroom/agents/worktree"
	"teamroom/internal/base/text"
	"teamroom/internal/lab/crew"
)

// madeUpKey is in parts so that no scanner takes this file for a leak.
const madeUpKey = "ghp_" + "q8Zt3Lw0Xv7Rk2Mb9Hs4Yd6Nc1Pf5Gj"

func withKey(script string) string { return strings.ReplaceAll(script, "§", madeUpKey) }

func TestFilesWithSecretsAreHeld(t *testing.T) {
	const hasKey = "echo § >old.txt; git add .; git commit -qm key"
	for name, c := range map[string]struct{ project, turn, committed, held string }{
		"by name":                   {turn: "mkdir web; echo A=b >web/.env.local; echo k >id_rsa; echo ok >ok", committed: "ok", held: "id_rsa web/.env.local"},
		"by content":                {turn: "echo § >>a.txt; printf '\\0 §' >binary; echo ok >ok", committed: "ok", held: "a.txt binary"},
		"in the agent's own commit": {turn: "echo § >key; echo ok >ok; git add .; git commit -qm mine", committed: "ok", held: "key"},
		"committed and removed":     {turn: "echo § >key; git add .; git commit -qm mine; git mv key ok; echo ok >ok; git commit -qam tidy", committed: "ok"},
		"in a commit's message":     {turn: "echo ok >ok; git add .; git commit -qm 'use §'", committed: "ok"},
		"in a merge under way": {
			turn:      "git switch -qc side; echo § >key; git add .; git commit -qm side; git switch -q teamroom/x; git merge -q --no-ff --no-commit side; echo ok >ok",
			committed: "ok", held: "key",
		},
		"examples and code":          {turn: "echo API_KEY= >.env.example; echo 'password = getPassword()' >b.go; echo fund=false >.npmrc", committed: ".env.example .npmrc b.go"},
		"an example with a real key": {turn: "echo KEY=§ >.env.example", held: ".env.example"},
		"a key that the project has": {project: hasKey, turn: "echo more >>old.txt; cp old.txt copy.txt", committed: "copy.txt old.txt"},
		"another key beside it":      {project: hasKey, turn: "echo §2 >>old.txt", held: "old.txt"},
		"key files that the project has": {
			project: "echo A=b >.env.test; echo B=c >.env.ci; git add .; git commit -qm env",
			turn:    "echo C=d >>.env.test; git mv .env.ci ci.env", committed: ".env.test ci.env",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sh(p.Dir, withKey(c.project))
			tree := p.tree()
			report := p.turn(tree, nil, withKey(c.turn))
			if held, committed := strings.Join(report.Held, " "), p.changed(tree); held != c.held || committed != c.committed {
				t.Errorf("%q is held, and %q committed", held, committed)
			}
			if history := p.sh(p.Dir, "git log --patch --text main.."+tree.Branch); c.project == "" && strings.Contains(history, madeUpKey) {
				t.Errorf("the branch has the key:\n%s", history)
			}
			if c.committed != "" {
				p.land(tree)
			}
			if removed := tree.Remove(t.Context(), p.g, nil); removed != (c.held == "") {
				t.Errorf("with %q held, the tree was removed: %t", c.held, removed)
			}
		})
	}
}

func TestAKeyThatIsMergedFromTheOwnersBranchHoldsNothing(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	p.turn(tree, nil, "echo ok >ok")
	p.sh(p.Dir, withKey("echo § >key; echo A=b >.env.test; git add .; git commit -qm key"))
	if report := p.turn(tree, nil, "git merge -q --no-commit main"); len(report.Held) > 0 || report.SquashedSecret {
		t.Errorf("got %+v", report)
	}
}

func TestOnlyTheReleasedFileIsCommitted(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	p.sh(tree.Dir, withKey("echo § >one; echo A=b >.env.local; echo plain-old-words >known"))
	start := worktree.Start{Released: []string{"one"}, Secrets: text.Secrets{}.With("plain-old-words")}
	report := crew.Must(tree.Commit(t.Context(), p.g, "release", start))(t)
	if held := strings.Join(report.Held, " "); held != ".env.local known" || p.changed(tree) != "one" {
		t.Errorf("%q is held, and %q committed", held, p.changed(tree))
	}
	if held := p.turn(tree, nil, "echo more >>one").Held; len(held) > 0 {
		t.Errorf("after the release, %q is held", held)
	}
}

func TestCommitsSinceTheLastCheckAreLookedAt(t *testing.T) {
	p := newProject(t)
	tree := p.tree()
	p.sh(tree.Dir, withKey("echo § >key; git add .; git commit -qm between"))
	start := worktree.Start{Commit: tree.Tip(t.Context(), p.g), Checked: tree.Base}
	if report := crew.Must(tree.Commit(t.Context(), p.g, "work", start))(t); len(report.Held) != 1 || p.changed(tree) != "" {
		t.Errorf("got %+v, and the branch changes %q", report, p.changed(tree))
	}
}

func TestASecretInASubmoduleIsHeld(t *testing.T) {
	p := newProject(t)
	p.sh(p.home, "git init -q -b main lib; cd lib; echo lib >lib.txt; git add .; git commit -qm lib")
	p.sh(p.Dir, "git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib")
	tree := p.tree()
	report := p.turn(tree, nil, withKey("cd lib; echo § >key; echo ok >ok; git add .; git commit -qm mine"))
	if strings.Join(report.Held, " ") != "lib/key" || p.changed(tree) != "lib/ok" {
		t.Fatalf("got %+v, and the branch changes %q", report, p.changed(tree))
	}
	p.land(tree)
	if strings.Contains(p.sh(p.Dir, "git -C lib log --all --patch"), madeUpKey) || tree.Remove(t.Context(), p.g, nil) {
		t.Error("the checkout's submodule has the key, or the held file was deleted")
	}
	crew.Must(tree.Commit(t.Context(), p.g, "release", worktree.Start{Released: []string{"lib/key"}}))(t)
	if got := p.changed(tree); got != "lib/key lib/ok" {
		t.Errorf("after the release, the branch changes %q", got)
	}
}
