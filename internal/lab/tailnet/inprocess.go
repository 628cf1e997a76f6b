package tailnet

import (
	"net"
	"sync"
	"testing"

	"tailscale.com/envknob"
	"tailscale.com/net/netns"
	"tailscale.com/tsnet"
	"tailscale.com/types/logger"

	"teamroom/sync/tailnet"
)

// seal keeps tsnet's packets off the gateway and the LAN.
var seal = sync.OnceFunc(func() {
	envknob.Setenv("TS_DISABLE_PORTMAPPER", "1")
	envknob.Setenv("TS_DEBUG_OMIT_LOCAL_ADDRS", "1")
	envknob.Setenv("TS_NO_LOGS_NO_SUPPORT", "true")
	netns.SetEnabled(false)
})

// InProcess returns a tailnet with a node for each name. It needs no root.
func InProcess(t testing.TB, names ...string) []*tailnet.Tailnet {
	t.Helper()
	_, nodes := Controlled(t, names...)
	return nodes
}

// Controlled is InProcess with the tailnet's control server.
func Controlled(t testing.TB, names ...string) (*Control, []*tailnet.Tailnet) {
	t.Helper()
	seal()
	control, err := startControl(t, "127.0.0.1")
	if err != nil {
		t.Fatal(err)
	}
	nodes := make([]*tailnet.Tailnet, len(names))
	for i, name := range names {
		node := &tsnet.Server{Dir: t.TempDir(), Hostname: name, ControlURL: control.server.BaseURL(), UserLogf: logger.Discard}
		if _, err := node.Up(t.Context()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = node.Close() })
		client, err := node.LocalClient()
		if err != nil {
			t.Fatal(err)
		}
		control.clients = append(control.clients, client)
		bind := func(network, address string) (net.Listener, error) {
			_, port, _ := net.SplitHostPort(address)
			return node.Listen(network, ":"+port)
		}
		nodes[i] = &tailnet.Tailnet{Client: client, Bind: bind, Signs: func() string { return "" }}
	}
	for _, node := range nodes {
		awaitPeers(t, node.Client, len(names)-1)
	}
	return control, nodes
}
