package notify

import (
	"context"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"teamroom/internal/base/proc"
)

// Outlets is the ways to reach this machine's owner.
type Outlets struct {
	Env proc.Env
	// Mode is the notifications setting.
	Mode func() string

	mu        sync.Mutex
	terminals map[chan Alert]bool // whether each is at the far end of SSH
}

// Terminal returns the alerts that are for a TUI, until stop is called.
func (o *Outlets) Terminal(remote bool) (alerts <-chan Alert, stop func()) {
	ch := make(chan Alert, 8)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.terminals == nil {
		o.terminals = map[chan Alert]bool{}
	}
	o.terminals[ch] = remote
	return ch, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.terminals, ch)
	}
}

// Deliver sends an alert to where the owner is: a terminal over SSH, else the
// desktop, else any terminal.
func (o *Outlets) Deliver(a Alert) {
	switch mode := o.Mode(); mode {
	case "desktop":
		o.desktop(a)
	case "auto", "terminal":
		if !o.terminal(a, true) && (mode == "terminal" || !o.desktop(a)) {
			o.terminal(a, false)
		}
	}
}

func (o *Outlets) terminal(a Alert, remote bool) (told bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for ch, isRemote := range o.terminals {
		if isRemote == remote && len(ch) < cap(ch) {
			ch <- a
			told = true
		}
	}
	return told
}

// escapeMarkup keeps notify-send from reading a text as markup or as escapes.
var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`)

// desktop gives the text as arguments, so it is never part of a script.
func (o *Outlets) desktop(a Alert) bool {
	program := "notify-send"
	args := []string{"--app-name=teamroom", "--", a.Title, escapeMarkup.Replace(a.Body)}
	if runtime.GOOS == "darwin" {
		const show = "display notification (item 2 of argv) with title (item 1 of argv)"
		program = "osascript"
		args = []string{"-e", "on run argv", "-e", show, "-e", "end run", "--", a.Title, a.Body}
	}
	path, found := o.Env.Find(program)
	if !found {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = o.Env.With()
	return cmd.Run() == nil
}
