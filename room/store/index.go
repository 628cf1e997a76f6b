package store

import (
	"bytes"
	"encoding/binary"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// Index is a sorted map of bytes, which comes to exist at its first Put. What
// it returns is valid only within the transaction.
type Index struct {
	buckets *bucketSet
	name    string
	sub     []byte
}

// Sub returns an index within this one, which spares its keys a common prefix.
func (x Index) Sub(name ...[]byte) Index {
	x.sub = bytes.Join(name, nil)
	return x
}

func (x Index) bucket() *bolt.Bucket {
	b := x.buckets.top(x.name)
	if b == nil || x.sub == nil {
		return b
	}
	return b.Bucket(x.sub)
}

// Get returns a key's value, or nil.
func (x Index) Get(key []byte) []byte {
	if b := x.bucket(); b != nil {
		return b.Get(key)
	}
	return nil
}

// Put sets a key's value.
func (x Index) Put(key, value []byte) {
	x.buckets.wrote = true
	b, err := x.buckets.bolt.CreateBucketIfNotExists([]byte(x.name))
	if err == nil && x.sub != nil {
		b, err = b.CreateBucketIfNotExists(x.sub)
	}
	if err == nil {
		// Nearly all keys rise, and would leave every page half empty.
		switch x.name {
		case idBucket:
		case eventBucket, changeBucket:
			b.FillPercent = 1
		default:
			b.FillPercent = 0.95
		}
		x.removeFromSum(b, key)
		x.addToSum(key, value)
		err = b.Put(key, value)
	}
	x.buckets.fail(err)
}

// Delete removes a key, if it is there.
func (x Index) Delete(key []byte) {
	if b := x.bucket(); b != nil {
		x.buckets.wrote = true
		x.removeFromSum(b, key)
		x.buckets.fail(b.Delete(key))
	}
}

// Number returns a value set by PutNumber, or zero.
func (x Index) Number(key []byte) uint64 { return uint64(ReadSeq(x.Get(key))) }

// PutNumber sets a key's value to a number.
func (x Index) PutNumber(key []byte, n uint64) { x.Put(key, Seq(n).Key()) }

// Up yields the keys from lo up to but not including hi. An empty bound is none.
func (x Index) Up(lo, hi []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(k, v []byte) bool) {
		b := x.bucket()
		if b == nil {
			return
		}
		c := b.Cursor()
		for k, v := c.Seek(lo); k != nil && (len(hi) == 0 || bytes.Compare(k, hi) < 0) && yield(k, v); {
			k, v = c.Next()
		}
	}
}

// Down yields the keys of Up, last first.
func (x Index) Down(lo, hi []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(k, v []byte) bool) {
		b := x.bucket()
		if b == nil {
			return
		}
		c := b.Cursor()
		k, v := c.Last()
		if len(hi) > 0 && bytes.Compare(k, hi) >= 0 {
			c.Seek(hi)
			k, v = c.Prev()
		}
		for k != nil && bytes.Compare(k, lo) >= 0 && yield(k, v) {
			k, v = c.Prev()
		}
	}
}

// Under yields the keys that begin with prefix.
func (x Index) Under(prefix []byte) iter.Seq2[[]byte, []byte] { return x.Up(prefix, Past(prefix)) }

// Past returns the lowest bound above every key that begins with prefix.
func Past(prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return append(bytes.Clone(prefix[:i]), prefix[i]+1)
		}
	}
	return nil
}

// last returns the highest key of an index whose keys are numbers.
func (x Index) last() Seq {
	for key := range x.Down(nil, nil) {
		return ReadSeq(key)
	}
	return 0
}

// Seq numbers events, and changes, in their order of arrival here, from 1.
type Seq uint64

// Key is the number as bytes that sort as it does.
func (n Seq) Key() []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

// ReadSeq reads the number that b begins with. It is zero for nil.
func ReadSeq(b []byte) Seq {
	if len(b) < 8 {
		return 0
	}
	return Seq(binary.BigEndian.Uint64(b))
}
