package workspace

import (
	"testing"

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
