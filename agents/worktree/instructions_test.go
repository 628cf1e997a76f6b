package worktree_test

import (
	"strings"
	"testing"
)

func TestInstructionsNeverComeThroughALink(t *testing.T) {
	p := newProject(t)
	p.sh(p.Dir, `echo PRIVATE >"$HOME/notes"; ln -s "$HOME/notes" CLAUDE.md; echo 'Use tabs' >AGENTS.md; git add .; git commit -qm docs`)
	if got := p.tree().Instructions(t.Context(), p.g); strings.Contains(got, "PRIVATE") || !strings.Contains(got, "Use tabs") {
		t.Fatalf("got %q", got)
	}
}
