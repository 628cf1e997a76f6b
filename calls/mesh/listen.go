package mesh

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"
)

// Port is the UDP port of calls, unless it is taken.
const Port = 47991

// SparePorts is those that are tried next, as a tailnet's policy writes a range.
const SparePorts = "47970-47972"

var ports = []uint16{Port, 47970, 47971, 47972}

// listen opens the first port that is free at the first address. It passes over any other address that it cannot have.
func listen(addresses []netip.Addr) (sockets []*net.UDPConn, port uint16, err error) {
	for _, port := range ports {
		first, err := listenAt(addresses[0], port)
		if errors.Is(err, syscall.EADDRINUSE) {
			continue
		}
		if err != nil {
			return nil, 0, fmt.Errorf("this machine cannot open a UDP port: %w", err)
		}
		sockets = append(sockets, first)
		for _, address := range addresses[1:] {
			if socket, err := listenAt(address, port); err == nil {
				sockets = append(sockets, socket)
			}
		}
		return sockets, port, nil
	}
	return nil, 0, fmt.Errorf("UDP ports %d and %s are all taken on this machine", Port, SparePorts)
}

func listenAt(address netip.Addr, port uint16) (*net.UDPConn, error) {
	return net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(address, port)))
}
