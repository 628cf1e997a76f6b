//go:build e2e && linux

package bench

import "testing"

// BenchmarkIdle is only the idle row of BenchmarkTargets, at the smaller size.
func BenchmarkIdle(b *testing.B) {
	w := newWorld(b, sizes[0], 10)
	w.spread()
	w.idle()
}
