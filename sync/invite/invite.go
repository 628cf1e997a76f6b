// Package invite is the code that lets one person join a team.
package invite

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"

	"teamroom/room"
	"teamroom/room/rules"
)

// Life is how long an invite lasts. It admits one person.
const Life = 24 * time.Hour

const (
	prefix = "tr1"
	// fixed is the length of all in a code but the IP address and the port, which is there only if it is not the usual one.
	fixed    = len(Identity{}) + len(Secret{}) + 4 + crc32.Size
	portSize = 2
)

// Crockford's alphabet has no letters that are mistaken for digits.
const alphabet = "0123456789abcdefghjkmnpqrstvwxyz"

// Identity is a hash of the inviter's device key and login. The joiner checks
// it before sending the secret.
type Identity [12]byte

// IdentityOf returns the identity of a device under a login.
func IdentityOf(device room.DeviceID, login string) Identity {
	sum := room.Hash("inviter", device[:], []byte(login))
	return Identity(sum[:])
}

// Secret proves an invitation. The inviter keeps only its ID.
type Secret [12]byte

// ID is the secret's hash.
func (s Secret) ID() rules.InviteID { return room.Hash("invite", s[:]) }

// Code is all that a joiner needs.
type Code struct {
	Address room.Address
	Inviter Identity
	Secret  Secret
}

// New makes a code with a fresh secret.
func New(at room.Address, inviter Identity) Code {
	c := Code{Address: at, Inviter: inviter}
	rand.Read(c.Secret[:])
	return c
}

func encoding() *base32.Encoding { return base32.NewEncoding(alphabet).WithPadding(base32.NoPadding) }

// String is the code as one word of letters and digits.
func (c Code) String() string {
	raw := binary.BigEndian.AppendUint32(slices.Concat(c.Inviter[:], c.Secret[:]), c.Address.Node)
	raw = append(raw, c.Address.IP.AsSlice()...)
	if c.Address.Port != 0 {
		raw = binary.BigEndian.AppendUint16(raw, c.Address.Port)
	}
	return prefix + encoding().EncodeToString(binary.BigEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw)))
}

// Parse reads a code as it comes out of a chat or a mail: in any letter case,
// and with spaces, line breaks or quotes in and around it.
func Parse(pasted string) (Code, error) {
	text := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, pasted)
	text = strings.NewReplacer("o", "0", "i", "1", "l", "1").Replace(strings.TrimPrefix(text, "teamroomjoin"))
	digits, ok := strings.CutPrefix(text, prefix)
	if !ok {
		return Code{}, errors.New("that is not an invite code, which begins with " + prefix + "; ask an admin to run `teamroom invite`")
	}
	mistyped := errors.New("the invite code is mistyped or cut short; copy all of it again")
	raw, err := encoding().DecodeString(digits)
	if err != nil || len(raw) < fixed || encoding().EncodeToString(raw) != digits {
		return Code{}, mistyped
	}
	raw, sum := raw[:len(raw)-crc32.Size], raw[len(raw)-crc32.Size:]
	address, ok := parseAddress(raw[len(Identity{})+len(Secret{}):])
	if !ok || crc32.ChecksumIEEE(raw) != binary.BigEndian.Uint32(sum) {
		return Code{}, mistyped
	}
	return Code{Inviter: Identity(raw), Secret: Secret(raw[len(Identity{}):]), Address: address}, nil
}

// parseAddress reads a node's checksum, an IP address and perhaps a port. An IP address alone is a multiple of four bytes long.
func parseAddress(raw []byte) (room.Address, bool) {
	address := room.Address{Node: binary.BigEndian.Uint32(raw)}
	raw = raw[4:]
	if len(raw)%4 == portSize {
		address.Port = binary.BigEndian.Uint16(raw[len(raw)-portSize:])
		raw = raw[:len(raw)-portSize]
	}
	ip, ok := netip.AddrFromSlice(raw)
	address.IP = ip
	return address, ok
}
