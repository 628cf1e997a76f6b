package store

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// releasePages takes the file's pages out of this process's resident memory, which a bulk write would otherwise grow to the
// file's size. They stay in the system's cache, and a reader gets them again as it did at first. The open transaction
// keeps the mapping in place.
func releasePages(tx *bolt.Tx) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED) // it is only advice
}
