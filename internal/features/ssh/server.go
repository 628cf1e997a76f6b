// Package ssh serves the TUI, and nothing else, to the owner's paired devices.
//
// Tailscale says whose device a connection is from, and which. So SSH itself asks for no password or key, and a phone
// needs only the Tailscale app and any SSH client. A device that is not paired is shown a code, which the owner approves
// at the machine (pairing.go). One Server has the port for all the machine's teams.
package ssh

import (
	"context"
	"io"
	"net"
	"path/filepath"
	"sync"
	"time"

	charmssh "charm.land/ssh"
	"charm.land/wish/v2"
	gossh "golang.org/x/crypto/ssh"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/wake"
	"teamroom/sync/tailnet"
)

// Port is where the server listens on the tailnet.
const Port = 47992

const (
	handshakeTime = 30 * time.Second
	// retryEvery is how often a port that was taken is tried again.
	retryEvery = 5 * time.Second
)

// Terminal is that of a session. Sizes gives its width and height, at once and whenever they change.
type Terminal struct {
	io.ReadWriter
	Env   []string
	Sizes <-chan [2]int
}

// Config is what a Server needs of the machine.
type Config struct {
	// Data is the folder for the host's key and the list of devices.
	Data    string
	Tailnet *tailnet.Tailnet
	// Self returns this machine's place on the tailnet, as it was last seen.
	Self    func() tailnet.Self
	Changed *wake.Signal
	// RunTUI runs the TUI on a terminal until ctx ends.
	RunTUI func(context.Context, Terminal) error
}

// Server is the machine's SSH port.
type Server struct {
	config  Config
	port    tailnet.Door
	pairing *pairing

	mu sync.Mutex
	// protocol is nil until the host's key is first needed.
	protocol *charmssh.Server
	sessions sync.WaitGroup
}

// NewServer returns a server that does not listen yet.
func NewServer(config Config) *Server {
	saved := kept.Open[state](filepath.Join(config.Data, "ssh.json"))
	s := &Server{config: config, pairing: &pairing{saved: saved, changed: config.Changed}}
	s.port = tailnet.Door{Net: config.Tailnet, Serve: s.serve}
	return s
}

// Run keeps the port as the owner has set it until ctx ends. Then it closes the port, and every connection.
func (s *Server) Run(ctx context.Context) error {
	s.config.Changed.Repeat(ctx, retryEvery, func() { _ = s.openOrClose() }) // `status` reports the error
	_ = s.closePort()                                                        // only opening can fail

	s.mu.Lock()
	protocol := s.protocol
	s.mu.Unlock()
	if protocol != nil {
		_ = protocol.Close() // its listener is closed already
	}
	s.sessions.Wait()
	return nil
}

// turn turns the port on or off. Off, it ends every session.
func (s *Server) turn(on bool) error {
	defer s.config.Changed.Fire()
	if err := s.pairing.setOn(on); err != nil {
		return err
	}
	return s.openOrClose()
}

// openOrClose brings the port in line with the owner's setting, and says why it cannot.
func (s *Server) openOrClose() error {
	if !s.pairing.isOn() {
		return s.closePort()
	}
	if _, err := s.fingerprint(); err != nil {
		return err
	}
	return s.port.Keep(s.config.Self(), Port)
}

func (s *Server) closePort() error { return s.port.Keep(tailnet.Self{}, 0) }

// fingerprint returns that of the host's key, which it makes if there is none.
func (s *Server) fingerprint() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.protocol == nil {
		protocol, err := wish.NewServer(wish.WithHostKeyPath(filepath.Join(s.config.Data, "ssh.key")))
		if err != nil {
			return "", err
		}
		// With no other handler, there is no forwarding and no subsystem.
		protocol.Handler = s.handleSession
		protocol.ConnCallback = s.admit
		protocol.HandshakeTimeout = handshakeTime
		s.protocol = protocol
	}
	return gossh.FingerprintSHA256(s.protocol.HostSigners[0].PublicKey()), nil
}

func (s *Server) serve(listener net.Listener) {
	_ = s.protocol.Serve(listener) // it fails once the port is closed
}
