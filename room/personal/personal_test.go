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

var views = append([]store.View{talk.View()}, personal.Views(func() []string { return nil })...)

func TestUnreadFollowsArrival(t *testing.T) {
	rin := crew.Found(t, "rin", views...)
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
	if err := sam.Update(func(tx *store.Tx) error { return personal.MarkRead(tx, general, tx.Last()) }); err != nil {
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
	rin := crew.Found(t, "rin", views...)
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

func TestReadMarksAndSavedItemsAreInStep(t *testing.T) {
	desk := crew.Found(t, "rin", views...)
	sam, theo := desk.Admit("sam"), desk.Admit("theo")
	general := talk.Where{Space: desk.General().Space}
	do := func(m *crew.Member, f func(*store.Tx) error) {
		t.Helper()
		if err := m.Update(f); err != nil {
			t.Fatal(err)
		}
	}
	read := func(tx *store.Tx) error { return personal.MarkRead(tx, general, tx.Last()) }
	expect := func(m *crew.Member, why string, want int) {
		t.Helper()
		if got := crew.Look(m, func(tx *store.Tx) int { return personal.Unread(tx, general) }); got != want {
			t.Fatalf("%s: %d unread, want %d", why, got, want)
		}
	}
	laptop := desk.Pair()
	offline, first, second := theo.Say("written offline", room.ID{}), sam.Say("first", room.ID{}), sam.Say("second", room.ID{})
	desk.Get(sam, first, second)
	laptop.Get(sam, first)
	laptop.Get(theo, offline)
	do(desk, read)
	do(desk, func(tx *store.Tx) error { return personal.Saved.Set(tx, first.ID, 1) })
	laptop.Take(desk)
	expect(laptop, "all but what the desk never had", 1)
	if got := crew.Look(laptop, personal.SavedMessages); !slices.Equal(got, []room.ID{first.ID}) {
		t.Errorf("the laptop has saved %v", got)
	}

	do(laptop, read)
	do(laptop, func(tx *store.Tx) error { return personal.MarkUnread(tx, second) })
	desk.Take(laptop)
	expect(desk, "marked unread elsewhere", 1)
	sam.Take(desk)
	if slices.ContainsFunc(sam.All(), func(e store.Stored) bool { return e.Stream.Part == room.Personal }) {
		t.Error("another person was sent the marks")
	}
}
