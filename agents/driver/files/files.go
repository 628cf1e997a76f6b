// Package files is the tools by which a model reads, searches and edits a turn's worktree.
//
// They run in the daemon, outside the sandbox, while the turn's commands may be changing the
// same files. So each file is opened through an os.Root, out of which no link can lead.
package files

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/internal/git"
	"teamroom/room/blob"
)

// maxFile is the size in KiB of the largest file that is read.
const maxFile = 4096

// Options is what differs between the drivers that use these tools.
type Options struct {
	// Prefix begins the name of each tool.
	Prefix string
	// FreeEdits lets edits within the worktree go without a card.
	FreeEdits bool
	// Alias, if set, is a folder that the model may take for the worktree.
	Alias string
	// Hidden is what no tool reads or writes, even if the owner allows it.
	Hidden []string
}

// Files is the tools of one turn.
type Files struct {
	options Options
	turn    driver.Turn
	host    driver.Host
	tree    *os.Root
}

// Open returns a turn's tools. The caller closes them.
func Open(turn driver.Turn, host driver.Host, options Options) (*Files, error) {
	tree, err := os.OpenRoot(turn.Dir)
	if err != nil {
		return nil, err
	}
	return &Files{options: options, turn: turn, host: host, tree: tree}, nil
}

// Close ends the use of the tools.
func (f *Files) Close() { _ = f.tree.Close() } // nothing is written through the root itself

// Tools returns those that the turn's kind has.
func (f *Files) Tools() []driver.Tool {
	prefix := f.options.Prefix
	reading := []driver.Tool{
		driver.TextTool(prefix+"read", "Read a file, from a line on if you give one, or list a folder. Paths are relative to your worktree.", []string{"path", "line?"}, f.read),
		driver.TextTool(prefix+"search", "Find the lines of the worktree that match a regular expression, in the files that match a glob if you give one.", []string{"pattern", "glob?"}, f.search),
	}
	if f.turn.Kind == driver.Review {
		return reading
	}
	return append(reading,
		driver.TextTool(prefix+"write", "Write a whole file.", []string{"path", "content"}, f.write),
		driver.TextTool(prefix+"edit", "Replace a text that a file has exactly once.", []string{"path", "old", "new"}, f.edit),
	)
}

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

var errClosed = errors.New("that is closed to you")

// find places a path. A relative one stays in the tree, whatever its dots and links.
// An absolute one elsewhere is taken to where it really leads, for the owner to see.
func (f *Files) find(path string) (place, error) {
	name, inTree := f.nameInTree(path)
	if inTree {
		if !driver.Inside(f.turn.Dir, filepath.Join(f.turn.Dir, name)) {
			return place{}, errors.New("that leads out of your worktree")
		}
		return place{Root: f.tree, name: name}, nil
	}
	if f.turn.Kind != driver.Yours {
		return f.findInSandbox(path)
	}
	path = git.Real(filepath.Clean(path))
	hides := func(folder string) bool { return blob.Under(path, git.Real(folder)) }
	if hides("/proc") || slices.ContainsFunc(f.options.Hidden, hides) {
		return place{}, errClosed
	}
	return placeUnder(filepath.Dir(path), path)
}

func (f *Files) nameInTree(path string) (name string, inTree bool) {
	if !filepath.IsAbs(path) {
		return filepath.Clean(path), true
	}
	for _, folder := range []string{f.turn.Dir, f.options.Alias} {
		rest, found := strings.CutPrefix(path+"/", folder+"/")
		if found && folder != "" {
			return filepath.Clean(rest), true
		}
	}
	return "", false
}

// findInSandbox places a path that the turn's commands could read.
func (f *Files) findInSandbox(path string) (place, error) {
	if f.turn.Sandbox == nil {
		return place{}, errClosed
	}
	resolved := git.Real(filepath.Clean(path))
	rule := sandbox.RuleFor(f.turn.Sandbox.Policy.Rules(), resolved)
	switch {
	case rule.Access == sandbox.None:
		return place{}, errors.New(strings.TrimSpace(errClosed.Error() + ". " + f.turn.ExplainHidden(f.host, path)))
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
