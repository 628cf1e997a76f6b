// Package sshd serves the TUI, and nothing else, to the owner's paired devices.
//
// Tailscale says whose device a connection is from, and which. So SSH itself asks for
// no password or key, and a phone needs only the Tailscale app and any SSH client.
package sshd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/ssh"
	"charm.land/wish/v2"
	gossh "golang.org/x/crypto/ssh"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/sync/tailnet"
)

// Port is where it listens on the tailnet.
const Port = 47992

const (
	pairingTime   = 10 * time.Minute
	handshakeTime = 30 * time.Second
	// A device that does not answer within pulse has gone. Its screen would else go on marking things read.
	pulse = 10 * time.Second
	// maxSide bounds a screen, in cells.
	maxSide = 1000
)

// Device is one of the owner's that is paired, or that waits to be with a Code.
type Device struct {
	ID, Name, Login string
	Since           time.Time
	Code            string `json:"-"`
}

type state struct {
	On      bool
	Devices []Device
}

// Terminal is a session's. Sizes gives its width and height, at once and whenever they change.
type Terminal struct {
	io.ReadWriter
	Env   []string
	Sizes <-chan [2]int
}

// Server is this machine's.
type Server struct {
	// Show runs the TUI until ctx ends. The daemon sets it before the door opens.
	Show func(context.Context, Terminal) error

	door    tailnet.Door
	self    func() tailnet.Self
	keyFile string
	state   *kept.File[state]
	changed *wake.Signal

	mu      sync.Mutex
	ssh     *ssh.Server
	waiting []Device
	visits  sync.WaitGroup
}

// New returns one that keeps its files in a folder.
func New(data string, net *tailnet.Tailnet, self func() tailnet.Self, changed *wake.Signal) *Server {
	s := &Server{self: self, keyFile: filepath.Join(data, "ssh.key"), state: kept.Open[state](filepath.Join(data, "ssh.json")), changed: changed}
	s.door = tailnet.Door{Net: net, Serve: s.serve}
	return s
}

// On reports whether the owner has turned it on.
func (s *Server) On() bool { return s.state.Get().On }

// Turn turns it on or off. Off, it ends every session.
func (s *Server) Turn(on bool) error {
	defer s.changed.Fire()
	if err := s.state.Edit(func(st *state) error { st.On = on; return nil }); err != nil {
		return err
	}
	return s.Keep()
}

// Keep opens or shuts the port as it should be now, and says why it cannot.
func (s *Server) Keep() error {
	if !s.On() {
		return s.door.Keep(tailnet.Self{}, 0)
	} else if _, err := s.Fingerprint(); err != nil {
		return err
	}
	return s.door.Keep(s.self(), Port)
}

// Close shuts the port, and every connection.
func (s *Server) Close() {
	_ = s.door.Keep(tailnet.Self{}, 0)
	s.mu.Lock()
	server := s.ssh
	s.mu.Unlock()
	if server != nil {
		_ = server.Close()
	}
	s.visits.Wait()
}

// Fingerprint is that of the host's key, which it makes if need be.
func (s *Server) Fingerprint() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ssh == nil {
		server, err := wish.NewServer(wish.WithHostKeyPath(s.keyFile))
		if err != nil {
			return "", err
		}
		// With no other handler, there is no forwarding and no subsystem.
		s.ssh, server.Handler, server.ConnCallback, server.HandshakeTimeout = server, s.session, s.admit, handshakeTime
	}
	return gossh.FingerprintSHA256(s.ssh.HostSigners[0].PublicKey()), nil
}

func (s *Server) serve(ln net.Listener) { _ = s.ssh.Serve(ln) } // until the door shuts

type visitorKey struct{}

// admit lets only the owner's other devices get as far as a handshake.
func (s *Server) admit(ctx ssh.Context, conn net.Conn) net.Conn {
	asking, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	// Any user of this machine can connect as the machine itself.
	v, err := s.door.Net.Visitor(asking, conn.RemoteAddr().String())
	if self := s.self(); err != nil || v.Login != self.Login || self.Is(v) {
		return nil
	}
	ctx.SetValue(visitorKey{}, v)
	return conn
}

func (s *Server) paired(v tailnet.Visitor) bool {
	return s.On() && slices.ContainsFunc(s.state.Get().Devices, func(d Device) bool { return d.ID == v.ID && d.Login == v.Login })
}

func (s *Server) session(session ssh.Session) {
	s.visits.Add(1)
	defer s.visits.Done()
	v, _ := session.Context().Value(visitorKey{}).(tailnet.Visitor)
	pty, windows, isTerminal := session.Pty()
	var err error
	switch {
	case session.RawCommand() != "":
		err = errors.New("this port runs no command; connect without one")
	case !s.paired(v):
		err = fmt.Errorf("this device is not paired. Its code is\n\n    %s\n\nAt the machine, answer the card that has this code, or run `teamroom ssh approve` with it. Then connect again", s.ask(v))
	case !isTerminal:
		err = errors.New("the room needs a terminal; connect with ssh -t")
	default:
		err = s.show(session, v, pty, windows)
	}
	if err != nil {
		_, _ = fmt.Fprintf(ssh.NewPtyWriter(session.Stderr()), "teamroom: %v.\n", err)
		_ = session.Exit(1)
	}
}

func (s *Server) show(session ssh.Session, v tailnet.Visitor, pty ssh.Pty, windows <-chan ssh.Window) error {
	ctx, end := context.WithCancelCause(session.Context())
	defer end(nil)
	conn, _ := session.Context().Value(ssh.ContextKeyConn).(*gossh.ServerConn)
	go func() {
		if s.changed.Until(ctx, func() (bool, error) { return !s.paired(v), nil }) == nil {
			end(errors.New("this device is no longer let in"))
			time.AfterFunc(time.Second, func() { _ = conn.Close() })
		}
	}()
	go func() {
		for wake.Sleep(ctx, pulse) {
			gone := time.AfterFunc(pulse, func() { _ = conn.Close() })
			_, _, _ = conn.SendRequest("keepalive@openssh.com", true, nil)
			gone.Stop()
		}
	}()
	sizes := make(chan [2]int)
	go func() {
		defer end(nil)
		defer close(sizes)
		for w := range windows {
			select {
			case sizes <- [2]int{min(w.Width, maxSide), min(w.Height, maxSide)}:
			case <-ctx.Done():
			}
		}
	}()
	err := s.Show(ctx, Terminal{session, append(session.Environ(), "TERM="+pty.Term, "SSH_CONNECTION="+v.Name), sizes})
	return cmp.Or(context.Cause(ctx), err)
}

// ask returns a device's code, which stays the same while it waits.
func (s *Server) ask(v tailnet.Visitor) string {
	s.Waiting()
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.waiting, func(d Device) bool { return d.ID == v.ID })
	if i < 0 {
		n, _ := rand.Int(rand.Reader, big.NewInt(1e6))
		i, s.waiting = len(s.waiting), append(s.waiting, Device{v.ID, v.Name, v.Login, time.Now(), fmt.Sprintf("%06d", n)})
		s.changed.Fire()
	}
	return s.waiting[i].Code
}

// Waiting lists the devices that have been given a code.
func (s *Server) Waiting() []Device {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(d Device) bool { return time.Since(d.Since) > pairingTime || !s.On() })
	return slices.Clone(s.waiting)
}

// Devices lists those that are paired, and then those that wait.
func (s *Server) Devices() []Device { return slices.Concat(s.state.Get().Devices, s.Waiting()) }

func (s *Server) forget(id string) {
	defer s.changed.Fire()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(d Device) bool { return d.ID == id })
}

// Approve pairs the device that shows a code.
func (s *Server) Approve(code string) (Device, error) {
	for _, d := range s.Waiting() {
		if d.Code == strings.NewReplacer(" ", "", "-", "").Replace(code) {
			defer s.forget(d.ID)
			d.Code, d.Since = "", time.Now()
			return d, s.state.Edit(func(st *state) error { st.Devices = append(st.Devices, d); return nil })
		}
	}
	return Device{}, errors.New("no device waits with that code; connect from it again, and give the code that it shows")
}

// Revoke ends a device's pairing or its wait, and its sessions.
func (s *Server) Revoke(name string) (Device, error) {
	for _, d := range s.Devices() {
		if room.SameName(name, d.Name) || name == d.ID {
			defer s.forget(d.ID)
			return d, s.state.Edit(func(st *state) error {
				st.Devices = slices.DeleteFunc(st.Devices, func(other Device) bool { return other.ID == d.ID })
				return nil
			})
		}
	}
	return Device{}, fmt.Errorf("there is no device %.40q; `teamroom ssh list` shows them", name)
}

// Cards returns one for each device that waits.
func (s *Server) Cards() (cards []room.Card) {
	for _, d := range s.Waiting() {
		cards = append(cards, room.Card{
			ID: "pair " + d.ID, Waiting: true, Title: "Pair " + d.Name + "?", Body: "Its code: " + d.Code,
			Note:    "Only if it shows this code. Whoever has that device can then read, write and approve as you.",
			Actions: []room.Action{{Label: "Pair it", Command: "ssh approve", Args: []string{d.Code}}, {Label: "Do not", Command: "ssh revoke", Args: []string{d.ID}, Declines: true}},
		})
	}
	return cards
}
