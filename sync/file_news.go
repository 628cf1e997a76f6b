package sync

import (
	"context"
	"maps"
	"slices"
	"sync"

	"teamroom/room"
	"teamroom/room/store"
)

// backgroundFiles is one session's state of the requests for files that nobody waits for.
// A peer that asks in vain is told when to ask again, so neither side polls.
type backgroundFiles struct {
	session *session
	// due gets a value when there may be news for the peer.
	due chan struct{}

	mu sync.Mutex
	// awaited holds the messages whose files the peer was not given. Those that are true are to be offered.
	awaited map[room.ID]bool
	// offered holds those that the peer has offered since they were last taken.
	offered map[room.ID]bool
	// paused is the peer's last word, and sizesPieces says that it has sent any, as v0.1.0 does not.
	paused, sizesPieces bool

	// pace is used only by the one who asks.
	pace pace
}

func newBackgroundFiles(s *session) *backgroundFiles {
	b := &backgroundFiles{session: s, due: make(chan struct{}, 1), awaited: map[room.ID]bool{}, offered: map[room.ID]bool{}}
	offer(b.due, struct{}{})
	return b
}

// await notes that the peer was not given a message's file. Past a bound, it finds out by asking on its next connection.
func (b *backgroundFiles) await(message room.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.awaited[message]; !known && len(b.awaited) < maxList {
		b.awaited[message] = false
	}
}

// announce has a message offered to the peer, if that awaits it.
func (b *backgroundFiles) announce(message room.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.awaited[message]; known {
		b.awaited[message] = true
		offer(b.due, struct{}{})
	}
}

func (b *backgroundFiles) takeAnnounced() (messages []room.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for message, announced := range b.awaited {
		if announced {
			messages = append(messages, message)
			delete(b.awaited, message)
		}
	}
	return messages
}

func (b *backgroundFiles) takeOffered() []room.ID {
	b.mu.Lock()
	defer b.mu.Unlock()
	messages := slices.Collect(maps.Keys(b.offered))
	clear(b.offered)
	return messages
}

func (b *backgroundFiles) peerState() (paused, sizesPieces bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.paused, b.sizesPieces
}

func (m *Mesh) callers() map[room.DeviceID]bool {
	if m.Callers == nil {
		return nil
	}
	return m.Callers()
}

func (m *Mesh) inCall() bool { return m.callers()[m.store.Device()] }

// piece answers a request that nobody waits for.
func (b *backgroundFiles) piece(tx *store.Tx, f fileAsk) []byte {
	if b.session.mesh.inCall() {
		b.await(f.Message)
		b.announce(f.Message) // which sendNews holds until the call is over
		return nil
	}
	if data := b.readPiece(tx, f); len(data) > 0 {
		return data
	}
	b.await(f.Message)
	return b.readPiece(tx, f) // it may have been announced just before it was awaited
}

func (b *backgroundFiles) readPiece(tx *store.Tx, f fileAsk) []byte {
	m, ok := askedMessage(tx, b.session, f)
	if !ok || f.Check && !b.session.mesh.Files.Intact(m.Device, m.Files[f.Index]) {
		return nil
	}
	return b.session.mesh.Files.Read(m.Device, m.Files[f.Index], f.Offset, min(f.Size, chunkSize))
}

// sendNews tells the peer when to stop asking, and what to ask for again.
func (b *backgroundFiles) sendNews(ctx context.Context) error {
	for {
		select {
		case <-b.due:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if b.session.mesh.inCall() {
			if err := b.session.conn.send(ctx, frame{Files: &fileNews{Paused: true}}); err != nil {
				return err
			}
			if err := b.session.mesh.node.changed.Until(ctx, func() (bool, error) { return !b.session.mesh.inCall(), nil }); err != nil {
				return err
			}
		}
		if err := b.session.conn.send(ctx, frame{Files: &fileNews{Offered: b.takeAnnounced()}}); err != nil {
			return err
		}
	}
}

func (b *backgroundFiles) takeNews(news *fileNews) {
	if news == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.paused, b.sizesPieces = news.Paused, true
	for _, message := range news.Offered {
		if len(b.offered) < maxList {
			b.offered[message] = true
		}
	}
	b.session.mesh.node.changed.Fire()
}
