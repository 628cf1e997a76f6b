package tailnet

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"tailscale.com/tailcfg"

	"teamroom/internal/lab/await"
)

// policy is who sees and may dial whom. The zero policy is one flat tailnet.
type policy struct {
	hidden   string
	blocked  bool
	separate bool
	shares   []share
	ipv6Only string
	// edition counts the changes. Each node is sent it as a capability, which shows when a change has arrived.
	edition int
}

// share gives one machine to all the machines of one user.
type share struct {
	machine, user string
}

// Hide takes a machine out of the others' sight, and them out of its.
func (c *Control) Hide(name string) { c.amend(func(p *policy) { p.hidden = name }) }

// Block sets a policy that allows only SSH.
func (c *Control) Block() { c.amend(func(p *policy) { p.blocked = true }) }

// Separate gives each user a tailnet of their own. Two users' machines then see each other only after Share.
func (c *Control) Separate() { c.amend(func(p *policy) { p.separate = true }) }

// Share shares a machine with a user of another tailnet. As in Tailscale, the machine is quarantined: the user's machines
// can connect to it, and it can only answer. Each side has another IPv4 address in the other's tailnet.
func (c *Control) Share(machine, user string) {
	c.amend(func(p *policy) { p.shares = append(p.shares, share{machine, user}) })
}

// RemoveIPv4 leaves a machine only its IPv6 address.
func (c *Control) RemoveIPv4(name string) { c.amend(func(p *policy) { p.ipv6Only = name }) }

// amend changes the policy, and waits until every node has the change.
func (c *Control) amend(change func(*policy)) {
	c.t.Helper()
	var marker tailcfg.NodeCapability
	c.change(func() {
		change(&c.policy)
		c.policy.edition++
		marker = c.policy.marker()
	})
	for _, client := range c.clients {
		await.That(c.t, "the tailnet's policy to arrive", func() bool {
			st, err := client.Status(c.t.Context())
			return err == nil && st.Self.HasCap(marker)
		})
	}
}

func (p *policy) marker() tailcfg.NodeCapability {
	return tailcfg.NodeCapability(fmt.Sprint("example.com/cap/policy-", p.edition))
}

func userOf(n *tailcfg.Node) string {
	user, _, _ := strings.Cut(n.Hostinfo.Hostname(), "-")
	return user
}

// apply turns one node's map of a flat tailnet into the map that the policy gives it.
func (p *policy) apply(res *tailcfg.MapResponse) {
	self := res.Node
	self.CapMap[p.marker()] = nil
	if p.blocked {
		ssh := tailcfg.NetPortRange{IP: "*", Ports: tailcfg.PortRange{First: 22, Last: 22}}
		res.PacketFilter = []tailcfg.FilterRule{{SrcIPs: []string{"*"}, DstPorts: []tailcfg.NetPortRange{ssh}}}
	}

	var visible []*tailcfg.Node
	for _, peer := range res.Peers {
		if !p.sees(self, peer) {
			res.PeersRemoved = append(res.PeersRemoved, peer.ID)
			continue
		}
		if p.areApart(self, peer) {
			p.quarantine(self, peer)
			masquerade(self, peer)
		}
		visible = append(visible, peer)
	}
	res.Peers = visible

	for _, n := range append([]*tailcfg.Node{self}, visible...) {
		if p.separate {
			n.Name = n.Hostinfo.Hostname() + "." + userOf(n) + ".example.com."
		}
		if p.ipv6Only != "" && n.Hostinfo.Hostname() == p.ipv6Only {
			n.Addresses = slices.DeleteFunc(slices.Clone(n.Addresses), func(a netip.Prefix) bool { return a.Addr().Is4() })
			n.AllowedIPs = n.Addresses
		}
	}
}

func (p *policy) areApart(a, b *tailcfg.Node) bool { return p.separate && userOf(a) != userOf(b) }

// mayDial reports whether to is shared with the user of from.
func (p *policy) mayDial(from, to *tailcfg.Node) bool {
	return slices.Contains(p.shares, share{to.Hostinfo.Hostname(), userOf(from)})
}

func (p *policy) sees(self, peer *tailcfg.Node) bool {
	if self.Hostinfo.Hostname() == p.hidden || peer.Hostinfo.Hostname() == p.hidden {
		return false
	}
	return !p.areApart(self, peer) || p.mayDial(self, peer) || p.mayDial(peer, self)
}

// quarantine marks a peer of another tailnet by the direction of the share. Shares both ways lift the quarantine.
func (p *policy) quarantine(self, peer *tailcfg.Node) {
	peer.IsJailed = !p.mayDial(peer, self)
	info := peer.Hostinfo.AsStruct()
	info.ShareeNode = !p.mayDial(self, peer)
	peer.Hostinfo = info.View()
}

// masquerade gives a peer the IPv4 address that it has in the tailnet of self, and tells self its own in the peer's.
func masquerade(self, peer *tailcfg.Node) {
	addressOf := func(n, seenBy *tailcfg.Node) netip.Addr {
		return netip.AddrFrom4([4]byte{100, 100, byte(seenBy.ID), byte(n.ID)})
	}
	peer.Addresses = []netip.Prefix{netip.PrefixFrom(addressOf(peer, self), 32), peer.Addresses[1]}
	peer.AllowedIPs = peer.Addresses
	peer.SelfNodeV4MasqAddrForThisPeer = new(addressOf(self, peer))
}
