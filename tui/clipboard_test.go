//go:build linux

package tui_test

import (
	"os"
	"testing"

	"teamroom/internal/lab/desktop"
	"teamroom/internal/lab/term"
)

func TestPastingFromTheClipboard(t *testing.T) {
	rin, _ := withShip(t)
	paste := term.Bytes("ctrl+v")
	screen := inShip(rin, 45, 20)
	screen.Type("kept", paste)
	screen.See("cannot reach a clipboard", "│ kept")
	screen.Type(term.CtrlC, term.CtrlC)
	screen.Exit()

	display := desktop.Start(t)
	temporary := t.TempDir()
	rin.Env = rin.Env.With(display.Variable, "TMPDIR="+temporary)
	rin.Install("xclip")
	screen = inShip(rin, 45, 20)
	display.Copy("UTF8_STRING", "two\nlines")
	screen.Type(paste)
	screen.See("│ two", "│ lines")
	display.Copy("image/png", "not looked into")
	screen.Type(paste)
	screen.See("📎 pasted-")
	// Enter waits for the second picture.
	screen.Type(paste + term.Enter)
	if sent := rin.AwaitText("ship", "two\nlines"); len(sent.Files) != 2 {
		t.Errorf("the message has the files %+v", sent.Files)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("the temporary folder has %v (%v)", left, err)
	}

	rin.Env = rin.Env.With("SSH_CONNECTION=192.0.2.1 50000 192.0.2.2 22")
	screen = inShip(rin, 45, 20)
	screen.Type(paste)
	screen.See("cannot be read over SSH")
}

func TestCopyingSaysWhetherItReachedTheClipboard(t *testing.T) {
	rin, _ := withShip(t)
	rin.Run("say", "--space", "ship", "日本語 to keep")
	copyNewest := func(wantNotice string) *term.Terminal {
		t.Helper()
		screen := inShip(rin, 100, 20)
		screen.See("to keep")
		screen.Type(term.Tab, "c")
		screen.See(wantNotice)
		return screen
	}
	display := desktop.Start(t)
	rin.Env = rin.Env.With(display.Variable)
	copyNewest("Asked your terminal to copy it, as xclip is not installed.").Wrote("\x1b]52;c;")

	rin.Install("xclip")
	screen := copyNewest("Copied.")
	screen.Type(term.CtrlC, term.CtrlC)
	screen.Exit()
	display.AwaitText("日本語 to keep")

	display.Copy("UTF8_STRING", "of whoever is at that desktop")
	rin.Env = rin.Env.With("SSH_CONNECTION=192.0.2.1 50000 192.0.2.2 22")
	copyNewest("Asked your terminal to copy it.").Wrote("\x1b]52;c;")
	display.AwaitText("of whoever is at that desktop")
}
