package archive_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/archive"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// importDay imports a zip file in which channel C1 has one day, and two people have one display name.
func importDay(t *testing.T, m *crew.Member, day string) (archive.Counts, error) {
	t.Helper()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, content := range map[string]string{
		"users.json":     `[{"id":"U1","name":"ann","profile":{"display_name":"Alex"}},{"id":"U2","name":"bob","profile":{"display_name":"Alex"}}]`,
		"channels.json":  `[{"id":"C1","name":"general"}]`,
		"general/1.json": day,
	} {
		crew.Must(io.WriteString(crew.Must(w.Create(name))(t), content))(t)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "export.zip")
	if err := os.WriteFile(path, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return archive.ImportSlack(t.Context(), m.Store, path, func(string, int, int) {})
}

func TestAZipThatUnpacksFarBeyondRealExportsIsRefused(t *testing.T) {
	var messages []string
	for second := range 3 {
		messages = append(messages, fmt.Sprintf(`{"ts":"1%d.0","text":"%s"}`, second, strings.Repeat("a", 3<<20)))
	}
	n, err := importDay(t, crew.Found(t, "rin", talk.View()), "["+strings.Join(messages, ",")+"]")
	if err == nil || !strings.Contains(err.Error(), "100 times its size") || n.Messages != 0 {
		t.Errorf("it imported %d messages, with the error %v", n.Messages, err)
	}
}

func TestAFaultNamesTheFieldAsTheExportDoes(t *testing.T) {
	n := crew.Must(importDay(t, crew.Found(t, "rin", talk.View()), `[{"ts":"1.0","user":7},{"ts":"2.0","files":[{"permalink":7}]}]`))(t)
	want := []string{"general/1.json: line 1: its user cannot be a JSON number", "general/1.json: line 1: its files.permalink cannot be a JSON number"}
	if !slices.Equal(n.Broken, want) {
		t.Errorf("got %q", n.Broken)
	}
}

func TestASecondRunTellsApartThoseWhoReacted(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	sum := room.Hash("slack", []byte("C1"), []byte("1000000"))
	h := room.Header{Stream: rin.General(), Origin: room.Origin{Key: [12]byte(sum[:]), Time: 1_000_000}}
	source := room.Source{Author: "Alex", Reactions: map[string][]string{"🎉": {"Alex", "Alex"}}}
	said := rin.Do(room.Said.Draft(h, room.Message{Text: "one", Source: &source}))

	crew.Must(importDay(t, rin, `[{"ts":"1.0","user":"U1","text":"one","reactions":[{"name":"tada","users":["U1","U2"]}]}]`))(t)
	got := crew.Look(rin, func(tx *store.Tx) []string {
		m, _ := talk.Get(tx, said.ID)
		return m.Source.Reactions["🎉"]
	})
	if !slices.Equal(got, []string{"Alex", "bob"}) {
		t.Errorf("the reaction is by %q", got)
	}
}
