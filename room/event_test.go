package room_test

import (
	"bytes"
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
)

var key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func sample(t testing.TB) room.Event {
	t.Helper()
	e, err := room.Seal(key, room.Said.Draft(room.Header{Team: room.ID{1}, Stream: room.TalkIn(room.SpaceID{2}), Clock: 3}, room.Message{Text: "hi"}))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestAnyChangedByteIsRefused(t *testing.T) {
	e := sample(t)
	if _, err := room.Verify(e.Sealed); err != nil {
		t.Fatal(err)
	}
	for _, part := range [][]byte{e.Head, e.Sig, e.Body} {
		for i := range part {
			part[i] ^= 1
			if _, err := room.Verify(e.Sealed); err == nil {
				t.Fatalf("an event passed with byte %d of %d changed", i, len(part))
			}
			part[i] ^= 1
		}
	}
}

func TestEqualTextsLeaveNoEqualHashToGuessFrom(t *testing.T) {
	if one, two := sample(t), sample(t); one.Sum == two.Sum {
		t.Fatal("the body is not salted")
	}
}

func TestUnknownFieldsArePassedOn(t *testing.T) {
	e := sample(t)
	var fields map[int]cbor.RawMessage
	if err := cbor.Unmarshal(e.Head, &fields); err != nil {
		t.Fatal(err)
	}
	fields[99] = cbor.RawMessage{0x01}
	head, _ := cbor.Marshal(fields)
	later := room.Sealed{Head: head, Body: e.Body, Sig: ed25519.Sign(key, slices.Concat([]byte("teamroom/event\x00"), head))}
	got, err := room.Verify(later)
	if message, _ := room.Said.Read(got); err != nil || message.Text != "hi" || !bytes.Equal(got.Head, head) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestOneForgeryFailsABatch(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	sealed := make([]room.Sealed, 70)
	for i := range sealed {
		e, err := room.Seal(key, room.Said.Draft(room.Header{Stream: room.TalkIn(room.SpaceID{1}), Clock: room.Clock(i + 1)}, room.Message{Text: "hello"}))
		if sealed[i] = e.Sealed; err != nil {
			t.Fatal(err)
		}
	}
	if events, err := room.VerifyAll(sealed); err != nil || events[69].Clock != 70 {
		t.Fatalf("sound events gave %v", err)
	}
	for i := range sealed {
		forged := slices.Clone(sealed)
		forged[i].Sig = sealed[(i+1)%len(sealed)].Sig
		if _, err := room.VerifyAll(forged); err == nil {
			t.Errorf("event %d passed with another's signature", i)
		}
	}
}

func FuzzVerify(f *testing.F) {
	e := sample(f)
	f.Add(e.Head, e.Sig, e.Body)
	f.Add(e.Head, e.Sig, []byte{})
	f.Add(e.Head, e.Sig, []byte{1})
	f.Fuzz(func(t *testing.T, head, sig, body []byte) {
		got, err := room.Verify(room.Sealed{Head: head, Sig: sig, Body: body})
		if err != nil {
			return
		}
		message, _ := room.Said.Read(got)
		if got.Device != room.DeviceOf(key) || !got.Erased() && message.Text != "hi" {
			t.Fatalf("accepted what was never signed: %+v", got)
		}
	})
}

func TestNames(t *testing.T) {
	for typed, want := range map[string]string{
		"rin": "rin", "@Rin": "Rin", " #ship-it ": "ship-it", "zoe\u0308": "zoë", "山田": "山田",
		"": "", "a.b": "", "a·b": "", "two words": "", "-x": "", "here": "", "../x": "", "a\x1b": "", strings.Repeat("x", 33): "",
	} {
		if got, err := room.ParseHandle(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseHandle(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}
