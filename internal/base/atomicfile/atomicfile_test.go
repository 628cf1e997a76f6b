package atomicfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"teamroom/internal/base/atomicfile"
	"teamroom/internal/lab/crew"
)

func TestAFileAppearsWholeAndLeavesNoPart(t *testing.T) {
	dir := t.TempDir()
	taken, fresh, abandoned := filepath.Join(dir, "taken"), filepath.Join(dir, "fresh"), filepath.Join(dir, "teamroom-OLD.part")
	err := errors.Join(os.WriteFile(taken, []byte("old"), 0o600), os.WriteFile(abandoned, nil, 0o600), os.Chtimes(abandoned, time.Time{}, time.Unix(1, 0)))
	if err != nil {
		t.Fatal(err)
	}
	crew.Must(atomicfile.Create(dir, 0o600))(t).Discard()

	file := crew.Must(atomicfile.Create(dir, 0o600))(t)
	crew.Must(file.WriteString("new"))(t)
	if err := file.CommitNew(taken); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a taken name gave %v", err)
	}
	if err := file.CommitNew(fresh); err != nil {
		t.Fatal(err)
	}
	file.Discard()
	if string(crew.Must(os.ReadFile(taken))(t)) != "old" || string(crew.Must(os.ReadFile(fresh))(t)) != "new" {
		t.Error("a file has the wrong content")
	}
	if entries := crew.Must(os.ReadDir(dir))(t); len(entries) != 2 {
		t.Errorf("the folder has %v", entries)
	}
}
