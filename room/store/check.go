package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"teamroom/internal/base/wake"
)

const (
	// smallFile is the size up to which a file is checked before it is opened.
	// A larger one would delay the first command, and is checked while in use.
	smallFile = 32 << 20
	// checkEvery is how often an open store is checked.
	checkEvery = 24 * time.Hour
)

// checkPages reads every page of a file, and compares each bucket with its sum.
func checkPages(r *pageReader) (fileSums, error) {
	sums := readSums(r)
	for _, buckets := range []map[string]uint64{sums.recorded, sums.actual} {
		for name := range buckets {
			if sums.wrong(name) {
				r.fail("the bucket %q does not match its checksum", name)
			}
		}
	}
	return sums, r.err
}

// checkBeforeOpening looks for damage in a file that bbolt has yet to read, and
// reports whether it looked at all of the file.
func checkBeforeOpening(path string) (whole bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	if info.Size() == 0 {
		return true, nil
	}
	r := newPageReader(file)
	if info.Size() > smallFile {
		return false, r.err
	}
	_, err = checkPages(r)
	return true, err
}

// check looks for damage in the open file, while writes go on. The caller holds copying.
func (s *Store) check() (fileSums, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return fileSums{}, err
	}
	defer file.Close()
	r, release, err := s.pinPages(file)
	if err != nil {
		return fileSums{}, err
	}
	defer release()
	return checkPages(r)
}

// pinPages returns a reader of the newest commit, whose pages stay as they are until release is called.
func (s *Store) pinPages(file *os.File) (r *pageReader, release func(), err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	r = newPageReader(file)
	if r.err != nil {
		return nil, nil, r.err
	}
	tx, err := s.beginRead()
	if err != nil {
		s.explain(&err)
		return nil, nil, err
	}
	return r, func() { tx.buckets.bolt.Rollback() }, nil
}

// KeepChecking looks for damage once a day until ctx ends, and at once in a file that was too large for Open to check.
func (s *Store) KeepChecking(ctx context.Context) error {
	if s.checkedAtOpen && !wake.Sleep(ctx, checkEvery) {
		return nil
	}
	for {
		s.copying.Lock()
		_, err := s.check()
		s.copying.Unlock()
		s.explain(&err)
		if err != nil {
			s.options.Log.Error("the check of a store failed", "why", err)
		}
		if !wake.Sleep(ctx, checkEvery) {
			return nil
		}
	}
}

// ensureSums adds the sums to a file that is being opened, if it lacks them.
func (s *Store) ensureSums() error {
	has, err := Read(s, func(tx *Tx) bool { return tx.buckets.hasSums() })
	if err != nil || has {
		return err
	}
	sums, err := s.check()
	if err != nil {
		return err
	}
	err = s.Update(func(tx *Tx) error {
		tx.buckets.deleteBucket(sumBucket)
		tx.buckets.sums = sums.actual
		return nil
	})
	if errors.Is(err, ErrFull) {
		return nil // the store can be read without them, and the next Open tries again
	}
	return err
}
