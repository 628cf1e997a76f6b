package search_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
)

var seed = flag.Uint64("seed", 5, "the seed of the tests against a naive scan")

// The naive scan shares no code with the index, and neither splits nor stems: it knows how it made each word.

// part is a root, such as bakab, with an ending that the stemmer takes off, or with none.
type part struct{ root, ending string }

func (p part) String() string { return p.root + p.ending }

// name is a word of a message: one part, or several in camel case.
type name []part

func (n name) String() string {
	written := n[0].String()
	for _, p := range n[1:] {
		written += capital(p.String())
	}
	return written
}

type naiveMessage struct {
	event room.Event
	words []name
	// file is the name of its file, less .pdf, or nil.
	file          name
	space, author string
	day           string
	saved         bool
	// parts and spaced are the words and the file's name: in parts, and in lower case between spaces.
	parts  []part
	spaced string
}

func (m *naiveMessage) text() string {
	var written []string
	for i, n := range m.words {
		written = append(written, n.String(), []string{" ", "_", ", ", "/", "-"}[(i+len(n[0].ending))%5])
	}
	return strings.Join(written[:len(written)-1], "")
}

func (m *naiveMessage) setWords(words []name) {
	m.words = words
	searched := slices.Clone(words)
	if m.file != nil {
		searched = append(searched, m.file)
	}
	m.parts = slices.Concat(searched...)
	m.spaced = " "
	for _, n := range searched {
		m.spaced += strings.ToLower(n.String()) + " "
	}
}

// has reports whether a message has a word in any form, whole or as a part. If open, the word may also only begin one.
func (m *naiveMessage) has(word part, open bool) bool {
	return slices.ContainsFunc(m.parts, func(p part) bool { return p.root == word.root || open && strings.HasPrefix(p.root, word.root) })
}

// hasRow reports whether two parts follow each other, in one word or in two.
func (m *naiveMessage) hasRow(first, second part) bool {
	for i := range len(m.parts) - 1 {
		if m.parts[i].root == first.root && m.parts[i+1].root == second.root {
			return true
		}
	}
	return false
}

// world is a store, and the messages that it should show in their order of writing.
type world struct {
	searcher
	random *rand.Rand
	spaces map[string]room.SpaceID
	all    []*naiveMessage
	last   *naiveMessage
}

func newWorld(t *testing.T) *world {
	s := newSearcher(t)
	spaces := map[string]room.SpaceID{"general": s.General().Space, "ship": s.Create("ship")}
	return &world{searcher: s, random: rand.New(rand.NewPCG(*seed, 5)), spaces: spaces}
}

func (w *world) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

// part favours the first of 1,000 roots.
func (w *world) part() part {
	const letters = "bdfgjkmpvz"
	n := w.random.IntN(1 + w.random.IntN(1+w.random.IntN(1+w.random.IntN(1000))))
	return part{fmt.Sprintf("%ca%co%ck", letters[n%10], letters[n/10%10], letters[n/100]), w.pick("", "", "s", "ed", "ing")}
}

func (w *world) names() (all []name) {
	for range 4 {
		n := name{w.part()}
		for w.random.IntN(5) == 0 {
			n = append(n, w.part())
		}
		all = append(all, n)
	}
	return all
}

// next drafts a message, or now and then an edit or a deletion. Some messages are an agent's, and some are imported.
func (w *world) next() room.Draft {
	if roll := w.random.IntN(40); roll < 3 && len(w.all) > 0 {
		at := w.random.IntN(len(w.all))
		m := w.all[at]
		on := crew.On(m.event)
		if roll == 0 {
			w.all = slices.Delete(w.all, at, at+1)
			return room.Deleted.Draft(on, struct{}{})
		}
		m.setWords(w.names())
		on.Agent = m.event.Agent
		return room.Edited.Draft(on, room.Edit{Text: m.text()})
	}
	m := &naiveMessage{words: w.names(), space: w.pick("general", "ship"), author: w.pick("rin", "rin", "rin.claude", "ada")}
	header, body := room.Header{Stream: room.TalkIn(w.spaces[m.space])}, room.Message{Text: m.text()}
	switch m.author {
	case "rin.claude":
		header.Agent = "claude"
	case "ada":
		said := time.Date(2020, 1, 1+w.random.IntN(5), 0, 0, 0, 1000*len(w.all), time.Local)
		said = said.Add(time.Duration(w.random.IntN(86399)) * time.Second)
		header.Origin.Time = said.UnixMicro()
		body.Source = &room.Source{Author: "ada"}
	}
	if w.random.IntN(10) == 0 {
		m.file = name{w.part()}
		body.Files = []room.File{{Name: m.file.String() + ".pdf"}}
	}
	m.setWords(m.words)
	w.all, w.last = append(w.all, m), m
	return room.Said.Draft(header, body)
}

func (w *world) written(e room.Event) {
	if e.Kind == room.Said.Kind() {
		w.last.event = e
		w.last.day = e.Said().Format(time.DateOnly)
	}
}

// saveSome saves some messages for later.
func (w *world) saveSome() {
	for range 10 {
		m := w.all[w.random.IntN(len(w.all))]
		m.saved = true
		if err := w.Update(func(tx *store.Tx) error { return personal.Saved.Set(tx, m.event.ID, 1) }); err != nil {
			w.t.Fatal(err)
		}
	}
}

// term is a piece of a query, and what it means.
type term struct {
	typed string
	holds func(*naiveMessage) bool
}

// words makes a term of words. One that is excluded is no prefix.
func (w *world) words(open bool) term {
	a, b := w.part(), w.part()
	switch w.random.IntN(8) {
	case 0:
		begun := part{root: a.root[:4]}
		return term{begun.root, func(m *naiveMessage) bool { return m.has(begun, open) }}
	case 1:
		phrase := w.pick(a.String(), "babobk "+a.String())
		return term{`"` + phrase + `"`, func(m *naiveMessage) bool { return strings.Contains(m.spaced, " "+phrase+" ") }}
	case 2:
		a.root = "babobk"
		return term{name{a, b}.String(), func(m *naiveMessage) bool { return m.hasRow(a, b) }}
	}
	return term{w.pick(a.String(), capital(a.String())), func(m *naiveMessage) bool { return m.has(a, open) }}
}

func (w *world) filter(kind int) term {
	space, author, day := w.pick("general", "ship"), w.pick("rin", "rin.claude", "ada"), w.pick("2020-01-02", "2020-01-04")
	choices := [][]term{
		{{"in:" + space, func(m *naiveMessage) bool { return m.space == space }}},
		{{"from:" + author, func(m *naiveMessage) bool { return m.author == author }}},
		{
			{"has:file", func(m *naiveMessage) bool { return m.file != nil }},
			{"is:agent", func(m *naiveMessage) bool { return m.author == "rin.claude" }},
			{"is:mine", func(m *naiveMessage) bool { return m.author == "rin" }},
			{"is:saved", func(m *naiveMessage) bool { return m.saved }},
		},
		{
			{"on:" + day, func(m *naiveMessage) bool { return m.day == day }},
			{"before:" + day, func(m *naiveMessage) bool { return m.day < day }},
			{"after:" + day, func(m *naiveMessage) bool { return m.day > day }},
		},
	}[kind]
	return choices[w.random.IntN(len(choices))]
}

// query makes up to three clauses of up to three terms. It has at most one filter of each kind.
func (w *world) query() term {
	kinds := w.random.Perm(4)
	one := func() term {
		excludes := w.random.IntN(4) == 0
		t := w.words(!excludes)
		if len(kinds) > 0 && w.random.IntN(3) == 0 {
			t, kinds = w.filter(kinds[0]), kinds[1:]
		}
		if !excludes {
			return t
		}
		return term{"-" + t.typed, func(m *naiveMessage) bool { return !t.holds(m) }}
	}
	either := func() term {
		t := one()
		for range max(0, w.random.IntN(6)-3) {
			left, right := t, one()
			t = term{left.typed + " OR " + right.typed, func(m *naiveMessage) bool { return left.holds(m) || right.holds(m) }}
		}
		return t
	}
	t := either()
	for range w.random.IntN(3) {
		left, right := t, either()
		t = term{left.typed + " " + right.typed, func(m *naiveMessage) bool { return left.holds(m) && right.holds(m) }}
	}
	return t
}

// compare checks some random queries against a scan of all the messages.
func (w *world) compare(queries int) {
	w.t.Helper()
	newestFirst := slices.Clone(w.all)
	slices.Reverse(newestFirst)
	// An imported message stands at its own time, which is before all the others'.
	slices.SortStableFunc(newestFirst, func(a, b *naiveMessage) int {
		if !a.event.Imported() && !b.event.Imported() {
			return 0
		}
		return b.event.Said().Compare(a.event.Said())
	})
	finding := 0
	for range queries {
		q, limit := w.query(), []int{1, 20, 20, 300}[w.random.IntN(4)]
		var want, got []string
		for _, m := range newestFirst {
			if len(want) < limit && q.holds(m) {
				want = append(want, m.event.ID.Short()+" "+m.text())
			}
		}
		for _, hit := range crew.Must(w.try(q.typed, limit))(w.t) {
			got = append(got, hit.ID.Short()+" "+hit.Text)
		}
		if !slices.Equal(got, want) {
			w.t.Fatalf("%s found\n%q, want\n%q", q.typed, got, want)
		}
		finding += min(1, len(got))
	}
	if finding < queries/2 {
		w.t.Errorf("only %d of %d queries found anything", finding, queries)
	}
}

func TestSearchAgreesWithANaiveScan(t *testing.T) {
	w := newWorld(t)
	for range 3 { // within the first chunk, past its end, and with edits and deletions in it
		w.fill(4200, w.next, w.written)
		w.saveSome()
		w.compare(200)
	}
}
