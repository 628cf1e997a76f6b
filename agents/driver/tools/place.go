package tools

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/internal/base/git"
	"teamroom/internal/base/paths"
)

// maxFile is the size in KiB of the largest file that is read.
const maxFile = 4096

// place is a file, by its name within a root that nothing can lead out of.
type place struct {
	*os.Root
	name string
	// outside says that it is not in the worktree, and has a root of its own.
	outside bool
}

func (p place) close() {
	if p.outside {
		_ = p.Close() // nothing is written through the root itself
	}
}

func (p place) path() string { return filepath.Join(p.Name(), p.name) }

// shown is its name on a card.
func (p place) shown() string {
	if p.outside {
		return p.path()
	}
	return p.name
}

var errClosed error = guardRefusal{errors.New("that is closed to you")}

// find places a path. A relative one stays in the tree, whatever its dots and links.
// An absolute one elsewhere is taken to where it really leads, for the owner to see.
func (s *Set) find(path string) (place, error) {
	path = s.withHome(path)
	name, inTree := s.nameInTree(path)
	if inTree {
		if !driver.Inside(s.turn.Dir, filepath.Join(s.turn.Dir, name)) {
			return place{}, guardRefusal{errors.New("that leads out of your worktree")}
		}
		return place{Root: s.tree, name: name}, nil
	}
	if s.turn.Kind != driver.Yours {
		return s.findInSandbox(path)
	}
	path = git.Real(filepath.Clean(path))
	hides := func(folder string) bool { return paths.MayBeWithin(git.Real(folder), path) }
	if hides("/proc") || slices.ContainsFunc(s.options.Hidden, hides) {
		return place{}, errClosed
	}
	return placeUnder(filepath.Dir(path), path)
}

// withHome expands a leading ~, as models write one.
func (s *Set) withHome(path string) string {
	rest, inHome := strings.CutPrefix(path, "~/")
	if !inHome {
		return path
	}
	return filepath.Join(s.options.Env.Get("HOME"), rest)
}

func (s *Set) nameInTree(path string) (name string, inTree bool) {
	if !filepath.IsAbs(path) {
		return filepath.Clean(path), true
	}
	for _, folder := range []string{s.turn.Dir, s.options.Alias} {
		rest, found := strings.CutPrefix(path+"/", folder+"/")
		if found && folder != "" {
			return filepath.Clean(rest), true
		}
	}
	return "", false
}

// findInSandbox places a path that the turn's commands could read.
func (s *Set) findInSandbox(path string) (place, error) {
	if s.turn.Sandbox == nil {
		return place{}, errClosed
	}
	resolved := git.Real(filepath.Clean(path))
	rule := sandbox.RuleForTyped(s.turn.Sandbox.Policy.Rules(), resolved)
	switch {
	case rule.Access == sandbox.None:
		return place{}, guardRefusal{errors.New(strings.TrimSpace(errClosed.Error() + ". " + s.turn.ExplainHidden(s.host, path)))}
	case rule.Path == resolved:
		return placeUnder(filepath.Dir(resolved), resolved)
	}
	// The root is the rule's own folder, as a command may be able to swap any folder within that for a link.
	return placeUnder(rule.Path, resolved)
}

func placeUnder(folder, path string) (place, error) {
	name, err := filepath.Rel(folder, path)
	if err != nil {
		return place{}, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return place{}, err
	}
	return place{Root: root, name: name, outside: true}, nil
}
