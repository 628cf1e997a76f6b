package personal_test

import (
	"slices"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func TestUnreadFollowsArrival(t *testing.T) {
	rin := crew.Found(t, "rin", personal.View())
	rin.Say("from before sam joined", room.ID{})
	sam := rin.Admit("sam")
	general := talk.Where{Space: sam.General().Space}
	expect := func(why string, want int) {
		t.Helper()
		if got := crew.Look(sam, func(tx *store.Tx) int { return personal.Unread(tx, general) }); got != want {
			t.Fatalf("%s: %d unread, want %d", why, got, want)
		}
	}
	sam.Say("mine", room.ID{})
	expect("history and your own", 0)

	earlier, later := rin.Say("earlier", room.ID{}), rin.Say("later", room.ID{})
	sam.Get(rin, later)
	expect("one arrival", 1)
	if err := sam.Update(func(tx *store.Tx) error { personal.MarkRead(tx, general, tx.Last()); return nil }); err != nil {
		t.Fatal(err)
	}
	sam.Reopen()
	expect("read, then restarted", 0)
	sam.Get(rin, earlier)
	expect("one that sorts into the past", 1)
	sam.Get(rin, rin.Do(room.Deleted.Draft(crew.On(earlier), struct{}{})))
	expect("deleted", 0)
}

func TestYourThreadsAreThoseYouAreIn(t *testing.T) {
	rin := crew.Found(t, "rin", personal.View())
	sam := rin.Admit("sam")
	own, named, others := sam.Say("own", room.ID{}), rin.Say("named", room.ID{}, room.Mention{Person: sam.Me().ID}), rin.Say("others", room.ID{})
	rin.Take(sam)
	for _, root := range []room.Event{own, named, others, own} {
		rin.Say("reply", root.ID)
	}
	sam.Take(rin)
	space := sam.General().Space
	want := []talk.Where{{Space: space, Thread: own.ID}, {Space: space, Thread: named.ID}}
	if got := crew.Look(sam, func(tx *store.Tx) []talk.Where { return personal.Threads(tx, 9) }); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
