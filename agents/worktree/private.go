package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"teamroom/internal/git"
)

// password is one in a repository's settings: in a remote's address, a header, or a filter's.
var password = regexp.MustCompile(`(?i)https?://[^/\s]+@|extraheader|password\s*=`)

// gitDirs returns the git directories of the project's worktrees, the common one first.
func (t Tree) gitDirs() ([]string, error) {
	linked, err := os.ReadDir(filepath.Join(t.Common(), "worktrees"))
	dirs := []string{t.Common()}
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(t.Common(), "worktrees", entry.Name()))
	}
	return dirs, err
}

// Secrets returns what a lent turn must not read within the project's git
// directory: git-crypt's keys, settings that hold a password, and a landing's files.
func (t Tree) Secrets() ([]string, error) {
	scratch := filepath.Join(t.Common(), scratchFolder)
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	dirs, err := t.gitDirs()
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		modules, err := moduleDirs(dir)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, modules...)
	}
	secrets := []string{scratch}
	for _, dir := range dirs {
		if holdsCryptKey(dir) {
			secrets = append(secrets, filepath.Join(dir, cryptFolder))
		}
		for _, name := range []string{"config", "config.worktree"} {
			config, err := os.ReadFile(filepath.Join(dir, name))
			if err == nil && password.Match(config) {
				secrets = append(secrets, filepath.Join(dir, name))
			}
		}
	}
	return secrets, nil
}

// holdsCryptKey reports whether a git directory has a key of git-crypt's, and not just links to another's.
func holdsCryptKey(gitDir string) bool {
	keys, err := os.ReadDir(filepath.Join(gitDir, cryptFolder, "keys"))
	if err != nil {
		return exists(filepath.Join(gitDir, cryptFolder))
	}
	for _, key := range keys {
		if key.Type().IsRegular() {
			return true
		}
	}
	return false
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
