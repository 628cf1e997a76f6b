package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

type searcher struct {
	*crew.Member
	index *search.Index
	t     testing.TB
}

func newSearcher(t testing.TB) searcher {
	index := &search.Index{}
	views := append(personal.Views(func() []string { return nil }), talk.View(), index.View())
	return searcher{crew.Found(t, "rin", views...), index, t}
}

func (s searcher) try(query string, limit int) (hits []search.Hit, err error) {
	err = s.View(func(tx *store.Tx) error {
		q, err := search.Parse(tx, query)
		if err == nil {
			hits = s.index.Find(tx, q, limit)
		}
		return err
	})
	return hits, err
}

func (s searcher) find(query string) (texts []string) {
	s.t.Helper()
	for _, hit := range crew.Must(s.try(query, 20))(s.t) {
		texts = append(texts, hit.Text)
	}
	return texts
}

// fill writes some events, many to a transaction, and indexes them.
func (s searcher) fill(n int, next func() room.Draft, written func(room.Event)) {
	s.t.Helper()
	for ; n > 0; n -= 2000 {
		if err := s.Update(func(tx *store.Tx) error {
			for range min(n, 2000) {
				written(crew.Must(tx.Write(next()))(s.t))
			}
			return nil
		}); err != nil {
			s.t.Fatal(err)
		}
		crew.Must(search.WriteChunk(s.Store))(s.t)
	}
}

func TestWordsAreFoundAsPeopleTypeThem(t *testing.T) {
	s := newSearcher(t)
	texts := []string{"Café CRÈME in Łódź", "call parse_config_file()", "東京都の天気", "red fox, quick dog", "see https://example.com/a"}
	for _, text := range texts {
		s.Say(text, room.ID{})
	}
	for query, want := range map[string]int{
		"cafe": 0, "cafe\u0301 creme": 0, "LODZ": 0, "config": 1, "parse_conf": 1, "京都": 2, "qui red": 3, `"red fox"`: 3, "“quick dog”": 3,
		"has:link": 4, "https://example.com": 4, "fox from:@Rin in:#general on:today is:mine": 3,
		`"fox red"`: -1, `"qui"`: -1, "都京": -1, "fox before:today": -1, "fox after:today": -1, "fox from:sam": -1, "fox has:thread": -1, "is:agent": -1,
	} {
		if got := s.find(query); !slices.Equal(got, texts[max(want, 0):want+1]) {
			t.Errorf("%s found %q", query, got)
		}
	}
	hit := crew.Must(s.try("creme", 1))(t)[0]
	if marked := hit.Text[hit.Marks[0][0]:hit.Marks[0][1]]; marked != "CRÈME" {
		t.Errorf("marked %q", marked)
	}
	for query, want := range map[string]string{
		"form:rin":      "form: is not a filter",
		"has:cake":      "has:cake is not a filter",
		"on:2031-13-01": "on:2031-13-01 is not a date", "in:nowhere": "in:nowhere", "from:": "needs a value", "?!": "nothing to search",
	} {
		if _, err := s.try(query, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}

func TestHeldBackTextIsNotFound(t *testing.T) {
	s := newSearcher(t)
	sam := s.Admit("sam")
	before := sam.Say("words before", room.ID{})
	s.Get(sam, before)
	s.Kick(sam)
	time.Sleep(time.Millisecond) // so that the room's order is this one
	s.Get(sam, sam.Say("words after", room.ID{}))
	if got := s.find("words"); !slices.Equal(got, []string{"words before"}) {
		t.Errorf("found %q", got)
	}
}

// The naive scan shares no code with the index: it keeps each message's words.
func TestSearchAgreesWithANaiveScan(t *testing.T) {
	type message struct {
		event room.Event
		words []string
	}
	s, random := newSearcher(t), rand.New(rand.NewPCG(5, 5))
	spaces := map[string]room.SpaceID{"general": s.General().Space, "ship": s.Create("ship")}
	word := func() string { return fmt.Sprintf("w%03x", random.IntN(1+random.IntN(1+random.IntN(2000)))) }
	space := func() string { return []string{"general", "ship"}[random.IntN(2)] }
	var all []*message
	var last *message
	next := func() room.Draft {
		words := []string{word(), word(), word(), word()}
		if roll := random.IntN(40); roll < 2 && len(all) > 0 {
			at := random.IntN(len(all))
			if last = all[at]; roll == 0 {
				all = slices.Delete(all, at, at+1)
				return room.Deleted.Draft(crew.On(last.event), struct{}{})
			}
			last.words = words
			return room.Edited.Draft(crew.On(last.event), room.Edit{Text: strings.Join(words, " ")})
		}
		last = &message{words: words}
		all = append(all, last)
		return room.Said.Draft(room.Header{Stream: room.TalkIn(spaces[space()])}, room.Message{Text: strings.Join(words, " ")})
	}
	for range 3 { // within the first chunk, past its end, and with edits and deletions in it
		s.fill(4200, next, func(e room.Event) {
			if e.Kind == room.Said.Kind() {
				last.event = e
			}
		})
		for range 40 {
			a, b, in := word(), word(), space()
			has := func(m *message, begun string) bool {
				return slices.ContainsFunc(m.words, func(w string) bool { return strings.HasPrefix(w, begun) })
			}
			for query, matches := range map[string]func(*message) bool{
				a:                      func(m *message) bool { return has(m, a) },
				a[:3] + " " + b:        func(m *message) bool { return has(m, a[:3]) && has(m, b) },
				a + " in:" + in:        func(m *message) bool { return has(m, a) && m.event.Stream.Space == spaces[in] },
				`"w000 ` + b[:4] + `"`: func(m *message) bool { return strings.Contains(strings.Join(m.words, " "), "w000 "+b) },
			} {
				var want []string
				for i := len(all) - 1; i >= 0 && len(want) < 20; i-- {
					if matches(all[i]) {
						want = append(want, strings.Join(all[i].words, " "))
					}
				}
				if got := s.find(query); !slices.Equal(got, want) {
					t.Fatalf("%s found\n%q, want\n%q", query, got, want)
				}
			}
		}
	}
}
