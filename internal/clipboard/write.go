package clipboard

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/base/proc"
)

// ErrNoDisplay is the failure of Write on a machine with no desktop.
var ErrNoDisplay = errors.New("there is no desktop here")

// writer is a program that puts its standard input on the clipboard.
type writer struct {
	program string
	args    []string
}

// Write puts a text on the clipboard, and returns the name of the program that took it. platform is a value of runtime.GOOS.
func Write(ctx context.Context, env proc.Env, platform, words string) (program string, err error) {
	if platform == "darwin" {
		return "pbcopy", writer{program: "pbcopy"}.write(ctx, inUTF8(env), words)
	}
	onWayland := env.Get("WAYLAND_DISPLAY") != ""
	onX11 := env.Get("DISPLAY") != ""
	var writers []writer
	if onWayland {
		writers = append(writers, writer{"wl-copy", []string{"--type", "text/plain;charset=utf-8"}})
	}
	if onX11 {
		writers = append(writers, writer{"xclip", []string{"-selection", "clipboard", "-in"}}, writer{"xsel", []string{"--clipboard", "--input"}})
	}
	for _, w := range writers {
		if _, found := env.Find(w.program); found {
			return w.program, w.write(ctx, env, words)
		}
	}
	switch {
	case onWayland:
		return "", errors.New("wl-clipboard is not installed")
	case onX11:
		return "", errors.New("xclip is not installed")
	}
	return "", ErrNoDisplay
}

// write reads none of the program's output: on Linux it leaves a child to own the clipboard, which would hold a pipe open.
// That child is in a session of its own, so the text outlasts the terminal.
func (w writer) write(ctx context.Context, env proc.Env, words string) error {
	path, found := env.Find(w.program)
	if !found {
		return fmt.Errorf("%s is not on the PATH", w.program)
	}
	command := proc.Command(ctx, path, w.args...)
	command.Env = env
	command.Dir = "/"
	command.Stdin = strings.NewReader(words)
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s failed: %w", w.program, err)
	}
	return nil
}
