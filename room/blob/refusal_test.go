package blob_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"teamroom/internal/base/paths"
	"teamroom/room/blob"
)

func TestAFileInAClosedFolderIsNotSaidToBeMissing(t *testing.T) {
	home := t.TempDir()
	closed := filepath.Join(home, "Downloads")
	if err := os.Mkdir(closed, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := os.ReadDir(closed); err == nil {
		t.Skip("no folder is closed to this user")
	}
	guard := blob.Guard{Home: home, State: filepath.Join(home, ".teamroom")}
	if _, err := guard.Open(filepath.Join(closed, "a.pdf")); !errors.Is(err, fs.ErrPermission) || errors.Is(err, blob.ErrNoFile) {
		t.Errorf("the error is %v", err)
	}
	if paths.Refusal(closed) == nil || paths.Refusal(filepath.Join(home, "missing")) != nil {
		t.Error("a closed folder and a missing one are not told apart")
	}
}
