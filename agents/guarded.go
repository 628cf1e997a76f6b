package agents

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// The files that no agent edits, whoever would allow it.

// touchesGit reports whether a path is, or leads by a link, into git's own
// files, where an edit is code that git will run.
func touchesGit(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		resolved, _ := filepath.EvalSymlinks(path)
		if strings.EqualFold(filepath.Base(path), ".git") || strings.Contains(strings.ToLower(resolved)+"/", "/.git/") {
			return true
		}
	}
	return false
}

var soul = regexp.MustCompile(`(?i)/\.teammates/[^/]+/soul\.md$`)

// Guarded refuses an edit of a specialist's soul, or of the owner's own files and settings.
func (m *Machine) Guarded(paths []string) error {
	self := filepath.Join(m.State, "self")
	own := []string{git.Real(self)}
	entries, _ := os.ReadDir(self)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			own = append(own, git.Real(filepath.Join(self, entry.Name())))
		}
	}
	for _, path := range paths {
		switch resolved := git.Real(path); {
		case soul.MatchString(path) || soul.MatchString(resolved):
			return errors.New("no agent changes a soul; its owner does, by hand or with /retro")
		case slices.ContainsFunc(own, func(folder string) bool { return within(folder, resolved) }):
			return errors.New("no agent changes its owner's soul, rules or settings; teamroom's tool note changes USER.md, MEMORY.md and the lists")
		}
	}
	return nil
}
