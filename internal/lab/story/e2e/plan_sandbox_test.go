//go:build e2e && linux

package e2e

import (
	"os"
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/tailnet"
)

func TestALentPlanRunsCommandsOnAReadOnlyTree(t *testing.T) {
	l := lend(t, tailnet.TUN, withSandbox)
	allow(t, l.rin)
	l.model.Play(
		model.Run("touch made.txt; echo RAN-$((1+1))"),
		model.Raw("ExitPlanMode", `{}`).Saying("1. Make it."),
	)
	plan := l.sam.Run("ask", "--space", "weather", "--plan", "@rin·claude", "make it")
	heard := l.model.Newest()
	if !strings.Contains(plan, "1. Make it.") || !strings.Contains(heard, "RAN-2") || !strings.Contains(heard, "Read-only file system") {
		t.Errorf("the plan is %q\n%s", plan, l.rin.Run("debug", "claude"))
	}
	if _, err := os.Stat(worktreeOf(t, l.rin.Machine) + "/made.txt"); err == nil {
		t.Error("a command made a file before the approval")
	}
}
