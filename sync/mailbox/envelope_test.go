package mailbox

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hpke"
	"encoding/hex"
	"errors"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"teamroom/internal/lab/crew"
	"teamroom/room"
)

func identityOf(t testing.TB, seed byte) Identity {
	return crew.Must(NewIdentity(room.ID{1}, ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))))(t)
}

func sealFor(t testing.TB, from, to Identity, data string) []byte {
	return crew.Must(from.seal(to.device(), to.opening.PublicKey(), letter{File: &attachment{Data: []byte(data)}}))(t)
}

// encryptFor puts any bytes in an envelope, as anyone can who has the recipient's public key.
func encryptFor(t testing.TB, from room.DeviceID, to Identity, plain []byte) []byte {
	route := to.route(from, to.device())
	ciphertext := crew.Must(hpke.Seal(to.opening.PublicKey(), hpke.HKDFSHA256(), hpke.ChaCha20Poly1305(), route, plain))(t)
	return crew.Must(cbor.Marshal(envelope{Format: envelopeFormat, From: from, To: to.device(), Ciphertext: ciphertext}))(t)
}

func TestOnlyItsRecipientOpensAnEnvelope(t *testing.T) {
	rin, sam, kim := identityOf(t, 1), identityOf(t, 2), identityOf(t, 3)
	sealed := sealFor(t, rin, sam, "the plan")
	from, content, err := sam.open(sealed)
	if err != nil || from != rin.device() || string(content.File.Data) != "the plan" {
		t.Fatalf("sam got %+v from %s: %v", content, from.Short(), err)
	}
	if _, _, err := kim.open(sealed); !errors.Is(err, errMisaddressed) {
		t.Errorf("kim got %v", err)
	}
	to, other := sam.device(), kim.device()
	if _, _, err := kim.open(bytes.Replace(sealed, to[:], other[:], 1)); !errors.Is(err, errDamaged) {
		t.Errorf("with the address changed, kim got %v", err)
	}
	sam.team = room.ID{2}
	if _, _, err := sam.open(sealed); !errors.Is(err, errDamaged) {
		t.Errorf("in another team, sam got %v", err)
	}
}

func TestNobodyWritesALetterInAnothersName(t *testing.T) {
	rin, sam, kim := identityOf(t, 1), identityOf(t, 2), identityOf(t, 3)
	body := crew.Must(cbor.Marshal(letter{Receipts: []receipt{{Event: room.ID{9}}}}))(t)
	signedBy := func(signer Identity, to room.DeviceID) []byte {
		return slices.Concat(ed25519.Sign(signer.signing, signedBytes(sam.route(rin.device(), to), body)), body)
	}
	if _, _, err := sam.open(encryptFor(t, rin.device(), sam, signedBy(rin, sam.device()))); err != nil {
		t.Fatal(err)
	}
	for what, plain := range map[string][]byte{"kim's own": signedBy(kim, sam.device()), "rin's to kim": signedBy(rin, kim.device())} {
		if _, _, err := sam.open(encryptFor(t, rin.device(), sam, plain)); !errors.Is(err, errDamaged) {
			t.Errorf("%s letter, passed off as rin's to sam, gave %v", what, err)
		}
	}
}

func TestAnyChangedByteIsFound(t *testing.T) {
	rin, sam := identityOf(t, 1), identityOf(t, 2)
	sealed := sealFor(t, rin, sam, "yes")
	for i := range sealed {
		changed := slices.Clone(sealed)
		changed[i] ^= 0x10
		if _, _, err := sam.open(changed); err == nil {
			t.Fatalf("it opens with byte %d changed", i)
		}
	}
}

func TestShortLettersHaveOneSize(t *testing.T) {
	rin, sam := identityOf(t, 1), identityOf(t, 2)
	if yes, longer := sealFor(t, rin, sam, "yes"), sealFor(t, rin, sam, "no, and I will tell you why"); len(yes) != len(longer) {
		t.Errorf("they have %d and %d bytes", len(yes), len(longer))
	}
}

// A machine publishes its key once, so every later version must derive the same.
func TestTheKeyOfADeviceNeverChanges(t *testing.T) {
	if got := hex.EncodeToString(identityOf(t, 1).publicKey()); got != "512017a32d8b37691fc79266d4b6e27c8ba11c94fbe4570c7a9fe17605e0e403" {
		t.Errorf("it is %s", got)
	}
}

// FuzzEnvelope gives the decoder an input as an envelope, as the plain text within one, and as a letter that is rightly signed.
func FuzzEnvelope(f *testing.F) {
	rin, sam := identityOf(f, 1), identityOf(f, 2)
	event := crew.Found(f, "rin").Say("hello", room.ID{})
	f.Add(sealFor(f, rin, sam, "a file"))
	f.Add(crew.Must(cbor.Marshal(letter{Event: &event.Sealed, Context: []room.Sealed{event.Sealed}}))(f))
	f.Add(crew.Must(cbor.Marshal(letter{File: &attachment{Index: 255}, Receipts: []receipt{{Part: 3}}}))(f))
	f.Fuzz(func(t *testing.T, input []byte) {
		if _, content, err := sam.open(input); err == nil && (content.File == nil || string(content.File.Data) != "a file") {
			t.Errorf("an envelope that rin never sealed gave %+v", content)
		}
		if _, _, err := sam.open(encryptFor(t, rin.device(), sam, input)); !errors.Is(err, errDamaged) {
			t.Errorf("a letter that rin never signed gave %v", err)
		}
		signature := ed25519.Sign(rin.signing, signedBytes(rin.route(rin.device(), sam.device()), input))
		from, content, err := sam.open(encryptFor(t, rin.device(), sam, slices.Concat(signature, input)))
		if err != nil && !errors.Is(err, errDamaged) || err == nil && from != rin.device() {
			t.Errorf("rin's letter came from %s: %v", from.Short(), err)
		}
		content.receipt()
	})
}
