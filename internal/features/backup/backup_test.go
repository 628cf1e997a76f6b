package backup_test

import (
	"os"
	"path/filepath"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
)

func TestABackupBringsATeamToANewMachineAndNamesItsGrants(t *testing.T) {
	old := harness.New(t)
	old.Say("kept")
	old.Run("space add shop " + old.Repository("shop"))
	old.Expect("verify", "acme")
	old.Expect("vacuum", "Compacted.")
	old.Expect("backup team.zip", "Backed up 1 team")
	old.Refuse("backup shop/README.md", "is no backup")

	fresh := harness.New(t)
	fresh.Expect("restore "+filepath.Join(old.Home, "team.zip"), "spaces' folders (`teamroom space list`)")
	fresh.Expect("read", "kept")
}

func TestVerifyNamesALostFileUntilTheLossIsAccepted(t *testing.T) {
	m := harness.New(t)
	harness.Call(m, api.Say, api.SayInput{Files: []string{m.Write("plan.txt", "words")}})
	for _, folder := range crew.Must(filepath.Glob(filepath.Join(m.Home, ".teamroom/data/*/files")))(t) {
		if err := os.RemoveAll(folder); err != nil {
			t.Fatal(err)
		}
	}
	m.Refuse("verify", "1 attached file is gone (plan.txt of message")
	m.Refuse("verify --repair", "no good copy could be fetched")
	m.Expect("verify --accept-loss", "is lost, and will no longer be reported")
	m.Run("verify")
}
