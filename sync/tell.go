package sync

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// lateAnnounce holds back the id of an event whose writer is connected to the
// peer, as the writer's own push is likely on its way. Ids that come meanwhile wait for the next round.
const lateAnnounce = 500 * time.Millisecond

// teller sends a peer what is new here. It follows the store's arrivals, so a
// slow peer costs no queue.
type teller struct {
	*session
	told store.Seq
	// owed is what this machine wrote, and nobody has, in streams that it has
	// since left. The peer cannot ask for it.
	owed []store.Seq
	late frame // announcements held back
	live liveTold

	rules   *rules.State
	shares  []room.SpaceID
	parting []room.ID
}

func (s *session) newTeller() (*teller, error) {
	return store.Read(s.mesh.store, func(tx *store.Tx) *teller {
		t := &teller{session: s, told: tx.Last(), shares: s.sharedSpaces(tx.Rules())}
		for _, stream := range tx.Streams() {
			if !tx.Rules().Serves(tx.Device(), stream) && s.mayRead(tx, stream) && (tx.Rules().Active(tx.Device()) || Leaving(tx)) {
				t.owed = slices.AppendSeq(t.owed, tx.Outbox(stream))
			}
		}
		slices.Sort(t.owed) // so that the leaving comes last
		return t
	})
}

func (s *session) sharedSpaces(state *rules.State) (ids []room.SpaceID) {
	for _, space := range state.Spaces() {
		if stream := room.TalkIn(space.ID); state.Serves(s.peer.ID, stream) && state.Serves(s.mesh.store.Device(), stream) {
			ids = append(ids, space.ID)
		}
	}
	return ids
}

func (t *teller) run(ctx context.Context) error {
	beat := time.NewTimer(wake.OnBeat(beatEvery))
	defer beat.Stop()
	send := func(f frame) error { return t.conn.send(ctx, f) }
	var due <-chan time.Time
	var held frame
	for {
		changed := t.mesh.node.changed.Streaming().Next()
		err := t.tell(send)
		if errors.Is(err, errDismissed) {
			// The peer hangs up once it has read the farewell.
			wake.Sleep(ctx, time.Second)
		}
		if err != nil {
			return err
		}
		if due == nil && (len(t.late.Have) > 0 || t.late.Nudge) {
			due, held, t.late = time.After(lateAnnounce), t.late, frame{}
		}
		select {
		case <-changed:
		case <-due:
			due, err = nil, send(held)
		case <-beat.C:
			beat.Reset(wake.OnBeat(beatEvery))
			err = send(frame{Wall: time.Now().UnixMicro()})
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// tell sends all that the peer has not been told.
func (t *teller) tell(send func(frame) error) error {
	for more := true; more; {
		f, err := store.Read(t.mesh.store, func(tx *store.Tx) frame {
			f := t.next(tx)
			more = len(t.owed) > 0 || t.told < tx.Last()
			if !more {
				t.access(tx.Rules(), &f)
			}
			return f
		})
		if err == nil && (len(f.Push)+len(f.Have)+len(f.Got) > 0 || f.Nudge) {
			err = send(f)
		}
		if err != nil {
			return err
		}
	}
	if !t.mesh.store.Rules().Active(t.peer.ID) {
		return cmp.Or(send(t.mesh.farewell(t.peer.ID)), errDismissed)
	}
	for _, f := range t.live.news(t.session) {
		if err := send(f); err != nil {
			return err
		}
	}
	return nil
}

// access adds to a frame what follows from a change in who may read what.
func (t *teller) access(state *rules.State, f *frame) {
	if state == t.rules {
		return
	}
	if me := t.mesh.store.Device(); !state.Active(me) && state.Active(t.peer.ID) {
		f.Push = append(f.Push, state.Credentials(me)...)
	}
	shares, parting := t.sharedSpaces(state), t.partings(state)
	if slices.ContainsFunc(shares, func(id room.SpaceID) bool { return !slices.Contains(t.shares, id) }) {
		f.Nudge = true // the space has a past
		t.recheck()
	}
	for _, id := range parting {
		if !slices.Contains(t.parting, id) && len(f.Have) < maxWant {
			f.Have = append(f.Have, id)
		}
	}
	t.rules, t.shares, t.parting = state, shares, parting
}

// next makes a frame of the next arrivals.
func (t *teller) next(tx *store.Tx) (f frame) {
	var own batch
	for ; len(t.owed) > 0 && !own.full(); t.owed = t.owed[1:] {
		if e := tx.At(t.owed[0]); t.mayRead(tx, e.Stream) {
			own.add(tx, e.Event)
		}
	}
	from := t.told
	for e := range tx.Arrivals(from) {
		if own.full() || t.told-from == maxWant/2 {
			break
		}
		if t.told = e.Seq; e.Device == t.peer.ID {
			f.Got = append(f.Got, e.ID)
		}
		delivered, linked := t.knows(e.Event)
		switch {
		case delivered || !t.mayRead(tx, e.Stream):
		case tx.Last()-e.Seq > maxWant && e.Device != tx.Device():
			t.late.Nudge = true // history is pouring in; a comparison is cheaper than its ids
		case e.Device == tx.Device():
			own.add(tx, e.Event)
		case !linked:
			f.Have = append(f.Have, e.ID)
		case len(t.late.Have) < maxWant:
			t.late.Have = append(t.late.Have, e.ID)
		default:
			t.late.Nudge = true
		}
	}
	f.Push = own.events
	return f
}

// knows reports whether the peer gave us an event, and whether it is connected
// to the event's writer.
func (t *teller) knows(e room.Event) (delivered, linked bool) {
	t.mesh.mu.Lock()
	defer t.mesh.mu.Unlock()
	delivered = t.delivered[e.ID] || e.Device == t.peer.ID
	delete(t.delivered, e.ID)
	return delivered, t.links[e.Device]
}
