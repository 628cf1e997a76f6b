package store_test

import (
	"path/filepath"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

// messagesPerBatch is how many messages one transaction of a benchmark stores.
const messagesPerBatch = 500

func sayBatch(b *testing.B, member *crew.Member) {
	draft := room.Said.Draft(room.Header{Stream: member.General()}, room.Message{Text: "a message of an ordinary length"})
	err := member.Update(func(tx *store.Tx) error {
		for range messagesPerBatch {
			if _, err := tx.Write(draft); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkWrite(b *testing.B) {
	rin := crew.Found(b, "rin")
	for b.Loop() {
		sayBatch(b, rin)
	}
}

func BenchmarkIngest(b *testing.B) {
	rin := crew.Found(b, "rin")
	sayBatch(b, rin)
	var rules, messages []room.Sealed
	for _, e := range rin.All() {
		if e.IsRule() {
			rules = append(rules, e.Sealed)
		} else {
			messages = append(messages, e.Sealed)
		}
	}
	options := rin.Options
	options.Team = rin.Rules().Team
	for b.Loop() {
		empty, err := store.Open(filepath.Join(b.TempDir(), "room.db"), options)
		if err != nil {
			b.Fatal(err)
		}
		if err := empty.Seed(rules); err != nil {
			b.Fatal(err)
		}
		if left, err := empty.Ingest(rin.Device(), messages, nil); err != nil || left > 0 {
			b.Fatalf("%d events were left: %v", left, err)
		}
		if err := empty.Close(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkReadInOrder(b *testing.B) {
	rin := crew.Found(b, "rin")
	sayBatch(b, rin)
	for b.Loop() {
		count := crew.Look(rin, func(tx *store.Tx) (count int) {
			for range tx.InOrder(rin.General(), nil) {
				count++
			}
			return count
		})
		if count != messagesPerBatch {
			b.Fatalf("read %d messages", count)
		}
	}
}
