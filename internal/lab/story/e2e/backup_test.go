//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

func TestABackupNeedsRoomOnlyWhereItGoes(t *testing.T) {
	rin, disk := story.Alone(t, "rin"), story.SmallDisk(t, 2<<20)
	rin.Env = rin.Env.With("TEAMROOM_HOME=" + filepath.Join(disk, "teamroom"))
	t.Cleanup(rin.Stop)
	rin.Run("say", "worth keeping")
	if err := os.WriteFile(filepath.Join(disk, "filler"), make([]byte, 2<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	rin.Refused("backup.zip is full", "backup", filepath.Join(disk, "backup.zip"))
	backup := filepath.Join(t.TempDir(), "backup.zip")
	rin.Run("backup", backup)
	fresh := story.Alone(t, "rin")
	fresh.Run("restore", backup)
	fresh.AwaitText("general", "worth keeping")
}

// killWhileWriting kills the daemon once it has a file open in a folder during a command, or else after the command.
func killWhileWriting(t *testing.T, m *story.Machine, folder string, command api.Command[api.FileInput, api.None], file string) {
	pid := story.Call(m, api.Ping, api.None{}).PID
	done := make(chan error, 1)
	go func() {
		_, err := command.Call(t.Context(), m.Client(), api.FileInput{File: file})
		done <- err
	}()
	await.That(t, "the daemon to write", func() bool {
		for _, descriptor := range crew.Must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)))(t) {
			if target, err := os.Readlink(descriptor); err == nil && strings.HasPrefix(target, folder) {
				return true
			}
		}
		return len(done) > 0
	})
	m.Kill()
	t.Logf("%s ended with: %v", command.Name, <-done)
}

func TestAKilledBackupOrRestoreLeavesNoPart(t *testing.T) {
	rin, folder := story.Alone(t, "rin"), t.TempDir()
	content := strings.Repeat("large ", 10<<20)
	id := rin.Run("say", "--file", rin.Write("large.txt", content), "see this")
	backup := filepath.Join(folder, "backup.zip")
	killWhileWriting(t, rin, folder+"/", api.Backup, backup)
	for _, entry := range crew.Must(os.ReadDir(folder))(t) {
		if entry.Name() != "backup.zip" && crew.Must(entry.Info())(t).Size() > 0 {
			t.Errorf("a killed backup left %s", entry.Name())
		}
	}

	rin.Run("backup", backup)
	fresh := story.Alone(t, "rin")
	fresh.Start()
	files := strings.Replace(filepath.Join(filepath.Dir(rin.Store()), "files"), rin.Home, fresh.Home, 1)
	killWhileWriting(t, fresh, files+"/", api.Command[api.FileInput, api.None]{Spec: api.Restore.Spec}, backup)
	fresh.Run("restore", backup)
	fresh.Run("get", id, "--out", fresh.Home)
	if fresh.Read("large.txt") != content {
		t.Error("the file is not whole")
	}
}
