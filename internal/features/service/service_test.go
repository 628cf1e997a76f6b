package service_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"teamroom/internal/lab/harness"
	"teamroom/room"
)

func TestTheOfferToStartAtLoginGoesOnceItIsTaken(t *testing.T) {
	programs := t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, "systemctl"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	m := harness.New(t, "PATH="+programs, "KLIPY_API_KEY=made-up")
	m.Expect("daemon uninstall", "It was not installed.")
	m.Act(m.Card("Start teamroom when you log in?").Actions[0], "")
	if slices.ContainsFunc(m.Overview().Cards, func(card room.Card) bool { return card.ID == "service" }) {
		t.Error("the card is still there")
	}
	m.Expect("daemon install", "that daemon lacks KLIPY_API_KEY")
	m.Expect("daemon uninstall", "no longer starts when you log in")
}
