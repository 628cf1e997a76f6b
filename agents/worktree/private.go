package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
)

// password is one in a repository's settings: in a remote's address, a header, or a filter's.
var password = lazyregexp.New(`(?i)https?://[^/\s]+@|extraheader|password\s*=`)

// gitDirs returns the git directories of the project's worktrees, the common one first.
func (t Tree) gitDirs() ([]string, error) {
	linked, err := os.ReadDir(filepath.Join(t.Common(), "worktrees"))
	dirs := []string{t.Common()}
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(t.Common(), "worktrees", entry.Name()))
	}
	return dirs, err
}

// Checkouts returns the folders of the project's other worktrees, the owner's checkout first.
func (t Tree) Checkouts() ([]string, error) {
	dirs, err := t.gitDirs()
	if err != nil {
		return nil, err
	}
	checkouts := []string{t.Project.Dir}
	// The first worktree, or the root of a bare layout, is not among the linked ones.
	first, found := git.At(filepath.Dir(t.Common()))
	if found && first.GitDir == t.Common() {
		checkouts = append(checkouts, first.Dir)
	}
	for _, dir := range dirs[1:] {
		link, err := os.ReadFile(filepath.Join(dir, "gitdir"))
		if errors.Is(err, fs.ErrNotExist) || dir == t.GitDir {
			continue
		}
		if err != nil {
			return nil, err
		}
		checkout := filepath.Dir(strings.TrimSpace(string(link)))
		if !filepath.IsAbs(checkout) {
			checkout = filepath.Join(dir, checkout)
		}
		checkouts = append(checkouts, checkout)
	}
	return checkouts, nil
}
