package sync

import (
	"context"
	"maps"
	"slices"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/sync/reconcile"
)

const (
	// compareEvery catches what pushes and announcements missed.
	compareEvery = time.Minute
	compareGap   = 200 * time.Millisecond
)

func (s *session) keepPulling(ctx context.Context) error {
	for {
		if err := s.pull(ctx); err != nil {
			return err
		}
		wake.Sleep(ctx, compareGap)
		select {
		case <-s.stale:
		case <-time.After(wake.OnBeat(compareEvery)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// pull fetches all that the peer has and this machine lacks.
func (s *session) pull(ctx context.Context) error {
	plan, err := s.compare(ctx)
	if err != nil {
		return err
	}
	h := &haul{session: s}
	for err == nil {
		s.setBehind(h.with(plan.Streams()))
		q, more := plan.Next()
		if !more {
			break
		}
		if err = h.turnTo(q.Stream.Part); err == nil && s.pulls(q.Stream) {
			err = h.narrow(ctx, plan, q)
		}
	}
	endErr := h.end()
	if err != nil {
		return err
	}
	if endErr == nil {
		s.setBehind(nil)
	}
	return endErr
}

// compare plans a question for each stream that differs.
func (s *session) compare(ctx context.Context) (*reconcile.Plan, error) {
	mine, err := store.Read(s.mesh.store, s.shared)
	if err != nil {
		return nil, err
	}
	theirs, err := s.request(ctx, ask{Root: &mine.root})
	if err != nil {
		return nil, err
	}
	had, err := store.Read(s.mesh.store, func(tx *store.Tx) int { return count(tx, theirs.Streams) })
	if err != nil {
		return nil, err
	}
	s.mesh.mu.Lock()
	s.lacked, s.lackedAt = theirs.Count-had, mine.last
	s.mesh.mu.Unlock()
	plan := &reconcile.Plan{}
	for _, p := range theirs.Streams {
		if !slices.Contains(mine.streams, p) {
			plan.Add(p.Stream)
		}
	}
	return plan, s.agree(slices.DeleteFunc(slices.Clone(mine.streams), func(p streamPrint) bool { return !theirs.Same && !slices.Contains(theirs.Streams, p) }), mine.last)
}

// pulls reports whether a stream is worth asking the peer about. Its rules come
// first, and may be what lets either of the two read it.
func (s *session) pulls(stream room.Stream) bool {
	state, me := s.mesh.store.Rules(), s.mesh.store.Device()
	switch stream.Part {
	case room.TeamRules:
		return true
	case room.SpaceRules:
		return state.Active(me)
	}
	return state.Serves(me, stream) && state.Serves(s.peer.ID, stream)
}

func (s *session) setBehind(streams map[room.Stream]bool) {
	s.mesh.mu.Lock()
	defer s.mesh.mu.Unlock()
	if !s.compared || !maps.Equal(s.behind, streams) {
		s.compared, s.behind = true, streams
		s.mesh.shunnedBy = room.PersonID{}
		s.mesh.met = s.mesh.met || len(streams) == 0
		s.mesh.node.changed.Fire()
	}
}

func (h *haul) narrow(ctx context.Context, plan *reconcile.Plan, q reconcile.Question) (err error) {
	s := h.session
	q.Mine, err = store.Read(s.mesh.store, func(tx *store.Tx) room.Fingerprint {
		return s.set(tx, q.Stream).Digest(q.Lo, q.Hi).Fingerprint()
	})
	if err != nil {
		return err
	}
	a, err := s.request(ctx, ask{Question: &q})
	if err != nil {
		return err
	}
	if err := s.mesh.store.View(func(tx *store.Tx) error { return plan.Narrow(s.set(tx, q.Stream), q, a.Ranges) }); err != nil {
		return err
	}
	if q.Stream.Ruled() {
		slices.Reverse(a.Ranges.IDs) // oldest first: each rule may admit the writer of the next
	}
	missing, err := store.Read(s.mesh.store, func(tx *store.Tx) []room.ID { return slices.DeleteFunc(a.Ranges.IDs, tx.Has) })
	if err != nil {
		return err
	}
	// Rules are never left to another peer, since what comes next cannot be taken without them.
	if !q.Stream.Ruled() {
		missing = s.mesh.claim(missing)
		defer func() { h.next.claimed = append(h.next.claimed, missing...) }()
	}
	return s.want(ctx, pastLane, missing, func(events []room.Sealed) error { return h.add(q.Stream, events) })
}

// takeOffers fetches the events that the peer announces.
func (s *session) takeOffers(ctx context.Context) error {
	for {
		select {
		case ids := <-s.offers:
			if err := s.takeOffer(ctx, ids); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *session) takeOffer(ctx context.Context, ids []room.ID) error {
	missing, err := store.Read(s.mesh.store, func(tx *store.Tx) []room.ID {
		return slices.DeleteFunc(ids, func(id room.ID) bool {
			// A parting comes with the rules that it follows.
			e, has := tx.Event(id)
			return has && !tx.Rules().Orphaned(e.Event)
		})
	})
	if err != nil {
		return err
	}
	missing = s.mesh.claim(missing)
	defer s.mesh.release(missing)
	return s.want(ctx, liveLane, missing, s.takeNew)
}

// want asks for some events, and hands over each frame of them.
func (s *session) want(ctx context.Context, l lane, ids []room.ID, take func([]room.Sealed) error) error {
	for len(ids) > 0 {
		asked := ids[:min(len(ids), maxWant)]
		a, err := s.request(ctx, ask{Lane: l, Want: asked})
		if err != nil {
			return err
		} else if a.Served < 1 || a.Served > len(asked) {
			return errMalformed
		} else if err := take(a.Events); err != nil {
			return err
		}
		ids = ids[a.Served:]
	}
	return nil
}

// longPull is how many events are worth showing progress for.
const longPull = 2000

// Progress is how much of a long history has arrived, in per cent, or nil if none is on its way.
func (m *Mesh) Progress() (percent *int) {
	last := store.ReadOr(m.store, 0, (*store.Tx).Last)
	m.mu.Lock()
	defer m.mu.Unlock()
	most := longPull
	for _, s := range m.sessions {
		if len(s.behind) > 0 && s.lacked > most {
			most, percent = s.lacked, new(min(99, max(0, int(last)-int(s.lackedAt))*100/s.lacked))
		}
	}
	return percent
}

// claim returns those of ids that no other peer is being asked for, so that a body crosses the network once.
func (m *Mesh) claim(ids []room.ID) (claimed []room.ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		if !m.fetching[id] {
			m.fetching[id], claimed = true, append(claimed, id)
		}
	}
	return claimed
}

func (m *Mesh) release(claimed []room.ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range claimed {
		delete(m.fetching, id)
	}
}
