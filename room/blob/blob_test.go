package blob_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/talk"
)

func TestPlacesWhereKeysLiveAreRefused(t *testing.T) {
	home := crew.Must(filepath.EvalSymlinks(t.TempDir()))(t)
	at := func(name string) string { return filepath.Join(home, name) }
	refused := []string{".ssh/work", ".aws/credentials", "app/.env", "app/.env.local", "app/prod.env", "Library/Keychains/login", "state/data/team/room.db", "copies/id_ed25519"}
	allowed := []string{"notes.txt", "app/.env.example", "app/environment.md", "state/worktrees/a/main.go"}
	var err error
	for _, name := range slices.Concat(refused, allowed) {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(at(name)), 0o700), os.WriteFile(at(name), []byte(name), 0o600))
	}
	if err = errors.Join(err, os.Symlink(at(".ssh/work"), at("soft")), os.Symlink(at(".aws"), at("folder")), os.Link(at(".ssh/work"), at("hard")), os.Link(at("app/.env"), at("far"))); err != nil {
		t.Fatal(err)
	}
	guard := blob.Guard{Home: home, State: at("state")}
	for _, name := range append(refused, "soft", "folder/credentials", "hard", "far") {
		if _, err := guard.Open(at(name)); err == nil || !strings.Contains(err.Error(), "keys live") {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range allowed {
		_ = crew.Must(guard.Open(at(name)))(t).Close()
	}
}

func TestSavingNeverOverwritesOrLeavesTheFolder(t *testing.T) {
	from, folder := filepath.Join(t.TempDir(), "from"), t.TempDir()
	if err := errors.Join(os.WriteFile(from, []byte("new"), 0o700), os.Symlink(from+"-not-there", filepath.Join(folder, "link"))); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{{"a.txt", "a.txt"}, {"../../a.txt", "a (2).txt"}, {`..\a.txt`, "a (3).txt"}, {"..", "_.."}, {".bashrc", "_.bashrc"}, {"link", "link (2)"}, {"\x1b[2J\u202e", "_[2J_"}} {
		path := crew.Must(blob.Save(from, folder, c[0]))(t)
		if mode := crew.Must(os.Stat(path))(t).Mode(); path != filepath.Join(folder, c[1]) || mode&0o111 != 0 {
			t.Errorf("%q was saved as %s, %v", c[0], path, mode)
		}
	}
}

// givers each have their own idea of a file, and give it two bytes at a time.
type givers []string

func (g givers) Chunk(_ context.Context, _ room.Event, _ int, offset int64, shunned []room.DeviceID) ([]byte, room.DeviceID, bool) {
	for i, content := range g {
		if device := (room.DeviceID{byte(i + 1)}); !slices.Contains(shunned, device) {
			return []byte(content[offset : offset+2]), device, false
		}
	}
	return nil, room.DeviceID{}, false
}

func TestAWrongCopyIsThrownAway(t *testing.T) {
	var m talk.Message
	m.Files = []room.File{crew.Must(blob.New(t.TempDir(), nil).Add(m.Device, "a", strings.NewReader("honest")))(t)}
	files := blob.New(t.TempDir(), givers{"forged"})
	if _, err := files.Fetch(t.Context(), m, 0, func(int64) {}); err == nil || files.Has(m.Device, m.Files[0]) {
		t.Errorf("a forged copy was kept: %v", err)
	}
	path := crew.Must(blob.New(t.TempDir(), givers{"forged", "honest"}).Fetch(t.Context(), m, 0, func(int64) {}))(t)
	if got := crew.Must(os.ReadFile(path))(t); string(got) != "honest" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWholeAndBoundedPicturesAreDrawn(t *testing.T) {
	var whole bytes.Buffer
	if err := png.Encode(&whole, image.NewGray(image.Rect(0, 0, 400, 100))); err != nil {
		t.Fatal(err)
	}
	within := image.Pt(40, 40)
	if size := crew.Must(png.DecodeConfig(bytes.NewReader(crew.Must(blob.Scale(bytes.NewReader(whole.Bytes()), within))(t))))(t); size.Width != 40 || size.Height != 10 {
		t.Errorf("scaled to %d×%d", size.Width, size.Height)
	}
	for name, content := range map[string]string{"cut short": whole.String()[:60], "enormous": "GIF89a\xff\xff\xff\xff\x00\x00\x00"} {
		if _, err := blob.Scale(strings.NewReader(content), within); err == nil {
			t.Errorf("a picture that is %s was drawn", name)
		}
	}
}
