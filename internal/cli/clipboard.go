package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"teamroom/internal/clipboard"
	"teamroom/tui"
)

// paste gives use the clipboard's text, or the path of a file with its picture. The file is removed afterwards.
func (a *app) paste(ctx context.Context, use func(tui.Pasted) error) error {
	if a.tmuxAttachedOverSSH(ctx) {
		return tui.ErrRemoteClipboard
	}
	content, err := clipboard.Read(ctx, a.env, runtime.GOOS)
	if err != nil {
		return err
	}
	if content.Picture == nil {
		return use(tui.Pasted{Text: content.Text})
	}
	folder, err := os.MkdirTemp("", "teamroom-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "pasted-"+time.Now().Format("150405")+content.Extension)
	if err := os.WriteFile(path, content.Picture, 0o600); err != nil {
		return err
	}
	return use(tui.Pasted{Picture: path})
}

// copy puts a text on this machine's clipboard, if the person is at this machine.
func (a *app) copy(ctx context.Context, words string) error {
	if a.tmuxAttachedOverSSH(ctx) {
		return errors.New("tmux is attached over SSH")
	}
	_, err := clipboard.Write(ctx, a.env, runtime.GOOS, words)
	return err
}

// tmuxAttachedOverSSH reports whether the TUI is in a tmux session that was last attached over SSH.
// The pane's own environment is from when it was made, but tmux updates the session's at each attach.
func (a *app) tmuxAttachedOverSSH(ctx context.Context) bool {
	tmux, found := a.env.Find("tmux")
	pane := a.env.Get("TMUX_PANE")
	if !found || pane == "" {
		return false
	}
	variable, err := exec.CommandContext(ctx, tmux, "show-environment", "-t", pane, "SSH_CONNECTION").Output()
	return err == nil && bytes.HasPrefix(variable, []byte("SSH_CONNECTION="))
}
