package sync

import (
	"context"
	"maps"
	"slices"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/blob"
)

// FileSources is the connected machines as a blob.Prefetcher asks them. It is for one goroutine.
type FileSources struct {
	mesh *Mesh
	// resting says until when a machine is not asked. That outlasts its connection, which a chunk may have ended.
	resting map[room.DeviceID]time.Time
}

// NewFileSources returns those of a mesh.
func NewFileSources(m *Mesh) *FileSources {
	return &FileSources{mesh: m, resting: map[room.DeviceID]time.Time{}}
}

func (fs *FileSources) sessions() []*session {
	fs.mesh.mu.Lock()
	defer fs.mesh.mu.Unlock()
	return slices.Collect(maps.Values(fs.mesh.sessions))
}

// isReady reports whether a peer can be asked with no harm to talk that is catching up, or to a call at either end.
func (fs *FileSources) isReady(s *session, callers map[room.DeviceID]bool) bool {
	if s == nil || s.life.Err() != nil || callers[s.peer.ID] || callers[fs.mesh.store.Device()] {
		return false
	}
	if paused, _ := s.files.peerState(); paused || time.Now().Before(fs.resting[s.peer.ID]) {
		return false
	}
	fs.mesh.mu.Lock()
	defer fs.mesh.mu.Unlock()
	return s.compared && len(s.behind) == 0
}

// Ready returns the machines that may be asked now, each with the start of its connection.
func (fs *FileSources) Ready() map[room.DeviceID]time.Time {
	ready, callers := map[room.DeviceID]time.Time{}, fs.mesh.callers()
	for _, s := range fs.sessions() {
		if fs.isReady(s, callers) {
			ready[s.peer.ID] = s.began
		}
	}
	return ready
}

// Piece asks a machine for some of the rest of a message's file, from an offset.
func (fs *FileSources) Piece(
	ctx context.Context, from room.DeviceID, message room.ID, index int, offset, rest int64,
) (data []byte, answered bool) {
	s := fs.mesh.session(from)
	if !fs.isReady(s, fs.mesh.callers()) {
		return nil, false
	}
	size, began := s.files.pace.next(), time.Now()
	data = s.askFile(fileAsk{Message: message, Index: uint8(index), Offset: offset, Size: size}).Chunk
	took, lost := time.Since(began), s.life.Err() != nil
	if _, sizesPieces := s.files.peerState(); sizesPieces {
		if len(data) == size {
			s.files.pace.record(took)
		}
	} else if len(data) > blob.MinPiece || lost && rest > blob.MinPiece {
		fs.rest(ctx, from, restAfter(took))
	}
	return data, len(data) > 0 || !lost
}

// rest leaves a machine alone for a time. A short one is waited out, and in a long one others can be asked.
func (fs *FileSources) rest(ctx context.Context, device room.DeviceID, length time.Duration) {
	if length < time.Second {
		wake.Sleep(ctx, length)
		return
	}
	fs.resting[device] = time.Now().Add(length)
	time.AfterFunc(length, fs.mesh.node.changed.Fire)
}

// Holds asks a machine whether it has a sound copy of a message's file, by asking for
// the last byte. v0.1.0 checks no hash, so its answer shows only that the size is right.
func (fs *FileSources) Holds(_ context.Context, device room.DeviceID, message room.ID, index int, size int64) (holds, answered bool) {
	s := fs.mesh.session(device)
	if !fs.isReady(s, fs.mesh.callers()) {
		return false, false
	}
	last := s.askFile(fileAsk{Message: message, Index: uint8(index), Offset: size - 1, Size: 1, Check: true}).Chunk
	return len(last) == 1, s.life.Err() == nil
}

// Offers returns, once, the messages whose files each machine could not give and now may.
func (fs *FileSources) Offers() map[room.DeviceID][]room.ID {
	offers := map[room.DeviceID][]room.ID{}
	for _, s := range fs.sessions() {
		if messages := s.files.takeOffered(); len(messages) > 0 {
			offers[s.peer.ID] = messages
		}
	}
	return offers
}

// Announce tells the machines that asked in vain for a message's file that one is here.
func (fs *FileSources) Announce(stream room.Stream, message room.ID) {
	for _, s := range fs.sessions() {
		if s.mayShare(stream) {
			s.files.announce(message)
		}
	}
}
