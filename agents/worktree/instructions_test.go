package worktree_test

import (
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
)

func TestInstructionsNeverComeFromOutsideTheProject(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, `echo PRIVATE >"$HOME/notes"; ln -s "$HOME/notes" CLAUDE.md; echo PRIVATE >.env
		echo "Use tabs. @$HOME/notes @~/notes @../notes @../../notes @.env @CLAUDE.md" >AGENTS.md; git add .; git commit -qm docs`)
	tree := p.tree()
	p.sh(tree.Dir, "echo PRIVATE >AGENTS.md; echo PRIVATE >GEMINI.md")
	p.commit(tree)
	if got := crew.Must(tree.Instructions(t.Context(), p.g, ""))(t); strings.Contains(got, "PRIVATE") || !strings.Contains(got, "Use tabs") {
		t.Fatalf("got %q", got)
	}
}

func TestInstructionsHaveAllThatTheCLIsWouldRead(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, "mkdir -p .claude/rules docs web/api big; ln -s AGENTS.md CLAUDE.md\n"+
		"printf 'ROOT, and see @docs/style.md. Not `@a.txt`.\\r\\n' >AGENTS.md\n"+
		`printf '%s\n' 'IMPORTED @more\ rules.md @../AGENTS.md' >docs/style.md; echo DEEPER >'docs/more rules.md'
		echo HIDDEN-FOLDER >.claude/CLAUDE.md; echo RULE >.claude/rules/go.md; echo NESTED >web/api/CLAUDE.md
		yes LONG | head -n 10000 >big/AGENTS.md; git add .; git commit -qm docs`)
	tree := p.tree()
	got := crew.Must(tree.Instructions(t.Context(), p.g, ""))(t)
	for _, want := range []string{"ROOT", "IMPORTED", "DEEPER", "HIDDEN-FOLDER", "RULE", "web/api/CLAUDE.md:\n\nNESTED", `its folder: ["big/AGENTS.md"]`} {
		if strings.Count(got, want) != 1 {
			t.Errorf("want %q once in %q", want, got)
		}
	}
	if strings.Contains(got, "a.txt:") {
		t.Error("a path in code was imported")
	}
	if got := crew.Must(tree.Instructions(t.Context(), p.g, "big/part"))(t); strings.Count(got, "LONG") != 10000 {
		t.Errorf("the space's own folder has only %d bytes of instructions", len(got))
	}
}
