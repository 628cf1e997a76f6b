package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"os"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/base/wake"
	"teamroom/room"
)

// Verify checks the file's pages and checksums, every event's signature and verdict, the
// indexes, and that each view is what its events come to. It works on a copy,
// so the room goes on meanwhile. What it finds is an ErrDamaged.
func (s *Store) Verify() (events int, err error) {
	s.copying.Lock()
	defer s.copying.Unlock()
	if _, err := s.check(); err != nil {
		return 0, err
	}
	defer os.Remove(s.scratch())
	if err := s.db.View(func(tx *bolt.Tx) error { return tx.CopyFile(s.scratch(), 0o600) }); err != nil {
		if full(err) {
			return 0, errors.New("the disk has no room for the copy that is checked; make room and try again")
		}
		return 0, fmt.Errorf("cannot make the copy that is checked: %w", err)
	}
	o := s.options
	o.Changed, o.Damaged, o.NoSync = &wake.Signal{}, nil, true
	twin, err := open(s.scratch(), o)
	if err != nil {
		return 0, err
	}
	defer twin.Close()
	if err := twin.finishJudging(context.Background()); err != nil {
		return 0, err
	}
	var before, after map[string]string
	err = twin.View(func(tx *Tx) error {
		before, events = tx.buckets.contents(), int(tx.Last())
		return tx.verifyEvents()
	})
	if err == nil {
		err = twin.rebuildViews(true)
	}
	if err == nil {
		after, err = Read(twin, func(tx *Tx) map[string]string { return tx.buckets.contents() })
	}
	for _, v := range o.Views {
		if name := "view:" + v.Name; err == nil && before[name] != after[name] {
			err = fmt.Errorf("%w (the view %q is not what its events come to)", ErrDamaged, v.Name)
		}
	}
	return events, err
}

// contents reads every page in use, and returns a hash of each bucket that
// holds anything.
func (set *bucketSet) contents() map[string]string {
	sums := map[string]string{}
	var walk func(h hash.Hash, path string, b *bolt.Bucket) (n int)
	walk = func(h hash.Hash, path string, b *bolt.Bucket) (n int) {
		set.fail(b.ForEach(func(k, v []byte) error {
			if v == nil {
				n += walk(h, path+string(k), b.Bucket(k))
			} else {
				n++
				fmt.Fprint(h, len(path), len(k), len(v), path, string(k), string(v))
			}
			return nil
		}))
		return n
	}
	set.fail(set.bolt.ForEach(func(name []byte, b *bolt.Bucket) error {
		if h := sha256.New(); walk(h, "", b) > 0 {
			sums[string(name)] = string(h.Sum(nil))
		}
		return nil
	}))
	return sums
}

func (tx *Tx) verifyEvents() error {
	digests := map[room.Stream]room.Digest{}
	next := Seq(1)
	for e := range tx.Arrivals(0) {
		place := e.Place()
		_, unsound := room.Verify(e.Sealed)
		var problem string
		switch {
		case tx.buckets.err != nil:
			return tx.buckets.err
		case e.Seq != next:
			problem = "is missing"
		case unsound != nil:
			problem = "is not what was signed"
		case e.Held != tx.rules.Judge(e.Event):
			problem = "has the wrong verdict"
		case ReadSeq(tx.buckets.index(idBucket).Get(e.ID[:])) != e.Seq || ReadSeq(tx.Set(e.Stream).order.Get(place[:])) != e.Seq:
			problem = "is not indexed"
		}
		if problem != "" {
			return fmt.Errorf("%w (event %d %s)", ErrDamaged, next, problem)
		}
		digests[e.Stream], next = digests[e.Stream].Add(room.DigestOf(e.ID)), next+1
	}
	for stream, digest := range digests {
		if set := tx.Set(stream); set.Digest(nil, nil) != digest || set.spanned() != digest {
			return fmt.Errorf("%w (a stream's digest is wrong)", ErrDamaged)
		}
	}
	return nil
}

func (s Set) spanned() (total room.Digest) {
	for _, digest := range s.spans.Up(nil, nil) {
		total = total.Add(room.ReadDigest(digest))
	}
	return total
}
