package calls

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func TestTwoWhoStartAtOnceAreInOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 3)
		a, b, c := l.all[0], l.all[1], l.all[2]
		crew.Must(a.Join(space, true))(t)
		b.join(space)
		a.sees("[m0 listening m1 listening]")
		b.sees("[m1 listening m0 listening]")
		rings := func(tx *store.Tx) bool { return Latest(tx, space).Rings(tx) }
		if going := c.Going(); len(going) != 1 || !crew.Must(store.Read(c.Store, rings))(t) || c.mics.Load() != 0 ||
			a.mine().now().ID != b.mine().now().ID {
			t.Fatalf("the third sees the calls %+v", going)
		}
		l.pass(ringTime)
		if crew.Must(store.Read(c.Store, rings))(t) {
			t.Error("it rings for ever")
		}
		_ = a.Mute(true)
		l.pass(time.Second)
		if b.sees("[m1 listening m0 muted]"); a.mics.Load() != 0 || b.mics.Load() != 1 {
			t.Error("a muted microphone is open")
		}
	})
}

func TestHowCallsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 3)
		a, b, c := l.all[0], l.all[1], l.all[2]
		end := func(e *end) error {
			return e.Store.Update(func(tx *store.Tx) error { return End(tx, Latest(tx, space)) })
		}
		over := func(why string) {
			t.Helper()
			l.pass(time.Second)
			if a.Busy() || b.Busy() || c.Busy() || len(c.Going()) > 0 || !strings.Contains(b.Farewell(), why) {
				t.Fatalf("it has not ended for %q, but %q", why, b.Farewell())
			}
		}
		b.join(space)
		c.join(space)
		if end(c) == nil || end(a) != nil {
			t.Error("it is for its starter or an admin to end")
		}
		over("has ended")

		b.join(space)
		c.join(space)
		_ = c.Leave()
		l.pass(aloneTime - 5*time.Second)
		b.sees("[m1 listening]")
		l.pass(5 * time.Second)
		over("alone for two minutes")

		pair, first := rules.DirectOf(b.member.Me().ID, c.member.Me().ID)
		b.member.Do(crew.Rule(b.member, room.RulesOf(pair), rules.DirectOpened, first))
		b.join(pair)
		c.join(pair)
		_ = c.Leave()
		over("has ended")
		b.join(pair)
		_ = c.Store.Update(func(tx *store.Tx) error { return Decline(tx, Latest(tx, pair)) })
		over("has ended")

		b.join(space)
		b.member.Get(a.member, a.member.Kick(b.member))
		over("removed")
	})
}

func TestASeatIsKeptForTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 3)
		a, b, c := l.all[0], l.all[1], l.all[2]
		for _, e := range l.all {
			e.join(space)
		}
		c.cut(true)
		l.pass(seatTime - time.Minute)
		a.sees("[m0 listening m1 listening m2 stepped away]")
		c.cut(false)
		l.pass(time.Second)
		a.sees("[m0 listening m1 listening m2 listening]")

		// A daemon that starts again comes back, but opens no microphone by itself.
		b.stop()
		b.start()
		l.pass(time.Second)
		a.sees("[m0 listening m1 muted m2 listening]")

		c.cut(true)
		l.pass(seatTime + aloneTime + time.Second)
		a.sees("[m0 listening m1 muted]")
		c.sees("[]")
		c.cut(false)
		l.pass(time.Second)
		l.pass(time.Second)
		if scene, _ := a.Scene(); len(scene.People) != 2 || !b.Busy() {
			t.Errorf("one who was cut off has ended it for the rest: %+v", scene)
		}
	})
}

func TestASeventhIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 8)
		for _, e := range l.all[:5] {
			e.join(space)
		}
		crew.Must(l.all[5].Join(space, false))(t)
		l.all[6].join(space) // at the same moment
		if _, err := l.all[7].Join(space, false); !errors.Is(err, ErrFull) || l.all[5].Busy() == l.all[6].Busy() {
			t.Errorf("got %v, with the sixth in: %v, and the seventh: %v", err, l.all[5].Busy(), l.all[6].Busy())
		}
	})
}

func TestTheTranscriptIsForThoseWhoWereThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 3)
		a, b, c := l.all[0], l.all[1], l.all[2]
		a.join(space)
		call := b.join(space)
		was := a.mine()
		_ = a.Leave()
		l.pass(0)
		_ = b.Leave()
		was.say(Line{Text: "keep the cache"}) // as a slow transcriber would
		for range 3 {
			l.pass(settleTime)
		}
		quote := func(at, asker *end) string {
			return crew.Look(at.member, func(tx *store.Tx) string { return Quote(tx, at.member.Stored(call.Thread).Event, asker.member.Me().ID) })
		}
		if !strings.Contains(quote(b, a), `m0: "keep the cache"`) || strings.Contains(quote(b, c)+quote(c, a), "cache") {
			t.Errorf("got %q, %q and %q", quote(b, a), quote(b, c), quote(c, a))
		}
		if !slices.Equal(l.asked, []Job{NotesJob}) {
			t.Errorf("the agents were asked for %v", l.asked)
		}

		// The notes are by who heard most, not by who hangs up last.
		b.join(space)
		l.pass(time.Minute)
		c.join(space)
		_ = b.Leave()
		l.pass(time.Second)
		_ = c.Leave()
		if l.pass(time.Second); crew.Look(a.member, func(tx *store.Tx) Call { return Latest(tx, space) }).Scribe != b.member.Device() {
			t.Error("a latecomer is the scribe")
		}
	})
}

func TestARaisedHandWaitsForGoAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 2)
		a, b := l.all[0], l.all[1]
		b.Settings = func() Settings { return Settings{} }
		a.join(space)
		call := b.join(space)
		b.mine().say(Line{Text: strings.Repeat("word ", pollWords)})
		l.pass(time.Second)
		a.Raise("claude", `{"why":"that was tried","say":"It was reverted in May."}`)
		l.pass(time.Second)
		said := func() bool {
			return slices.ContainsFunc(crew.Look(b.member, func(tx *store.Tx) []Line { return Transcript(tx, call) }), func(l Line) bool { return strings.Contains(l.Text, "May") })
		}
		if scene, _ := b.Scene(); !slices.Equal(l.asked, []Job{HandJob}) || !slices.Equal(scene.Hands, []Hand{{"m0·claude", "that was tried"}}) || said() {
			t.Fatalf("after %v there is %+v", l.asked, scene)
		}
		_ = b.GoAhead()
		if l.pass(time.Second); !said() || b.GoAhead() == nil {
			t.Error("it did not speak, or its hand is still up")
		}
	})
}

func TestWhatSpokenWordsAsk(t *testing.T) {
	rin := crew.Found(t, "rin")
	chris := rin.Admit("chris")
	roster := []room.Mention{{}, {Person: rin.Me().ID, Agent: "claude"}, {Person: rin.Me().ID, Agent: "codex"}, {Person: chris.Me().ID, Agent: "claude"}}
	for words, want := range map[string]struct {
		wish
		agent int
	}{
		"Claude, what did we decide about the cache?": {question, 1}, "hey clod what is it": {question, 1}, "Okay, Code X: is it green?": {question, 2},
		"Chris's Claude, is it green?": {question, 3}, "chris claude is it green": {question, 3}, "Chris’ Claude, is it green?": {question, 3},
		"Claude's answer was wrong": {nothing, 1}, "I asked Claude about it": {nothing, 0}, "Theo's Claude, is it green?": {nothing, 0},
		"Make that an action item.": {makeItem, 0}, "Claude, make that an action item": {makeItem, 1}, "Take it.": {takeItem, 0}, "Chris's Claude, take it": {takeItem, 3},
		"Claude is really slow today, I think.": {nothing, 0}, "Codex wrote that part yesterday.": {nothing, 0}, "Go ahead, Chris.": {nothing, 0}, "Go ahead, Claude.": {goAhead, 0},
		"That is all from me. Claude, what did we decide?": {question, 1}, "We need a parser. Let's make that an action item.": {makeItem, 0},
		"take it easy": {nothing, 0}, "Go ahead.": {goAhead, 0}, "go ahead and delete the branch": {nothing, 0}, "yes, allow it": {nothing, 0},
	} {
		if w, to, _ := understand(words, rin.Rules(), rin.Me().ID, roster[1:]); w != want.wish || w != nothing && to != roster[want.agent] {
			t.Errorf("%q: got %v for %+v", words, w, to)
		}
	}
}
