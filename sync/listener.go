package sync

import (
	"errors"
	"fmt"
	"net"
	"net/netip"

	"golang.org/x/net/netutil"

	"teamroom/sync/tailnet"
)

var errPortsTaken = fmt.Errorf("ports %d and %s are all taken, so nobody can connect to you; "+
	"stop a program that has one (`lsof -i :%[1]d`)", tailnet.Port, tailnet.SparePorts)

// listeners is the node's port, at each of this machine's addresses.
type listeners struct {
	// port is 0 while none is open.
	port uint16
	open map[netip.Addr]net.Listener
}

// keep opens the first port that is free, unless one is open, and has serve answer on each new listener.
func (l *listeners) keep(network *tailnet.Tailnet, self tailnet.Self, serve func(net.Listener)) error {
	if l.port != 0 {
		return l.openMissing(network, self, serve)
	}
	for _, port := range tailnet.Ports {
		l.port = port
		err := l.openMissing(network, self, serve)
		if err == nil {
			return nil
		}
		l.close()
		if !errors.Is(err, tailnet.ErrTaken) {
			return err
		}
	}
	return errPortsTaken
}

// openMissing fails only for the first address. The second is IPv6, which a system may have turned off.
func (l *listeners) openMissing(network *tailnet.Tailnet, self tailnet.Self, serve func(net.Listener)) error {
	if l.open == nil {
		l.open = map[netip.Addr]net.Listener{}
	}
	for i, ip := range self.ListenIPs() {
		if l.open[ip] != nil {
			continue
		}
		listener, err := network.ListenAt(ip, l.port)
		if err != nil && i == 0 {
			return err
		}
		if err == nil {
			l.open[ip] = listener
			go serve(netutil.LimitListener(listener, maxConnections))
		}
	}
	return nil
}

func (l *listeners) close() {
	for _, listener := range l.open {
		_ = listener.Close()
	}
	*l = listeners{}
}
