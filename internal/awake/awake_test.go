package awake_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"teamroom/internal/awake"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/await"
)

// inhibitor stands in for the platforms' programs: it holds a lock while the command after its options runs.
const inhibitor = `#!/bin/sh
echo "hold $1" >>"$HOME/locks"
while [ "$1" != /bin/sh ]; do shift; done
"$@"
echo release >>"$HOME/locks"
`

func TestTheMachineIsHeldAwakeOnlyWhileNeeded(t *testing.T) {
	for _, test := range []struct{ platform, program, option string }{
		{"darwin", "caffeinate", "-i"},
		{"linux", "systemd-inhibit", "--what=idle"},
		{"linux", "gnome-session-inhibit", "--inhibit"},
	} {
		home := t.TempDir()
		if err := proc.WriteProgram(filepath.Join(home, test.program), []byte(inhibitor)); err != nil {
			t.Fatal(err)
		}
		var needed atomic.Bool
		keeper := awake.Keeper{
			Env: proc.Env{"HOME=" + home, "PATH=" + home}, Platform: test.platform,
			Needed: needed.Load, Changed: &wake.Signal{}, Log: slog.New(slog.DiscardHandler),
		}
		ctx, stop := context.WithCancel(t.Context())
		go func() { _ = keeper.Run(ctx) }()
		var want string
		expect := func(line string) {
			t.Helper()
			want += line + "\n"
			await.That(t, want, func() bool {
				locks, err := os.ReadFile(filepath.Join(home, "locks"))
				return err == nil && string(locks) == want
			})
		}
		need := func(now bool) {
			needed.Store(now)
			keeper.Changed.Fire()
		}

		need(true)
		expect("hold " + test.option)
		need(true)
		need(false)
		expect("release")
		need(true)
		expect("hold " + test.option)
		stop()
		expect("release")
	}
}
