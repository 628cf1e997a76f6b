package store

import bolt "go.etcd.io/bbolt"

// bucketSet is the file's buckets within one transaction. It keeps their sums
// and the transaction's first failure, and knows nothing of what they hold.
type bucketSet struct {
	bolt *bolt.Tx
	err  error
	// wrote says that an entry or a bucket has been put or deleted.
	wrote bool
	// opened holds the buckets that were looked up. It is nil in a transaction that writes.
	opened map[string]*bolt.Bucket
	// sums holds the new sum of each bucket that was written to. It is nil if the file has none.
	sums map[string]uint64
}

func (set *bucketSet) index(name string) Index { return Index{buckets: set, name: name} }

// top opens a bucket once for a transaction that reads, as bbolt does for one that writes.
func (set *bucketSet) top(name string) *bolt.Bucket {
	bucket, found := set.opened[name]
	if found {
		return bucket
	}
	bucket = set.bolt.Bucket([]byte(name))
	if set.opened != nil {
		set.opened[name] = bucket
	}
	return bucket
}

// fail keeps an error, if it is the transaction's first.
func (set *bucketSet) fail(err error) {
	if set.err == nil {
		set.err = err
	}
}
