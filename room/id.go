// Package room holds the values that a room is made of: ids, signed events,
// the kinds of talk, names and cards. It does no I/O.
//
// A room is a set of events. Package rules decides which of them count,
// package store keeps them, and packages talk and personal read them back.
package room

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// Ref is 32 bytes that name something. The parameter only keeps the sorts of
// id apart, so that a space's cannot be passed for a person's.
type Ref[Of ofEvent | ofPerson | ofDevice | ofSpace] [32]byte

type (
	ofEvent  struct{}
	ofPerson struct{}
	ofDevice struct{}
	ofSpace  struct{}
)

type (
	// ID is the hash of an event's header. A team's is that of its first event.
	ID = Ref[ofEvent]
	// PersonID follows from the key of the person's first device.
	PersonID = Ref[ofPerson]
	// DeviceID is the Ed25519 public key of one machine in one team.
	DeviceID = Ref[ofDevice]
	// SpaceID follows from a space's creator, a nonce and whether it is private.
	SpaceID = Ref[ofSpace]
)

// IsZero reports whether r names nothing.
func (r Ref[Of]) IsZero() bool { return r == Ref[Of]{} }

// Compare orders ids as their bytes.
func (r Ref[Of]) Compare(o Ref[Of]) int { return bytes.Compare(r[:], o[:]) }

// String is the id in hex, or empty for the zero id.
func (r Ref[Of]) String() string {
	if r.IsZero() {
		return ""
	}
	return hex.EncodeToString(r[:])
}

// Short is the prefix that people are shown.
func (r Ref[Of]) Short() string { return hex.EncodeToString(r[:4]) }

// MarshalText gives the id's JSON form.
func (r Ref[Of]) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (r *Ref[Of]) UnmarshalText(text []byte) error {
	*r = Ref[Of]{}
	if len(text) != 0 && len(text) != 2*len(r) {
		return fmt.Errorf("an id has %d hex digits, not %d", 2*len(r), len(text))
	}
	_, err := hex.Decode(r[:], text)
	return err
}

// Hash hashes parts under a domain. Each part is length-prefixed, so no two
// lists of parts hash alike.
func Hash(domain string, parts ...[]byte) [32]byte {
	buf := []byte("teamroom/" + domain + "\x00")
	for _, p := range parts {
		buf = append(binary.AppendUvarint(buf, uint64(len(p))), p...)
	}
	return sha256.Sum256(buf)
}

// DeviceOf returns the id of the device that holds key.
func DeviceOf(key ed25519.PrivateKey) DeviceID { return DeviceID(key[ed25519.SeedSize:]) }

// PersonOf returns the id of the person whose first device is d.
func PersonOf(d DeviceID) PersonID { return Hash("person", d[:]) }

// SpaceOf returns the id of a space.
func SpaceOf(creator PersonID, nonce []byte, private bool) SpaceID {
	return Hash("space", creator[:], nonce, fmt.Append(nil, private))
}

// DirectOf returns the id of the direct conversation of some people, in order.
// As it follows from them, the conversation cannot gain a person.
func DirectOf(people []PersonID) SpaceID {
	parts := make([][]byte, len(people))
	for i := range people {
		parts[i] = people[i][:]
	}
	return Hash("direct", parts...)
}
