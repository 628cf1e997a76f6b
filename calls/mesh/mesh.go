// Package mesh carries a call's packets between each pair of its machines: by
// WebRTC over UDP while that works, and otherwise over the team's own connection.
//
// It uses the tailnet addresses alone. There is no STUN, TURN or mDNS, and a
// peer's own candidates are dropped for the address that Tailscale has for it.
package mesh

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v4"

	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
)

const (
	// UDP counts as lost after lostTime, and is set up anew after failTime. An offer is made again after offerTime.
	lostTime, failTime, offerTime = 1500 * time.Millisecond, 10 * time.Second, 5 * time.Second
	keepAlive                     = 400 * time.Millisecond
)

var codec = webrtc.RTPCodecCapability{MimeType: "audio/x-teamroom-opus", ClockRate: 48000}

// Signal is an offer, from the machine with the lower id, or its answer.
type Signal struct {
	Round int64  `cbor:"1,keyasint"`
	SDP   string `cbor:"2,keyasint"`
	// Port is the sender's. v0.1.0 leaves it out, and has only the usual one.
	Port uint16 `cbor:"3,keyasint,omitzero"`
}

// Team is the team's connections, and what takes the packets that come by UDP.
type Team struct {
	Self   room.DeviceID
	Signal func(to room.DeviceID, s Signal)
	Carry  func(to room.DeviceID, packet []byte)
	// Relay is given each packet once, for the machines that only a relay reaches.
	Relay func(packet []byte)
	Hear  func(from room.DeviceID, packet []byte)
	// HearMessage takes what a machine gave to SendMessage.
	HearMessage func(from room.DeviceID, message []byte)
}

// Mesh is one call's links.
type Mesh struct {
	Team

	mu    sync.Mutex
	links map[room.DeviceID]*link
	// These are replaced when this machine's addresses change.
	addresses []netip.Addr
	problem   error
	api       *webrtc.API
	mux       ice.UDPMux
	port      uint16
}

type link struct {
	address netip.Addr
	// port is that of the peer's last signal.
	port uint16
	// due is when sound by TCP counts as a fault of UDP's.
	due time.Time

	// These are replaced at each round.
	conn   *webrtc.PeerConnection
	track  *webrtc.TrackLocalStaticRTP
	round  int64
	number uint32
}

func (l *link) state() webrtc.PeerConnectionState {
	if l.conn == nil {
		return webrtc.PeerConnectionStateNew
	}
	return l.conn.ConnectionState()
}

func (l *link) drop() {
	if conn := l.conn; conn != nil {
		go func() { _ = conn.Close() }()
	}
	l.conn, l.track = nil, nil
}

var errUserspace = errors.New("tailscaled runs in userspace here; with a TUN device, sound would go by UDP")

// New returns a mesh that has no UDP until Bind gives it addresses.
func New(team Team) *Mesh {
	return &Mesh{Team: team, links: map[room.DeviceID]*link{}, problem: errUserspace}
}

// Bind has UDP at just these tailnet addresses of this machine. With none, as in userspace mode, there is no UDP.
// It is called often, as a call can begin before Tailscale has answered, and outlast an address.
func (m *Mesh) Bind(addresses []netip.Addr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Equal(addresses, m.addresses) {
		return
	}
	for _, l := range m.links {
		l.drop()
		l.due = time.Now().Add(failTime + offerTime) // by when the peer has given up its end, and made another
	}
	if m.mux != nil {
		_ = m.mux.Close()
	}
	m.api, m.mux, m.port = nil, nil, 0
	m.addresses = addresses
	m.problem = m.open(addresses)
}

// open makes the sockets, and the WebRTC that uses them. The caller holds mu.
func (m *Mesh) open(addresses []netip.Addr) error {
	if len(addresses) == 0 {
		return errUserspace
	}
	media := &webrtc.MediaEngine{}
	parameters := webrtc.RTPCodecParameters{RTPCodecCapability: codec, PayloadType: 111}
	if err := media.RegisterCodec(parameters, webrtc.RTPCodecTypeAudio); err != nil {
		return err
	}
	sockets, port, err := listen(addresses)
	if err != nil {
		return err
	}
	quiet := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}
	var muxes []ice.UDPMux
	for _, socket := range sockets {
		muxes = append(muxes, webrtc.NewICEUDPMux(quiet.NewLogger(""), socket))
	}
	m.mux, m.port = ice.NewMultiUDPMuxDefault(muxes...), port
	settings := webrtc.SettingEngine{LoggerFactory: quiet}
	settings.SetICEUDPMux(m.mux)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	settings.SetIPFilter(func(ip net.IP) bool {
		return slices.ContainsFunc(addresses, func(mine netip.Addr) bool { return ip.Equal(mine.AsSlice()) })
	})
	settings.SetICETimeouts(lostTime, failTime, keepAlive)
	m.api = webrtc.NewAPI(
		webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media), webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	)
	return nil
}

// Problem says why there is no UDP at all, if there is none.
func (m *Mesh) Problem() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.problem
}

// Close ends all links.
func (m *Mesh) Close() {
	m.Keep(nil)
	m.Bind(nil)
}

// Keep has links to just these machines, and makes an offer where one is due. It is called often.
func (m *Mesh) Keep(peers map[room.DeviceID]netip.Addr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, l := range m.links {
		if _, stays := peers[id]; !stays {
			l.drop()
			delete(m.links, id)
		}
	}
	for id, address := range peers {
		if m.links[id] == nil {
			m.links[id] = &link{due: time.Now().Add(offerTime)}
		}
		l := m.links[id]
		if l.address != address { // as when a path has only now appeared
			l.address, l.due = address, time.Now().Add(offerTime)
		}
		if l.state() == webrtc.PeerConnectionStateConnected {
			l.due = time.Now().Add(failTime + offerTime) // by when a machine that is cut off is known to be
		}
		waits := l.state() == webrtc.PeerConnectionStateConnected || l.state() == webrtc.PeerConnectionStateDisconnected
		patience := offerTime
		if l.conn != nil && l.conn.RemoteDescription() == nil {
			patience /= 10 // the peer may not have known of this machine yet
		}
		if m.Self.Compare(id) < 0 && !waits && time.Since(time.UnixMicro(l.round)) > patience {
			_ = m.begin(id, l, Signal{Round: time.Now().UnixMicro()}) // TCP carries it meanwhile
		}
	}
}

var candidates = lazyregexp.New(`(?m)^a=(candidate:|end-of-candidates).*\n?`)

func (l *link) take(kind webrtc.SDPType, sdp string) error {
	if err := l.conn.SetRemoteDescription(webrtc.SessionDescription{Type: kind, SDP: candidates.ReplaceAllString(sdp, "")}); err != nil {
		return err
	}
	candidate := fmt.Sprintf("candidate:1 1 udp 2130706431 %s %d typ host", l.address, cmp.Or(l.port, Port))
	return l.conn.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate})
}

// begin makes a link's connection anew: with an offer, or to answer one.
func (m *Mesh) begin(id room.DeviceID, l *link, offer Signal) (err error) {
	if m.api == nil || !l.address.IsValid() {
		return nil
	}
	l.drop()
	l.round = offer.Round
	if l.conn, err = m.api.NewPeerConnection(webrtc.Configuration{}); err != nil {
		return err
	}
	if l.track, err = webrtc.NewTrackLocalStaticRTP(codec, "sound", "teamroom"); err != nil {
		return err
	}
	if _, err := l.conn.AddTrack(l.track); err != nil {
		return err
	}
	l.conn.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		for p, _, err := track.ReadRTP(); err == nil; p, _, err = track.ReadRTP() {
			if p.Marker {
				m.HearMessage(id, p.Payload)
			} else {
				m.Hear(id, p.Payload)
			}
		}
	})
	var mine webrtc.SessionDescription
	if offer.SDP == "" {
		mine, err = l.conn.CreateOffer(nil)
	} else if err = l.take(webrtc.SDPTypeOffer, offer.SDP); err == nil {
		mine, err = l.conn.CreateAnswer(nil)
	}
	if err == nil {
		err = l.conn.SetLocalDescription(mine)
	}
	if err == nil {
		m.Signal(id, Signal{Round: l.round, SDP: mine.SDP, Port: m.port})
	}
	return err
}

// Take takes a machine's signal. One that it has no link to is passed over.
func (m *Mesh) Take(from room.DeviceID, s Signal) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.links[from]
	if l == nil || s.SDP == "" || !slices.Contains(ports, cmp.Or(s.Port, Port)) {
		return nil
	}
	l.port = s.Port
	switch {
	case m.Self.Compare(from) > 0:
		return m.begin(from, l, s)
	case l.conn != nil && s.Round == l.round:
		return l.take(webrtc.SDPTypeAnswer, s.SDP)
	}
	return nil
}

// write sends a payload by UDP, and reports whether it could. RTP's marker bit tells a message from a packet of sound.
func (l *link) write(payload []byte, isMessage bool) bool {
	if l.state() != webrtc.PeerConnectionStateConnected {
		return false
	}
	l.number++
	header := rtp.Header{Version: 2, Marker: isMessage, SequenceNumber: uint16(l.number), Timestamp: l.number * (codec.ClockRate / 50)}
	return l.track.WriteRTP(&rtp.Packet{Header: header, Payload: payload}) == nil
}

// Send sends a packet to every machine, and waits for none.
func (m *Mesh) Send(packet []byte) {
	m.mu.Lock()
	for id, l := range m.links {
		if !l.write(packet, false) {
			m.Carry(id, packet)
		}
	}
	m.mu.Unlock()
	m.Relay(packet)
}

// SendMessage sends one machine a message by UDP, and reports whether it could. v0.1.0 would take it for damaged sound.
func (m *Mesh) SendMessage(to room.DeviceID, message []byte) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.links[to]
	return l != nil && l.write(message, true)
}

// UsesSparePort reports whether this machine or one that it has a link to is not on the usual port.
func (m *Mesh) UsesSparePort() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.links {
		if cmp.Or(l.port, Port) != Port {
			return true
		}
	}
	return m.port != Port
}

// OnTCP reports whether sound goes to a machine by TCP, once UDP has had its time.
func (m *Mesh) OnTCP(id room.DeviceID) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.links[id]
	return l != nil && l.state() != webrtc.PeerConnectionStateConnected && (m.api == nil || time.Now().After(l.due))
}
