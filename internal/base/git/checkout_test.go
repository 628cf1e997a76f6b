package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"teamroom/internal/base/git"
)

func TestAnEmptyGitFolderIsNoCheckout(t *testing.T) {
	project := git.Real(t.TempDir())
	inner := filepath.Join(project, "docs")
	for _, folder := range []string{project, inner} {
		if err := os.MkdirAll(filepath.Join(folder, ".git"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(project, ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if root, _ := git.Checkout(filepath.Join(inner, "new.md")); root != project {
		t.Errorf("the checkout is %q, want %q", root, project)
	}
}
