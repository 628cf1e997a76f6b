package sync

import (
	"errors"
	"testing"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

func TestALongPullLeavesEveryIDInTheIndex(t *testing.T) {
	t.Parallel()
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	err := rin.Update(func(tx *store.Tx) error {
		for range 2 * bulkAfter {
			if _, err := tx.Write(room.Said.Draft(room.Header{Stream: rin.General()}, room.Message{Text: "hello"})); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	mustSettle(t, sam, rin)

	// The store itself would add any missing ids as it opens.
	if err := sam.Close(); err != nil {
		t.Fatal(err)
	}
	file := crew.Must(bolt.Open(sam.Path, 0o600, nil))(t)
	indexed := 0
	err = file.View(func(tx *bolt.Tx) error {
		indexed = tx.Bucket([]byte("ids")).Stats().KeyN
		return nil
	})
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	if events := len(rin.All()); indexed != events {
		t.Errorf("the index has %d ids of %d", indexed, events)
	}
}
