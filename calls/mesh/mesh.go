// Package mesh carries a call's packets between each pair of its machines: by
// WebRTC over UDP while that works, and otherwise over the team's own connection.
//
// It uses the tailnet addresses alone. There is no STUN, TURN or mDNS, and a
// peer's own candidates are dropped for the address that Tailscale has for it.
package mesh

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v4"

	"teamroom/room"
)

// Port is the UDP port of calls.
const Port = 47991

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
}

// Team is the team's connections, and what takes the packets that come by UDP.
type Team struct {
	Self   room.DeviceID
	Signal func(to room.DeviceID, s Signal)
	Carry  func(to room.DeviceID, packet []byte)
	Hear   func(from room.DeviceID, packet []byte)
}

// Mesh is one call's links.
type Mesh struct {
	Team
	// Problem says why there is no UDP at all, if there is none.
	Problem error
	api     *webrtc.API
	mux     ice.UDPMux

	mu    sync.Mutex
	links map[room.DeviceID]*link
}

type link struct {
	address netip.Addr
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

// New returns a mesh at this machine's tailnet address. With none, as in userspace mode, it has no UDP.
func New(team Team, address netip.Addr) *Mesh {
	m := &Mesh{Team: team, links: map[room.DeviceID]*link{}}
	if !address.IsValid() {
		m.Problem = errors.New("tailscaled runs in userspace here; with a TUN device, sound would go by UDP")
		return m
	}
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(address, Port)))
	if err != nil {
		m.Problem = fmt.Errorf("UDP port %d is taken on this machine", Port)
		return m
	}
	quiet := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}
	m.mux = webrtc.NewICEUDPMux(quiet.NewLogger(""), socket)
	settings, media := webrtc.SettingEngine{LoggerFactory: quiet}, &webrtc.MediaEngine{}
	settings.SetICEUDPMux(m.mux)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	settings.SetIPFilter(func(ip net.IP) bool { return ip.Equal(address.AsSlice()) })
	settings.SetICETimeouts(lostTime, failTime, keepAlive)
	m.Problem = media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: codec, PayloadType: 111}, webrtc.RTPCodecTypeAudio)
	m.api = webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media), webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
	return m
}

// Close ends all links.
func (m *Mesh) Close() {
	m.Keep(nil)
	if m.mux != nil {
		_ = m.mux.Close()
	}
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
		if l.address = address; l.state() == webrtc.PeerConnectionStateConnected {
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

var candidates = regexp.MustCompile(`(?m)^a=(candidate:|end-of-candidates).*\n?`)

func (l *link) take(kind webrtc.SDPType, sdp string) error {
	if err := l.conn.SetRemoteDescription(webrtc.SessionDescription{Type: kind, SDP: candidates.ReplaceAllString(sdp, "")}); err != nil {
		return err
	}
	return l.conn.AddICECandidate(webrtc.ICECandidateInit{Candidate: fmt.Sprintf("candidate:1 1 udp 2130706431 %s %d typ host", l.address, Port)})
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
			m.Hear(id, p.Payload)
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
		m.Signal(id, Signal{l.round, mine.SDP})
	}
	return err
}

// Take takes a machine's signal. One that it has no link to is passed over.
func (m *Mesh) Take(from room.DeviceID, s Signal) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch l := m.links[from]; {
	case l == nil || s.SDP == "":
	case m.Self.Compare(from) > 0:
		return m.begin(from, l, s)
	case l.conn != nil && s.Round == l.round:
		return l.take(webrtc.SDPTypeAnswer, s.SDP)
	}
	return nil
}

// Send sends a packet to every machine, and waits for none.
func (m *Mesh) Send(packet []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, l := range m.links {
		l.number++
		if l.state() != webrtc.PeerConnectionStateConnected ||
			l.track.WriteRTP(&rtp.Packet{Header: rtp.Header{Version: 2, SequenceNumber: uint16(l.number), Timestamp: l.number * (codec.ClockRate / 50)}, Payload: packet}) != nil {
			m.Carry(id, packet)
		}
	}
}

// OnTCP reports whether sound goes to a machine by TCP, once UDP has had its time.
func (m *Mesh) OnTCP(id room.DeviceID) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.links[id]
	return l != nil && l.state() != webrtc.PeerConnectionStateConnected && (m.api == nil || time.Now().After(l.due))
}
