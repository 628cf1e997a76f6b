package search_test

import (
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

// suggest returns what is suggested for a query, within some spaces if any are given.
func (s searcher) suggest(query string, within ...room.SpaceID) string {
	s.t.Helper()
	return crew.Must(store.Read(s.Store, func(tx *store.Tx) string {
		q := crew.Must(search.Parse(tx, query))(s.t)
		q.In = append(q.In, within...)
		return s.index.Suggest(tx, q)
	}))(s.t)
}

// fill writes some events and indexes them.
func (s searcher) fill(n int, next func() room.Draft, written func(room.Event)) {
	s.t.Helper()
	s.write(n, next, written)
	for crew.Must(search.WriteChunk(s.Store))(s.t) {
		continue
	}
}

// write writes some events, many to a transaction.
func (s searcher) write(n int, next func() room.Draft, written func(room.Event)) {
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
	}
}

// fillChunk writes reactions, which no query finds, until a chunk is full. It does not index them.
func (s searcher) fillChunk() {
	s.t.Helper()
	on := crew.On(s.Say("filler", room.ID{}))
	left := search.ChunkSize - int(crew.Look(s.Member, (*store.Tx).Last))%search.ChunkSize
	s.write(left, func() room.Draft { return room.Reacted.Draft(on, room.Reaction{Emoji: "👍"}) }, func(room.Event) {})
}

// inMemoryAndWritten runs a check on the chunk in memory, and again once that is in the store.
func (s searcher) inMemoryAndWritten(check func()) {
	s.t.Helper()
	check()
	s.fillChunk()
	if !crew.Must(search.WriteChunk(s.Store))(s.t) {
		s.t.Fatal("no chunk was written")
	}
	check()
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

func TestSearchForgives(t *testing.T) {
	s := newSearcher(t)
	texts := []string{
		"migrating the databases", "TestGustRounding fails", "see tui/wind_speed.go and dark-icons", "newHTTPServer wants sha256sum",
		"deploy to staging", "deploy to production", "git push --force, then rm -rf a-b -v", "-1 from me, now or never",
	}
	for _, text := range texts {
		s.Say(text, room.ID{})
	}
	s.inMemoryAndWritten(func() {
		for query, want := range map[string][]int{
			"migration database": {0}, `"migration"`: nil, `"migrating the databases"`: {0},
			"Rounding": {1}, "rounded": {1}, "gust": {1}, "GustRound": {1}, "gust_rounding": {1}, "testgust": {1}, `"Rounding"`: nil,
			"RoundingGust": nil, "windSpeed": {2}, "speeds": {2}, "tui/wind": {2}, "DarkIcon": {2},
			"server": {3}, "http": {3}, "HTTPServer": {3}, "256": {3}, "sum": {3},

			"deploy -staging": {5}, "deploy -staged": {5}, "deploy -stag": {5, 4}, `deploy -"to staging"`: {5}, `deploy -"staged"`: {5, 4},
			"deploy -in:general": nil, "deploy -from:sam -has:link -is:saved": {5, 4}, "deploy -is:mine": nil, "deploy -on:today": nil,
			"fails -gust": nil, `fails -"gust"`: {1}, "-deploy -filler -go -git -or -fail -want": {0},
			"--force": {6}, "a-b": {6}, "rm -v": {6}, `rm "-rf"`: {6}, "rm -rf": nil, "-1": {7}, "deploy - staging": {4},

			"staging OR production": {5, 4}, "deploy staging OR database": {4}, "gust OR server OR never": {7, 3, 1},
			"deploy staging OR -production": {4}, "staging or production": nil, "OR": {7}, `now "OR" never`: {7}, "staging OR": {4},
			"OR staging": {4}, "gust OR is:saved": {1}, "from:sam from:rin OR never gust": {1},
		} {
			var wanted []string
			for _, i := range want {
				wanted = append(wanted, texts[i])
			}
			if got := s.find(query); !slices.Equal(got, wanted) {
				t.Errorf("%s found %q", query, got)
			}
		}
	})
}

func TestFormsAndPartsAreMarked(t *testing.T) {
	s := newSearcher(t)
	s.Say("Migrating TestGustRounding to gust_speed", room.ID{})
	for query, want := range map[string]string{
		"migration round": "Migrating|Rounding", "gust": "Gust|gust", "GustRounds": "GustRounding", "test rounding": "TestGustRounding",
		"speeds OR migrate OR none": "Migrating|speed", "speed OR -migrate": "speed", "-none": "",
	} {
		hit := crew.Must(s.try(query, 1))(t)[0]
		var marked []string
		for _, mark := range hit.Marks {
			marked = append(marked, hit.Text[mark[0]:mark[1]])
		}
		if got := strings.Join(marked, "|"); got != want {
			t.Errorf("%s marked %s, want %s", query, got, want)
		}
	}
}

func TestAnEditThatArrivesBeforeItsMessageIsFound(t *testing.T) {
	s := newSearcher(t)
	sam := s.Admit("sam")
	body := room.Message{Text: "draft", Files: []room.File{{Name: "report.pdf"}}}
	message := sam.Do(room.Said.Draft(room.Header{Stream: sam.General()}, body))
	s.Get(sam, sam.Do(room.Edited.Draft(crew.On(message), room.Edit{Text: "final"})))
	s.fillChunk()
	crew.Must(search.WriteChunk(s.Store))(t)
	s.Get(sam, message)
	for _, query := range []string{"final report", "report -draft", "final from:sam has:file on:today"} {
		if got := s.find(query); !slices.Equal(got, []string{"final"}) {
			t.Errorf("%s found %q", query, got)
		}
	}
}

func TestAMisspeltWordGetsASuggestion(t *testing.T) {
	s := newSearcher(t)
	secret := s.Create("secret")
	texts := []string{"migrating the database", "the TestGustRounding", "tea for the team", "run rm -rf there", "привет", "we deployed"}
	for _, text := range texts {
		s.Say(text, room.ID{})
	}
	s.SayIn(secret, "takeover deployments")
	gone := s.Say("password swordfish", room.ID{})
	s.Do(room.Deleted.Draft(crew.On(gone), struct{}{}))
	s.Do(room.Edited.Draft(crew.On(s.Say("embarrassing", room.ID{})), room.Edit{Text: "fine"}))
	s.inMemoryAndWritten(func() {
		for query, want := range map[string]string{
			"databse": "database", "Xatabase from:rin": "database from:rin", "migartign  dtabase": "migrating  database", "ronuding": "rounding",
			"teh": "the", "превет": "привет", "databse OR ronuding": "database OR rounding", "databse -team": "database -team",
			"rm -rf": `rm "-rf"`, "tea -team": "", "databse team": "", "databse from:sam": "", `"databse"`: "", "xyzzy": "", "database team": "",
			"swordfsh": "", "embarassing": "", "takeovr": "", "deploymemts": "",
		} {
			if got := s.suggest(query, s.General().Space); got != want {
				t.Errorf("for %s it suggests %q, want %q", query, got, want)
			}
		}
		if got := s.suggest("takeovr"); got != "takeover" {
			t.Errorf("in all spaces it suggests %q", got)
		}
	})
}

func FuzzAnyQueryIsAnsweredOrRefused(f *testing.F) {
	s := newSearcher(f)
	s.Say("Migrating TestGustRounding to gust_speed, 東京 café", room.ID{})
	for _, query := range []string{`-"gust`, "OR - OR -é", "-from: x", "\u037a -\u037a", "in:# -in:@", "gsut OR -東 on:0000-1-1", "-\xff\v"} {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		s := searcher{s.Member, s.index, t}
		hits, err := s.try(query, 1)
		if err != nil || len(hits) > 0 {
			return
		}
		if suggested := s.suggest(query); suggested != "" && len(s.find(suggested)) == 0 {
			t.Errorf("for %q it suggests %q, which finds nothing", query, suggested)
		}
	})
}
