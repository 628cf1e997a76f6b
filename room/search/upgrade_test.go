package search_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/words"
)

func bucket(tx *store.Tx, name string) store.Index { return tx.View("search").Sub([]byte(name)) }

// releasedTerms returns the terms that version 0.1.0 gave an event. Of the traits, it knows those of these tests.
func releasedTerms(e store.Stored) []string {
	m, said := room.Said.Read(e.Event)
	edit, edited := room.Edited.Read(e.Event)
	if !said && !edited {
		return nil
	}
	all := []string{"\x01in" + string(e.Stream.Space[:8]), "\x01by" + string(e.Person[:8])}
	if edited {
		m.Text = edit.Text
		all = append(all, "\x01edit")
	}
	if m.Source != nil {
		all = append(all, "\x01by"+string(m.Source.Person[:8]), "\x01as"+m.Source.Author)
	}
	if e.Agent != "" {
		all = append(all, "\x01is:agent")
	}
	for _, file := range m.Files {
		m.Text += "\n" + file.Name
		all = append(all, "\x01has:file")
	}
	for _, word := range words.Split(m.Text) {
		all = append(all, word.Term)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// indexAsReleased writes a full chunk as version 0.1.0 did.
func (s searcher) indexAsReleased(number uint32) {
	s.t.Helper()
	err := s.Update(func(tx *store.Tx) error {
		lists, last := map[string][]byte{}, map[string]int{}
		var clocks []byte
		var newest room.Clock
		for n := range search.ChunkSize {
			e := tx.At(store.Seq(int(number)*search.ChunkSize + n + 1))
			clocks = binary.BigEndian.AppendUint64(clocks, uint64(e.Position().Clock()))
			for _, term := range releasedTerms(e) {
				lists[term] = binary.AppendUvarint(lists[term], uint64(n-last[term]))
				last[term] = n
				newest = max(newest, e.Position().Clock())
			}
		}
		prefix := binary.BigEndian.AppendUint32(nil, number)
		for _, term := range slices.Sorted(maps.Keys(lists)) {
			bucket(tx, "terms").Put(slices.Concat(prefix, []byte(term)), lists[term])
		}
		bucket(tx, "clocks").Put(prefix, clocks)
		bucket(tx, "heads").PutNumber(prefix, uint64(newest))
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

// restart opens the store again, with nothing of the index in memory.
func (s searcher) restart() {
	s.Reopen()
	*s.index = search.Index{}
}

func (s searcher) oldChunks() (count int) {
	return crew.Look(s.Member, func(tx *store.Tx) int {
		for _, head := range bucket(tx, "heads").Up(nil, nil) {
			if len(head) == 8 {
				count++
			}
		}
		return count
	})
}

// termsWith returns the stored terms, and shelves of the vocabulary, that have some letters.
func (s searcher) termsWith(letters string) (found []string) {
	return crew.Look(s.Member, func(tx *store.Tx) []string {
		for key := range bucket(tx, "terms").Up(nil, nil) {
			if bytes.Contains(key, []byte(letters)) {
				found = append(found, string(key[4:]))
			}
		}
		for _, shelf := range bucket(tx, "vocabulary").Up(nil, nil) {
			if bytes.Contains(shelf, []byte(letters)) {
				found = append(found, string(shelf))
			}
		}
		return found
	})
}

func TestTheReleasedIndexIsRebuiltAndSearchIsRightMeanwhile(t *testing.T) {
	w := newWorld(t)
	w.write(2*search.ChunkSize+100, w.next, w.written)
	w.indexAsReleased(0)
	w.indexAsReleased(1)
	w.saveSome()
	w.compare(50)

	// Each chunk is one commit, so this is all that a kill half way can leave.
	crew.Must(search.WriteChunk(w.Store))(t)
	w.restart()
	w.write(200, w.next, w.written)
	if old := w.oldChunks(); old != 1 {
		t.Fatalf("half way, %d chunks are old", old)
	}
	w.compare(50)

	ctx, stop := context.WithCancel(t.Context())
	var keeper sync.WaitGroup
	keeper.Go(func() {
		if err := w.index.Keep(ctx, w.Store); ctx.Err() == nil {
			t.Error(err)
			stop()
		}
	})
	defer keeper.Wait()
	defer stop()
	w.write(200, w.next, w.written)
	w.compare(20)
	if err := w.Changed().Until(ctx, func() (bool, error) { return w.oldChunks() == 0, nil }); err != nil {
		t.Fatal(err)
	}
	w.compare(50)
	crew.Must(w.Verify())(t)
}

func TestAnOldChunkFindsThePartsOfALongName(t *testing.T) {
	s := newSearcher(t)
	text := "Test" + strings.Repeat("Very", 15) + "Happy"
	s.Say(text, room.ID{})
	s.fillChunk()
	s.indexAsReleased(0)
	if got := s.find("happiness"); !slices.Equal(got, []string{text}) {
		t.Errorf("found %q", got)
	}
}

func TestADeletedMessageLeavesNoTermInAnOldChunkOrARebuiltOne(t *testing.T) {
	s := newSearcher(t)
	messages := map[string]room.Event{}
	for _, word := range []string{"walrus", "zebra"} {
		body := room.Message{Text: word + "ing my" + capital(word), Files: []room.File{{Name: word + "file.pdf"}}}
		messages[word] = s.Do(room.Said.Draft(room.Header{Stream: s.General()}, body))
		s.Do(room.Edited.Draft(crew.On(messages[word]), room.Edit{Text: word + "edits"}))
	}
	s.fillChunk()
	s.indexAsReleased(0)
	remove := func(word string) {
		typo := word + "edtis"
		if len(s.termsWith(word)) == 0 || s.suggest(typo) != word+"edits" {
			t.Fatalf("%s is not in the index to begin with", word)
		}
		s.Do(room.Deleted.Draft(crew.On(messages[word]), struct{}{}))
		if left, suggested := s.termsWith(word), s.suggest(typo); left != nil || suggested != "" {
			t.Errorf("the terms %q are left, and it suggests %q", left, suggested)
		}
	}
	remove("walrus")
	crew.Must(search.WriteChunk(s.Store))(t)
	remove("zebra")
	if left := s.termsWith("walrus"); left != nil {
		t.Errorf("the rebuilding brought back %q", left)
	}
}

func TestAWordIsSuggestedUntilTheLastChunkWithItLosesIt(t *testing.T) {
	s := newSearcher(t)
	var messages []room.Event
	for _, text := range []string{"walrus walnut", "myWalrus waldos"} {
		messages = append(messages, s.Say(text, room.ID{}))
		s.fillChunk()
		crew.Must(search.WriteChunk(s.Store))(t)
	}
	for _, message := range messages {
		s.restart()
		if got := s.suggest("walrsu"); got != "walrus" {
			t.Errorf("it suggests %q", got)
		}
		s.Do(room.Deleted.Draft(crew.On(message), struct{}{}))
	}
	if left := s.termsWith("wal"); left != nil {
		t.Errorf("%q is left", left)
	}
	crew.Must(s.Verify())(t)
}

func TestTheFirstSuggestionDoesNotReadTheChunks(t *testing.T) {
	s, l := newSearcher(t), newLanguage()
	s.talkIn200Spaces(l, search.ChunkSize)
	s.restart()
	s.find("quixotically")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.suggest("quixotically")
	runtime.ReadMemStats(&after)
	if made := after.Mallocs - before.Mallocs; made > 2000 {
		t.Errorf("it made %d allocations, as if one for each word", made)
	}
}
