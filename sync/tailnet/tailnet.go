// Package tailnet is teamroom's use of the local tailscaled: who this machine
// is, who is at the other end of a connection, and how to listen and dial in
// both TUN and userspace mode.
package tailnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"tailscale.com/client/local"
	"tailscale.com/ipn"
	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"

	"teamroom/room"
)

// Port is the TCP port that a daemon listens on, unless it is taken. v0.1.0 knows no other.
const Port = 47990

// SparePorts is the rest of Ports, as a tailnet's policy writes a range.
const SparePorts = "47970-47972"

// Ports is all that a daemon may listen on, in order. They are few and fixed, so that a policy can allow them and a peer can try them.
var Ports = []uint16{Port, 47970, 47971, 47972}

// PortOf returns the port at an address.
func PortOf(address room.Address) uint16 { return cmp.Or(address.Port, Port) }

// WithPort returns an address at a port. The usual port is left out, so that the address is written as v0.1.0 writes it.
func WithPort(address room.Address, port uint16) room.Address {
	address.Port = port
	if port == Port {
		address.Port = 0
	}
	return address
}

// askTimeout bounds a question to tailscaled, which may hang while it starts.
const askTimeout = 2 * time.Second

// Why this machine is not on a tailnet, besides an AbsentError. Each says what to do.
var (
	// ErrNoAnswer says only that tailscaled was slow or failed. The machine may well be on the tailnet.
	ErrNoAnswer  = errors.New("Tailscale does not answer; teamroom keeps asking, and `tailscale status` may say why") //nolint:staticcheck // a name
	ErrLoggedOut = errors.New("this machine is logged out of Tailscale; run `tailscale login`")
	ErrStopped   = errors.New("this machine is disconnected from Tailscale; run `tailscale up`")
	ErrTagged    = errors.New("this Tailscale machine is tagged, so it has no person's login; log it in as yourself with `tailscale login`")
)

// ErrShieldsUp is the state of a machine that can dial, but refuses every connection.
var ErrShieldsUp = errors.New("this machine has Tailscale's shields up, so nobody can connect to it; " +
	"run `tailscale set --shields-up=false`, or allow incoming connections in the app's settings")

// ErrTaken is about a port that another program has.
var ErrTaken = errors.New("is taken")

// Tailnet is the way to one tailscaled.
type Tailnet struct {
	Client *local.Client
	// Bind opens a listener, as net.Listen does.
	Bind func(network, address string) (net.Listener, error)
	// Signs returns a text that changes when an absent Tailscale starts, at next to no cost.
	Signs func() string
}

// Self is this machine on the tailnet.
type Self struct {
	Login   string
	Name    string
	Address room.Address
	// SecondIP is its IPv6 address, if the first is IPv4.
	SecondIP netip.Addr
	TUN      bool
}

// ListenIPs returns the addresses at which peers' connections arrive. In userspace mode those
// of the tailnet cannot be bound, and tailscaled forwards to loopback.
func (s Self) ListenIPs() []netip.Addr {
	switch {
	case !s.TUN:
		return []netip.Addr{loopback}
	case s.SecondIP.IsValid():
		return []netip.Addr{s.Address.IP, s.SecondIP}
	}
	return []netip.Addr{s.Address.IP}
}

// Self asks who this machine is.
func (t *Tailnet) Self(ctx context.Context) (Self, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	st, err := t.status(ctx)
	switch {
	case err != nil:
		return Self{}, err
	case st.BackendState == ipn.NeedsLogin.String():
		return Self{}, ErrLoggedOut
	case st.BackendState == ipn.NeedsMachineAuth.String():
		return Self{}, errors.New("this machine awaits approval in the tailnet; ask its admin")
	case st.BackendState != ipn.Running.String() || st.Self == nil || len(st.TailscaleIPs) == 0:
		return Self{}, ErrStopped
	case st.Self.IsTagged():
		return Self{}, ErrTagged
	}
	self := Self{Login: st.User[st.Self.UserID].LoginName, Name: nameOf(st.Self), Address: addressOf(st.Self), TUN: st.TUN}
	if len(st.TailscaleIPs) > 1 {
		self.SecondIP = st.TailscaleIPs[1]
	}
	return self, nil
}

// status fails with an AbsentError or with ErrNoAnswer. It always asks for the peers, as
// without them an older tailscaled leaves out this machine's own login too.
func (t *Tailnet) status(ctx context.Context) (*ipnstate.Status, error) {
	st, err := t.Client.Status(ctx)
	if err == nil {
		return st, nil
	}
	if absent, isAbsent := errors.AsType[AbsentError](err); isAbsent {
		return nil, absent
	}
	if local.IsAccessDeniedError(err) {
		return nil, ErrDenied
	}
	return nil, ErrNoAnswer
}

// HasShieldsUp reports whether this machine is known to refuse every connection. Only its own preferences show that.
func (t *Tailnet) HasShieldsUp(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	prefs, err := t.Client.GetPrefs(ctx)
	return err == nil && prefs.ShieldsUp
}

// nameOf is the machine's name in the tailnet, which no other there has.
func nameOf(p *ipnstate.PeerStatus) string {
	name, _, _ := strings.Cut(cmp.Or(p.DNSName, p.HostName), ".")
	return name
}

func addressOf(p *ipnstate.PeerStatus) room.Address {
	a := room.Address{Node: crc32.ChecksumIEEE([]byte(p.ID))}
	if len(p.TailscaleIPs) > 0 {
		a.IP = p.TailscaleIPs[0]
	}
	return a
}

// Watch calls changed whenever Self may have, and returned when a peer comes
// online, until tailscaled goes away.
func (t *Tailnet) Watch(ctx context.Context, changed, returned func()) {
	w, err := t.Client.WatchIPNBus(ctx, ipn.NotifyInitialState|ipn.NotifyPeerPatches)
	if err != nil {
		return
	}
	defer w.Close()
	for {
		n, err := w.Next()
		if err != nil {
			return
		}
		if n.State != nil || n.SelfChange != nil {
			changed()
		}
		if len(n.PeersChanged) > 0 || slices.ContainsFunc(n.PeerChangedPatch, func(p *tailcfg.PeerChange) bool { return p.Online != nil && *p.Online }) {
			returned()
		}
	}
}

// Listen opens a port to the tailnet alone, at this machine's first address.
func (t *Tailnet) Listen(self Self, port uint16) (net.Listener, error) {
	return t.ListenAt(self.ListenIPs()[0], port)
}

// ListenAt opens a port at one of the ListenIPs.
func (t *Tailnet) ListenAt(ip netip.Addr, port uint16) (net.Listener, error) {
	ln, err := t.Bind("tcp", netip.AddrPortFrom(ip, port).String())
	return ln, taken(port, err)
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func taken(port uint16, err error) error {
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d %w, so nobody can connect to you; stop the program that has it (`lsof -i :%[1]d`)", port, ErrTaken)
	}
	return err
}

// Visitor is the machine at the other end of a connection.
type Visitor struct {
	Login string
	// ID stays the same when it is renamed, or gets another address.
	ID, Name string
}

// Visitor returns that of a connection. Any local user passes as this machine's owner, so it is never enough alone.
func (t *Tailnet) Visitor(ctx context.Context, remote string) (Visitor, error) {
	who, err := t.Client.WhoIsProto(ctx, "tcp", remote)
	switch {
	case errors.Is(err, local.ErrPeerNotFound):
		return Visitor{}, errors.New("the connection is not from the tailnet")
	case err != nil:
		return Visitor{}, ErrNoAnswer
	case who.Node.IsTagged():
		return Visitor{}, errors.New("a tagged Tailscale machine has no person's login")
	}
	name, _, _ := strings.Cut(cmp.Or(who.Node.Name, who.Node.Hostinfo.Hostname()), ".")
	return Visitor{Login: who.UserProfile.LoginName, ID: string(who.Node.StableID), Name: name}, nil
}

// WhoIs returns the login of a connection's Visitor.
func (t *Tailnet) WhoIs(ctx context.Context, remote string) (string, error) {
	v, err := t.Visitor(ctx, remote)
	return v.Login, err
}

// Is reports whether a visitor is this machine itself.
func (s Self) Is(v Visitor) bool { return s.Address.Node == crc32.ChecksumIEEE([]byte(v.ID)) }
