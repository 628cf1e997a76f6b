package tui_test

import (
	"testing"

	"teamroom/internal/lab/term"
)

func TestTheProjectsPathsComplete(t *testing.T) {
	rin, scripted := withScout(t)
	rin.Write("ship/a/very/long/way/down/in/the/project/there/is/scoreboard.go", "")
	rin.Write("ship/docs/@scout :tada: notes.md", "")
	screen := inShip(rin, 45, 20)

	// Tab comes before the daemon's answer.
	screen.Type("see @pars" + term.Tab + "and @sco")
	screen.See("│ see `parser.go` and @sco", "@rin·scout", "…", "is/scoreboard.go")
	screen.Type(term.CtrlU, "see @docs/no", term.Tab, "now", term.Enter)
	sent := rin.AwaitText("ship", "now")
	if sent.Text != "see `docs/@scout :tada: notes.md` now" || rin.Run("queue") != "" || len(scripted.Requests()) > 0 {
		t.Errorf("%q was sent, or it woke the agent", sent.Text)
	}

	// A name comes before any path, and Enter takes no row that was not picked.
	screen.Type("@sco", term.Tab)
	screen.See("│ @rin·scout")
	screen.Type(term.CtrlU, "about @pars")
	screen.See("parser.go")
	screen.Type(term.Enter)
	rin.AwaitText("ship", "about @pars")
	screen.Type("/plan @scout split @pars", term.Down, term.Enter)
	screen.See("│ /plan @scout split `parser.go`")
}
