//go:build e2e && linux

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// killingGit is git, but for killing the daemon once, as that is about to write a worktree's files.
const killingGit = `#!/bin/sh
case " $* " in *" reset "*) /bin/rm "$HOME/kill-once" 2>/dev/null && kill -9 $PPID && exit 1 ;; esac
exec %s "$@"
`

func TestAHalfMadeWorktreeIsRemoved(t *testing.T) {
	l := lend(t, tailnet.TUN, func(m *story.Machine) {
		m.Write("killing/git", fmt.Sprintf(killingGit, crew.Must(exec.LookPath("git"))(t)))
		m.Env = m.Env.With("PATH=" + m.Home + "/killing:" + m.Env.Get("PATH"))
	})
	rin, sam := l.rin, l.sam
	rin.Write("kill-once", "")
	sam.Run("say", "--space", "weather", "@rin·claude show gusts")
	rin.AwaitText("weather", "cut short")
	trees, branches := rin.Git("weather", "worktree", "list"), rin.Git("weather", "branch")
	if strings.Contains(trees, "\n") || branches != "* main" {
		t.Errorf("these are left:\n%s\n%s", trees, branches)
	}
}
