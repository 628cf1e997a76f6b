package notify_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/features/notify"
	"teamroom/internal/lab/crew"
	"teamroom/internal/presence"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func TestWhatIsHeldOutlastsARestartAndNotifiesOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", append(personal.Views(func() []string { return nil }), talk.View())...)
		sam := rin.Admit("sam")
		var told []string
		// runWatcher starts one, as a daemon does, and stops it a minute after something has happened.
		runWatcher := func(busy bool, happen func()) {
			w := notify.Watcher{
				Store:    rin.Store,
				CaughtUp: func(room.Stream) bool { return true },
				IsBusy:   func(*store.Tx) bool { return busy },
				Cards:    func() []room.Card { return nil },
				Deliver:  func(alert notify.Alert) { told = append(told, alert.Body) },
			}
			ctx, stop := context.WithTimeout(t.Context(), time.Minute)
			defer stop()
			time.AfterFunc(time.Second, happen)
			if err := w.Run(ctx); err != nil {
				t.Fatal(err)
			}
		}
		mention := func(words string) func() {
			return func() {
				sam.Say(words, room.ID{}, room.Mention{Person: rin.Me().ID})
				rin.Take(sam)
			}
		}

		runWatcher(false, mention("by day"))
		runWatcher(true, mention("by night"))
		runWatcher(true, func() {})
		runWatcher(false, func() {})
		runWatcher(false, func() {})
		if want := []string{"by day", "by night"}; !slices.Equal(told, want) {
			t.Errorf("told %q, want %q", told, want)
		}
	})
}

func TestWhatNotifies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", append(personal.Views(func() []string { return []string{"outage"} }), talk.View())...)
		sam, general, me := rin.Admit("sam"), rin.General().Space, room.Mention{Person: rin.Me().ID}
		alerts := make(chan notify.Alert, 99)
		var cards atomic.Pointer[[]room.Card]
		cards.Store(new([]room.Card))
		w := notify.Watcher{
			Store:    rin.Store,
			CaughtUp: func(room.Stream) bool { return true },
			IsBusy:   new(presence.Holds).IsBusy,
			Cards:    func() []room.Card { return *cards.Load() },
			Deliver:  func(a notify.Alert) { alerts <- a },
		}
		go func() { _ = w.Run(t.Context()) }()
		do := func(f func(*store.Tx) error) {
			if err := rin.Update(f); err != nil {
				t.Fatal(err)
			}
		}
		set := func(p personal.Pref, of [32]byte, value int64) {
			do(func(tx *store.Tx) error { return p.Set(tx, of, value) })
		}
		expect := func(why string, want ...string) {
			t.Helper()
			synctest.Wait()
			rin.Take(sam)
			time.Sleep(10 * time.Minute)
			var got []string
			for len(alerts) > 0 {
				a := <-alerts
				got = append(got, a.Title+": "+a.Body)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", why, got, want)
			}
		}
		agent := func(text string, mentions ...room.Mention) {
			sam.Do(room.Said.Draft(room.Header{Stream: sam.General(), Agent: "claude"}, room.Message{Text: text, Mentions: mentions}))
		}

		root := sam.Say("chatter", room.ID{})
		sam.Say("unfollowed", root.ID)
		expect("by default")
		sam.Say("an OUTAGE", room.ID{})
		expect("a keyword", "sam in #general: an OUTAGE")
		for range 30 {
			sam.Say("hey", room.ID{}, me)
		}
		expect("a burst, as after waking", "sam in #general (30 new): hey")
		set(personal.Follow, root.ID, 1)
		sam.Say("followed", root.ID)
		expect("a thread", "sam in #general: followed")

		set(personal.Level, general, personal.All)
		sam.Say("anything", room.ID{})
		agent("working")
		expect("all", "sam in #general: anything")
		rin.Get(sam, sam.Say("more", room.ID{}))
		time.Sleep(3 * time.Second)
		sam.Say("urgent", room.ID{}, me)
		sam.Say("and more", room.ID{})
		expect("a mention amid chatter", "sam in #general: more", "sam in #general: urgent")
		agent("a question", me)
		expect("an agent's mention", "sam·claude in #general: a question")

		cards.Store(&[]room.Card{{ID: "call", Space: general, Title: "sam is calling", Waiting: true, Rings: true}})
		sam.Do(room.Said.Draft(room.Header{Stream: sam.General()}, room.Message{Text: "Started a call.", Notice: true, Mentions: []room.Mention{me}}))
		expect("a call, once", "sam is calling: ")
		cards.Store(new([]room.Card))

		for _, of := range [][32]byte{general, sam.Me().ID} {
			set(personal.Muted, of, time.Now().Add(time.Minute).Unix())
			sam.Say("muted", room.ID{}, me)
			expect("muted")
		}
		sam.Say("again", room.ID{})
		expect("the mutes ran out", "sam in #general: again")

		set(personal.Paused, room.ID{}, personal.Forever)
		sam.Say("held", room.ID{})
		expect("paused")
		set(personal.Paused, room.ID{}, 0)
		expect("resumed", "sam in #general: held")
		set(personal.Level, general, personal.Nothing)
		sam.Say("never", room.ID{}, me)
		expect("nothing")
	})
}
