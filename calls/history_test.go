package calls

import (
	"testing"
	"testing/synctest"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// startCall writes the start of a call, and returns the message that says so.
func startCall(m *crew.Member) room.Event {
	said := m.Do(room.Said.Draft(room.Header{Stream: m.General()}, room.Message{Text: "Started a call.", Notice: true}))
	m.Do(joined.Draft(room.Header{Stream: m.General(), Thread: said.ID, Target: said.ID}, joining{}))
	return said
}

func TestAnOldCallIsFoundByItsThread(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View(), View())
	var threads []room.Event
	for range maxFolded {
		said := startCall(rin)
		rin.Do(left.Draft(room.Header{Stream: rin.General(), Thread: said.ID}, leaving{}))
		threads = append(threads, said)
	}
	for _, said := range []room.Event{threads[0], threads[maxFolded-1]} {
		call := crew.Look(rin, func(tx *store.Tx) Call { call, _ := At(tx, said); return call })
		if call.Thread != said.ID || call.Open() {
			t.Errorf("the thread %s has the call %+v", said.ID.Short(), call)
		}
	}
}

func TestALongCallStaysTheSameCall(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View(), View())
	sam := rin.Admit("sam")
	said := startCall(rin)
	latest := func() Call {
		return crew.Look(rin, func(tx *store.Tx) Call { return Latest(tx, rin.General().Space) })
	}
	began := latest()
	sam.Take(rin)
	in := room.Header{Stream: rin.General(), Thread: said.ID}
	for range maxFolded / 2 {
		sam.Do(joined.Draft(in, joining{}))
		sam.Do(left.Draft(in, leaving{}))
	}
	rin.Take(sam)
	if now := latest(); now.ID != began.ID || !now.Open() {
		t.Errorf("the call %s has become %s, open: %v", began.ID.Short(), now.ID.Short(), now.Open())
	}
}

func TestACallIsSettledHoweverMuchIsSaidAfterItsEnd(t *testing.T) {
	const laterMessages = 30
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", talk.View(), View())
		said := startCall(rin)
		in := room.Header{Stream: rin.General(), Thread: said.ID}
		settling := func(tx *store.Tx) bool { return new(Calls).Settling(tx, Latest(tx, in.Stream.Space)) }
		rin.Do(left.Draft(in, leaving{}))
		rin.Do(room.Said.Draft(in, room.Message{Text: endedWords, Notice: true}))
		if !crew.Look(rin, settling) {
			t.Fatal("the call is settled before its scribe has said that it ended")
		}
		call := crew.Look(rin, func(tx *store.Tx) Call { return Latest(tx, in.Stream.Space) })
		rin.Do(room.Said.Draft(in, room.Message{Text: "Over.", Notice: true, EndedCall: call.ID}))
		for range laterMessages {
			rin.Say("thanks", said.ID)
		}
		if crew.Look(rin, settling) {
			t.Error("the call is settling again")
		}
	})
}
