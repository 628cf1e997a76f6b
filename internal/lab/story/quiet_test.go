package story_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
)

func TestQuietHoursHoldNotificationsAndShowYouAsBusy(t *testing.T) {
	rin, sam := pair(t)
	program := "notify-send"
	if runtime.GOOS == "darwin" {
		program = "osascript"
	}
	rin.Run("config", "quiet_hours", "mon-fri 18:00-09:00, weekdays 9am-6pm, sat, sun")
	rin.Stop()
	notifier := rin.Write("bin/"+program, "#!/bin/sh\nprintf '%s\\n' \"$*\" >>\"$HOME/told\"\n")
	rin.Env = rin.Env.Without("PATH").With("PATH=" + filepath.Dir(notifier))
	rin.Start()
	sam.AwaitPresence("rin", api.Busy)

	// If it were not held, the reminder would notify at once, and the first mention before the second had come.
	sam.Run("say", "@rin one")
	rin.AwaitText("general", "one")
	rin.Run("remind", "me", "in", "2s", "to", "stretch")
	await.That(t, "the reminder", func() bool { return strings.Contains(rin.Run("inbox"), "stretch") })
	sam.Run("say", "@rin two")
	rin.AwaitText("general", "two")
	if _, err := os.Stat(filepath.Join(rin.Home, "told")); err == nil {
		t.Fatalf("in quiet hours rin was told %q", rin.Read("told"))
	}

	rin.Run("resume")
	sam.AwaitPresence("rin", api.Here)
	await.That(t, "what was held", func() bool {
		told := rin.Read("told")
		return strings.Contains(told, "(2 new) @rin two") && strings.Contains(told, "Reminder stretch")
	})
}
