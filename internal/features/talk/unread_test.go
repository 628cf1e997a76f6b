package talk_test

import (
	"fmt"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/room"
	"teamroom/room/store"
)

// replyToOwn has the owner begin some threads, with a reply in each.
func replyToOwn(t testing.TB, m *harness.Machine, count int) {
	general := m.Owner().General()
	err := m.Owner().Update(func(tx *store.Tx) error {
		for n := range count {
			root, err := tx.Write(room.Said.Draft(room.Header{Stream: general}, room.Message{Text: fmt.Sprint("thread ", n)}))
			if err != nil {
				return err
			}
			if _, err := tx.Write(room.Said.Draft(room.Header{Stream: general, Thread: root.ID}, room.Message{Text: "so"})); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnUnreadReplyInAnOldThreadIsCountedWhereThePanesListIt(t *testing.T) {
	m := harness.New(t)
	old := m.Owner().Say("the old one", room.ID{})
	sam := m.Owner().Admit("sam")
	sam.Take(m.Owner())
	sam.Say("a reply", old.ID)
	m.Owner().Take(sam)
	replyToOwn(t, m, 60)

	threads := m.Overview().Threads
	total := harness.Call(m, api.Status, api.StatusInput{Short: true}).Short.Unread
	if len(threads) != 6 || threads[5].Unread != 1 || total != 1 || len(m.Sheet(api.UnreadsSheet, "").Rows) != 2 {
		t.Errorf("%d are unread, and the sidebar has %+v", total, threads)
	}
}

func TestMarkingEachPassesOverWhatIsNoMessage(t *testing.T) {
	m := harness.New(t)
	harness.Refused(m, api.MarkEach, api.MarkEachInput{Messages: "!"}, "not a list of arrivals")
	harness.Call(m, api.MarkEach, api.MarkEachInput{Unread: true, Messages: api.PackArrivals([]uint64{0, 1, 1 << 60})})
	if unread := m.Overview().Spaces[0].Unread; unread != 0 {
		t.Errorf("%d are unread", unread)
	}
}
