package sync

import (
	"context"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/reconcile"
)

// respond answers the peer's requests.
func (s *session) respond(ctx context.Context) error {
	for {
		select {
		case a := <-s.asks:
			reply, err := store.Read(s.mesh.store, func(tx *store.Tx) answer { return s.answer(tx, a) })
			if err == nil {
				err = s.conn.send(ctx, frame{Answer: &reply})
			}
			if err == nil && len(reply.Chunk) > 0 {
				err = s.fileServed(*a.File, len(reply.Chunk))
			}
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *session) answer(tx *store.Tx, a ask) answer {
	reply := answer{Lane: a.Lane}
	if a.Root != nil {
		mine := s.shared(tx)
		if reply.Same = mine.root == *a.Root; !reply.Same {
			reply.Streams, reply.Count = mine.streams, count(tx, mine.streams)
		}
	}
	if a.Question != nil {
		reply.Ranges = reconcile.Respond(s.set(tx, a.Question.Stream), *a.Question)
	}
	if a.File != nil {
		reply.Chunk, reply.Coming = s.chunk(tx, *a.File)
	}
	var b batch
	for _, id := range a.Want {
		if b.full() {
			break
		}
		switch e, ok := tx.Event(id); {
		case ok && e.Stream.Part == room.SpaceRules && slices.Contains(s.partings(tx.Rules()), id):
			b.addChain(tx.Rules().Chain(e.Event))
		case ok && s.mayRead(tx, e.Stream):
			b.add(tx, e.Event)
		}
		reply.Served++
	}
	reply.Events = b.events
	return reply
}

func (s *session) mayRead(tx *store.Tx, stream room.Stream) bool {
	return tx.Rules().Serves(s.peer.ID, stream)
}

// partings lists the rules that keep one of the two out of a space. The stream
// is no longer shared, so these are announced at every meeting.
func (s *session) partings(state *rules.State) (ids []room.ID) {
	me, _ := state.Device(s.mesh.store.Device())
	for _, e := range state.Partings(me.Person) {
		if state.Serves(s.peer.ID, e.Stream) {
			ids = append(ids, e.ID)
		}
	}
	if peer, _ := state.Device(s.peer.ID); state.Active(peer.ID) {
		for _, e := range state.Partings(peer.Person) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// set returns a stream as the peer may know it: a forbidden one is empty.
func (s *session) set(tx *store.Tx, stream room.Stream) reconcile.Set {
	if !s.mayRead(tx, stream) {
		stream = room.Stream{}
	}
	return tx.Set(stream)
}

// prints is the streams that both may read, as they were at one arrival. It is never changed.
type prints struct {
	last    store.Seq
	streams []streamPrint
	root    room.Fingerprint
}

// shared returns the prints, which are made anew only if an event has arrived.
func (s *session) shared(tx *store.Tx) *prints {
	if known := s.prints.Load(); known != nil && known.last == tx.Last() {
		return known
	}
	p := &prints{last: tx.Last()}
	for _, stream := range tx.Streams() {
		// A machine that is out may hold the only copy of a rule that says so.
		if s.mayRead(tx, stream) && (stream == room.TeamStream() || tx.Rules().Serves(tx.Device(), stream)) {
			p.streams = append(p.streams, streamPrint{Stream: stream, Print: tx.Set(stream).Digest(nil, nil).Fingerprint()})
		}
	}
	p.root = rootOf(p.streams)
	s.prints.Store(p)
	return p
}

func count(tx *store.Tx, streams []streamPrint) (n int) {
	for _, p := range streams {
		n += int(tx.Set(p.Stream).Digest(nil, nil).Count)
	}
	return n
}

func rootOf(streams []streamPrint) room.Fingerprint {
	parts := make([][]byte, len(streams))
	for i, p := range streams {
		parts[i] = slices.Concat([]byte{byte(p.Stream.Part)}, p.Stream.Space[:], p.Print[:])
	}
	sum := room.Hash("streams", parts...)
	return room.Fingerprint(sum[:])
}

// batch is the events for one frame.
type batch struct {
	events []room.Sealed
	size   int
}

func (b *batch) full() bool { return b.size >= fullFrame }

// add puts an event in, and with an erased one the deletion that explains it.
func (b *batch) add(tx *store.Tx, e room.Event) {
	b.events, b.size = append(b.events, e.Sealed), b.size+e.Size()
	if e.Erased() {
		if deletion, ok := tx.Deletion(e); ok {
			b.add(tx, deletion.Event)
		}
	}
}

// addChain puts in a rule with those that it follows, the newest if not all fit.
func (b *batch) addChain(chain []room.Sealed) {
	for _, sealed := range slices.Backward(chain) {
		if b.size += sealed.Size(); b.size > maxFrame-fullFrame {
			return
		}
		b.events = append(b.events, sealed)
	}
}
