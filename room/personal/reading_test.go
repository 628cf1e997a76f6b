package personal_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func update(t *testing.T, machine *crew.Member, change func(*store.Tx) error) {
	t.Helper()
	if err := machine.Update(change); err != nil {
		t.Fatal(err)
	}
}

func readOne(message room.Event) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		stored, _ := tx.Event(message.ID)
		return personal.MarkEachRead(tx, talk.WhereOf(message.Header), []store.Seq{stored.Seq})
	}
}

// unreadOn says of each message whether it is unread on a machine.
func unreadOn(machine *crew.Member, messages []room.Event) []bool {
	return crew.Look(machine, func(tx *store.Tx) (unread []bool) {
		for _, message := range messages {
			stored, _ := tx.Event(message.ID)
			unread = append(unread, personal.IsUnread(tx, talk.WhereOf(message.Header), stored.Seq))
		}
		return unread
	})
}

func TestMachinesAgreeOnEachMessageInAnyOrderOfReading(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		desk := crew.Found(t, "rin", views...)
		writers := []*crew.Member{desk.Admit("sam"), desk.Admit("theo")}
		machines := []*crew.Member{desk, desk.Pair()}
		var messages []room.Event
		for n := range 12 {
			writer := writers[random.IntN(2)]
			writer.Take(desk)
			messages = append(messages, writer.Say(fmt.Sprint(n), room.ID{}))
			desk.Take(writer)
		}
		machines[1].Take(desk)

		want := slices.Repeat([]bool{true}, len(messages))
		for step := range 30 {
			which, at := random.IntN(2), random.IntN(len(messages))
			here, there := machines[which], machines[1-which]
			switch random.IntN(6) {
			case 0:
				stored := here.Stored(messages[at].ID)
				update(t, here, func(tx *store.Tx) error { return personal.MarkEachUnread(tx, stored) })
				want[at] = true
			case 1:
				update(t, here, func(tx *store.Tx) error { return personal.MarkUnread(tx, messages[at]) })
				copy(want[at:], slices.Repeat([]bool{true}, len(messages)))
			default:
				update(t, here, readOne(messages[at]))
				want[at] = false
			}
			there.Take(here)
			for _, machine := range machines {
				if got := unreadOn(machine, messages); !slices.Equal(got, want) {
					t.Fatalf("seed %d, step %d: unread is %v, want %v", seed, step, got, want)
				}
			}
		}
	}
}

func TestAMessageReadOutOfOrderIsReadWhenItReachesAnotherMachine(t *testing.T) {
	desk := crew.Found(t, "rin", views...)
	sam := desk.Admit("sam")
	laptop := desk.Pair()
	messages := []room.Event{sam.Say("skipped", room.ID{}), sam.Say("read", room.ID{})}
	desk.Take(sam)
	update(t, desk, readOne(messages[1]))
	for _, event := range desk.All() {
		if event.Stream.Part == room.Personal {
			laptop.Get(desk, event.Event)
		}
	}
	laptop.Reopen()
	laptop.Take(desk)
	if got := unreadOn(laptop, messages); !slices.Equal(got, []bool{true, false}) {
		t.Errorf("unread on the laptop is %v", got)
	}
}

func TestMoreThanCanBeCountedIsMadeUnreadAgain(t *testing.T) {
	rin := crew.Found(t, "rin", views...)
	sam := rin.Admit("sam")
	first := sam.Say("first", room.ID{})
	update(t, sam, func(tx *store.Tx) error {
		for range personal.MaxUnread + 1 {
			if _, err := tx.Write(room.Said.Draft(room.Header{Stream: first.Stream}, room.Message{Text: "more"})); err != nil {
				return err
			}
		}
		return nil
	})
	rin.Take(sam)
	update(t, rin, func(tx *store.Tx) error { return personal.MarkRead(tx, talk.WhereOf(first.Header), tx.Last()) })
	update(t, rin, func(tx *store.Tx) error { return personal.MarkUnread(tx, first) })
	if !unreadOn(rin, []room.Event{first})[0] {
		t.Error("the first message is still read")
	}
}

func TestABroadcastThatIsReadInItsSpaceIsMarkedInItsThread(t *testing.T) {
	// releasedMark is what v0.1.0 reads of a mark.
	type releasedMark struct {
		Where talk.Where            `cbor:"1,keyasint"`
		Read  map[uint64]room.Clock `cbor:"2,keyasint"`
	}
	desk := crew.Found(t, "rin", views...)
	sam := desk.Admit("sam")
	desk.Pair()
	root := sam.Say("root", room.ID{})
	reply := sam.Do(room.Said.Draft(room.Header{Stream: root.Stream, Thread: root.ID}, room.Message{Text: "for all", Broadcast: true}))
	desk.Take(sam)
	update(t, desk, func(tx *store.Tx) error { return personal.MarkRead(tx, talk.WhereOf(root.Header), tx.Last()) })
	marksReply := func(event store.Stored) bool {
		mark, isMark := room.KindOf[releasedMark]("own.read").Read(event.Event)
		return isMark && mark.Where.Thread == root.ID && slices.Contains(slices.Collect(maps.Values(mark.Read)), reply.Clock)
	}
	if !slices.ContainsFunc(desk.All(), marksReply) {
		t.Error("no mark says that the reply was read")
	}
}
