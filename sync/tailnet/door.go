package tailnet

import (
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	// maxVisitors bounds the connections of one listener.
	maxVisitors = 64
	// retryEvery is how often a port that was taken is tried again.
	retryEvery = 2 * time.Second
)

// Door is a further port, which follows this machine's address on the tailnet.
type Door struct {
	// Net is nil for a daemon that stays off the tailnet.
	Net *Tailnet
	// Loopback opens it there too, and Serve answers on a listener until that is closed.
	Loopback bool
	Serve    func(net.Listener)

	mu    sync.Mutex
	self  Self
	port  uint16
	open  []net.Listener
	err   error
	tried time.Time
}

// Keep has it open at a port, or with 0 shut. It costs nothing where that is so already.
func (d *Door) Keep(self Self, port uint16) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if self == d.self && port == d.port && (d.err == nil || time.Since(d.tried) < retryEvery) {
		return d.err
	}
	for _, ln := range d.open {
		_ = ln.Close()
	}
	d.self, d.port, d.open, d.err, d.tried = self, port, nil, nil, time.Now()
	take := func(ln net.Listener, err error) {
		if d.err = err; err == nil {
			d.open = append(d.open, ln)
			go d.Serve(netutil.LimitListener(ln, maxVisitors))
		}
	}
	if port != 0 && d.Net != nil && self.Address.IP.IsValid() {
		take(d.Net.Listen(self, port))
	}
	if local := netip.AddrPortFrom(loopback, port).String(); port != 0 && d.Loopback && d.err == nil && (d.open == nil || d.open[0].Addr().String() != local) {
		ln, err := net.Listen("tcp", local)
		take(ln, taken(port, err))
	}
	return d.err
}
