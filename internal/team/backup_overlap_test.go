package team

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestABackupWhoseFilesOverlapIsRefused(t *testing.T) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := range 100 {
		// Each claims the bytes of those after it.
		header := &zip.FileHeader{Name: fmt.Sprintf("self/%d", i), CompressedSize64: 5000, UncompressedSize64: 5000}
		if _, err := w.CreateRaw(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.SetComment(backupMark); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "backup.zip")
	if err := os.WriteFile(path, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if backup, err := openBackup(path); err == nil {
		backup.close()
		t.Error("it was opened")
	}
}
