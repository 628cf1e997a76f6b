package agents

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/paths"
)

// This file names the files that no agent edits, whoever would allow it.

// touchesGit reports whether a path is, or leads by a link, into git's own
// files, where an edit is code that git will run.
func touchesGit(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		// A path that does not exist yet resolves to nothing, and its parents are looked at next.
		resolved, _ := filepath.EvalSymlinks(path)
		if strings.EqualFold(filepath.Base(path), ".git") || strings.Contains(strings.ToLower(resolved)+"/", "/.git/") {
			return true
		}
	}
	return false
}

var soulFile = lazyregexp.New(`(?i)/\.teammates/[^/]+/soul\.md$`)

// CheckEdit refuses an edit of a specialist's soul, or of the owner's own files and settings.
func (m *Machine) CheckEdit(edited []string) error {
	owners := ownersPlaces(filepath.Join(m.Lender.State, "self"))
	for _, path := range edited {
		resolved := git.Real(path)
		if soulFile.MatchString(path) || soulFile.MatchString(resolved) {
			return errors.New("no agent changes a soul; its owner does, by hand or with /retro")
		}
		if slices.ContainsFunc(owners, func(place string) bool { return paths.MayBeWithin(place, resolved) }) {
			return errors.New("no agent changes its owner's soul, rules or settings; teamroom's tool note changes USER.md, MEMORY.md and the lists")
		}
	}
	return nil
}

// ownersPlaces returns the folder of the owner's own files, and wherever the links in it lead.
func ownersPlaces(folder string) []string {
	places := []string{git.Real(folder)}
	// A folder that does not exist has no links.
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			places = append(places, git.Real(filepath.Join(folder, entry.Name())))
		}
	}
	return places
}
