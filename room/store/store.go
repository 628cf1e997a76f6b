// Package store keeps one team's events in bbolt, and judges them as they come.
//
// Events enter by Tx.Write, from this machine, or Ingest, from a peer. Each
// gets a Seq, its number in order of arrival, and a verdict from package rules.
// Every verdict, change of verdict and erasure is a Change. Features build on
// changes in two ways: a View indexes them in the same transaction, and a
// Follower acts on them afterwards.
package store

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/wake"
	"teamroom/room"
	"teamroom/room/rules"
)

// Format is the version of the file's layout.
const Format = 1

// The store's own buckets. Views and tables have names with a prefix.
const (
	metaBucket    = "meta"    // format, team, clock
	eventBucket   = "events"  // seq → record
	idBucket      = "ids"     // id → seq
	ruleBucket    = "rules"   // seq of each rule
	orderBucket   = "order"   // stream → place → seq
	spanBucket    = "spans"   // stream → a span's first place → digest
	digestBucket  = "digests" // stream → digest
	subjectBucket = "subject" // message id + seq, of its edits and deletions
	changeBucket  = "changes" // position → op + seq
	keyBucket     = "keys"    // a write's key → seq
	followBucket  = "follow"  // follower → position
	versionBucket = "views"   // view → version
)

// Options say who uses a store and what for.
type Options struct {
	Key   ed25519.PrivateKey
	Views []View
	// Team is needed only to create a store.
	Team room.ID
	// Changed is fired after each commit.
	Changed *wake.Signal
}

// Store is one team's events on this machine.
type Store struct {
	db      *bolt.DB
	key     ed25519.PrivateKey
	views   []View
	changed *wake.Signal

	writing sync.Mutex
	// swap is held across a commit that changes the rules, so that a reader
	// never sees events without the rules that came with them.
	swap  sync.RWMutex
	rules *rules.State
}

// Open opens or creates the store at path, and rebuilds views that are new or
// have a new version.
func Open(path string, o Options) (s *Store, err error) {
	defer survive(path, &err, debug.SetPanicOnFault(true))
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, FreelistType: bolt.FreelistMapType})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	s = &Store{db: db, key: o.Key, views: o.Views, changed: o.Changed}
	if err := s.Update(func(tx *Tx) error { return tx.load(o.Team) }); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), db.Close())
	}
	return s, nil
}

func (tx *Tx) load(team room.ID) error {
	meta := tx.index(metaBucket)
	switch format := meta.Number([]byte("format")); {
	case format == 0 && team.IsZero():
		return errors.New("it holds no team")
	case format == 0:
		meta.PutNumber([]byte("format"), Format)
		meta.Put([]byte("team"), team[:])
	case format > Format:
		return fmt.Errorf("a newer teamroom wrote it (format %d); upgrade to open it", format)
	}
	var known []room.Event
	for key := range tx.index(ruleBucket).Up(nil, nil) {
		known = append(known, tx.At(ReadSeq(key)).Event)
	}
	tx.rules = rules.New(room.ID(meta.Get([]byte("team")))).With(known...)
	tx.rebuildViews()
	return nil
}

// Close waits for open transactions and closes the file.
func (s *Store) Close() error { return s.db.Close() }

// Changed is fired after each commit.
func (s *Store) Changed() *wake.Signal { return s.changed }

// Rules returns the rules as they stand.
func (s *Store) Rules() *rules.State {
	s.swap.RLock()
	defer s.swap.RUnlock()
	return s.rules
}

// Device is this machine's id in the team.
func (s *Store) Device() room.DeviceID { return room.DeviceOf(s.key) }

// Me is the person whose machine this is.
func (s *Store) Me() rules.Person { return me(s.Rules(), s.Device()) }

func me(state *rules.State, device room.DeviceID) rules.Person {
	d, _ := state.Device(device)
	return state.Person(d.Person)
}

// Tx is a transaction. Its reads and index writes return no errors: the first
// failure is kept, and fails the whole transaction.
type Tx struct {
	store *Store
	bolt  *bolt.Tx
	rules *rules.State
	err   error
	after []func()
}

// Rules returns the rules as this transaction sees them.
func (tx *Tx) Rules() *rules.State { return tx.rules }

// Me is the person whose machine this is.
func (tx *Tx) Me() rules.Person { return me(tx.rules, tx.store.Device()) }

// Device is this machine's id in the team.
func (tx *Tx) Device() room.DeviceID { return tx.store.Device() }

// After runs f once the transaction has been committed, and not otherwise.
func (tx *Tx) After(f func()) { tx.after = append(tx.after, f) }

func (tx *Tx) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// View runs f on a snapshot. It must not wait for anything or begin another
// transaction, as a writer may be waiting for it.
func (s *Store) View(f func(*Tx) error) (err error) {
	defer survive(s.db.Path(), &err, debug.SetPanicOnFault(true))
	s.swap.RLock()
	btx, err := s.db.Begin(false)
	tx := &Tx{store: s, bolt: btx, rules: s.rules}
	s.swap.RUnlock()
	if err != nil {
		return err
	}
	defer btx.Rollback()
	tx.fail(f(tx))
	return tx.err
}

// Read is View for a function that only fetches a value.
func Read[T any](s *Store, f func(*Tx) T) (value T, err error) {
	err = s.View(func(tx *Tx) error {
		value = f(tx)
		return nil
	})
	return value, err
}

// Update runs f and commits. When it returns nil, all that f wrote is on disk.
func (s *Store) Update(f func(*Tx) error) error {
	tx := &Tx{store: s}
	if err := s.commit(tx, f); err != nil {
		return err
	}
	for _, f := range tx.after {
		f()
	}
	s.changed.Fire()
	return nil
}

func (s *Store) commit(tx *Tx, f func(*Tx) error) (err error) {
	defer survive(s.db.Path(), &err, debug.SetPanicOnFault(true))
	s.writing.Lock()
	defer s.writing.Unlock()
	if tx.bolt, err = s.db.Begin(true); err != nil {
		return err
	}
	defer tx.bolt.Rollback()
	before := s.Rules()
	tx.rules = before
	if tx.fail(f(tx)); tx.err != nil {
		return tx.err
	}
	if tx.rules != before {
		s.swap.Lock()
		defer s.swap.Unlock()
	}
	if err := tx.bolt.Commit(); err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	if tx.rules != before {
		s.rules = tx.rules
	}
	return nil
}

// survive turns bbolt's panic at a damaged page into an error.
func survive(path string, err *error, faultsPanicked bool) {
	debug.SetPanicOnFault(faultsPanicked)
	if r := recover(); r != nil {
		*err = fmt.Errorf("%s seems damaged (%v); move its folder aside and join the team again", path, r)
	}
}
