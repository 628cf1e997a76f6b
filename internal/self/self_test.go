package self

import (
	"os"
	"path/filepath"
	"testing"

	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/crew"
)

func TestAnAgentsChangeIsNotRecordedAsTheOwners(t *testing.T) {
	env := proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	files := &Files{Dir: t.TempDir(), Git: git.New(env), Changed: &wake.Signal{}}
	done := files.Writing(t.Context(), "scout")
	if err := os.WriteFile(filepath.Join(files.Dir, "MEMORY.md"), []byte("Gusts are in knots.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	files.CommitByHand(t.Context()) // as the folder's watcher does
	done()
	repo := git.Repo{Dir: files.Dir, GitDir: filepath.Join(files.Dir, ".git")}
	if authors := crew.Must(files.Git.Run(t.Context(), repo, "log", "--format=%an"))(t); authors != "scout" {
		t.Errorf("the commits are by %q", authors)
	}
}
