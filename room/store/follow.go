package store

import (
	"context"
	"iter"
	"time"

	bolt "go.etcd.io/bbolt"

	"teamroom/room/rules"
)

// Op is what happened to an event.
type Op byte

// The changes that an event can go through.
const (
	Shown Op = iota + 1
	Hidden
	Erased
)

func opOf(e Stored) Op {
	switch {
	case e.Erased():
		return Erased
	case e.Held != rules.Counts:
		return Hidden
	}
	return Shown
}

// Change is an entry of the change log. Stored is the event as it is now,
// which a later change may have made differ from Op.
type Change struct {
	Stored
	Op       Op
	Position Seq
}

// Position is the number of the newest change.
func (tx *Tx) Position() Seq { return tx.buckets.index(changeBucket).last() }

// changeBatch bounds how long one reader of the log holds a transaction.
const changeBatch = 1000

// Changes yields the next changes after a position, up to a batch of them.
func (tx *Tx) Changes(after Seq) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		var events *bolt.Cursor
		for key, v := range tx.buckets.index(changeBucket).Up((after + 1).Key(), (after + 1 + changeBatch).Key()) {
			var seq, raw []byte
			if events == nil {
				events = tx.buckets.index(eventBucket).bucket().Cursor()
			} else {
				seq, raw = events.Next() // most changes are arrivals, which lie in a row
			}
			if ReadSeq(seq) != ReadSeq(v) {
				_, raw = events.Seek(v[:8])
			}
			if !yield(Change{Stored: tx.decode(ReadSeq(v), raw), Op: Op(v[8]), Position: ReadSeq(key)}) {
				return
			}
		}
	}
}

// Follower acts on the change log, once for each change, across restarts.
type Follower struct {
	Name string
	// Wants picks the changes to act on. The rest cost no commit.
	Wants func(Change) bool
	// Act writes in the transaction that moves the follower's place. All that
	// it does outside the store belongs in Tx.After.
	Act func(*Tx, Change) error
}

// Follow runs a follower from its place until ctx ends or it fails.
// It fails at once with ErrNameTaken if another of that name runs.
func (s *Store) Follow(ctx context.Context, f Follower) error {
	if err := s.following.claim("follower", f.Name); err != nil {
		return err
	}
	defer s.following.release(f.Name)
	name := []byte(f.Name)
	saved, err := Read(s, func(tx *Tx) Seq { return ReadSeq(tx.buckets.index(followBucket).Get(name)) })
	if err != nil {
		return err
	}
	at, savedAt := saved, time.Time{}
	return s.Changed().Until(ctx, func() (bool, error) {
		for ctx.Err() == nil {
			var wanted []Change
			from := at
			err := s.View(func(tx *Tx) error {
				for c := range tx.Changes(at) {
					if at = c.Position; f.Wants(c) {
						wanted = append(wanted, c)
					}
				}
				return nil
			})
			if err == nil && (len(wanted) > 0 || at-saved >= changeBatch && time.Since(savedAt) > time.Second) {
				saved, savedAt = at, time.Now()
				err = s.Update(func(tx *Tx) error {
					for _, c := range wanted {
						c.Stored = tx.At(c.Seq)
						tx.buckets.fail(f.Act(tx, c))
					}
					tx.buckets.index(followBucket).Put(name, at.Key())
					return nil
				})
			}
			if err != nil || at == from {
				return false, err
			}
		}
		return false, nil
	})
}
