package sync

import (
	"context"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Files is the attachments on this machine.
type Files interface {
	Read(writer room.DeviceID, f room.File, offset int64, size int) []byte
	Intact(writer room.DeviceID, f room.File) bool
	Fetch(ctx context.Context, m talk.Message, index int, progress func(int64)) (string, error)
}

// Chunk asks the peers that may read a message for some of its file, its writer
// first. If none has it, one that can reach the writer is asked to get it.
func (m *Mesh) Chunk(ctx context.Context, message room.Event, index int, offset int64, shunned []room.DeviceID) (data []byte, from room.DeviceID, coming bool) {
	state := m.store.Rules()
	m.mu.Lock()
	var peers, relays []*session
	for id, s := range m.sessions {
		switch {
		case !state.Serves(id, message.Stream) || slices.Contains(shunned, id):
		case id == message.Device:
			peers = slices.Insert(peers, 0, s)
		default:
			if peers = append(peers, s); s.links[message.Device] && m.sessions[message.Device] == nil {
				relays = append(relays, s)
			}
		}
	}
	m.mu.Unlock()
	for i, s := range append(peers, relays...) {
		if ctx.Err() != nil || coming {
			break
		}
		a := s.askFile(fileAsk{Message: message.ID, Index: uint8(index), Offset: offset, Relay: i >= len(peers)})
		if coming = a.Coming && i >= len(peers); len(a.Chunk) > 0 {
			return a.Chunk, s.peer.ID, false
		}
	}
	return nil, room.DeviceID{}, coming
}

// askFile always waits for its answer, which would otherwise go to the next asker.
func (s *session) askFile(f fileAsk) answer {
	s.fileLane.Lock()
	defer s.fileLane.Unlock()
	a, err := s.request(s.life, ask{Lane: fileLane, File: &f})
	if err != nil {
		s.end(err)
	}
	return a
}

// chunk answers for a file as for an event: forbidden is absent.
func (s *session) chunk(tx *store.Tx, f fileAsk) (data []byte, coming bool) {
	if f.Size > 0 {
		return s.files.piece(tx, f), false
	}
	m, ok := askedMessage(tx, s, f)
	if !ok {
		return nil, false
	}
	if data = s.mesh.Files.Read(m.Device, m.Files[f.Index], f.Offset, chunkSize); len(data) > 0 || !f.Relay {
		return data, false
	}
	return nil, s.relay(m, int(f.Index))
}

// askedMessage returns the message whose file is asked for, if a session's peer may have that.
func askedMessage(tx *store.Tx, s *session, f fileAsk) (talk.Message, bool) {
	m, ok := talk.Get(tx, f.Message)
	m = m.WithLogFile()
	return m, ok && m.Shown() && s.mayRead(tx, m.Stream) && int(f.Index) < len(m.Files) && s.mesh.Files != nil
}

// relay fetches a file for a peer, and reports whether that is under way.
func (s *session) relay(message talk.Message, index int) bool {
	m := s.mesh
	m.mu.Lock()
	defer m.mu.Unlock()
	going, tried := m.relaying[message.ID]
	if tried && !going {
		delete(m.relaying, message.ID) // the peer is told once, and may ask anew
	}
	if tried || m.sessions[message.Device] == nil {
		return going
	}
	m.relaying[message.ID] = true
	m.tasks.Go(func() {
		_, err := m.Files.Fetch(s.life, message, index, func(int64) {})
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.relaying[message.ID] = false; err == nil {
			delete(m.relaying, message.ID)
		}
	})
	return true
}
