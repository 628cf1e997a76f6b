package huddle

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"teamroom/agents"
	"teamroom/internal/base/git"
	"teamroom/internal/base/named"
	"teamroom/room"
	"teamroom/room/store"
)

// retryTime is how long a step that failed, as on a full disk, is left.
const retryTime = 5 * time.Second

// Live is what huddles need of the team's connections. The store's signal is fired when any of it changes.
type Live interface {
	Online() map[room.DeviceID]bool
	CaughtUp(room.Stream) bool
	Met() bool
}

// Huddles carries on one team's huddles on this machine.
type Huddles struct {
	Store  *store.Store
	Agents *agents.Agents
	Git    git.Runner

	live  Live
	log   *slog.Logger
	sorts map[room.Crowd]registered
	// cards has each under the name of its sort.
	cards named.List[CardMaker]

	mu   sync.Mutex
	open map[room.ID]Huddle
}

// New returns a team's huddles, and teaches its agents their jobs.
func New(st *store.Store, a *agents.Agents, g git.Runner, live Live, log *slog.Logger) *Huddles {
	a.RegisterJob(leadJob, leading)
	a.RegisterJob(secondJob, seconding)
	hs := &Huddles{
		Store: st, Agents: a, Git: g, live: live, log: log,
		sorts: map[room.Crowd]registered{}, open: map[room.ID]Huddle{},
	}
	hs.Add(Plain, Handlers{Begin: lead, Advance: follow})
	return hs
}

// attended holds the messages whose huddles this machine is not done with.
var attended = store.NewTable[room.ID](store.Bound + "huddles.open")

// Follower notes each new huddle.
func Follower() store.Follower {
	return store.Follower{
		Name:  "huddles",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && agents.Together(c.Event) },
		Act: func(tx *store.Tx, c store.Change) error {
			attended.Put(tx, c.ID[:], c.ID)
			return nil
		},
	}
}

// Run attends every open huddle until ctx ends.
func (hs *Huddles) Run(ctx context.Context) error {
	var seats sync.WaitGroup
	defer seats.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return hs.Store.Changed().Until(ctx, func() (bool, error) {
		hs.mu.Lock()
		defer hs.mu.Unlock()
		ids, err := store.Read(hs.Store, attended.All)
		for _, id := range ids {
			if _, seated := hs.open[id]; !seated {
				hs.open[id] = Huddle{}
				seats.Go(func() { hs.attend(ctx, id) })
			}
		}
		return false, err
	})
}

// Seat is this machine at one huddle.
type Seat struct {
	Huddle
	*Huddles
	Online map[room.DeviceID]bool

	sort registered
	// at is the store's position when the huddle was last known to be as it is.
	at store.Seq
	// lost is when each machine last went out of reach, as far as this one has been there to see.
	lost  map[room.DeviceID]time.Time
	began time.Time
	// deadline is when the last look's outcome may change with nothing but time, or zero.
	deadline time.Time
}

// Keeps reports whether this machine carries the huddle on.
func (s *Seat) Keeps() bool { return s.Keeper == s.Store.Device() }

// Told reports whether this machine has written the notice of a key.
func (s *Seat) Told(key string) (bool, error) {
	return store.Read(s.Store, func(tx *store.Tx) bool { _, ok := tx.Written(s.Key("notice " + key)); return ok })
}

// Tell is Notice in a transaction of its own, which costs nothing the second time.
func (s *Seat) Tell(key, words string) error {
	told, err := s.Told(key)
	if err != nil || told {
		return err
	}
	return s.Store.Update(func(tx *store.Tx) error { _, err := s.Notice(tx, key, words, false); return err })
}

func (hs *Huddles) attend(ctx context.Context, id room.ID) {
	s := &Seat{Huddles: hs, lost: map[room.DeviceID]time.Time{}, began: time.Now()}
	defer func() {
		hs.mu.Lock()
		defer hs.mu.Unlock()
		delete(hs.open, id)
		hs.Store.Changed().Fire()
	}()
	for ctx.Err() == nil {
		next := hs.Store.Changed().Next()
		s.deadline = time.Time{}
		done, err := s.turn(ctx, id)
		if done && err == nil {
			if err = hs.Store.Update(func(tx *store.Tx) error { attended.Delete(tx, id[:]); return nil }); err == nil {
				return
			}
		}
		if err != nil && ctx.Err() == nil {
			hs.log.Error("a huddle is held up", "ask", id.Short(), "why", err)
			next = nil
			s.deadline = time.Now().Add(retryTime)
		}
		select {
		case <-next:
		case <-s.alarm():
		case <-ctx.Done():
		}
	}
}

// stale reports whether anything has changed that the huddle is folded from.
func (s *Seat) stale(tx *store.Tx) (stale bool) {
	for stale = s.Ask.ID.IsZero(); !stale && s.at < tx.Position(); {
		for c := range tx.Changes(s.at) {
			s.at, stale = c.Position, stale || c.IsRule() || c.Root() == s.Ask.Root()
		}
	}
	s.at = tx.Position()
	return stale
}

func (s *Seat) turn(ctx context.Context, id room.ID) (done bool, err error) {
	there, refolded, doubtful := true, false, false
	if err := s.Store.View(func(tx *store.Tx) error {
		if refolded = s.stale(tx); refolded {
			s.Huddle, there = s.Fold(tx, id)
			s.derived = &sync.Map{}
		}
		there = there && tx.Rules().Serves(tx.Device(), s.Ask.Stream)
		doubtful = s.Ask.Clock <= tx.Restored()
		return tx.Rules().Outdated()
	}); err != nil || !there {
		return !there, err
	}
	s.setOnline(s.live.Online())
	s.sort = s.sorts[s.Sort]
	if refolded {
		s.mu.Lock()
		s.open[id] = s.Huddle
		s.mu.Unlock()
		s.Store.Changed().Fire()
	}
	switch {
	case s.sort.Advance == nil: // of a later version
		return true, nil
	case !s.live.CaughtUp(s.Ask.Stream) || doubtful && !s.live.Met():
		return false, nil
	case !s.StoppedBy.IsZero() && s.Keeps():
		if err := s.Store.Update(func(tx *store.Tx) error { return s.End(tx, "Stopped by "+tx.Rules().Handle(s.StoppedBy)+".") }); err != nil {
			return false, err
		}
	case s.Over:
	default:
		if err := s.bid(ctx); err != nil {
			return false, err
		} else if len(s.closes) == 0 && s.Keeps() {
			return false, s.close()
		} else if len(s.Chosen) == 0 {
			return false, nil
		}
	}
	return s.sort.Advance(ctx, s)
}
