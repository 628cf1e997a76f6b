package calls_test

import (
	"os"
	"path/filepath"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
)

func TestTheMachineStaysAwakeDuringACall(t *testing.T) {
	programs := t.TempDir()
	locks := filepath.Join(programs, "locks")
	standIn := "#!/bin/sh\necho held >" + locks + "\nwhile [ \"$1\" != /bin/sh ]; do shift; done\n\"$@\"\necho released >" + locks + "\n"
	for _, name := range []string{"caffeinate", "systemd-inhibit"} {
		if err := proc.WriteProgram(filepath.Join(programs, name), []byte(standIn)); err != nil {
			t.Fatal(err)
		}
	}
	awaitLock := func(state string) {
		t.Helper()
		await.That(t, "the lock to be "+state, func() bool {
			raw, err := os.ReadFile(locks)
			return err == nil && string(raw) == state+"\n"
		})
	}
	m := harness.New(t, "PATH="+programs)
	startCall(t, m, "")
	awaitLock("held")
	m.Expect("call leave", "")
	awaitLock("released")
}
