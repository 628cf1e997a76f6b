package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/internal/clipboard"
)

const (
	clipboardTime = 20 * time.Second
	// A text that was copied is looked for every pasteGap, for up to pasteTime, as the program that took it serves it from a child.
	pasteTime, pasteGap = 5 * time.Second, 50 * time.Millisecond
)

func (d Deps) tryClipboard(ctx context.Context, caller api.Caller, report func(api.Finding)) {
	env := d.callerEnv(caller)
	level, words := api.Warning, "not tried: over SSH, copying is left to your terminal"
	if !caller.Remote && env.Get("SSH_CONNECTION") == "" {
		level, words = copyAndRestore(ctx, env)
	}
	report(api.Finding{Level: level, Check: "clipboard", Text: words})
}

// copyAndRestore writes to the clipboard only if that holds plain text, which is all that it could put back.
func copyAndRestore(ctx context.Context, env proc.Env) (api.Level, string) {
	advice := "copy some plain text" + text.When(runtime.GOOS == "darwin", ", as with `echo hello | pbcopy`") + ", and try again"
	before, err := clipboard.ReadPlainText(ctx, env, runtime.GOOS)
	switch {
	case errors.Is(err, clipboard.ErrNoClipboard):
		return api.Warning, "not tried: this terminal has no desktop, so copying is left to the terminal"
	case errors.Is(err, clipboard.ErrTooLarge) || errors.Is(err, clipboard.ErrNotPlain):
		return api.Warning, "it can be read, but copying was not tried, as what it holds could not be put back; " + advice
	case err != nil:
		return api.Warning, fmt.Sprintf("not tried (%v); %s", err, advice)
	}

	program, copyErr := copyAndPaste(ctx, env, "teamroom doctor "+rand.Text())
	// The owner's text goes back even if they have interrupted the command.
	_, restoreErr := copyAndPaste(context.WithoutCancel(ctx), env, before)
	switch {
	case copyErr != nil:
		return api.Fault, copyErr.Error()
	case restoreErr != nil:
		return api.Fault, "what it held could not be put back: " + restoreErr.Error()
	}
	return api.Fine, "a text that " + program + " copied was pasted again, and yours is back"
}

// copyAndPaste copies a text, and waits until pasting gives it. It returns the program that took it.
func copyAndPaste(ctx context.Context, env proc.Env, words string) (program string, err error) {
	ctx, cancel := context.WithTimeout(ctx, pasteTime)
	defer cancel()
	program, err = clipboard.Write(ctx, env, runtime.GOOS, words)
	if err != nil {
		return program, err
	}
	for {
		pasted, err := clipboard.Read(ctx, env, runtime.GOOS)
		if err == nil && pasted.Text == words {
			return program, nil
		}
		if !wake.Sleep(ctx, pasteGap) {
			return program, fmt.Errorf("%s took a text, but pasting does not give it", program)
		}
	}
}
