package story_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

func TestDoctorNamesTheCauseAndTheFix(t *testing.T) {
	t.Parallel()
	control, all := story.Controlled(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(all...)
	rin.Run("admin", "sam")
	rin.AwaitOutput("warn  agents: no agent was found (looked for claude, codex)", "doctor")
	rin.Run("config", "agents", "none")
	if got := rin.Run("doctor"); strings.Count(got, "ok  ") != 4 || strings.Contains(got, "warn") {
		t.Errorf("all is well, and it says:\n%s", got)
	}
	sam.Stop()
	rin.AwaitOutput("sam's sam: teamroom is not running there", "doctor")
	sam.Version = "v998.0.0"
	sam.Start()
	rin.AwaitOutput("sam's sam runs v998.0.0, older than your v999.0.0", "doctor")

	sam.Stop()
	theo.Stop()
	control.Block()
	control.Hide("theo")
	sam.Start()
	rin.AwaitOutput("fail  theo's theo: their machine is not in your tailnet; one share is missing", "doctor")
	rin.AwaitOutput("fail  sam's sam: Tailscale reaches their machine, but port 47990 is blocked", "doctor")
}

func rewrite(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	if err := os.WriteFile(path, change(crew.Must(os.ReadFile(path))(t)), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedStoreIsSetAsideAndRefilled(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"overwritten": func(file []byte) []byte { return bytes.Repeat([]byte{0x5a}, len(file)) },
		"emptied":     func([]byte) []byte { return nil },
		"cut short":   func(file []byte) []byte { return file[:3*os.Getpagesize()] },
		"one letter":  func(file []byte) []byte { return bytes.ReplaceAll(file, []byte("from rin"), []byte("from ron")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := story.Networked(t, "rin", "sam")
			rin, sam := all[0], all[1]
			story.Team(all...)
			rin.Run("say", "from rin")
			sam.AwaitText("general", "from rin")
			sam.Run("say", "--to", "rin", "from sam")
			rin.AwaitOutput("from sam", "read", "--to", "sam")
			rin.Stop()
			sam.Run("say", "unsent")
			sam.Stop()
			rewrite(t, sam.Store(), damage)
			damaged := crew.Must(os.ReadFile(sam.Store()))(t)
			sam.Start()
			rin.Start()
			sam.AwaitOutput("from rin", "read")
			sam.AwaitOutput("from sam", "read", "--to", "rin")
			sam.AwaitOutput("a damaged store was set aside", "status")
			sam.Refused("was damaged and has been repaired", "verify")
			sam.Run("verify", "--repair")
			sam.Run("verify")
			aside := crew.Must(filepath.Glob(sam.Store() + ".damaged-*"))(t)
			if name == "one letter" {
				rin.AwaitText("general", "unsent")
			} else if len(aside) != 1 || len(damaged) > 0 && !bytes.Equal(crew.Must(os.ReadFile(aside[0]))(t), damaged) {
				t.Errorf("the damaged file was not kept as it was: %q", aside)
			}
			settle(sam, rin)
		})
	}
}

func alter(t *testing.T, m *story.Machine, change func(*bolt.Tx) error) {
	t.Helper()
	m.Stop()
	db := crew.Must(bolt.Open(m.Store(), 0o600, nil))(t)
	if err := errors.Join(db.Update(change), db.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestVerifyFindsAndRepairsAWrongView(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	rin.Run("say", "hello")
	alter(t, rin, func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("view:talk")) })
	rin.Refused("verify --repair", "verify")
	rin.Run("verify", "--repair")
	if !strings.Contains(rin.Run("read"), "hello") || !strings.Contains(rin.Run("space", "list"), rin.Home) {
		t.Error("the repair lost a message or a folder")
	}
	rin.Run("verify")

	alter(t, rin, func(tx *bolt.Tx) error { return tx.Bucket([]byte("meta")).Put([]byte("format"), []byte{7: 99}) })
	newer := crew.Must(os.ReadFile(rin.Store()))(t)
	rin.Refused("a newer teamroom wrote it", "status")
	if !bytes.Equal(newer, crew.Must(os.ReadFile(rin.Store()))(t)) {
		t.Error("a newer store was changed")
	}
}

func TestRestoringOnANewMachine(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "sam-new")
	rin, sam, fresh := all[0], all[1], all[2]
	story.Team(rin, sam)
	sam.Run("delete", sam.Run("say", "hunter2"))
	taken := sam.Run("say", "taken back later")
	backup := filepath.Join(t.TempDir(), "backup.zip")
	sam.Run("backup", backup)
	if info := crew.Must(os.Stat(backup))(t); info.Mode().Perm() != 0o600 || bytes.Contains(crew.Must(os.ReadFile(backup))(t), []byte("hunter2")) {
		t.Errorf("the backup has the mode %v, or deleted text", info.Mode())
	}
	sam.Run("delete", taken)
	sam.Run("restore", backup)
	sam.Run("vacuum")
	if sam.Holds("taken back") {
		t.Error("deleted text came back, or outlived a compaction")
	}
	rin.Refused("here you are rin", "restore", backup)
	settle(sam, rin)
	sam.Stop()

	fresh.Run("restore", backup)
	settle(fresh, rin)
	await.That(t, "the two to agree", func() bool {
		return slices.Equal(texts(story.Rows[api.Message](fresh, "read")), texts(story.Rows[api.Message](rin, "read")))
	})
	if got := story.Rows[api.Team](fresh, "teams"); len(got) != 1 || got[0].You != "sam" {
		t.Errorf("got %+v", got)
	}
}
