package store_test

import (
	"errors"
	"os"
	"slices"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// sayInBulk writes some messages in one transaction, which then returns outcome.
func sayInBulk(t *testing.T, m *crew.Member, count int, outcome error) (ids []room.ID) {
	t.Helper()
	err := m.UpdateBulk(func(tx *store.Tx) error {
		for range count {
			e, err := tx.Write(room.Said.Draft(room.Header{Stream: m.General()}, room.Message{Text: "hello"}))
			if err != nil {
				return err
			}
			ids = append(ids, e.ID)
		}
		return outcome
	})
	if !errors.Is(err, outcome) {
		t.Errorf("the write returned %v", err)
	}
	return ids
}

// expectFound checks that each of some events is found once, by its id and by the start of that.
func expectFound(t *testing.T, m *crew.Member, ids ...room.ID) {
	t.Helper()
	for _, id := range ids {
		matching := crew.Look(m, func(tx *store.Tx) []store.Stored { return slices.Collect(tx.Matching(id.String()[:11])) })
		if m.Stored(id).ID != id || len(matching) != 1 || matching[0].ID != id {
			t.Errorf("%s is not found, or matches %d events", id.Short(), len(matching))
		}
	}
}

// formatOf closes a store, and returns the format that its file has.
func formatOf(t *testing.T, m *crew.Member) (format store.Seq) {
	t.Helper()
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	db := crew.Must(bolt.Open(m.Path, 0o600, nil))(t)
	err := db.View(func(tx *bolt.Tx) error {
		format = store.ReadSeq(tx.Bucket([]byte("meta")).Get([]byte("format")))
		return nil
	})
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	return format
}

func TestIDsThatWaitAreFoundAndOutlastACrash(t *testing.T) {
	m := crew.Found(t, "rin", talk.View())
	ids := sayInBulk(t, m, 20, nil)
	ids = append(ids, m.Say("meanwhile", room.ID{}).ID)
	expectFound(t, m, ids...)
	crew.Must(m.Verify())(t)
	if err := m.Vacuum(); err != nil {
		t.Fatal(err)
	}
	expectFound(t, m, ids...)
	if format := formatOf(t, m); format == 1 {
		t.Error("version 0.1.0 would open a file that lacks ids")
	}

	m.Reopen()
	expectFound(t, m, ids...)
	crew.Must(m.Verify())(t)
	if format := formatOf(t, m); format != 1 {
		t.Errorf("with all ids indexed, the format is %d", format)
	}
}

func TestABulkWriteThatFailsLeavesNoID(t *testing.T) {
	m := crew.Found(t, "rin", talk.View())
	kept := sayInBulk(t, m, 3, nil)
	lost := sayInBulk(t, m, 3, errors.New("it failed"))
	kept = append(kept, sayInBulk(t, m, 3, nil)...)
	for range 2 {
		expectFound(t, m, kept...)
		if found := m.Stored(lost[0]); found.Seq != 0 {
			t.Errorf("an id that was never stored leads to event %d", found.Seq)
		}
		if err := m.FinishBulk(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestIDsAreFoundWhileOthersAreIndexed(t *testing.T) {
	m := crew.Found(t, "rin", talk.View())
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			for range 30 {
				ids := sayInBulk(t, m, 5, nil)
				expectFound(t, m, ids...)
				if err := m.FinishBulk(); err != nil {
					t.Error(err)
				}
				expectFound(t, m, ids...)
			}
		})
	}
	writers.Wait()
	crew.Must(m.Verify())(t)
	if format := formatOf(t, m); format != 1 {
		t.Errorf("with all ids indexed, the format is %d", format)
	}
}

func TestABulkWriteRewritesNoPagesOfTheIndexOfIDs(t *testing.T) {
	const pageSize, written = 4096, 100
	m := crew.Found(t, "rin", talk.View())
	sayInBulk(t, m, 8000, nil)
	if err := m.FinishBulk(); err != nil {
		t.Fatal(err)
	}
	before := crew.Must(os.ReadFile(m.Path))(t)
	sayInBulk(t, m, written, nil)
	after := crew.Must(os.ReadFile(m.Path))(t)
	before = append(before, make([]byte, len(after)-len(before))...)
	changed := 0
	for at := 0; at < len(after); at += pageSize {
		if !slices.Equal(before[at:at+pageSize], after[at:at+pageSize]) {
			changed++
		}
	}
	if changed > written*2/3 {
		t.Errorf("%d messages changed %d pages", written, changed)
	}
}
