package story_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

func (k keeper) keyFile() string { return filepath.Join(filepath.Dir(k.Store()), "device.key") }

// keepsBackup checks that `backup` refuses to replace the keeper's backup.
func (k keeper) keepsBackup(t *testing.T, why string) {
	t.Helper()
	good := crew.Must(os.ReadFile(k.backup))(t)
	if got := k.Try("backup", k.backup); got.Code != 1 || !strings.Contains(got.Err, why) {
		t.Errorf("want exit 1 and %q, got %+v", why, got)
	}
	if !bytes.Equal(good, crew.Must(os.ReadFile(k.backup))(t)) {
		t.Fatal("the good backup was replaced")
	}
}

func flipFirstBit(file []byte) []byte {
	file[0] ^= 1
	return file
}

func TestADamagedKeyIsReportedAndRestored(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	k.Run("say", "after the backup")
	for _, damage := range []func(){
		func() { rewrite(t, k.keyFile(), flipFirstBit) },
		func() { rewrite(t, k.keyFile(), func(key []byte) []byte { return key[:3] }) },
		func() {
			if err := os.Remove(k.keyFile()); err != nil {
				t.Fatal(err)
			}
		},
	} {
		k.Stop()
		damage()
		for _, args := range [][]string{{"verify"}, {"verify", "--repair"}, {"status"}, {"doctor"}, {"say", "hello"}} {
			k.Refused("device.key is damaged", args...)
		}
		k.keepsBackup(t, "device.key is damaged")
		k.Run("restore", k.backup)
		k.Run("say", "back again")
		k.Run("verify")
	}
	k.AwaitText("general", "after the backup")
}

func TestAKeyThatIsDamagedWhileInUseIsWrittenAgain(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	for _, remedy := range [][]string{{"verify", "--repair"}, {"restore", k.backup}} {
		rewrite(t, k.keyFile(), flipFirstBit)
		k.Refused("device.key is damaged", "verify")
		k.Run(remedy...)
		k.Stop()
		k.Run("say", "still me")
	}
}

func TestAnotherMachinesKeyDoesNotReplaceADamagedOne(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	story.Team(all...)
	rin, backup := keeper{Machine: all[0]}, filepath.Join(t.TempDir(), "sam.zip")
	all[1].Run("backup", backup)
	rin.Stop()
	rewrite(t, rin.keyFile(), flipFirstBit)
	// From here its commands start a daemon of its own, which the test must stop.
	rin.Net = nil
	rin.Refused("another machine", "restore", backup)
	rin.Refused("device.key is damaged", "status")
}

func TestABackupKeepsATableThatWasLostHere(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	folder := k.Repo("weather")
	k.Run("space", "add", "weather", folder)
	k.Run("backup", k.backup)
	k.Stop()
	rewrite(t, k.Store(), replaceText(folder, "#"+folder[1:]))
	k.keepsBackup(t, "first, or name a new file")
	k.Run("verify", "--repair")
	k.keepsBackup(t, "first, or name a new file")
	k.Run("restore", k.backup)
	if spaces := k.Run("space", "list", "--json"); !strings.Contains(spaces, folder) {
		t.Errorf("the folder is not back: %s", spaces)
	}
	k.Run("backup", k.backup)
}

func TestABackupKeepsOwnFilesAndTeamsThatWereLostHere(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	k.Run("self", "set", "USER.md", "I write Go.")
	k.Run("backup", k.backup)
	rewrite(t, k.State("self", "USER.md"), replaceText("write", "\x00\x00\x00\x00\x00"))
	k.keepsBackup(t, "USER.md is damaged")

	keeper{Machine: story.Alone(t, "rin"), backup: k.backup}.keepsBackup(t, "a team that is not on this machine")
}

func TestABackupFromAfterTheDamageDoesNotEndTheWarning(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	k.Stop()
	rewrite(t, k.Store(), replaceText("message number 7", "message number ?"))
	later := filepath.Join(t.TempDir(), "later.zip")
	k.Run("backup", later)
	for _, m := range []*story.Machine{k.Machine, story.Alone(t, "rin")} {
		m.Run("restore", later)
		m.Refused("something may be missing", "verify")
		m.Run("restore", k.backup)
		m.Run("verify")
	}
}

func TestADamagedAttachmentIsReportedUntilItsLossIsAccepted(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	other := filepath.Join(t.TempDir(), "other.zip")
	rewrite(t, k.attachmentCopy(t), replaceText("quarterly", "quarterlx"))
	k.Refused("numbers.txt", "verify", "--repair")
	k.Refused("numbers.txt", "verify")
	k.Refused("without damaged files (numbers.txt)", "backup", other)
	k.Refused("--accept-loss", "verify", "--repair")

	k.Run("verify", "--accept-loss")
	k.Run("verify")
	k.Run("backup", other)
	k.Run("restore", k.backup)
	if got := tryGet(t, k.Machine, k.attached); got.Out != attachedText {
		t.Errorf("got %+v", got)
	}
}
