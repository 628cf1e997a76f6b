package search_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/search"
	"teamroom/room/store"
)

// expectCheap checks what a query finds, and that it reads few events. Each that it reads takes several allocations.
func (s searcher) expectCheap(query string, found int) {
	s.t.Helper()
	if got := len(s.find(query)); got != found {
		s.t.Errorf("%s found %d, want %d", query, got, found)
	}
	limit := float64(400 + 100*found)
	if made := testing.AllocsPerRun(2, func() { s.find(query) }); made > limit {
		s.t.Errorf("%s made %.0f allocations, and %.0f should do", query, made, limit)
	}
}

func (s searcher) sayMany(count int, text string) {
	s.fill(count, func() room.Draft {
		return room.Said.Draft(room.Header{Stream: s.General()}, room.Message{Text: text})
	}, func(room.Event) {})
}

func TestAQueryReadsLittleMoreThanItFinds(t *testing.T) {
	s := newSearcher(t)
	liked, root := s.Say("liked", room.ID{}), s.Say("it is what it is", room.ID{})
	s.Do(room.Edited.Draft(crew.On(liked), room.Edit{Text: "reworded"}))
	s.Do(room.Reacted.Draft(crew.On(liked), room.Reaction{Emoji: "👍"}))
	s.Say("reply", root.ID)
	s.Do(room.Edited.Draft(crew.On(root), room.Edit{Text: "it is what it was"}))
	// These have each word, pair and triple of the phrase, in a written chunk and in the one in memory.
	s.sayMany(search.ChunkSize+1000, "what it was, is what it is what")

	s.expectCheap("has:reaction", 1)
	s.expectCheap("has:reaction reworded", 1)
	s.expectCheap("has:thread", 1)
	s.expectCheap("has:thread was", 1)
	s.expectCheap(`"it is what it was"`, 1)
	s.expectCheap(`"it is what it was" OR reworded`, 2)
	s.expectCheap("from:rin", 20)
	s.expectCheap("from:ada", 0)
	s.expectCheap("on:yesterday", 0)
}

func TestAMessageIsReadOnceForAllItsEdits(t *testing.T) {
	s := newSearcher(t)
	message, edit := s.Say("draft", room.ID{}), 0
	s.write(200, func() room.Draft {
		edit++
		return room.Edited.Draft(crew.On(message), room.Edit{Text: fmt.Sprint("draft ", edit)})
	}, func(room.Event) {})
	s.inMemoryAndWritten(func() {
		s.expectCheap("draft", 1)
		s.expectCheap(`draft -"draft 200"`, 0)
	})
}

// Each chunk is one channel of the same days, with messages a little later than those of the chunk before.
func TestChunksOfAnImportCostNoMoreReadsThanOne(t *testing.T) {
	const chunks = 3
	s, written := newSearcher(t), 0
	var imported []room.Event
	s.fill(chunks*search.ChunkSize, func() room.Draft {
		written++
		minute, later := written%search.ChunkSize, written/search.ChunkSize
		said := time.Date(2020, 1, 1, 0, minute, later, 0, time.Local)
		header := room.Header{Stream: s.General(), Origin: room.Origin{Time: said.UnixMicro()}}
		return room.Said.Draft(header, room.Message{Text: "old", Source: &room.Source{Author: "ada"}})
	}, func(e room.Event) { imported = append(imported, e) })
	// A later import completes messages by edits, which stand where their messages do.
	s.fill(1000, func() room.Draft {
		written++
		source := &room.Source{Author: "ada", Reactions: map[string][]string{"👍": {"ada"}}}
		return room.Edited.Draft(crew.On(imported[written%1000]), room.Edit{Text: "old", Source: source})
	}, func(room.Event) {})

	for _, query := range []string{"old", "from:ada", "before:2020-01-04", "on:2020-01-02", "has:reaction"} {
		s.expectCheap(query, 20)
	}
}

func TestFlagsAreRightWhateverArrivesFirst(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2, 3}, {3, 2, 1, 0}, {1, 0, 3, 2}, {2, 3, 0, 1}} {
		s := newSearcher(t)
		sam := s.Admit("sam")
		message := sam.Say("first words", room.ID{})
		events := []room.Event{
			message, sam.Do(room.Edited.Draft(crew.On(message), room.Edit{Text: "reworded"})),
			sam.Do(room.Reacted.Draft(crew.On(message), room.Reaction{Emoji: "👍"})), sam.Say("reply", message.ID),
		}
		for _, i := range order {
			s.Get(sam, events[i])
		}
		if got := s.find("has:thread has:reaction reworded"); !slices.Equal(got, []string{"reworded"}) {
			t.Errorf("in the order %v it found %q", order, got)
		}
		crew.Must(s.Verify())(t)
		s.Get(sam, sam.Do(room.Deleted.Draft(crew.On(message), struct{}{})))
		crew.Must(s.Verify())(t)
	}
}

func (s searcher) storedSequences() []byte {
	return crew.Look(s.Member, func(tx *store.Tx) []byte { return bytes.Clone(bucket(tx, "sequences").Get(make([]byte, 4))) })
}

func TestADeletedMessageLeavesNoSequence(t *testing.T) {
	s := newSearcher(t)
	secret := s.Say("three secret words", room.ID{})
	s.Say("these words stay", room.ID{})
	s.fillChunk()
	crew.Must(search.WriteChunk(s.Store))(t)
	before := s.storedSequences()
	s.Do(room.Deleted.Draft(crew.On(secret), struct{}{}))
	if gone := len(before) - len(s.storedSequences()); gone != 3*2 {
		t.Errorf("%d bytes are gone", gone)
	}
	s.expectCheap(`"these words stay"`, 1)
}

func TestAPhraseIsFoundInAMessageTooLongForASequence(t *testing.T) {
	s := newSearcher(t)
	s.Say(string(bytes.Repeat([]byte("so on "), 2000))+"the end", room.ID{})
	s.inMemoryAndWritten(func() {
		if found := len(s.find(`"on the end"`)); found != 1 {
			t.Errorf("it found %d", found)
		}
	})
}

func TestAChunkWithoutSequencesServesUntilItIsRewritten(t *testing.T) {
	w := newWorld(t)
	w.fill(search.ChunkSize, w.next, w.written)
	err := w.Update(func(tx *store.Tx) error {
		first := make([]byte, 4)
		head := bytes.Clone(bucket(tx, "heads").Get(first))
		head[8] = 2
		bucket(tx, "heads").Put(first, head)
		bucket(tx, "sequences").Delete(first)
		bucket(tx, "blocks").Delete(first)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	w.compare(100)
	if !crew.Must(search.WriteChunk(w.Store))(t) || w.storedSequences() == nil {
		t.Error("the chunk was not written again")
	}
}

// The index stops sifting a chunk in which most have the phrase, and must still find just those.
func TestAPhraseThatMostHaveIsFoundInThoseAlone(t *testing.T) {
	s := newSearcher(t)
	s.sayMany(30, "up to it to it")
	s.sayMany(30, "up to it up to it")
	s.sayMany(30, "up to it to it up to")
	s.sayMany(50, "up to it up to it")
	s.inMemoryAndWritten(func() {
		if found := len(crew.Must(s.try(`"up to it up"`, 200))(t)); found != 80 {
			t.Errorf("it found %d", found)
		}
	})
}
