package preview

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"teamroom/internal/base/netaddr"
)

// ErrForbidden is an address that a teammate's link must not make this machine visit.
var ErrForbidden = errors.New("the address is not a public one")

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
	if len(ips) == 0 || slices.ContainsFunc(ips, func(ip netip.Addr) bool { return !netaddr.Public(ip) }) {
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
