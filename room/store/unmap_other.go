//go:build !linux

package store

import bolt "go.etcd.io/bbolt"

// releasePages does nothing on macOS, which does not count a mapped file's clean pages in a process's footprint.
func releasePages(*bolt.Tx) {}
