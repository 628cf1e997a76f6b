package mailbox

import (
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/hpke"
	"errors"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
)

const (
	envelopeFormat = 1
	// padTo rounds up a letter's size, so that a reaction, a receipt and a short message look much alike.
	padTo = 1024
)

// Why a letter is dropped.
var (
	errDamaged      = errors.New("the letter is damaged")
	errMisaddressed = errors.New("the letter is for another device")
	errReplayed     = errors.New("the letter was collected before")
)

// letter is what one device tells another. It has an event, a file or receipts.
type letter struct {
	Event *room.Sealed `cbor:"1,keyasint,omitempty"`
	// Context is what Event cannot be taken without: its space's rules, and its deletion if it has been erased.
	Context  []room.Sealed `cbor:"2,keyasint,omitempty"`
	File     *attachment   `cbor:"3,keyasint,omitempty"`
	Receipts []receipt     `cbor:"4,keyasint,omitempty"`
}

// attachment is one of a message's files.
type attachment struct {
	Message room.ID `cbor:"1,keyasint"`
	Index   uint8   `cbor:"2,keyasint"`
	Data    []byte  `cbor:"3,keyasint"`
}

// receipt says that its sender has an event, or one of its files, on disk.
type receipt struct {
	_     struct{} `cbor:",toarray"`
	Event room.ID
	Part  Part
}

// envelope is a letter as the mailbox holds it.
type envelope struct {
	_        struct{} `cbor:",toarray"`
	Format   int
	From, To room.DeviceID
	// Ciphertext is the sender's signature, the letter and its padding, encrypted to the recipient's key.
	Ciphertext []byte
}

// Identity is this machine's keys in a team.
type Identity struct {
	team    room.ID
	signing ed25519.PrivateKey
	opening hpke.PrivateKey
	naming  [32]byte
}

func kem() hpke.KEM { return hpke.DHKEM(ecdh.X25519()) }

// NewIdentity derives the encryption key from the device's key, so there is no second secret to keep or to lose.
func NewIdentity(team room.ID, key ed25519.PrivateKey) (Identity, error) {
	seed := room.Hash("mail key", key.Seed())
	opening, err := kem().DeriveKeyPair(seed[:])
	return Identity{team: team, signing: key, opening: opening, naming: room.Hash("mail names", key.Seed())}, err
}

func (id Identity) device() room.DeviceID { return room.DeviceOf(id.signing) }

func (id Identity) publicKey() []byte { return id.opening.PublicKey().Bytes() }

// route binds a letter to its team, its sender and its recipient, in both the signature and the encryption.
func (id Identity) route(from, to room.DeviceID) []byte {
	return slices.Concat([]byte("teamroom/letter\x00"), id.team[:], from[:], to[:])
}

func signedBytes(route, body []byte) []byte {
	sum := room.Hash("letter", body)
	return slices.Concat(route, sum[:])
}

// seal returns the envelope of a letter to a device.
func (id Identity) seal(to room.DeviceID, key hpke.PublicKey, content letter) ([]byte, error) {
	body, err := cbor.Marshal(content)
	if err != nil {
		return nil, err
	}
	padding := padTo - (ed25519.SignatureSize+len(body))%padTo
	body = append(body, make([]byte, padding)...)
	route := id.route(id.device(), to)
	signature := ed25519.Sign(id.signing, signedBytes(route, body))
	ciphertext, err := hpke.Seal(key, hpke.HKDFSHA256(), hpke.ChaCha20Poly1305(), route, slices.Concat(signature, body))
	if err != nil {
		return nil, err
	}
	return cbor.Marshal(envelope{Format: envelopeFormat, From: id.device(), To: to, Ciphertext: ciphertext})
}

// open returns the letter in an envelope, and the device that signed it. It fails with errDamaged or errMisaddressed.
func (id Identity) open(raw []byte) (room.DeviceID, letter, error) {
	var outer envelope
	if cbor.Unmarshal(raw, &outer) != nil || outer.Format != envelopeFormat {
		return room.DeviceID{}, letter{}, errDamaged
	}
	if outer.To != id.device() {
		return room.DeviceID{}, letter{}, errMisaddressed
	}
	route := id.route(outer.From, outer.To)
	plain, err := hpke.Open(id.opening, hpke.HKDFSHA256(), hpke.ChaCha20Poly1305(), route, outer.Ciphertext)
	if err != nil || len(plain) < ed25519.SignatureSize {
		return room.DeviceID{}, letter{}, errDamaged
	}
	signature, body := plain[:ed25519.SignatureSize], plain[ed25519.SignatureSize:]
	if !ed25519.Verify(outer.From[:], signedBytes(route, body), signature) {
		return room.DeviceID{}, letter{}, errDamaged
	}
	var content letter
	if _, err := cbor.UnmarshalFirst(body, &content); err != nil {
		return room.DeviceID{}, letter{}, errDamaged
	}
	return outer.From, content, nil
}
