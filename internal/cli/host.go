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
	"slices"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"teamroom/internal/api"
	"teamroom/tui"
)

// host is what the TUI may ask of this machine.
func (a *app) host() tui.Host {
	h := tui.Host{Edit: a.edit, Browse: a.browse, Launch: a.launch, Clipboard: a.paste, Copy: a.copy, Suspends: true}
	if tmux, found := a.env.Find("tmux"); found && a.env.Get("TMUX_PANE") != "" {
		// By default tmux passes on no focus events, so it is asked.
		h.Pane = func(ctx context.Context) (active, attached bool) {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			out, err := exec.CommandContext(ctx, tmux, "display", "-p", "-t", a.env.Get("TMUX_PANE"), "#{pane_active}#{window_active} #{session_attached}").Output()
			return err != nil || bytes.HasPrefix(out, []byte("11")), !bytes.HasSuffix(out, []byte(" 0\n"))
		}
		h.TmuxShowsSixel = func(ctx context.Context) bool {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			out, err := exec.CommandContext(ctx, tmux, "display", "-p", "-t", a.env.Get("TMUX_PANE"), "#{client_termfeatures}").Output()
			return err == nil && slices.Contains(strings.Split(strings.TrimSpace(string(out)), ","), "sixel")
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

func (a *app) launched(l api.Launch) *exec.Cmd {
	if l.File != "" {
		// As for git, the setting may have arguments of its own.
		l.Command = []string{"/bin/sh", "-c", cmp.Or(a.env.Get("VISUAL"), a.env.Get("EDITOR"), "vi") + ` "$1"`, "sh", l.File}
	} else if len(l.Command) == 0 {
		l.Command = []string{cmp.Or(a.env.Get("SHELL"), "/bin/sh")}
	}
	cmd := exec.Command(l.Command[0], l.Command[1:]...)
	cmd.Dir = l.Dir
	return cmd
}

// launch opens a program in a tmux split, or else returns it to take the screen.
func (a *app) launch(l api.Launch) tea.ExecCommand {
	cmd := a.launched(l)
	if tmux, found := a.env.Find("tmux"); found && a.env.Get("TMUX_PANE") != "" {
		// tmux expands what begins with # in a folder, and ends its command at a word that ends with a semicolon.
		if exec.Command(tmux, "split-window", "-t", a.env.Get("TMUX_PANE"), "-c", strings.ReplaceAll(l.Dir, "#", "##"), "/bin/sh", "-c", "exec "+shellquote.Join(cmd.Args...)+" ").Run() == nil {
			return nil
		}
	}
	return editor{cmd}
}

func (a *app) edit(words string) (tea.ExecCommand, func() (string, error), error) {
	file, err := os.CreateTemp("", "teamroom-*.md")
	if err != nil {
		return nil, nil, err
	}
	if _, err = file.WriteString(words); errors.Join(err, file.Close()) != nil {
		return nil, nil, errors.Join(err, os.Remove(file.Name()))
	}
	return editor{a.launched(api.Launch{File: file.Name()})}, func() (string, error) {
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
	return errors.New("no browser was found to open the link")
}

// become has a program take this process's place.
func (a *app) become(launch api.Launch) error {
	if err := os.Chdir(launch.Dir); err != nil {
		return err
	}
	cmd := a.launched(launch)
	return syscall.Exec(cmd.Path, cmd.Args, a.env)
}
