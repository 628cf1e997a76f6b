package sync

import (
	"context"
	"slices"

	"teamroom/room"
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
		if streams := s.shared(tx); rootOf(streams) != *a.Root {
			reply.Streams = streams
		}
	}
	if a.Question != nil {
		reply.Ranges = reconcile.Respond(s.set(tx, a.Question.Stream), *a.Question)
	}
	var b batch
	for _, id := range a.Want {
		if b.full() {
			break
		}
		if e, ok := tx.Event(id); ok && s.mayRead(tx, e.Stream) {
			b.add(tx, e.Event)
		}
		reply.Served++
	}
	reply.Events = b.events
	return reply
}

func (s *session) mayRead(tx *store.Tx, stream room.Stream) bool {
	return tx.Rules().MayRead(s.peer.Person, stream)
}

// set returns a stream as the peer may know it: a forbidden one is empty.
func (s *session) set(tx *store.Tx, stream room.Stream) reconcile.Set {
	if !s.mayRead(tx, stream) {
		stream = room.Stream{}
	}
	return tx.Set(stream)
}

// shared lists the streams that the peer may read.
func (s *session) shared(tx *store.Tx) []streamPrint {
	var prints []streamPrint
	for _, stream := range tx.Streams() {
		if s.mayRead(tx, stream) {
			prints = append(prints, streamPrint{Stream: stream, Print: tx.Set(stream).Digest(nil, nil).Fingerprint()})
		}
	}
	return prints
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
