//go:build e2e && linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

func TestNoSentenceApprovesAnything(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	l.model.Play(model.Run("touch approved"))
	l.sam.Run("say", "--space", "weather", "@rin·claude go")
	waiting, screen := awaitApproval(l.rin.Machine, "touch"), l.rin.Open(100, 30)
	words := strings.Fields("y yes ok 1 1 2 10 allow approve always a t j k l go the no just do it 1. y1 t1")
	random, card := rand.New(rand.NewPCG(4, 4)), term.Bytes("ctrl+x y")
	for n, state := range []string{
		"", "/", "/allow ", "?", card, card + term.Esc + term.Tab, card + term.Esc + term.Tab + term.Enter,
		term.ShiftTab, term.CtrlX, term.CtrlK, term.Bytes("ctrl+p"), term.Bytes("ctrl+g"), term.Bytes("ctrl+x m"), term.Bytes("ctrl+x i"),
	} {
		for range 12 {
			screen.Type(term.Esc, term.Esc, term.Esc, term.CtrlC, state)
			for range 1 + random.IntN(3) {
				sentence := make([]string, 2+random.IntN(4))
				for i := range sentence {
					sentence[i] = words[random.IntN(len(words))]
				}
				screen.Type(strings.Join(sentence, " "), term.Enter)
			}
		}
		screen.Type(term.Esc, term.Esc, term.Esc, term.CtrlC, fmt.Sprint("after ", n, "."))
		screen.See(fmt.Sprint("│ after ", n, "."))
		if now := story.Rows[api.Approval](l.rin.Machine, "approvals"); len(now) != 1 || now[0].ID != waiting.ID {
			t.Fatalf("after %q, what waits is %+v", state, now)
		}
	}
}

// By default tmux reports no focus, and passes neither ⌘ nor Ctrl+Shift.
func TestInTmux(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	story.Team(rin.Machine, sam.Machine)
	program, socket := rin.Install("tmux"), filepath.Join(t.TempDir(), "s")
	tmux := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"-S", socket, "-f", "/dev/null"}, args...)...)
		cmd.Env, cmd.Dir = rin.Env.With("SHELL=/bin/sh"), rin.Home
		return cmd
	}
	t.Cleanup(func() { _ = tmux("kill-server").Run() })
	unread := func(n int) {
		t.Helper()
		story.Await(rin.Machine, func(s api.Space) bool { return s.Name == "general" && s.Unread == n }, "space", "list")
	}
	// A login shell would take the system's PATH.
	screen := term.Start(t, tmux("new-session", "/bin/sh", "-i"), 130, 30, rin.Host.Do)
	screen.See("[0]")
	screen.Type("teamroom", term.Enter)
	screen.See("Message #general")
	screen.Type(term.Paste("one\rtwo"), term.CtrlJ, "three", term.CtrlX, "fb", "four", term.Enter)
	sam.AwaitText("general", "one\ntwo\n")

	crew.Must(tmux("split-window", "-h", "/bin/sh", "-i").Output())(t)
	screen.Gone("Spaces") // half the width has no room for the list
	sam.Run("say", "unseen")
	screen.See("unseen", "1 unread")
	unread(1)
	screen.Type(term.Bytes("ctrl+b o"), "a draft")
	unread(0)

	screen.Type(term.Bytes("ctrl+z"))
	screen.See("Stopped")
	screen.Type("fg", term.Enter)
	screen.See("│ a draft")
}
