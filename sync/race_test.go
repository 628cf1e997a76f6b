//go:build race

package sync

// The simulation has one goroutine, so the race detector only makes it slow.
const simSeeds = 10
