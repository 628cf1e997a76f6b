package store

import (
	"bytes"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
)

// Each bucket has a sum of its entries' checksums, which every commit keeps up
// to date. That finds a changed byte in an index, a view or a table, none of
// which is signed.
//
// Version 0.1.0 writes without keeping the sums, so they count only if the
// newest commit left its number as their bucket's sequence. A key would not do:
// that version's compaction copies keys, and starts the commits' numbers anew.

func entryChecksum(sub, key, value []byte) uint64 {
	sum := uint32(len(sub)<<16 + len(key))
	sum = crc32.Update(sum, crc32.IEEETable, sub)
	sum = crc32.Update(sum, crc32.IEEETable, key)
	return uint64(crc32.Update(sum, crc32.IEEETable, value))
}

// hasSums reports whether the sums are up to date as the transaction begins.
func (set *bucketSet) hasSums() bool {
	newest := uint64(set.bolt.ID())
	if set.bolt.Writable() {
		newest--
	}
	sums := set.top(sumBucket)
	return sums != nil && sums.Sequence() == newest
}

// keepsSum reports whether writes to the index must update its sum.
func (x Index) keepsSum() bool { return x.buckets.sums != nil && x.name != sumBucket }

func (x Index) sum() uint64 {
	if sum, changed := x.buckets.sums[x.name]; changed {
		return sum
	}
	return x.buckets.index(sumBucket).Number([]byte(x.name))
}

func (x Index) addToSum(key, value []byte) {
	if x.keepsSum() {
		x.buckets.sums[x.name] = x.sum() + entryChecksum(x.sub, key, value)
	}
}

// removeFromSum takes out the entry of a key that is about to be replaced or deleted, if there is one.
func (x Index) removeFromSum(b *bolt.Bucket, key []byte) {
	if !x.keepsSum() {
		return
	}
	// Get cannot tell an empty value from a missing key.
	if found, value := b.Cursor().Seek(key); bytes.Equal(found, key) {
		x.buckets.sums[x.name] = x.sum() - entryChecksum(x.sub, key, value)
	}
}

// deleteBucket removes a bucket with all in it, if it is there.
func (set *bucketSet) deleteBucket(name string) {
	if set.top(name) == nil {
		return
	}
	set.wrote = true
	set.fail(set.bolt.DeleteBucket([]byte(name)))
	if set.index(name).keepsSum() {
		set.sums[name] = 0
	}
}

// saveSums is the last write of a transaction.
func (set *bucketSet) saveSums() {
	if set.sums == nil {
		return
	}
	for name, sum := range set.sums {
		set.index(sumBucket).PutNumber([]byte(name), sum)
	}
	if sums := set.top(sumBucket); sums != nil {
		set.fail(sums.SetSequence(uint64(set.bolt.ID())))
	}
}

// fileSums is what a file's buckets add up to, and what it says that they should.
type fileSums struct {
	actual, recorded map[string]uint64
	// upToDate is false for a file that a version without sums wrote last.
	upToDate bool
}

// readSums walks the whole file.
func readSums(r *pageReader) fileSums {
	sums := fileSums{actual: map[string]uint64{}, recorded: map[string]uint64{}}
	r.walk(func(e entry) {
		if e.bucket != sumBucket {
			sums.actual[e.bucket] += entryChecksum(e.sub, e.key, e.value)
			return
		}
		sums.recorded[string(e.key)] = uint64(ReadSeq(e.value))
		sums.upToDate = e.sequence == r.meta.transaction
	})
	return sums
}

// wrong reports whether a bucket is known not to hold what was written to it.
func (s fileSums) wrong(bucket string) bool {
	return s.upToDate && s.actual[bucket] != s.recorded[bucket]
}
