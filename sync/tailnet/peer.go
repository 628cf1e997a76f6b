package tailnet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"

	"teamroom/room"
)

// The pages of Tailscale's admin console on which a machine is shared, and a user is invited.
const (
	MachinesPage = "login.tailscale.com/admin/machines"
	UsersPage    = "login.tailscale.com/admin/users"
)

// Why a peer cannot be dialled.
var (
	ErrUnseen = errors.New("their machine is not in your tailnet")
	// ErrQuarantined is about a peer that this machine is shared with, and that is not shared in return.
	ErrQuarantined = errors.New("only their side can dial, as this machine is shared with them and theirs is not shared back")
	ErrNoFamily    = errors.New("one of the two machines has only IPv4 on the tailnet, and the other only IPv6")
	ErrAsleep      = errors.New("their machine is off, asleep or disconnected from Tailscale")
	ErrIdle        = errors.New("teamroom is not running there; they can start it with `teamroom status`")
	ErrSilent      = errors.New("their machine does not answer")
)

// BlockedError is the port of a machine that is silent, though Tailscale itself reaches it.
type BlockedError uint16

func (e BlockedError) Error() string {
	return fmt.Sprintf("Tailscale reaches their machine, but port %d is blocked; `teamroom doctor` there tells if its shields are up; "+
		"otherwise allow tcp:%[1]d between the team's machines in the tailnet's policy (login.tailscale.com/admin/acls) and its firewall",
		uint16(e))
}

// Peer is another machine, as this one's Tailscale has it.
type Peer struct {
	// IP may differ from the address that the machine has in its own tailnet.
	IP     netip.Addr
	Online bool
	// SharedIn says that it is of another tailnet, and Sharee that it is listed only because this machine is shared with its user.
	SharedIn, Sharee bool
}

// Find returns a peer that Tailscale lists. Any other address would be dialled outside the tailnet.
// The login is that of its owner, or "" if that is not known.
func (t *Tailnet) Find(ctx context.Context, to room.Address, login string) (Peer, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	st, err := t.status(ctx)
	if err != nil {
		return Peer{}, err
	}
	return findPeer(st, to, login)
}

func findPeer(st *ipnstate.Status, to room.Address, login string) (Peer, error) {
	var found *ipnstate.PeerStatus
	for _, p := range st.Peer {
		if addressOf(p).Node == to.Node {
			found = p
			break
		}
		// An address from another tailnet may be anyone's in this one.
		if slices.Contains(p.TailscaleIPs, to.IP) && (login == "" || st.User[p.UserID].LoginName == login) {
			found = p
		}
	}
	if found == nil || st.Self == nil {
		return Peer{}, ErrUnseen
	}
	for _, ip := range found.TailscaleIPs {
		if slices.ContainsFunc(st.TailscaleIPs, func(mine netip.Addr) bool { return mine.Is4() == ip.Is4() }) {
			return Peer{IP: ip, Online: found.Online, SharedIn: domainOf(found) != domainOf(st.Self), Sharee: found.ShareeNode}, nil
		}
	}
	return Peer{}, ErrNoFamily
}

// domainOf is that of a machine's own tailnet, which it keeps where it is shared.
func domainOf(p *ipnstate.PeerStatus) string {
	_, domain, _ := strings.Cut(p.DNSName, ".")
	return domain
}

// Dial connects to a port of a peer from Find, and returns the login that owns the peer.
func (t *Tailnet) Dial(ctx context.Context, peer Peer, port uint16) (conn net.Conn, login string, err error) {
	conn, err = t.Client.UserDial(ctx, "tcp", peer.IP.String(), port)
	if err != nil {
		return nil, "", explainDial(err, peer, port)
	}
	login, err = t.WhoIs(ctx, netip.AddrPortFrom(peer.IP, port).String())
	if err != nil {
		_ = conn.Close()
		return nil, "", err
	}
	return conn, login, nil
}

func explainDial(failure error, peer Peer, port uint16) error {
	switch {
	case IsAbsent(failure):
		return ErrNoAnswer // the node's own look at Tailscale names the cause
	case peer.Sharee:
		return ErrQuarantined
	case strings.Contains(failure.Error(), "refused"): // tailscaled passes the cause on as text
		return ErrIdle
	case !peer.Online:
		return ErrAsleep
	}
	return fmt.Errorf("%w; it must be awake, and the tailnet's policy must allow TCP %d", ErrSilent, port)
}

// WhySilent tells a blocked port from a machine that is gone. Tailscale's own
// ping is answered whatever the policy.
func (t *Tailnet) WhySilent(ctx context.Context, to room.Address, login string) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	peer, err := t.Find(ctx, to, login)
	if err != nil {
		return err
	}
	if pong, err := t.Client.Ping(ctx, peer.IP, tailcfg.PingDisco); err == nil && pong.Err == "" {
		return BlockedError(PortOf(to))
	}
	return ErrAsleep
}
