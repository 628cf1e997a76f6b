package agents_test

import (
	"path/filepath"
	"testing"

	"teamroom/agents"
)

func TestTheOwnersFilesAreProtectedInAnyLetterCase(t *testing.T) {
	home := t.TempDir()
	machine := agents.NewMachine(agents.Lender{State: filepath.Join(home, ".teamroom")}, nil, nil)
	for path, refused := range map[string]bool{
		".teamroom/self/RULES.md": true, ".TEAMROOM/Self/rules.md": true, ".teamroom/worktrees/self/RULES.md": false,
	} {
		if err := machine.CheckEdit([]string{filepath.Join(home, path)}); (err != nil) != refused {
			t.Errorf("an edit of %s gave %v", path, err)
		}
	}
}
