package sync

import (
	"context"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// lateAnnounce holds back the id of an event whose writer is connected to the
// peer, as the writer's own push is likely on its way.
const lateAnnounce = 500 * time.Millisecond

// teller sends a peer what is new here. It follows the store's arrivals, so a
// slow peer costs no queue.
type teller struct {
	*session
	told store.Seq
	late frame // announcements held back
	live liveTold
}

func (t *teller) run(ctx context.Context) error {
	beat := time.NewTicker(beatEvery)
	defer beat.Stop()
	var due <-chan time.Time
	for {
		changed := t.mesh.node.changed.Next()
		if err := t.tellEvents(ctx); err != nil {
			return err
		}
		for _, f := range t.live.news(t.session) {
			if err := t.conn.send(ctx, f); err != nil {
				return err
			}
		}
		if due == nil && (len(t.late.Have) > 0 || t.late.Nudge) {
			due = time.After(lateAnnounce)
		}
		var err error
		select {
		case <-changed:
		case <-due:
			err = t.conn.send(ctx, t.late)
			due, t.late = nil, frame{}
		case <-beat.C:
			err = t.conn.send(ctx, frame{})
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (t *teller) tellEvents(ctx context.Context) error {
	for {
		from := t.told
		f, err := store.Read(t.mesh.store, t.next)
		if err == nil && len(f.Push)+len(f.Have) > 0 {
			err = t.conn.send(ctx, f)
		}
		if err != nil || t.told == from {
			return err
		}
	}
}

// next makes a frame of the next arrivals.
func (t *teller) next(tx *store.Tx) (f frame) {
	var own batch
	from := t.told
	for e := range tx.Arrivals(from) {
		if own.full() || t.told-from == maxWant {
			break
		}
		t.told = e.Seq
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
