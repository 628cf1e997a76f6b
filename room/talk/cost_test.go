package talk_test

import (
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// writeMany writes some events in one transaction.
func writeMany(t *testing.T, m *crew.Member, count int, draft func(i int) room.Draft) {
	t.Helper()
	err := m.Update(func(tx *store.Tx) error {
		for i := range count {
			crew.Must(tx.Write(draft(i)))(t)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// allocationsOf counts those of a read. Each event that is looked at takes at least one.
func allocationsOf(t *testing.T, m *crew.Member, read func(*store.Tx) string, want string) float64 {
	t.Helper()
	return testing.AllocsPerRun(3, func() {
		if got := crew.Look(m, read); got != want {
			t.Fatalf("read %q, want %q", got, want)
		}
	})
}

func TestReadingAcrossSpacesDoesNotWalkAnImportOrReactions(t *testing.T) {
	const many = 2000
	m := crew.Found(t, "rin", talk.View())
	spaces := []room.SpaceID{m.General().Space}
	first := m.Say("first", room.ID{})
	writeMany(t, m, many, func(int) room.Draft { return room.Reacted.Draft(crew.On(first), room.Reaction{Emoji: "👍"}) })
	since := time.Now()
	writeMany(t, m, many, func(i int) room.Draft {
		header := room.Header{Stream: m.General(), Origin: room.Origin{Key: [12]byte{byte(i), byte(i >> 8)}, Time: 1}}
		return room.Said.Draft(header, room.Message{Text: "imported"})
	})
	m.Say("second", room.ID{})
	writeMany(t, m, many, func(int) room.Draft { return room.Reacted.Draft(crew.On(first), room.Reaction{Emoji: "👍"}) })

	for name, read := range map[string]func(*store.Tx) string{
		"the newest": func(tx *store.Tx) string {
			for message := range talk.AcrossBack(tx, spaces) {
				return message.Text
			}
			return ""
		},
		"since before the import": func(tx *store.Tx) (texts string) {
			for message := range talk.Across(tx, spaces, talk.PositionAt(since)) {
				texts += message.Text
			}
			return texts
		},
	} {
		if made := allocationsOf(t, m, read, "second"); made > many/10 {
			t.Errorf("%s took %.0f allocations", name, made)
		}
	}
}
