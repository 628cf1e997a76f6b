// Package notifier shows a notification on this machine's desktop, and says whether the desktop confirmed it.
//
// On Linux it runs notify-send, which prints the id that the notification server gave. On macOS it runs
// terminal-notifier if that is installed, and otherwise osascript. Both succeed when macOS has not allowed
// them and shows nothing, so nothing is ever confirmed there.
//
// Texts are given as arguments, so they are never part of a script. platform is a value of runtime.GOOS.
package notifier

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const (
	// patience is how long a program may take.
	patience = 5 * time.Second
	// maxComplaint is the most bytes of a program's own error.
	maxComplaint = 200
	// macOSSound is on every Mac.
	macOSSound = "/System/Library/Sounds/Glass.aiff"
)

// Outcome is what is known of a notification that was sent.
type Outcome struct {
	// Program is the one that was given it.
	Program string
	// Confirmed says that the desktop took it. Otherwise it may have been dropped.
	Confirmed bool
	// Advice says what to do if one that is not confirmed did not appear.
	Advice string
}

// Show sends one notification to the desktop.
func Show(ctx context.Context, env proc.Env, platform, title, body string) (Outcome, error) {
	if platform == "darwin" {
		return showOnMacOS(ctx, env, title, body)
	}
	return showOnLinux(ctx, env, title, body)
}

// Chime plays a short sound on macOS, where that needs no permission. Elsewhere it does nothing.
func Chime(ctx context.Context, env proc.Env, platform string) error {
	if platform != "darwin" {
		return nil
	}
	_, err := run(ctx, env, "afplay", macOSSound)
	return err
}

// escapeMarkup keeps notify-send from reading a text as markup or as escapes.
var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`)

func showOnLinux(ctx context.Context, env proc.Env, title, body string) (Outcome, error) {
	const program, printID = "notify-send", "--print-id"
	args := []string{printID, "--app-name=teamroom", "--", title, escapeMarkup.Replace(body)}
	printed, err := run(ctx, env, program, args...)
	if err != nil && strings.Contains(err.Error(), printID) {
		// libnotify 0.7.9 lacks the option, and succeeds even with no notification server.
		printed, err = run(ctx, env, program, args[1:]...)
	}
	if err != nil {
		return Outcome{Program: program}, err
	}
	id, err := strconv.Atoi(strings.TrimSpace(printed))
	confirmed := err == nil && id > 0
	return Outcome{Program: program, Confirmed: confirmed, Advice: text.When(!confirmed, "see that a notification server runs")}, nil
}

// showOnMacOS prefers terminal-notifier, for which macOS asks the person's permission. For osascript it never asks.
func showOnMacOS(ctx context.Context, env proc.Env, title, body string) (Outcome, error) {
	if _, found := env.Find("terminal-notifier"); found {
		// It drops one leading backslash. Without that, a text could be read as an option or a property list.
		_, err := run(ctx, env, "terminal-notifier", "-title", `\`+title, "-message", `\`+body+text.When(body == "", " "))
		return Outcome{Program: "terminal-notifier", Advice: "allow terminal-notifier in System Settings → Notifications"}, err
	}
	const show = "display notification (item 2 of argv) with title (item 1 of argv)"
	const advice = `run the line display notification "hello" in Script Editor, and allow it; or brew install terminal-notifier`
	_, err := run(ctx, env, "osascript", "-e", "on run argv", "-e", show, "-e", "end run", "--", title, body)
	return Outcome{Program: "osascript", Advice: advice}, err
}

// run returns what a program prints.
func run(ctx context.Context, env proc.Env, program string, args ...string) (string, error) {
	path, found := env.Find(program)
	if !found {
		return "", fmt.Errorf("%s is not on the PATH", program)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	complaint := &proc.Ending{Most: maxComplaint}
	command := proc.Command(ctx, path, args...)
	command.Env = env.With()
	command.Stderr = complaint
	printed, err := command.Output()
	if err != nil && complaint.String() != "" {
		return "", fmt.Errorf("%s says %q", program, text.Line(complaint.String()))
	}
	if err != nil {
		return "", fmt.Errorf("%s failed: %w", program, err)
	}
	return string(printed), nil
}
