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
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
)

const (
	// Format is the newest version of the file's layout. A file has it only while ids are missing from its index.
	Format = 2
	// formatAllIndexed is that of any other file, which version 0.1.0 can open too.
	formatAllIndexed = 1
)

// The store's own buckets. Views and tables have names with a prefix.
const (
	metaBucket     = "meta"     // format, team, clock, and the marks of erasure, restoration and missing ids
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
	sumBucket      = "sums"     // bucket → the sum of its entries' checksums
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
	// Log, if set, gets the failures that no caller is told of in full.
	Log *slog.Logger
	// Now is the wall time, by default the system's.
	Now func() time.Time
	// NoSync is for a store that need not outlast a crash.
	NoSync bool
}

// Why a store fails.
var (
	ErrDamaged = errors.New("the store is damaged")
	ErrFull    = errors.New("the disk is full, so nothing was saved; make room and try again")
	ErrClosed  = errors.New("the store is closed, as it is being repaired or its team is gone; try again in a moment")
	// ErrBug is a panic that says nothing about the file.
	ErrBug = errors.New("teamroom ran into a bug")
)

// Store is one team's events on this machine.
type Store struct {
	path    string
	options Options
	// checkedAtOpen says that Open has checked all of the file.
	checkedAtOpen bool

	writing sync.Mutex
	// swap is held across a commit that changes the rules, so that a reader
	// never sees events without the rules that came with them, and while a
	// compacted file takes the old one's place.
	swap  sync.RWMutex
	db    *bolt.DB
	rules *rules.State
	// waiting has the ids that the index lacks. It changes under swap, and indexing lets one caller index them at a time.
	waiting  waitingIDs
	indexing sync.Mutex
	// copying lets one copy, check or scrub of the file be made at a time.
	copying sync.Mutex
	// following holds the names of the followers that run.
	following nameSet
	// recent spares the many readers of the change log each decoding an event anew.
	recent recordCache
}

// openBolt opens the database in a file, which it then owns.
func openBolt(file *os.File, o Options) (db *bolt.DB, err error) {
	defer recoverPanic(o.Log, &err, debug.SetPanicOnFault(true))
	// A panic leaves the file open and locked, unless it is closed here.
	defer func() {
		if db == nil {
			_ = file.Close()
		}
	}()
	db, err = bolt.Open(file.Name(), 0o600, &bolt.Options{
		Timeout:      time.Second,
		FreelistType: bolt.FreelistMapType,
		NoSync:       o.NoSync,
		NoGrowSync:   o.NoSync,
		OpenFile: func(name string, flag int, mode os.FileMode) (*os.File, error) {
			if db == nil {
				return file, nil
			}
			return os.OpenFile(name, flag, mode) // bbolt opens its copies this way too
		},
	})
	if err == nil {
		return db, nil
	}
	_, ofSystem := errors.AsType[syscall.Errno](err)
	if ofSystem || full(err) || errors.Is(err, bolterrors.ErrTimeout) {
		return nil, err
	}
	return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
}

// Open checks and opens the store at path, or creates it. It rebuilds views that
// are new or have a new version, adds checksums to a file that has none, and indexes
// the ids that a bulk write left. Otherwise it writes nothing.
// It fails with ErrNameTaken if two views have one name.
func Open(path string, o Options) (*Store, error) {
	s, err := open(path, o)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return s, nil
}

func open(path string, o Options) (*Store, error) {
	if err := requireDistinct(o.Views); err != nil {
		return nil, err
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	checked, err := checkBeforeOpening(path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	db, err := openBolt(file, o)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, options: o, db: db, checkedAtOpen: checked}
	s.waiting = waitingIDs{filling: newIDTable(), draining: newIDTable()}
	s.options.Damaged = nil
	if err := s.load(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.options.Damaged = o.Damaged
	return s, os.RemoveAll(s.scratch())
}

// scratch is where a copy of the file is made.
func (s *Store) scratch() string { return s.path + ".copy" }

// format returns the version of the file's layout, or zero for an empty file.
func (set *bucketSet) format() (uint64, error) {
	format := set.index(metaBucket).Number([]byte("format"))
	if format > Format {
		return 0, fmt.Errorf("a newer teamroom wrote it (format %d); upgrade to open it", format)
	}
	return format, nil
}

func (s *Store) load() error {
	err := s.View(func(tx *Tx) error {
		if format, err := tx.buckets.format(); format == 0 {
			return err
		}
		var known []room.Event
		for key := range tx.buckets.index(ruleBucket).Up(nil, nil) {
			known = append(known, tx.At(ReadSeq(key)).Event)
		}
		s.rules = rules.New(room.ID(tx.buckets.index(metaBucket).Get([]byte("team")))).With(known...)
		return nil
	})
	switch team := s.options.Team; {
	case err != nil || s.rules != nil:
	case team.IsZero():
		err = fmt.Errorf("%w (it holds no team)", ErrDamaged)
	default:
		s.rules = rules.New(team)
		err = s.Update(func(tx *Tx) error {
			tx.buckets.index(metaBucket).PutNumber([]byte("format"), formatAllIndexed)
			tx.buckets.index(metaBucket).Put([]byte("team"), team[:])
			for _, v := range s.options.Views {
				tx.buckets.index(versionBucket).PutNumber([]byte(v.Name), v.Version)
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	if err := s.ensureSums(); err != nil {
		return err
	}
	if err := s.recoverIDs(); err != nil {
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
