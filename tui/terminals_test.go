package tui_test

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

const (
	kittyQuery = "\x1b_G"
	sixelStart = "\x1bP0;1"
)

func TestUpDoesNotEditInTerminalApp(t *testing.T) {
	rin, _ := withShip(t)
	rin.Run("say", "--space", "ship", "my last")
	usual := rin.Env
	for variable, answer := range map[string]string{"TERM_PROGRAM=Apple_Terminal": "", "SSH_TTY=/dev/pts/9": "\x1b[>1;95;0c"} {
		rin.Env = usual.With(variable)
		screen := inShip(rin, 100, 20)
		screen.See("my last")
		screen.Type(answer, term.Up, "typed")
		screen.See("│ typed")
		screen.Type(term.CtrlU, term.CtrlX, "z")
		screen.See("Editing", "│ my last")
		screen.Type(term.Esc, term.CtrlX, term.Up)
		screen.See("Message #general")
	}
}

// viewPicture opens the viewer on a picture that is drawn in half blocks.
func viewPicture(t *testing.T, m *story.Machine) *term.Terminal {
	t.Helper()
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 4))); err != nil {
		t.Fatal(err)
	}
	m.Run("say", "--space", "ship", "--file", m.Write("grey.png", picture.String()))
	screen := inShip(m, 100, 30)
	screen.See("📎 grey.png")
	screen.Type(term.Tab, "o")
	screen.See("q close", "▀▀▀▀▀▀▀▀")
	return screen
}

func TestTerminalAppIsNotAskedForKittysGraphics(t *testing.T) {
	rin, _ := withShip(t)
	viewPicture(t, rin).Wrote(kittyQuery)

	rin.Env = rin.Env.With("TERM_PROGRAM=Apple_Terminal")
	screen := viewPicture(t, rin)
	screen.Type("q")
	screen.See("Message #ship")
	if strings.Contains(screen.Raw(), kittyQuery) {
		t.Error("it was asked")
	}
}

// A shell script stands in for tmux, and the test answers as one that was built with sixels does.
func TestTmuxsSixelsAreUsedOnlyWhileItsTerminalHasThem(t *testing.T) {
	const claim = "\x1b[?1;2;4c"
	rin, _ := withShip(t)
	const standIn = "#!/bin/sh\ncase $5 in *termfeatures*) read -r all <~/features; echo \"$all\" ;; *) exit 1 ;; esac\n"
	tmux := rin.Write("bin/tmux", standIn)
	rin.Env = rin.Env.With("PATH="+filepath.Dir(tmux)+":"+rin.Env.Get("PATH"), "TMUX=made-up", "TMUX_PANE=%1")
	rin.Write("features", "256,RGB,sixel,title\n")
	screen := viewPicture(t, rin)
	screen.Type(claim)
	screen.Wrote(sixelStart)
	screen.Gone("▀▀▀▀▀▀▀▀")

	rin.Write("features", "256,RGB,title\n")
	screen.Type(claim)
	screen.See("▀▀▀▀▀▀▀▀")
}
