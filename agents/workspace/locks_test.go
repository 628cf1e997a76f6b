package workspace

import (
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/base/wake"
)

func TestATurnAndTheOwnerNeverShareAWorkspace(t *testing.T) {
	changed := &wake.Signal{}
	locks := newLocks(changed)
	if !locks.claim("a") || locks.claim("a") || !locks.claim("b") {
		t.Fatal("a workspace is not for exactly one turn")
	}
	if _, err := locks.hold("a"); err == nil {
		t.Fatal("the owner could land while a turn was at work")
	}
	locks.release("a")

	var releases []func()
	for range 2 {
		release, err := locks.hold("a")
		if err != nil {
			t.Fatal(err)
		}
		releases = append(releases, release)
	}
	for _, release := range releases {
		if locks.claim("a") {
			t.Fatal("a turn began while the owner had the workspace")
		}
		woken := changed.Next()
		release()
		select {
		case <-woken:
		default:
			t.Fatal("a queued turn would not learn that the workspace is free")
		}
	}
	if !locks.claim("a") {
		t.Error("the workspace stayed held")
	}
}

func TestACommandWaitsOnlyForATurnThatIsEnding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workspace := &Workspace{locks: newLocks(&wake.Signal{})}
		// tryHold returns how long the command waited, on the test's own clock.
		tryHold := func() (time.Duration, error) {
			began := time.Now()
			release, err := Work{workspace: workspace}.hold(t.Context())
			if err == nil {
				release()
			}
			return time.Since(began), err
		}

		workspace.Claim()
		workspace.MarkEnding()
		if waited, err := tryHold(); err == nil || waited != maxEndingWait {
			t.Errorf("with a turn that cannot save its end, the command waited %v: %v", waited, err)
		}
		time.AfterFunc(time.Second, workspace.Release)
		if waited, err := tryHold(); err != nil || waited != time.Second {
			t.Fatalf("with a turn that is ending, the command waited %v: %v", waited, err)
		}
		workspace.Claim()
		if waited, err := tryHold(); err == nil || waited != 0 {
			t.Errorf("with a turn at work, the command waited %v: %v", waited, err)
		}
	})
}
