package loop

import (
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
)

func TestNewsGivesWayToTyping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		posted := make(chan tea.Msg, 10)
		l := New(func(msg tea.Msg) { posted <- msg })
		taken := ""
		post := func(name string) { l.PostNews(func() { taken += name }) }
		// The clock is synctest's, so no time passes.
		expectAfter := func(delay time.Duration, want, why string) {
			t.Helper()
			time.Sleep(delay)
			synctest.Wait()
			for len(posted) > 0 {
				step, _ := (<-posted).(Step)
				step()
			}
			if taken != want {
				t.Fatalf("%s: took %q, want %q", why, taken, want)
			}
			taken = ""
		}

		post("a")
		post("b")
		expectAfter(0, "ab", "while nobody types")
		expectAfter(newsEvery, "", "with no news")
		l.NoteInput(true)
		post("c")
		post("d")
		post("e")
		expectAfter(0, "c", "only the first after a quiet time is taken at once")
		l.NoteInput(true)
		expectAfter(0, "", "a key has its frame to itself")
		expectAfter(afterEcho, "de", "after the key's frame")
		post("f")
		expectAfter(0, "", "between keys")
		expectAfter(newsEvery-afterEcho, "", "the timer of earlier news")
		expectAfter(afterEcho, "f", "when no key follows")
		post("g")
		expectAfter(0, "", "between keys")
		l.NoteInput(false)
		post("h")
		expectAfter(0, "gh", "after Enter or a click")
	})
}
