package search_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// language is 50,000 made-up words, which are drawn by Zipf's law and get English endings.
type language struct {
	words  []string
	random *rand.Rand
	zipf   *rand.Zipf
}

func newLanguage() language {
	const size, consonants, vowels = 50_000, "bcdfghjklmnprstvwz", "aeiou"
	l := language{random: rand.New(rand.NewPCG(1, 1))}
	l.zipf = rand.NewZipf(l.random, 1.1, 2, size-1)
	letter := func(of string) string { return string(of[l.random.IntN(len(of))]) }
	for range size {
		word := letter(consonants)
		for range 2 + l.random.IntN(2) {
			word += letter(vowels) + letter(consonants)
		}
		l.words = append(l.words, word)
	}
	return l
}

// text is about 100 characters. A third of its words have an ending, and one in twenty is a name in code.
func (l language) text() string {
	var text strings.Builder
	for text.Len() < 95 {
		text.WriteString(l.words[l.zipf.Uint64()])
		switch roll := l.random.IntN(60); {
		case roll < 20:
			text.WriteString([]string{"s", "ed", "ing"}[roll%3])
		case roll < 23:
			text.WriteString(capital(l.words[l.zipf.Uint64()]))
		}
		text.WriteString(" ")
	}
	return text.String()
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (s searcher) talkIn200Spaces(l language, messages int) {
	spaces := []room.SpaceID{s.General().Space}
	for i := 1; i < 200; i++ {
		spaces = append(spaces, s.Create(fmt.Sprint("space", i)))
	}
	s.fill(messages, func() room.Draft {
		return room.Said.Draft(room.Header{Stream: room.TalkIn(spaces[l.random.IntN(len(spaces))])}, room.Message{Text: l.text()})
	}, func(room.Event) {})
}

// BenchmarkAMillionMessages takes some minutes to write them, and 1 GB of disk.
func BenchmarkAMillionMessages(b *testing.B) {
	s, l := newSearcher(b), newLanguage()
	s.talkIn200Spaces(l, 1_000_000)
	timeQueries(b, s, l.words)
	timeReading(b, s)
}

// timeReading times what `read --everywhere` asks of the store, as this benchmark has the long history for it.
func timeReading(b *testing.B, s searcher) {
	var spaces []room.SpaceID
	for _, space := range s.Rules().Spaces() {
		spaces = append(spaces, space.ID)
	}
	middle := crew.Look(s.Member, func(tx *store.Tx) time.Time { return tx.At(tx.Last() / 2).Said() })
	take := func(count int, messages func(*store.Tx) iter.Seq[talk.Message]) {
		crew.Look(s.Member, func(tx *store.Tx) (taken int) {
			for range messages(tx) {
				if taken++; taken == count {
					break
				}
			}
			return taken
		})
	}
	newest := func(tx *store.Tx) iter.Seq[talk.Message] { return talk.AcrossBack(tx, spaces) }
	onward := func(tx *store.Tx) iter.Seq[talk.Message] { return talk.Across(tx, spaces, talk.PositionAt(middle)) }
	b.Run("the newest 50 everywhere", func(b *testing.B) { reportMedian(b, func() { take(50, newest) }) })
	b.Run("500 everywhere since a time", func(b *testing.B) { reportMedian(b, func() { take(500, onward) }) })
}

func timeQueries(b *testing.B, s searcher, w []string) {
	rare, other := w[40_000], w[45_000]
	for _, q := range [][2]string{
		{"a rare word", rare}, {"a common word", w[0]}, {"two words", w[200] + " " + w[300]}, {"a prefix", w[900][:3]},
		{"another form", rare + "ing"}, {"a name in code", w[20] + capital(w[30])}, {"a phrase", `"` + w[5] + " " + w[6] + `"`},
		{"either rare word", rare + " OR " + other}, {"a rare word without a common one", rare + " -" + w[0]},
		{"without a phrase", w[200] + ` -"` + w[0] + " " + w[1] + `"`}, {"without a space", w[200] + " -in:general"},
		{"only exclusions", "-" + w[0] + " -" + w[1] + " -in:general"}, {"all excluded", "-from:me"},
		{"a word that none has", "quixotically"}, {"a day with none", w[0] + " before:yesterday"},
	} {
		b.Run(q[0], func(b *testing.B) {
			b.ReportMetric(float64(len(crew.Must(s.try(q[1], 20))(b))), "found")
			reportMedian(b, func() { crew.Must(s.try(q[1], 20))(b) })
		})
	}
	timeFirstUse(b, s)
	for _, q := range [][2]string{
		{"a suggestion", w[300][:2] + "x" + w[300][3:]}, {"a suggestion of a rare word", rare[:2] + "x" + rare[3:]},
		{"a suggestion at two slips", "x" + w[300] + "x"}, {"no suggestion", "quixotically"},
	} {
		b.Run(q[0], func(b *testing.B) { reportMedian(b, func() { s.suggest(q[1]) }) })
	}
}

// timeFirstUse times the first search after a start, which indexes the events since the last full chunk, and the first suggestion.
func timeFirstUse(b *testing.B, s searcher) {
	s.restart()
	began := time.Now()
	s.find("quixotically")
	b.Logf("the first search, with %d events to index, took %v", crew.Look(s.Member, (*store.Tx).Last)%search.ChunkSize, time.Since(began))
	began = time.Now()
	s.suggest("quixotically")
	b.Logf("the first suggestion took %v", time.Since(began))
	b.Logf("the vocabulary has %d bytes", crew.Look(s.Member, func(tx *store.Tx) (size int) {
		for _, shelf := range bucket(tx, "vocabulary").Up(nil, nil) {
			size += len(shelf)
		}
		return size
	}))
}

func reportMedian(b *testing.B, run func()) {
	var took []time.Duration
	for range b.N {
		began := time.Now()
		run()
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
}
