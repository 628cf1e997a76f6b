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
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"teamroom/internal/wake"
	"teamroom/room"
	"teamroom/room/rules"
)

// Format is the version of the file's layout.
const Format = 1

// The store's own buckets. Views and tables have names with a prefix.
const (
	metaBucket     = "meta"     // format, team, clock, and the marks of erasure and restoration
	eventBucket    = "events"   // seq → record
	idBucket       = "ids"      // id → seq
	ruleBucket     = "rules"    // seq of each rule
	orderBucket    = "order"    // stream → place → seq
	spanBucket     = "spans"    // stream → a span's first place → digest
	digestBucket   = "digests"  // stream → digest
	subjectBucket  = "subject"  // message id + seq, of its edits and deletions
	changeBucket   = "changes"  // position → op + seq
	outboxBucket   = "outbox"   // stream → seq of each event that no other machine is known to have
	keyBucket      = "keys"     // a write's key → seq
	followBucket   = "follow"   // follower → position
	unjudgedBucket = "unjudged" // stream → the place from which a late rule may have changed verdicts
	versionBucket  = "views"    // view → version
)

// Options say who uses a store and what for.
type Options struct {
	Key   ed25519.PrivateKey
	Views []View
	// Team is needed only to create a store.
	Team room.ID
	// Changed is fired after each commit.
	Changed *wake.Signal
	// Damaged, if set, is called when a transaction fails with ErrDamaged.
	Damaged func()
	// Now is the wall time, by default the system's.
	Now func() time.Time
	// NoSync is for a store that need not outlast a crash.
	NoSync bool
}

// Why a store fails.
var (
	ErrDamaged = errors.New("the store is damaged")
	ErrFull    = errors.New("the disk is full, so nothing was saved; make room and try again")
)

// Store is one team's events on this machine.
type Store struct {
	path    string
	options Options

	writing sync.Mutex
	// swap is held across a commit that changes the rules, so that a reader
	// never sees events without the rules that came with them, and while a
	// compacted file takes the old one's place.
	swap  sync.RWMutex
	db    *bolt.DB
	rules *rules.State
	// copying lets one copy of the file be made at a time.
	copying sync.Mutex
	// recent spares the many readers of the change log each decoding an event anew.
	recent [2048]atomic.Pointer[decoded]
}

func openFile(path string, o bolt.Options) (db *bolt.DB, err error) {
	defer survive(&err, debug.SetPanicOnFault(true))
	o.Timeout, o.FreelistType = time.Second, bolt.FreelistMapType
	// A panic leaves the file open and locked, unless it is closed here.
	var file *os.File
	o.OpenFile = func(name string, flag int, mode os.FileMode) (f *os.File, err error) {
		file, err = os.OpenFile(name, flag, mode)
		return file, err
	}
	defer func() {
		if db == nil && file != nil {
			_ = file.Close()
		}
	}()
	db, err = bolt.Open(path, 0o600, &o)
	if _, ofSystem := errors.AsType[syscall.Errno](err); err != nil && !ofSystem && !errors.Is(err, bolterrors.ErrTimeout) {
		err = fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return db, err
}

// Open opens or creates the store at path, and rebuilds views that are new or
// have a new version. Otherwise it writes nothing.
func Open(path string, o Options) (*Store, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	db, err := openFile(path, bolt.Options{NoSync: o.NoSync, NoGrowSync: o.NoSync})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	s := &Store{path: path, options: o, db: db}
	s.options.Damaged = nil
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), db.Close())
	}
	s.options.Damaged = o.Damaged
	return s, os.RemoveAll(s.scratch())
}

// scratch is where a copy of the file is made.
func (s *Store) scratch() string { return s.path + ".copy" }

// format returns the version of the file's layout, or zero for an empty file.
func (tx *Tx) format() (uint64, error) {
	format := tx.index(metaBucket).Number([]byte("format"))
	if format > Format {
		return 0, fmt.Errorf("a newer teamroom wrote it (format %d); upgrade to open it", format)
	}
	return format, nil
}

func (s *Store) load() error {
	err := s.View(func(tx *Tx) error {
		if format, err := tx.format(); format == 0 {
			return err
		}
		var known []room.Event
		for key := range tx.index(ruleBucket).Up(nil, nil) {
			known = append(known, tx.At(ReadSeq(key)).Event)
		}
		s.rules = rules.New(room.ID(tx.index(metaBucket).Get([]byte("team")))).With(known...)
		return nil
	})
	switch team := s.options.Team; {
	case err != nil || s.rules != nil:
	case team.IsZero():
		err = fmt.Errorf("%w (it holds no team)", ErrDamaged)
	default:
		s.rules = rules.New(team)
		err = s.Update(func(tx *Tx) error {
			tx.index(metaBucket).PutNumber([]byte("format"), Format)
			tx.index(metaBucket).Put([]byte("team"), team[:])
			for _, v := range s.options.Views {
				tx.index(versionBucket).PutNumber([]byte(v.Name), v.Version)
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	return s.rebuildViews(false)
}

// Close waits for open transactions and closes the file.
func (s *Store) Close() error {
	s.copying.Lock()
	defer s.copying.Unlock()
	return s.db.Close()
}

// Now is the wall time.
func (s *Store) Now() time.Time { return s.options.Now() }

// Changed is fired after each commit.
func (s *Store) Changed() *wake.Signal { return s.options.Changed }

// Rules returns the rules as they stand.
func (s *Store) Rules() *rules.State {
	s.swap.RLock()
	defer s.swap.RUnlock()
	return s.rules
}

// Device is this machine's id in the team.
func (s *Store) Device() room.DeviceID { return room.DeviceOf(s.options.Key) }

// Me is the person whose machine this is.
func (s *Store) Me() rules.Person { return me(s.Rules(), s.Device()) }

func me(state *rules.State, device room.DeviceID) rules.Person {
	d, _ := state.Device(device)
	return state.Person(d.Person)
}
