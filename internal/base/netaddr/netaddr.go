// Package netaddr tells the public internet from the networks that a machine is within.
package netaddr

import (
	"net/netip"
	"slices"
)

// notPublic is what netip does not itself know to be local: the tailnet's range,
// those kept for networks' own use, and those that wrap an IPv4 address.
var notPublic = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10",
}

// Public reports whether an address is on the public internet.
func Public(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(notPublic, func(p string) bool { return netip.MustParsePrefix(p).Contains(ip) })
}
