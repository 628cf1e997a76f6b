// Package tailnet makes sealed tailnets for tests: of nodes in the test's own
// process, or of real tailscaled hosts in network namespaces. No packet leaves
// loopback or those namespaces. A machine called "rin" or "rin-laptop" has the
// login rin@example.com, and one called "tagged" has none.
package tailnet

import (
	"context"
	"hash/crc32"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"tailscale.com/client/local"
	"tailscale.com/derp/derpserver"
	"tailscale.com/ipn"
	"tailscale.com/net/stunserver"
	"tailscale.com/tailcfg"
	"tailscale.com/tstest/integration/testcontrol"
	"tailscale.com/types/key"
	"tailscale.com/types/logger"

	"teamroom/internal/lab/await"
)

// Control is Tailscale's test control server, with chosen logins, peers that
// show as online, and a policy that a test can change.
type Control struct {
	t      testing.TB
	server *testcontrol.Server
	// clients has one for each node.
	clients []*local.Client

	mu      sync.Mutex
	polls   map[key.NodePublic]int
	changed chan struct{} // closed and replaced at every change
	policy  policy
}

// startControl serves control, DERP and STUN on one address. Its
// sockets are opened by the calling thread.
func startControl(t testing.TB, ip string) (*Control, error) {
	stun := stunserver.New(t.Context())
	if err := stun.Listen(ip + ":0"); err != nil {
		return nil, err
	}
	go func() { _ = stun.Serve() }()
	relay := derpserver.New(key.NewNode(), logger.Discard)
	derp, err := serverOn(t, ip, derpserver.Handler(relay))
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = relay.Close() })
	derp.StartTLS()

	c := &Control{t: t, polls: map[key.NodePublic]int{}, changed: make(chan struct{})}
	c.server = &testcontrol.Server{}
	server, err := serverOn(t, ip, c.server)
	if err != nil {
		return nil, err
	}
	*c.server = testcontrol.Server{
		Logf: logger.Discard, ExplicitBaseURL: "http://" + server.Listener.Addr().String(), AltMapStream: c.serveMap,
		DERPMap: &tailcfg.DERPMap{Regions: map[int]*tailcfg.DERPRegion{1: {
			RegionID: 1, RegionCode: "lab", Nodes: []*tailcfg.DERPNode{{
				Name: "1a", RegionID: 1, HostName: ip, IPv4: ip, IPv6: "none", InsecureForTests: true,
				DERPPort: portOf(derp.Listener.Addr()), STUNPort: portOf(stun.LocalAddr()),
			}},
		}}},
	}
	server.Start()
	return c, nil
}

func portOf(a net.Addr) int { return int(netip.MustParseAddrPort(a.String()).Port()) }

func serverOn(t testing.TB, ip string, h http.Handler) (*httptest.Server, error) {
	ln, err := net.Listen("tcp", ip+":0")
	if err != nil {
		return nil, err
	}
	server := &httptest.Server{Listener: ln, Config: &http.Server{Handler: h, ErrorLog: logger.StdLogger(logger.Discard)}}
	t.Cleanup(func() { _ = server.Config.Close() })
	return server, nil
}

func (c *Control) change(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Control) serveMap(ctx context.Context, w testcontrol.MapStreamWriter, req *tailcfg.MapRequest) {
	if !req.Stream { // a node reports its endpoints
		c.change(func() {
			if n := c.server.Node(req.NodeKey); n != nil && req.Hostinfo != nil {
				n.Endpoints, n.DiscoKey, n.Hostinfo, n.HomeDERP = req.Endpoints, req.DiscoKey, req.Hostinfo.View(), 1
				c.server.UpdateNode(n)
			}
		})
		return
	}
	c.change(func() { c.polls[req.NodeKey]++ })
	defer c.change(func() { c.polls[req.NodeKey]-- })
	for {
		res, changed := c.netmap(req)
		if res == nil || w.SendMapMessage(res) != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(50 * time.Second): // sending it again keeps the poll alive
		}
	}
}

func (c *Control) netmap(req *tailcfg.MapRequest) (*tailcfg.MapResponse, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	res, _ := c.server.MapResponse(req)
	if res == nil {
		return nil, nil
	}
	res.Domain, res.ControlTime, res.UserProfiles = "example.com", nil, nil
	res.Node.CapMap = tailcfg.NodeCapMap{tailcfg.NodeAttrDisableCaptivePortalDetection: nil}
	c.policy.apply(res)
	for _, n := range append([]*tailcfg.Node{res.Node}, res.Peers...) {
		user := userOf(n)
		if user == "tagged" {
			n.Tags = []string{"tag:ci"}
		}
		n.User, n.Online = tailcfg.UserID(crc32.ChecksumIEEE([]byte(user))), new(c.polls[n.Key] > 0)
		res.UserProfiles = append(res.UserProfiles, tailcfg.UserProfile{ID: n.User, LoginName: user + "@example.com", DisplayName: user})
	}
	return res, c.changed
}

// SetShields has a node refuse every connection, as `tailscale set --shields-up` does, or take them again.
func SetShields(t testing.TB, client *local.Client, up bool) {
	t.Helper()
	if _, err := client.EditPrefs(t.Context(), &ipn.MaskedPrefs{Prefs: ipn.Prefs{ShieldsUp: up}, ShieldsUpSet: true}); err != nil {
		t.Fatal(err)
	}
}

// awaitPeers returns once a node runs and can address so many others.
func awaitPeers(t testing.TB, client *local.Client, peers int) {
	t.Helper()
	await.That(t, "the tailnet to form", func() bool {
		st, err := client.Status(t.Context())
		if err != nil || st.BackendState != "Running" || st.Self.Relay == "" {
			return false
		}
		seen := 0
		for _, p := range st.Peer {
			if p.Online && p.Relay != "" {
				seen++
			}
		}
		return seen >= peers
	})
}
