package sync

import (
	"context"
	"crypto/ed25519"
	"net/netip"
	"time"

	"teamroom/room"
)

// direct is bytes for one machine, about a stream that both may read. They are
// never stored or passed on, and are dropped where the link is behind.
type direct struct {
	Stream room.Stream `cbor:"1,keyasint"`
	Data   []byte      `cbor:"2,keyasint"`
}

// How many wait for a link. Sound that waits longer is of no use.
const maxHasty, maxDirect = 8, 64

func (s *session) mayShare(stream room.Stream) bool {
	state := s.mesh.store.Rules()
	return state.Serves(s.peer.ID, stream) && state.Serves(s.mesh.store.Device(), stream)
}

func (m *Mesh) session(id room.DeviceID) *session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sessions[id]
}

// Send gives bytes to a machine, if it is connected and may read a stream. It does not wait.
func (m *Mesh) Send(to room.DeviceID, stream room.Stream, data []byte, hasty bool) {
	if s := m.session(to); s != nil && hasty && s.mayShare(stream) {
		offer(s.hasty, direct{stream, data})
	} else if s != nil && s.mayShare(stream) {
		offer(s.direct, direct{stream, data})
	}
}

func (s *session) sendDirect(ctx context.Context) error {
	for {
		var d direct
		select {
		case d = <-s.hasty:
		case d = <-s.direct:
		case <-ctx.Done():
			return nil
		}
		if err := s.conn.send(ctx, frame{Direct: &d}); err != nil {
			return err
		}
	}
}

// Linked returns when this machine's own connection to another began, or zero if it has none.
func (m *Mesh) Linked(to room.DeviceID) time.Time {
	if s := m.session(to); s != nil {
		return s.began
	}
	return time.Time{}
}

// OwnAddresses returns this machine's on the tailnet. It has none in userspace mode, where nothing can be bound to them.
func (m *Mesh) OwnAddresses() []netip.Addr {
	reach := m.node.Reach()
	if !reach.Self.TUN || reach.Down != nil {
		return nil
	}
	return reach.Self.ListenIPs()
}

// AddressOf returns another machine's tailnet address as this one's Tailscale has it. It is none if this one has no OwnAddresses.
func (m *Mesh) AddressOf(ctx context.Context, id room.DeviceID) netip.Addr {
	if len(m.OwnAddresses()) == 0 {
		return netip.Addr{}
	}
	state := m.store.Rules()
	device, _ := state.Device(id)
	peer, err := m.node.net.Find(ctx, device.Address, loginOf(state, id))
	if err != nil {
		return netip.Addr{}
	}
	return peer.IP
}

// Sign returns this device's signature of a digest from room.Hash, for bytes that another machine passes on.
func (m *Mesh) Sign(digest [32]byte) []byte { return ed25519.Sign(m.key, digest[:]) }

// Topic is what a direct message is about. The protocol tells it by the message's stream.
type Topic string

// The topics.
const (
	// TeamTopic is that of a message on the team's stream, and SpaceTopic of one on a space's.
	TeamTopic  Topic = "team"
	SpaceTopic Topic = "space"
)

// TopicOf returns the topic of a direct message on a stream.
func TopicOf(stream room.Stream) Topic {
	if stream == room.TeamStream() {
		return TeamTopic
	}
	return SpaceTopic
}
