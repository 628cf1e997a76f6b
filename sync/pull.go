package sync

import (
	"context"
	"maps"
	"slices"
	"time"

	"teamroom/internal/wake"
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
		case <-time.After(compareEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// pull fetches all that the peer has and this machine lacks.
func (s *session) pull(ctx context.Context) error {
	plan, err := s.compare(ctx)
	for err == nil {
		s.setBehind(plan.Streams())
		q, more := plan.Next()
		if !more {
			break
		}
		if s.pulls(q.Stream) {
			err = s.narrow(ctx, plan, q)
		}
	}
	return err
}

// compare plans a question for each stream that differs.
func (s *session) compare(ctx context.Context) (*reconcile.Plan, error) {
	var last store.Seq
	mine, err := store.Read(s.mesh.store, func(tx *store.Tx) []streamPrint {
		last = tx.Last()
		return s.shared(tx)
	})
	if err != nil {
		return nil, err
	}
	theirs, err := s.request(ctx, ask{Root: new(rootOf(mine))})
	if err != nil {
		return nil, err
	}
	plan := &reconcile.Plan{}
	for _, p := range theirs.Streams {
		if !slices.Contains(mine, p) {
			plan.Add(p.Stream)
		}
	}
	return plan, s.agree(slices.DeleteFunc(mine, func(p streamPrint) bool { return !theirs.Same && !slices.Contains(theirs.Streams, p) }), last)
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

func (s *session) narrow(ctx context.Context, plan *reconcile.Plan, q reconcile.Question) (err error) {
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
	_, err = s.fetch(ctx, pastLane, a.Ranges.IDs, !q.Stream.Ruled())
	return err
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
	left, err := s.fetch(ctx, liveLane, ids, true)
	if left > 0 {
		s.recheck()
	}
	return err
}

// fetch asks for those of ids that are missing, and returns how many came that
// had to be left. With once, it skips those that another peer is being asked
// for, so that a body crosses the network once. Rules are never skipped, since
// what comes next cannot be taken without them.
func (s *session) fetch(ctx context.Context, l lane, ids []room.ID, once bool) (left int, err error) {
	for chunk := range slices.Chunk(ids, maxWant) {
		missing, err := store.Read(s.mesh.store, func(tx *store.Tx) []room.ID {
			return slices.DeleteFunc(chunk, func(id room.ID) bool {
				if l != liveLane {
					return tx.Has(id)
				}
				// A parting comes with the rules that it follows.
				e, has := tx.Event(id)
				return has && !tx.Rules().Orphaned(e.Event)
			})
		})
		if err != nil {
			return 0, err
		}
		release := func() {}
		if once {
			missing, release = s.mesh.claim(missing)
		}
		n, err := s.want(ctx, l, missing)
		release()
		if left += n; err != nil {
			return 0, err
		}
	}
	return left, nil
}

func (s *session) want(ctx context.Context, l lane, ids []room.ID) (left int, err error) {
	for len(ids) > 0 {
		a, err := s.request(ctx, ask{Lane: l, Want: ids})
		if err != nil {
			return 0, err
		}
		if a.Served < 1 || a.Served > len(ids) {
			return 0, errMalformed
		}
		n, err := s.ingest(a.Events)
		if err != nil {
			return 0, err
		}
		if left, ids = left+n, ids[a.Served:]; l == pastLane && n < len(a.Events) {
			s.recheck() // only streams that agree show that the peer has all of ours
		}
	}
	return left, nil
}

// claim returns those of ids that no other peer is being asked for.
func (m *Mesh) claim(ids []room.ID) (claimed []room.ID, release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		if !m.fetching[id] {
			m.fetching[id], claimed = true, append(claimed, id)
		}
	}
	return claimed, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, id := range claimed {
			delete(m.fetching, id)
		}
	}
}
