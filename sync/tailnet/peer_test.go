package tailnet

import (
	"errors"
	"net/netip"
	"testing"

	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"
	"tailscale.com/types/key"

	"teamroom/room"
)

func TestWhichAddressAPeerIsDialledAt(t *testing.T) {
	v4, v6 := netip.MustParseAddr("100.64.0.2"), netip.MustParseAddr("fd7a:115c:a1e0::2")
	sam := &ipnstate.PeerStatus{ID: "sam", UserID: 2, DNSName: "desk.other.ts.net.", TailscaleIPs: []netip.Addr{v4, v6}}
	st := &ipnstate.Status{
		Self: &ipnstate.PeerStatus{DNSName: "laptop.mine.ts.net."}, TailscaleIPs: []netip.Addr{v4.Prev(), v6.Prev()},
		Peer: map[key.NodePublic]*ipnstate.PeerStatus{{}: sam}, User: map[tailcfg.UserID]tailcfg.UserProfile{2: {LoginName: "sam"}},
	}
	atHome := room.Address{IP: netip.MustParseAddr("100.99.0.1"), Node: addressOf(sam).Node}
	if peer, err := findPeer(st, atHome, "sam"); err != nil || peer.IP != v4 || !peer.SharedIn {
		t.Errorf("a shared machine with another address here: %+v, %v", peer, err)
	}
	if peer, err := findPeer(st, room.Address{IP: v4, Node: 9}, "theo"); !errors.Is(err, ErrUnseen) {
		t.Errorf("an unshared machine whose address is sam's here: %+v, %v", peer, err)
	}
	st.TailscaleIPs = st.TailscaleIPs[1:]
	if peer, err := findPeer(st, atHome, "sam"); err != nil || peer.IP != v6 {
		t.Errorf("from a machine with only IPv6: %+v, %v", peer, err)
	}
	sam.TailscaleIPs = sam.TailscaleIPs[:1]
	if peer, err := findPeer(st, atHome, "sam"); !errors.Is(err, ErrNoFamily) {
		t.Errorf("from that to one with only IPv4: %+v, %v", peer, err)
	}
}
