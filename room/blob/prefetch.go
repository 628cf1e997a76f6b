package blob

import (
	"context"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Sources is how files are got from other machines in the background. A machine that
// has not answered may yet have a file: it is in a call, say, or its link is gone.
type Sources interface {
	// Ready returns the machines that may be asked now, each with the start of its connection.
	// The store's signal is fired when they change.
	Ready() map[room.DeviceID]time.Time
	// Piece asks a machine for some of the rest of a message's file, from an offset.
	Piece(ctx context.Context, from room.DeviceID, message room.ID, index int, offset, rest int64) (data []byte, answered bool)
	// Holds asks a machine whether it has a sound copy of a message's file of some size.
	Holds(ctx context.Context, device room.DeviceID, message room.ID, index int, size int64) (holds, answered bool)
	// Offers returns, once, the messages whose files each machine could not give and now may.
	Offers() map[room.DeviceID][]room.ID
	// Announce tells the machines that asked in vain for a message's file that one is here.
	Announce(stream room.Stream, message room.ID)
}

// retryAfter is how long a Prefetcher waits for a disk that is full or failing.
const retryAfter = time.Hour

// Prefetcher fetches other machines' small files before they are opened, within a budget of disk.
// It works in rounds, and begins one only when something has changed that could let it get further.
type Prefetcher struct {
	Files   *Files
	Store   *store.Store
	Sources Sources
	// Budget returns the bytes that such files may take. With none, nothing is fetched or dropped.
	Budget func() int64
	Log    *slog.Logger

	catalog   *catalog
	allowance allowance
	// lastTurn says when each person's files were last worked on.
	lastTurn map[room.PersonID]time.Time
	// obstacle is what kept the last round from a file that a machine may have.
	obstacle atomic.Pointer[error]
}

// situation is all but the catalog that a round's outcome depends on.
type situation struct {
	budget   int64
	rules    *rules.State
	sources  map[room.DeviceID]time.Time
	arrivals int
}

func (s situation) equal(other situation) bool {
	return s.budget == other.budget && s.rules == other.rules && s.arrivals == other.arrivals && maps.Equal(s.sources, other.sources)
}

// Run works until ctx ends.
func (p *Prefetcher) Run(ctx context.Context) (err error) {
	p.lastTurn = map[room.PersonID]time.Time{}
	if p.catalog, err = store.Read(p.Store, readCatalog); err != nil {
		return err
	}
	var last situation
	var alarm <-chan time.Time
	due, unfinished := true, false
	for ctx.Err() == nil {
		changed, resumed := p.Store.Changed().Next(), p.Files.resumed.Next()
		listed, err := p.catalog.update(p.Store)
		if err != nil {
			return err
		}
		offered := p.takeOffers()
		// With all done, who is connected makes no difference, and is not looked up at every commit.
		now := p.look(due || listed || unfinished, last)
		due = due || listed || offered || !now.equal(last)
		if due && !p.Files.isPaused() {
			now = p.look(true, last)
			r := p.runRound(ctx, now)
			last, due, unfinished, alarm = now, r.again, r.unfinished, r.alarm()
			continue
		}
		select {
		case <-changed:
		case <-resumed:
		case <-alarm:
			due = true
		case <-ctx.Done():
		}
	}
	return nil
}

func (p *Prefetcher) look(withSources bool, last situation) situation {
	now := situation{budget: p.Budget(), rules: p.Store.Rules(), sources: last.sources, arrivals: p.Files.countArrivals()}
	if withSources {
		now.sources = p.Sources.Ready()
	}
	return now
}

// takeOffers forgets that machines lacked what they now offer, and reports whether any did.
func (p *Prefetcher) takeOffers() (offered bool) {
	for device, messages := range p.Sources.Offers() {
		for _, message := range messages {
			for _, f := range p.catalog.byMessage[message] {
				delete(f.lacking, device)
				offered = true
			}
		}
	}
	return offered
}

func (p *Prefetcher) runRound(ctx context.Context, now situation) *round {
	r := &round{Prefetcher: p, situation: now}
	err := r.run(ctx)
	r.noteRoom()
	if err != nil && ctx.Err() == nil {
		p.Log.Warn("cannot fetch files in the background", "why", err)
		r.again = false
		r.wakeBy(time.Now().Add(retryAfter))
	}
	if err == nil && r.lackedRoom {
		err = ErrNoRoom
	}
	p.obstacle.Store(&err)
	return r
}

// Usage is how a budget is spent.
type Usage struct {
	// Used is the disk that other machines' small files take.
	Used int64
	// Waiting counts those that are yet to be fetched.
	Waiting int
	// Obstacle is what keeps those from being fetched, if that is this machine's: ErrNoRoom, or a failure of the disk.
	Obstacle error
}

// Usage reads the store and the folder. It may be called while Run runs.
func (p *Prefetcher) Usage() (Usage, error) {
	c, err := store.Read(p.Store, readCatalog)
	if err != nil {
		return Usage{}, err
	}
	var usage Usage
	if obstacle := p.obstacle.Load(); obstacle != nil {
		usage.Obstacle = *obstacle
	}
	if usage.Used, _, err = c.survey(p.Files.dir); err != nil {
		return Usage{}, err
	}
	state, now := p.Store.Rules(), p.Store.Now()
	for _, f := range c.byName {
		if f.isWanted(state, p.Store.Device(), now) {
			usage.Waiting++
		}
	}
	return usage, nil
}
