package room

import "net/netip"

// Address says where a device is on the tailnet.
type Address struct {
	IP netip.Addr `cbor:"1,keyasint"`
	// Node is a checksum of the Tailscale node's stable id. A machine shared
	// into another tailnet may have another IP there, and is found by this.
	Node uint32 `cbor:"2,keyasint"`
	// Port is its TCP port, or 0 for the usual one.
	Port uint16 `cbor:"3,keyasint,omitzero"`
}
