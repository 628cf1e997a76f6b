package store

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"teamroom/room"
	"teamroom/room/rules"
)

// Tx is a transaction. Its reads and index writes return no errors: the first
// failure is kept, and fails the whole transaction.
type Tx struct {
	store   *Store
	buckets bucketSet
	rules   *rules.State
	judge   judge
	after   []func()
	waiting waitingIDs
	// erased is the events whose bodies it has erased.
	erased []Seq
	// isBulk says that the ids of its events wait in memory.
	isBulk bool
}

// Rules returns the rules as this transaction sees them.
func (tx *Tx) Rules() *rules.State { return tx.rules }

// Me is the person whose machine this is.
func (tx *Tx) Me() rules.Person { return me(tx.rules, tx.store.Device()) }

// Device is this machine's id in the team.
func (tx *Tx) Device() room.DeviceID { return tx.store.Device() }

// Now is the wall time.
func (tx *Tx) Now() time.Time { return tx.store.Now() }

// After runs f once the transaction has been committed, and not otherwise.
func (tx *Tx) After(f func()) { tx.after = append(tx.after, f) }

// View runs f on a snapshot. It must not wait for anything or begin another
// transaction, as a writer may be waiting for it.
func (s *Store) View(f func(*Tx) error) (err error) {
	defer s.explain(&err)
	defer recoverPanic(s.options.Log, &err, debug.SetPanicOnFault(true))
	tx, err := s.beginRead()
	if err != nil {
		return err
	}
	defer tx.buckets.bolt.Rollback()
	tx.buckets.fail(f(tx))
	return tx.buckets.err
}

func (s *Store) beginRead() (*Tx, error) {
	s.swap.RLock()
	defer s.swap.RUnlock()
	btx, err := s.db.Begin(false)
	buckets := bucketSet{bolt: btx, opened: map[string]*bolt.Bucket{}}
	return &Tx{store: s, rules: s.rules, waiting: s.waiting, buckets: buckets}, err
}

// Read is View for a function that only fetches a value.
func Read[T any](s *Store, f func(*Tx) T) (value T, err error) {
	err = s.View(func(tx *Tx) error {
		value = f(tx)
		return nil
	})
	return value, err
}

// ReadOr is Read for a caller that has nobody to tell of a failure. It logs one,
// and returns fallback, which must be safe to act on: nothing to show, or no permission.
func ReadOr[T any](s *Store, fallback T, f func(*Tx) T) T {
	value, err := Read(s, f)
	if err == nil {
		return value
	}
	if !errors.Is(err, ErrClosed) {
		s.options.Log.Error("a read of the store failed", "why", err)
	}
	return fallback
}

// Update runs f and commits. When it returns nil, all that f wrote is on disk.
func (s *Store) Update(f func(*Tx) error) error { return s.update(&Tx{store: s}, f) }

func (s *Store) update(tx *Tx, f func(*Tx) error) error {
	if err := s.commit(tx, f); err != nil {
		return err
	}
	for _, f := range tx.after {
		f()
	}
	s.Changed().Fire()
	return nil
}

func (s *Store) commit(tx *Tx, f func(*Tx) error) (err error) {
	defer s.explain(&err)
	defer recoverPanic(s.options.Log, &err, debug.SetPanicOnFault(true))
	s.writing.Lock()
	defer s.writing.Unlock()
	if tx.buckets.bolt, err = s.db.Begin(true); err != nil {
		return err
	}
	defer tx.buckets.bolt.Rollback()
	before := s.Rules()
	tx.rules = before
	tx.waiting = s.waitingNow()
	committed := false
	if tx.isBulk {
		releasePages(tx.buckets.bolt)
		last := tx.Last()
		defer func() {
			if !committed {
				tx.waiting.filling.dropAfter(last)
			}
		}()
	}
	if tx.buckets.hasSums() {
		tx.buckets.sums = map[string]uint64{}
	}
	tx.buckets.fail(f(tx))
	tx.forgetErased()
	tx.buckets.saveSums()
	if tx.buckets.err != nil {
		return tx.buckets.err
	}
	// A commit flushes the disk twice, which takes many milliseconds on macOS, and every send would wait behind it.
	if !tx.buckets.wrote && tx.rules == before {
		committed = true
		return nil
	}
	if tx.rules != before {
		s.swap.Lock()
		defer s.swap.Unlock()
	}
	if err := tx.buckets.bolt.Commit(); err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	committed = true
	if tx.rules != before {
		s.rules = tx.rules
	}
	return nil
}

// explain words a transaction's failure, and reports damage.
func (s *Store) explain(err *error) {
	switch {
	case *err == nil:
	case full(*err):
		*err = ErrFull
	case errors.Is(*err, bolterrors.ErrDatabaseNotOpen):
		*err = ErrClosed
	case errors.Is(*err, ErrDamaged) && s.options.Damaged != nil:
		s.options.Damaged()
		*err = fmt.Errorf("%w; it is being set aside and refilled, so try again in a moment", *err)
	}
}

// full goes by the text, as bbolt passes some causes on as text alone.
func full(err error) bool {
	return strings.Contains(err.Error(), syscall.ENOSPC.Error()) || strings.Contains(err.Error(), syscall.EDQUOT.Error())
}
