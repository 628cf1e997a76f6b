package notifier_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/notifier"
)

// Shell scripts stand in for the platforms' programs, and end as those do.
func TestOnlyAServersIDConfirmsANotification(t *testing.T) {
	const record = `printf '%s|' "$@" >"$HOME/told"; `
	const old = `if [ "$1" = --print-id ]; then echo "Unknown option --print-id" >&2; exit 1; fi; `
	for _, test := range []struct {
		name, platform, program, script string
		confirmed                       bool
		told                            string
	}{
		{"libnotify 0.8", "linux", "notify-send", record + "echo 7", true, `--|-rin|(a &lt;b&gt;)|`},
		{"libnotify 0.7.9", "linux", "notify-send", old + record, false, `--|-rin|(a &lt;b&gt;)|`},
		{"osascript", "darwin", "osascript", record, false, `end run|--|-rin|(a <b>)|`},
		{"terminal-notifier", "darwin", "terminal-notifier", record, false, `-title|\-rin|-message|\(a <b>)|`},
	} {
		home := t.TempDir()
		if err := proc.WriteProgram(filepath.Join(home, test.program), []byte("#!/bin/sh\n"+test.script+"\n")); err != nil {
			t.Fatal(err)
		}
		got, err := notifier.Show(t.Context(), proc.Env{"HOME=" + home, "PATH=" + home}, test.platform, "-rin", "(a <b>)")
		if err != nil || got.Program != test.program || got.Confirmed != test.confirmed || (got.Advice == "") != test.confirmed {
			t.Errorf("%s gave %+v and %v", test.name, got, err)
		}
		told, err := os.ReadFile(filepath.Join(home, "told"))
		if err != nil || !strings.HasSuffix(string(told), test.told) {
			t.Errorf("%s was told %q (%v)", test.name, told, err)
		}
	}
}

func TestNotifySendWithNoServerConfirmsNothing(t *testing.T) {
	path, err := exec.LookPath("notify-send")
	if err != nil {
		t.Skip("there is no notify-send")
	}
	env := proc.Env{"PATH=" + filepath.Dir(path), "DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(t.TempDir(), "no-bus")}
	got, err := notifier.Show(t.Context(), env, "linux", "rin", "hello")
	if got.Confirmed {
		t.Errorf("it gave %+v and %v", got, err)
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	_, err := notifier.Show(t.Context(), proc.Env{"PATH=" + t.TempDir()}, "linux", "rin", "hello")
	if err == nil || !strings.Contains(err.Error(), "notify-send is not on the PATH") {
		t.Errorf("the error is %v", err)
	}
}
