package personal_test

import (
	"maps"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func countMentions(tx *store.Tx) map[talk.Where]int {
	counts := map[talk.Where]int{}
	for where, arrivals := range personal.UnreadMentions(tx) {
		counts[where] = len(arrivals)
	}
	return counts
}

func TestMentionsAreCountedUntilTheyAreRead(t *testing.T) {
	rin := crew.Found(t, "rin", views...)
	sam := rin.Admit("sam")
	toSam := room.Mention{Person: sam.Me().ID}
	root := rin.Say("@sam one", room.ID{}, toSam)
	rin.Say("chatter", room.ID{})
	rin.Say("@sam two", room.ID{}, toSam)
	rin.Say("@sam three", root.ID, toSam)
	rin.Say("a reply that names nobody", root.ID)
	sam.Take(rin)
	general := talk.Where{Space: sam.General().Space}
	thread := talk.Where{Space: general.Space, Thread: root.ID}
	if got := crew.Look(sam, countMentions); !maps.Equal(got, map[talk.Where]int{general: 2, thread: 1}) {
		t.Errorf("before reading, the counts are %v", got)
	}

	if err := sam.Update(func(tx *store.Tx) error { return personal.MarkRead(tx, general, tx.Last()) }); err != nil {
		t.Fatal(err)
	}
	if got := crew.Look(sam, countMentions); !maps.Equal(got, map[talk.Where]int{thread: 1}) {
		t.Errorf("after reading the space, the counts are %v", got)
	}
}
