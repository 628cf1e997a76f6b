package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/replay"
)

func TestASearchIsNarrowedOnlyWithinTheWorktree(t *testing.T) {
	tree := t.TempDir()
	if err := os.Mkdir(filepath.Join(tree, "docs"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"docs/wind.md", "wind.go"} {
		if err := os.WriteFile(filepath.Join(tree, name), []byte("gusts\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options := Options{Env: proc.Env{"HOME=" + t.TempDir()}}
	set := crew.Must(Open(t.Context(), driver.Turn{Kind: driver.Lent, Dir: tree}, &replay.Host{}, options))(t)
	defer set.Close()
	const refused = "only your worktree can be searched; for another folder, run grep"
	for glob, want := range map[string]string{
		"":           "docs/wind.md:1: gusts\nwind.go:1: gusts",
		"docs":       "docs/wind.md:1: gusts",
		"*.go":       "wind.go:1: gusts",
		"~/datasets": refused,
		"/etc":       refused,
	} {
		got, err := set.search(t.Context(), map[string]string{"pattern": "gusts", "glob": glob})
		if err != nil {
			got = fmt.Sprint(err)
		}
		if got != want {
			t.Errorf("the glob %q gave %q, want %q", glob, got, want)
		}
	}
}
