package lender_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/lender"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/crew"
)

func TestTheLenderFollowsTheOwnersSettings(t *testing.T) {
	state := t.TempDir()
	config := "agents: codex, helper=helper --acp\nlent_keys: claude=LENT_ONE, codex=LENT_TWO\n"
	if err := os.WriteFile(filepath.Join(state, "config.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	lent := lender.New(lender.Config{
		Env:      proc.Env{"HOME=" + t.TempDir(), "CLAUDE_CONFIG_DIR=/elsewhere", "LENT_ONE= made-up "},
		Settings: crew.Must(settings.Load(state, &wake.Signal{}))(t),
		State:    state,
		GIFKey:   func() string { return "" },
	})

	var names []string
	for _, offered := range lent.Drivers() {
		names = append(names, offered.Name())
	}
	if !slices.Equal(names, []string{"codex", "helper"}) {
		t.Errorf("the drivers are %v", names)
	}
	if key := crew.Must(lent.LentKey("claude"))(t); key != "made-up" {
		t.Errorf("the lent key is %q", key)
	}
	if _, err := lent.LentKey("codex"); err == nil || !strings.Contains(err.Error(), "LENT_TWO") {
		t.Errorf("a missing variable gives %v", err)
	}
	for _, place := range []string{"/elsewhere/projects", filepath.Join(state, "daemon.sock"), filepath.Join(state, "worktrees")} {
		if !slices.Contains(lent.Hidden, place) {
			t.Errorf("%s is not hidden", place)
		}
	}
	if lent.GIFs() != nil {
		t.Error("there is a search for GIFs with no key")
	}
}
