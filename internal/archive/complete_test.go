package archive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"teamroom/internal/archive"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// importAsBefore writes a message of channel C1 as version 0.1.0 did.
func importAsBefore(m *crew.Member, at int64, text, author string) room.Event {
	sum := room.Hash("slack", []byte("C1"), fmt.Append(nil, at))
	h := room.Header{Stream: m.General(), Origin: room.Origin{Key: [12]byte(sum[:]), Time: at}}
	return m.Do(room.Said.Draft(h, room.Message{Text: text, Source: &room.Source{Author: author}}))
}

func TestASecondRunCompletesAnEarlierVersionsMessages(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	short := importAsBefore(rin, 1_000_000, "note this", "U1")
	importAsBefore(rin, 2_000_000, "whole", "ann")
	deleted := importAsBefore(rin, 3_000_000, "a secret", "U1")
	rin.Do(room.Deleted.Draft(crew.On(deleted), struct{}{}))

	export := t.TempDir()
	if err := os.Mkdir(filepath.Join(export, "renamed"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"org_users.json": `[{"id":"U1","name":"ann"}]`,
		"channels.json":  `[{"id":"C1","name":"renamed"}]`,
		"renamed/1.json": `[{"ts":"1.0","user":"U1","text":"note this","attachments":[{"is_share":true,"from_url":"https://x.io","text":"the lift is out"}]},
			{"ts":"2.0","user":"U1","text":"whole"},{"ts":"3.0","user":"U1","text":"a secret"},{"ts":"4.0","user":"U1","files":[{"mode":"hidden_by_limit"}]}]`,
	} {
		if err := os.WriteFile(filepath.Join(export, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func() archive.Counts {
		return crew.Must(archive.ImportSlack(t.Context(), rin.Store, export, func(string, int, int) {}))(t)
	}
	if n := run(); n.Spaces != 0 || n.Messages != 1 || n.Present != 3 || n.Completed != 1 || n.Lost != 0 {
		t.Errorf("the run gave %+v", n)
	}
	page := crew.Look(rin, func(tx *store.Tx) []talk.Message {
		page, _ := talk.Page(tx, talk.Where{Space: rin.General().Space}, nil, 10)
		return page
	})
	if len(page) != 3 {
		t.Fatalf("the space has %d messages", len(page))
	}
	if m := page[0]; m.ID != short.ID || m.Text != "note this\n> the lift is out" || m.Author(rin.Rules()) != "ann" || m.Edited {
		t.Errorf("the completed message is %q by %s, edited: %v", m.Text, m.Author(rin.Rules()), m.Edited)
	}
	events := len(rin.All())
	if n := run(); len(rin.All()) != events {
		t.Errorf("a further run wrote events, and gave %+v", n)
	}
}
