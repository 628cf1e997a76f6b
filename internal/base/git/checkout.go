package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Checkout finds the root of the work tree that a path is in, which need not exist, and the folder that all of
// its repository's worktrees have in common. It starts no process, as a hook waits for it.
func Checkout(path string) (root, common string) {
	for root = path; root != filepath.Dir(root); root = filepath.Dir(root) {
		common = filepath.Join(root, ".git")
		info, err := os.Stat(common)
		if err != nil {
			continue
		}
		if info.Mode().IsRegular() {
			common = follow(root, common, "gitdir: ")
			common = follow(common, filepath.Join(common, "commondir"), "")
		}
		if _, err := os.Lstat(filepath.Join(common, "HEAD")); err != nil && info.IsDir() {
			// Git passes over such a folder too. Sandboxes leave empty ones behind, as in /tmp.
			continue
		}
		common, _ = filepath.EvalSymlinks(common)
		return root, common
	}
	return "", ""
}

// follow returns the folder that a file of git's names, or else from.
func follow(from, file, prefix string) string {
	raw, _ := os.ReadFile(file)
	to := strings.TrimSpace(strings.TrimPrefix(string(raw), prefix))
	if filepath.IsAbs(to) {
		return to
	}
	return filepath.Join(from, to)
}

// Real is a path without links, as far as it exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return filepath.Join(Real(filepath.Dir(path)), filepath.Base(path))
}
