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
	"tailscale.com/paths"
	"tailscale.com/safesocket"
	"tailscale.com/tailcfg"

	"teamroom/room"
)

// Port is the TCP port that every daemon listens on.
const Port = 47990

// askTimeout bounds a question to tailscaled, which may hang while it starts.
const askTimeout = 2 * time.Second

// Why this machine is not on a tailnet. Each says what to do.
var (
	ErrAbsent = errors.New("no Tailscale is running here; to reach other people, install it (tailscale.com/download) and run `tailscale up`")
	// ErrNoAnswer says only that tailscaled was slow or failed. The machine may well be on the tailnet.
	ErrNoAnswer  = errors.New("Tailscale does not answer; teamroom keeps asking, and `tailscale status` may say why") //nolint:staticcheck // a name
	ErrLoggedOut = errors.New("this machine is logged out of Tailscale; run `tailscale login`")
	ErrStopped   = errors.New("this machine is disconnected from Tailscale; run `tailscale up`")
	ErrTagged    = errors.New("this Tailscale machine is tagged, so it has no person's login; log it in as yourself with `tailscale login`")
)

// Why a peer cannot be dialled.
var (
	ErrUnseen = errors.New("their machine is not in your tailnet; they can share it with you at login.tailscale.com/admin/machines")
	ErrAsleep = errors.New("their machine is off, asleep or disconnected from Tailscale")
	ErrIdle   = errors.New("teamroom is not running there; they can start it with `teamroom status`")
	ErrSilent = fmt.Errorf("their machine does not answer; it must be awake, and the tailnet's policy must allow TCP %d", Port)
	// ErrBlocked is an ErrSilent from a machine that Tailscale itself can reach.
	ErrBlocked = fmt.Errorf("Tailscale reaches their machine, but port %d is blocked; allow tcp:%[1]d between the team's machines "+ //nolint:staticcheck // a name
		"in the tailnet's policy (login.tailscale.com/admin/acls), and check their firewall and `tailscale set --shields-up=false`", Port)
)

// Tailnet is the way to one tailscaled.
type Tailnet struct {
	Client *local.Client
	// Bind opens a listener, as net.Listen does.
	Bind func(network, address string) (net.Listener, error)
}

// Local returns the machine's tailscaled, at socket or else the usual place.
func Local(socket string) *Tailnet {
	// The client's own dialler waits two seconds for a tailscaled that is not there.
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		var d net.Dialer
		if socket == "" {
			if port, _, err := safesocket.LocalTCPPortAndToken(); err == nil { // the Mac app
				return d.DialContext(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
			}
		}
		return d.DialContext(ctx, "unix", cmp.Or(socket, paths.DefaultTailscaledSocket()))
	}
	return &Tailnet{Client: &local.Client{Dial: dial, OmitAuth: socket != ""}, Bind: net.Listen}
}

// Self is this machine on the tailnet.
type Self struct {
	Login   string
	Name    string
	Address room.Address
	TUN     bool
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
	return Self{Login: st.User[st.Self.UserID].LoginName, Name: nameOf(st.Self), Address: addressOf(st.Self), TUN: st.TUN}, nil
}

// status fails with ErrAbsent if nothing listens where tailscaled should, and otherwise with ErrNoAnswer.
func (t *Tailnet) status(ctx context.Context) (*ipnstate.Status, error) {
	st, err := t.Client.Status(ctx)
	if err == nil {
		return st, nil
	}
	failure, ok := errors.AsType[*net.OpError](err)
	if ok && failure.Op == "dial" && !failure.Timeout() && !errors.Is(err, syscall.EAGAIN) { // EAGAIN is a full backlog
		return nil, ErrAbsent
	}
	return nil, ErrNoAnswer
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

// Listen opens a port to the tailnet alone. In userspace mode the tailnet
// address cannot be bound, and tailscaled forwards to loopback.
func (t *Tailnet) Listen(self Self, port uint16) (net.Listener, error) {
	ip := self.Address.IP
	if !self.TUN {
		ip = loopback
	}
	ln, err := t.Bind("tcp", netip.AddrPortFrom(ip, port).String())
	return ln, taken(port, err)
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func taken(port uint16, err error) error {
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d is taken, so nobody can connect to you; stop the program that has it (`lsof -i :%[1]d`)", port)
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

// Find returns a peer as Tailscale lists it. Any other address would be dialled
// outside the tailnet.
func (t *Tailnet) Find(ctx context.Context, to room.Address) (ip netip.Addr, online bool, err error) {
	st, err := t.status(ctx)
	if err != nil {
		return ip, false, err
	}
	for _, p := range st.Peer {
		if a := addressOf(p); a.Node == to.Node || a.IP == to.IP && !ip.IsValid() {
			ip, online = a.IP, p.Online
		}
	}
	if !ip.IsValid() {
		return ip, false, ErrUnseen
	}
	return ip, online, nil
}

// Dial connects to a peer's port, and returns the login that owns the peer.
func (t *Tailnet) Dial(ctx context.Context, to room.Address) (conn net.Conn, login string, err error) {
	ip, online, err := t.Find(ctx, to)
	if err != nil {
		return nil, "", err
	}
	if login, err = t.WhoIs(ctx, netip.AddrPortFrom(ip, Port).String()); err != nil {
		return nil, "", err
	}
	conn, err = t.Client.UserDial(ctx, "tcp", ip.String(), Port)
	switch {
	case err == nil:
		return conn, login, nil
	case strings.Contains(err.Error(), "refused"): // tailscaled passes the cause on as text
		return nil, "", ErrIdle
	case !online:
		return nil, "", ErrAsleep
	}
	return nil, "", ErrSilent
}

// WhySilent tells a blocked port from a machine that is gone. Tailscale's own
// ping is answered whatever the policy.
func (t *Tailnet) WhySilent(ctx context.Context, to room.Address) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	ip, _, err := t.Find(ctx, to)
	if err != nil {
		return err
	}
	if pong, err := t.Client.Ping(ctx, ip, tailcfg.PingDisco); err == nil && pong.Err == "" {
		return ErrBlocked
	}
	return ErrAsleep
}

// Is reports whether a visitor is this machine itself.
func (s Self) Is(v Visitor) bool { return s.Address.Node == crc32.ChecksumIEEE([]byte(v.ID)) }
