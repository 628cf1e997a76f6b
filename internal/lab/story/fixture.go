package story

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A fixture is a zip file of rin's data/ and self/ as a release wrote them, with these beside them.
const (
	// FixtureRecord holds a Printed.
	FixtureRecord = "recorded.json"
	// FixtureBackup is a backup that the release made. The fixture of v0.1.0 has none.
	FixtureBackup = "backup.zip"
)

// InUTC has the machine print times as a fixture has them.
func (m *Machine) InUTC() *Machine {
	m.Env = m.Env.With("TZ=UTC")
	return m
}

// CheckFixture requires that a fixture opens whole, and that both its own backup and a new one restore whole.
func CheckFixture(t *testing.T, path string) {
	rin := Alone(t, "rin").InUTC()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.Mkdir(rin.State(), 0o700), os.CopyFS(rin.State(), archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	var then Printed
	if err := json.Unmarshal([]byte(rin.Read(".teamroom/"+FixtureRecord)), &then); err != nil {
		t.Fatal(err)
	}
	backups := map[string]string{"a new backup": filepath.Join(t.TempDir(), "new.zip")}
	if _, err := os.Stat(rin.State(FixtureBackup)); err == nil {
		backups["its own backup"] = rin.State(FixtureBackup)
	}
	rin.Run("backup", backups["a new backup"])
	rin.checkStored(then)
	for name, backup := range backups {
		t.Run(name, func(t *testing.T) {
			fresh := Alone(t, "rin").InUTC()
			fresh.Run("restore", backup)
			fresh.checkStored(then)
		})
	}
}

// checkStored requires that the machine has all that every fixture does, and can go on from it.
func (m *Machine) checkStored(then Printed) {
	m.StillPrints(then)
	m.Run("get", m.AwaitText("general", "the notes").ID.String())
	if m.Read("notes.txt") != "kept" {
		m.t.Error("the file is lost")
	}
	m.Open(100, 30).See("a draft")
	m.Run("say", "and on")
	m.Run("verify")
	if status := m.Run("status"); strings.Contains(status, ".yaml") {
		m.t.Errorf("the settings have a problem:\n%s", status)
	}
	m.Stop()
}
