package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/tui"
)

// host is what the TUI may ask of this machine.
func (a *app) host() tui.Host {
	h := tui.Host{Edit: a.edit, Browse: a.browse, Suspends: true}
	if tmux, found := a.env.Find("tmux"); found && a.env.Get("TMUX_PANE") != "" {
		// By default tmux passes on no focus events, so it is asked.
		h.Pane = func(ctx context.Context) (active, attached bool) {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			out, err := exec.CommandContext(ctx, tmux, "display", "-p", "-t", a.env.Get("TMUX_PANE"), "#{pane_active}#{window_active} #{session_attached}").Output()
			return err != nil || bytes.HasPrefix(out, []byte("11")), !bytes.HasSuffix(out, []byte(" 0\n"))
		}
	}
	return h
}

// editor is a command whose terminal Bubble Tea sets.
type editor struct {
	*exec.Cmd
}

func (e editor) SetStdin(r io.Reader)  { e.Stdin = r }
func (e editor) SetStdout(w io.Writer) { e.Stdout = w }
func (e editor) SetStderr(w io.Writer) { e.Stderr = w }

func (a *app) edit(words string) (tea.ExecCommand, func() (string, error), error) {
	file, err := os.CreateTemp("", "teamroom-*.md")
	if err != nil {
		return nil, nil, err
	}
	if _, err = file.WriteString(words); errors.Join(err, file.Close()) != nil {
		return nil, nil, errors.Join(err, os.Remove(file.Name()))
	}
	// As for git, the setting may have arguments of its own.
	cmd := exec.Command("/bin/sh", "-c", cmp.Or(a.env.Get("VISUAL"), a.env.Get("EDITOR"), "vi")+` "$1"`, "sh", file.Name())
	return editor{cmd}, func() (string, error) {
		defer os.Remove(file.Name())
		raw, err := os.ReadFile(file.Name())
		return strings.TrimRight(string(raw), "\r\n"), err
	}, nil
}

func (a *app) browse(link string) error {
	for _, name := range []string{"xdg-open", "wslview", "open"} {
		if path, found := a.env.Find(name); found && (name != "open" || runtime.GOOS == "darwin") && strings.HasPrefix(link, "http") {
			return exec.Command(path, link).Run()
		}
	}
	return errors.New("there is no browser")
}
