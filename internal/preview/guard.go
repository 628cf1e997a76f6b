package preview

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

// ErrForbidden is an address that a teammate's link must not make this machine visit.
var ErrForbidden = errors.New("the address is not a public one")

// notPublic is what netip does not itself know to be local: the tailnet's range,
// those kept for networks' own use, and those that wrap an IPv4 address.
var notPublic = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10",
}

func public(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(notPublic, func(p string) bool { return netip.MustParsePrefix(p).Contains(ip) })
}

// Network is how names are looked up and addresses dialled.
type Network struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// System is this machine's own network.
func System() Network { return Network{net.DefaultResolver.LookupNetIP, (&net.Dialer{}).DialContext} }

// dial checks the very address that it dials, so a name cannot change its
// answer in between. Each redirect comes through here too.
func (n Network) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ips, err := n.Lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(ips) == 0 || slices.ContainsFunc(ips, func(ip netip.Addr) bool { return !public(ip) }) {
		return nil, ErrForbidden
	}
	for _, ip := range ips {
		if conn, err = n.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

// client uses no proxy, which would dial addresses unchecked.
func (n Network) client() *http.Client {
	return &http.Client{
		Timeout:   15 * time.Second,
		Transport: &http.Transport{DialContext: n.dial, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
	}
}
