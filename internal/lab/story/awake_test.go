package story_test

import (
	"path/filepath"
	"testing"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
)

// A shell script stands in for caffeinate and systemd-inhibit, which hold their lock while a command runs.
func TestTheMachineStaysAwakeUntilATurnEndsOrTheDaemonIsKilled(t *testing.T) {
	t.Parallel()
	const standIn = "#!/bin/sh\necho held >~/lock\nwhile [ \"$1\" != /bin/sh ]; do shift; done\n\"$@\"\necho released >~/lock\n"
	rin := story.Alone(t, "rin")
	rin.Stop()
	rin.Write("bin/caffeinate", standIn)
	programs := filepath.Dir(rin.Write("bin/systemd-inhibit", standIn))
	rin.Env = rin.Env.Without("PATH").With("PATH=" + programs + ":" + rin.Env.Get("PATH"))
	scripted := addScout(rin)
	awaitLock := func(state string) {
		t.Helper()
		await.That(t, "the lock to be "+state, func() bool { return rin.Read("lock") == state+"\n" })
	}

	first, second := make(chan struct{}), make(chan struct{})
	defer close(second)
	scripted.Play(model.Say("Looked.").Until(first), model.Say("Never said.").Until(second))
	rin.Run("say", "--space", "weather", "@scout look")
	awaitLock("held")
	close(first)
	awaitLock("released")

	rin.Run("say", "--space", "weather", "@scout look again")
	awaitLock("held")
	rin.Kill()
	awaitLock("released")
}
