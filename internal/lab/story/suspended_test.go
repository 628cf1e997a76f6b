package story_test

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
)

// suspended returns a machine whose daemon has been sent SIGSTOP, and what lets that go on.
func suspended(t *testing.T) (m *story.Machine, resume func()) {
	t.Helper()
	m = story.Alone(t, "rin")
	daemon := pid(m)
	if err := syscall.Kill(daemon, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	resume = func() { _ = syscall.Kill(daemon, syscall.SIGCONT) } // it may have ended
	// Before the machine's own clean-up, which needs a daemon that answers.
	context.AfterFunc(t.Context(), resume)
	return m, resume
}

// finish runs a command that must end by itself.
func finish(t *testing.T, m *story.Machine, args ...string) story.Result {
	t.Helper()
	wait := m.Begin(m.Command(args...))
	ended := make(chan story.Result, 1)
	go func() { ended <- wait() }()
	await.That(t, "teamroom "+args[0]+" to end", func() bool { return len(ended) > 0 })
	return <-ended
}

func TestACommandGivesUpOnASuspendedDaemon(t *testing.T) {
	t.Parallel()
	rin, resume := suspended(t)
	r := finish(t, rin, "say", "too late")
	if r.Code != 1 || !strings.Contains(r.Err, "does not answer") || !strings.Contains(r.Err, "teamroom daemon stop") {
		t.Errorf("say gave %+v", r)
	}
	resume()
	rin.Run("say", "in time")
	if said := texts(story.Rows[api.Message](rin, "read")); len(said) != 1 {
		t.Errorf("the daemon did what the command had given up on: %q", said)
	}
}

func TestDaemonStopEndsASuspendedDaemon(t *testing.T) {
	t.Parallel()
	rin, _ := suspended(t)
	if r := finish(t, rin, "daemon", "stop"); r.Code != 0 || rin.Launcher().Home.Running() {
		t.Errorf("daemon stop gave %+v", r)
	}
}

func TestAStatusBarSaysThatTheDaemonDoesNotAnswer(t *testing.T) {
	t.Parallel()
	rin, _ := suspended(t)
	if r := finish(t, rin, "status", "--short"); r.Code != 1 || !strings.Contains(r.Err, "does not answer") {
		t.Errorf("status gave %+v", r)
	}
}
