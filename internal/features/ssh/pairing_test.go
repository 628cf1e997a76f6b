package ssh

import (
	"path/filepath"
	"testing"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/sync/tailnet"
)

// CardOfWaiting lets the tests that have a harness make a card, as their machine is on no tailnet.
func CardOfWaiting(id, name, code string) room.Card {
	return pairingCard(device{ID: id, Name: name, Code: code})
}

func TestADeviceIsLetInFromItsApprovalUntilItIsRevoked(t *testing.T) {
	p := &pairing{saved: kept.Open[state](filepath.Join(t.TempDir(), "ssh.json")), changed: new(wake.Signal)}
	if err := p.setOn(true); err != nil {
		t.Fatal(err)
	}
	phone := tailnet.Visitor{ID: "n1", Name: "phone", Login: "rin@example.com"}
	code := p.codeFor(phone)
	if p.isPaired(phone) || p.codeFor(phone) != code {
		t.Fatal("a device that waits is let in, or its code changes")
	}

	crew.Must(p.approve(code[:3] + " " + code[3:]))(t)
	if !p.isPaired(phone) || len(p.waiting()) != 0 {
		t.Errorf("after the approval the devices are %+v", p.devices())
	}
	handedOn := phone
	handedOn.Login = "sam@example.com"
	if p.isPaired(handedOn) {
		t.Error("the device is let in under another's login")
	}

	crew.Must(p.revoke("Phone"))(t)
	if p.isPaired(phone) {
		t.Error("a revoked device is let in")
	}
}
