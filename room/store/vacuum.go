package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

const (
	// gentleTries is how often a compaction gives way to a write before it
	// holds writes up.
	gentleTries = 3
	copyBatch   = 16 << 20
)

// Vacuum writes the file anew, with nothing in it but what is in use.
func (s *Store) Vacuum() (err error) {
	s.copying.Lock()
	defer s.copying.Unlock()
	if _, err := s.check(); err != nil {
		s.explain(&err)
		return err
	}
	defer os.Remove(s.scratch())
	for try, done := 0, false; !done && err == nil; try++ {
		done, err = s.vacuum(try == gentleTries)
	}
	return err
}

func (s *Store) vacuum(exclusive bool) (done bool, err error) {
	if exclusive {
		s.writing.Lock()
		defer s.writing.Unlock()
	}
	version := func() (int, error) { return Read(s, func(tx *Tx) int { return tx.buckets.bolt.ID() }) }
	before, err := version()
	if err != nil {
		return false, err
	}
	file, err := os.OpenFile(s.scratch(), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return false, err
	}
	fresh, err := s.compact(file)
	if err != nil {
		return false, err
	}
	if !exclusive {
		s.writing.Lock()
		defer s.writing.Unlock()
	}
	if now, err := version(); err != nil || now != before {
		return false, errors.Join(err, fresh.Close())
	}
	if err := os.Rename(s.scratch(), s.path); err != nil {
		return false, errors.Join(err, fresh.Close())
	}
	s.swap.Lock()
	old := s.db
	s.db = fresh
	s.swap.Unlock()
	return true, errors.Join(syncFolder(filepath.Dir(s.path)), old.Close())
}

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// compact makes a copy in an empty file, which the result then owns. The caller holds copying.
func (s *Store) compact(file *os.File) (*bolt.DB, error) {
	fresh, err := openBolt(file, s.options)
	if err != nil {
		return nil, err
	}
	err = s.View(func(from *Tx) error {
		if err := copyAll(fresh, from.buckets.bolt); err != nil {
			return err
		}
		return fresh.Update(func(to *bolt.Tx) error { return finishCopy(&bucketSet{bolt: to}, from.buckets.hasSums()) })
	})
	if err != nil {
		return nil, errors.Join(err, fresh.Close())
	}
	return fresh, nil
}

// finishCopy marks a copy as free of erased text, and carries over its sums if they were up to date.
func finishCopy(buckets *bucketSet, hasSums bool) error {
	if hasSums {
		buckets.sums = map[string]uint64{}
	} else {
		buckets.deleteBucket(sumBucket)
	}
	buckets.setScrubState(scrubDone)
	buckets.saveSums()
	return buckets.err
}

// copyAll stands in for bolt.Compact, which commits after it has let go of the
// source's pages, and so faults if the source is being written to.
func copyAll(to *bolt.DB, from *bolt.Tx) error {
	var tx *bolt.Tx
	size := copyBatch
	put := func(name, sub, key, value []byte) (err error) {
		if size += len(key) + len(value); size > copyBatch {
			if size = 0; tx != nil {
				err = tx.Commit()
			}
			if err != nil {
				return err
			}
			if tx, err = to.Begin(true); err != nil {
				return err
			}
		}
		into := &bucketSet{bolt: tx}
		Index{buckets: into, name: string(name), sub: sub}.Put(key, value)
		return into.err
	}
	defer func() {
		if tx != nil {
			_ = tx.Rollback()
		}
	}()
	err := from.ForEach(func(name []byte, b *bolt.Bucket) error {
		return b.ForEach(func(key, value []byte) error {
			if value != nil {
				return put(name, nil, key, value)
			}
			return b.Bucket(key).ForEach(func(k, v []byte) error { return put(name, key, k, v) })
		})
	})
	if err != nil {
		return err
	}
	return tx.Commit()
}

// Snapshot writes the store as it is at one moment, with no deleted text in it.
// It fails if the store is damaged. Meanwhile it needs room for a copy in tempDir.
func (s *Store) Snapshot(w io.Writer, tempDir string) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	if _, err := s.check(); err != nil {
		s.explain(&err)
		return err
	}
	file, err := os.CreateTemp(tempDir, "teamroom-snapshot-")
	if err != nil {
		return err
	}
	// With no name, the copy cannot outlast a daemon that is killed.
	if err := os.Remove(file.Name()); err != nil {
		return errors.Join(err, file.Close())
	}
	fresh, err := s.compact(file)
	if err != nil {
		return err
	}
	defer fresh.Close()
	return fresh.View(func(tx *bolt.Tx) error {
		_, err := io.Copy(w, io.NewSectionReader(file, 0, tx.Size()))
		return err
	})
}
