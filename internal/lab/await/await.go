// Package await lets a test wait for a condition, never for a time.
package await

import (
	"testing"
	"time"
)

// patience only turns a hang into a failure. It is no measure of speed.
const patience = 45 * time.Second

// Until returns once ok does, and reports whether that was in time.
func Until(ok func() bool) bool {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !ok(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// That is Until for a condition that the test cannot go on without.
func That(t testing.TB, what string, ok func() bool) {
	t.Helper()
	if !Until(ok) {
		t.Fatalf("gave up waiting for %s", what)
	}
}
