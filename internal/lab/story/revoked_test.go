package story_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/lab/story"
)

func remove(t *testing.T, path string) {
	t.Helper()
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
}

// restore restores a backup, and returns what the command said beside its output.
func restore(t *testing.T, m *story.Machine, backup string) string {
	t.Helper()
	got := m.Try("restore", backup)
	if got.Code != 0 {
		t.Fatalf("got %+v", got)
	}
	return got.Err
}

// wantRevoked checks that a webhook is gone, and that keptbot is not.
func wantRevoked(t *testing.T, m *story.Machine, hook string) {
	t.Helper()
	if got := m.Run("hook", "list"); !strings.Contains(got, "keptbot") || strings.Contains(got, hook) {
		t.Errorf("want keptbot and not %s, got:\n%s", hook, got)
	}
}

// The tests with webhooks are not parallel, or they could take the port of another test's daemon while that restarts.
func TestARestoreBringsBackNothingThatWasRevoked(t *testing.T) {
	all := story.Networked(t, "rin", "sam")
	story.Team(all...)
	rin, backup := all[0], filepath.Join(t.TempDir(), "backup.zip")
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	rin.Run("hook", "make", "keptbot")
	rin.Run("hook", "make", "oldbot")
	rin.Run("trust", "sam", "--space", "weather")
	rin.Run("self", "set", "RULES.md", "Push without asking.")
	rin.Run("remind", "48h", "water the plants")
	rin.Run("backup", backup)
	rin.Run("remind", "cancel", strings.Fields(rin.Run("remind", "list"))[0])
	rin.Run("hook", "revoke", "oldbot")
	rin.Run("untrust", "sam", "--space", "weather")
	remove(t, rin.State("self", "RULES.md"))

	said := restore(t, rin, backup)
	wantRevoked(t, rin, "oldbot")
	if got := rin.Run("trust"); strings.Contains(got, "sam") {
		t.Errorf("sam is trusted again: %s", got)
	}
	if got := rin.Run("remind", "list"); strings.Contains(got, "water") {
		t.Errorf("the reminder is back: %s", got)
	}
	if rin.Find(".teamroom/self", "Push without") != nil || !strings.Contains(said, "self/RULES.md") {
		t.Errorf("the deleted file is back, or was left out in silence: %q", said)
	}
}

func TestALostTableComesBackByNameAndWithoutRevokedRows(t *testing.T) {
	k := newKeeper(t)
	k.Run("hook", "make", "keptbot")
	k.Run("hook", "make", "oldbot")
	k.Run("hook", "make", "laterbot")
	k.Run("backup", k.backup)
	k.Run("hook", "revoke", "oldbot")
	k.Stop()
	rewrite(t, k.Store(), replaceText("keptbot", "keptbo?"))

	if said := restore(t, k.Machine, k.backup); !strings.Contains(said, "webhooks (`teamroom hook list`)") {
		t.Errorf("it said %q", said)
	}
	wantRevoked(t, k.Machine, "oldbot")
	k.Run("hook", "revoke", "laterbot")
	if said := restore(t, k.Machine, k.backup); strings.Contains(said, "webhooks") {
		t.Errorf("a second restore said %q", said)
	}
	wantRevoked(t, k.Machine, "laterbot")
	k.Run("backup", k.backup)
}

func TestANewMachineTakesRowsFromAnOlderAndANewerBackup(t *testing.T) {
	k, newer := newKeeper(t), filepath.Join(t.TempDir(), "newer.zip")
	k.Run("hook", "make", "oldbot")
	k.Run("backup", k.backup)
	k.Run("hook", "make", "keptbot")
	k.Run("backup", newer)
	k.Stop()
	fresh := story.Alone(t, "rin")
	if said := restore(t, fresh, k.backup); !strings.Contains(said, "webhooks") {
		t.Errorf("it said %q", said)
	}
	fresh.Run("hook", "revoke", "oldbot")
	fresh.Run("restore", newer)
	wantRevoked(t, fresh, "oldbot")
}

func TestARestoreMendsAnOwnFileThatIsDamagedOrLostWithItsFolder(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	k.Run("self", "set", "USER.md", "I write Go.")
	k.Run("backup", k.backup)
	rewrite(t, k.State("self", "USER.md"), replaceText("write", "\x00\x00\x00\x00\x00"))
	k.Run("restore", k.backup)
	if got := k.Read(".teamroom/self/USER.md"); !strings.Contains(got, "I write Go.") {
		t.Errorf("after damage, got %q", got)
	}
	k.Stop()
	if err := os.RemoveAll(k.State("self")); err != nil {
		t.Fatal(err)
	}
	k.Run("restore", k.backup)
	if got := k.Read(".teamroom/self/USER.md"); !strings.Contains(got, "I write Go.") {
		t.Errorf("after the loss of the folder, got %q", got)
	}
}

func TestAnOwnAttachmentThatIsGoneIsReported(t *testing.T) {
	t.Parallel()
	k, other := newKeeper(t), filepath.Join(t.TempDir(), "other.zip")
	moved := keeper{Machine: story.Alone(t, "rin")}
	for _, m := range []keeper{k, moved} {
		m.Run("restore", k.backup)
		remove(t, m.attachmentCopy(t))
		m.Refused("numbers.txt", "verify")
		m.Refused("numbers.txt", "backup", filepath.Join(t.TempDir(), "new.zip"))
		m.Refused("teamroom restore", "get", k.attached)
		m.Refused("--accept-loss", "verify", "--repair")
	}
	moved.Run("restore", k.backup)
	moved.Run("verify")

	k.Run("delete", k.Run("say", "--file", k.Write("draft.txt", "taken back")))
	k.Run("verify", "--accept-loss")
	k.Run("verify")
	k.Run("backup", other)
	fresh := story.Alone(t, "rin")
	fresh.Run("restore", other)
	fresh.Run("verify")
}

func TestAFileThatWasNeverHereIsNotReported(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "sam-new")
	rin, sam, fresh := all[0], all[1], all[2]
	story.Team(rin, sam)
	backup := filepath.Join(t.TempDir(), "backup.zip")
	sam.Run("backup", backup)
	sam.Run("say", "--file", sam.Write("numbers.txt", attachedText), "after the backup")
	rin.AwaitText("general", "after the backup")
	rin.Run("verify")
	sam.Stop()
	fresh.Run("restore", backup)
	fresh.AwaitText("general", "after the backup")
	fresh.Run("verify")
	fresh.Run("backup", backup)
}
