package store_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func TestAKeyWritesOnceAcrossRestarts(t *testing.T) {
	rin := crew.Found(t, "rin")
	draft := room.Said.Draft(room.Header{Stream: rin.General()}, room.Message{Text: "once"}).Keyed("k")
	first, count := rin.Do(draft), len(rin.All())
	rin.Reopen()
	if again := rin.Do(draft); again.ID != first.ID || len(rin.All()) != count {
		t.Fatal("a retry added an event")
	}
}

func TestAReplyFromASlowClockFollowsItsQuestion(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	at := func(ahead time.Duration) room.Event {
		return sam.Forge(room.Said.Draft(room.Header{Stream: sam.General(), Clock: room.Clock(time.Now().Add(ahead).UnixMicro())}, room.Message{Text: "?"}))
	}
	question := at(365 * 24 * time.Hour)
	if left := rin.Get(sam, question, at(11*365*24*time.Hour)); left != 1 {
		t.Fatalf("left %d, want only the one eleven years ahead", left)
	}
	if answer := rin.Say("!", room.ID{}); answer.Clock != question.Clock+1 {
		t.Fatalf("the answer's clock is %d, the question's %d", answer.Clock, question.Clock)
	}
}

func TestWhatIngestKeeps(t *testing.T) {
	rin, stranger := crew.Found(t, "rin"), crew.Found(t, "eve")
	sam := rin.Admit("sam")
	say := func(m *crew.Member, h room.Header) room.Event {
		return m.Forge(room.Said.Draft(h, room.Message{Text: "x"}))
	}
	bodiless := say(sam, room.Header{Stream: rin.General()})
	bodiless.Body = nil
	for name, c := range map[string]struct {
		event room.Event
		kept  bool
	}{
		"a member's message":        {say(sam, room.Header{Stream: rin.General()}), true},
		"an unknown kind":           {sam.Forge(room.KindOf[int]("later").Draft(room.Header{Stream: rin.General()}, 1)), true},
		"a stranger's":              {say(stranger, room.Header{Team: rin.Rules().Team, Stream: rin.General()}), false},
		"in another's name":         {say(sam, room.Header{Person: rin.Me().ID, Stream: rin.General()}), false},
		"of another team":           {say(sam, room.Header{Team: stranger.Rules().Team, Stream: rin.General()}), false},
		"in no space":               {say(sam, room.Header{Stream: room.TalkIn(room.SpaceID{1})}), false},
		"a live note":               {say(sam, room.Header{Stream: rin.General(), Live: true}), false},
		"bodiless with no deletion": {bodiless, false},
	} {
		_, _ = rin.Ingest(sam.Device(), []room.Sealed{c.event.Sealed}, nil)
		if kept := rin.Stored(c.event.ID).Seq != 0; kept != c.kept {
			t.Errorf("%s: kept is %v", name, kept)
		}
	}
}

func TestALateRuleHasTalkJudgedAgain(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	parent := rin.Do(rules.TeamNamed.Draft(rin.Rules().On(room.TeamStream()), rules.TeamName{Name: "new"}))
	theo := rin.Admit("theo")
	admission := crew.Look(rin, func(tx *store.Tx) room.Event { return tx.At(tx.Last()).Event })
	hello := theo.Say("hello", room.ID{})

	sam.Get(rin, admission, hello)
	if e := sam.Stored(hello.ID); e.Seq == 0 || e.Shown() {
		t.Fatalf("before the parent: stored as %d, shown %v", e.Seq, e.Shown())
	}
	sam.Get(rin, parent)
	if !sam.Stored(hello.ID).Shown() {
		t.Fatal("the message stayed held back")
	}
}

func TestALongHistoryIsJudgedAgainInStepsThatOutlastARestart(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam, theo := rin.Admit("sam"), rin.Admit("theo")
	sam.Take(rin)
	kick := rin.Kick(theo)
	var said []room.Event
	for range 600 {
		said = append(said, theo.Say("unaware", room.ID{}))
	}
	sam.Get(theo, said...)
	sam.Get(rin, kick)
	newest := said[len(said)-1].ID
	if sam.Stored(said[0].ID).Shown() || !sam.Stored(newest).Shown() {
		t.Fatal("the first transaction judged none, or all")
	}
	sam.Reopen()
	crew.Must(sam.Verify())(t)
	ctx, stop := context.WithCancel(t.Context())
	var judging sync.WaitGroup
	judging.Go(func() { _ = sam.KeepJudging(ctx) })
	await.That(t, "the newest to be held back", func() bool { return !sam.Stored(newest).Shown() })
	stop()
	judging.Wait()
	if slices.ContainsFunc(said, func(e room.Event) bool { return sam.Stored(e.ID).Shown() }) {
		t.Error("a message was passed over")
	}
}

func TestAFollowerActsOnceOnEachChange(t *testing.T) {
	rin := crew.Found(t, "rin")
	const echo room.KindOf[struct{}] = "echo"
	errCrash := errors.New("crash")
	var acted []room.ID
	follow := func(until room.ID, fail error) error {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		return rin.Follow(ctx, store.Follower{
			Name:  "test",
			Wants: func(c store.Change) bool { return c.Kind == room.Said.Kind() },
			Act: func(tx *store.Tx, c store.Change) error {
				tx.After(func() {
					if acted = append(acted, c.ID); c.ID == until {
						cancel()
					}
				})
				_, err := tx.Write(echo.Draft(crew.On(c.Event), struct{}{}))
				return errors.Join(err, fail)
			},
		})
	}
	first := rin.Say("one", room.ID{})
	count := len(rin.All())
	if err := follow(first.ID, errCrash); !errors.Is(err, errCrash) || len(acted) > 0 || len(rin.All()) != count {
		t.Fatalf("a failed act left something: %v, %v", err, acted)
	}
	_ = follow(first.ID, nil)
	rin.Reopen()
	second := rin.Say("two", room.ID{})
	_ = follow(second.ID, nil)
	if len(acted) != 2 || acted[0] != first.ID || len(rin.All()) != count+3 {
		t.Fatalf("acted on %v, with %d new events", acted, len(rin.All())-count)
	}
}

func TestAViewIsRebuiltWhenItsVersionChanges(t *testing.T) {
	view := func(version uint64) store.View {
		return store.View{Name: "v", Version: version, Kinds: []room.Kind{room.Said.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
			tx.View("v").PutNumber(append(e.Seq.Key(), byte(version)), version)
		}}
	}
	rin := crew.Found(t, "rin", view(1))
	rin.Say("one", room.ID{})
	rin.Options.Views = []store.View{view(2)}
	rin.Reopen()
	got := crew.Look(rin, func(tx *store.Tx) (versions []store.Seq) {
		for _, v := range tx.View("v").Up(nil, nil) {
			versions = append(versions, store.ReadSeq(v))
		}
		return versions
	})
	if len(got) != 1 || got[0] != 2 {
		t.Fatalf("the view holds %v", got)
	}
}

func TestAStoreFromANewerVersionIsRefusedUntouched(t *testing.T) {
	rin := crew.Found(t, "rin")
	_ = rin.Close()
	db := crew.Must(bolt.Open(rin.Path, 0o600, nil))(t)
	if err := errors.Join(db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("meta")).Put([]byte("format"), store.Seq(store.Format+1).Key())
	}), db.Close()); err != nil {
		t.Fatal(err)
	}
	before := crew.Must(os.ReadFile(rin.Path))(t)
	if _, err := store.Open(rin.Path, rin.Options); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Fatalf("got %v", err)
	}
	if !bytes.Equal(before, crew.Must(os.ReadFile(rin.Path))(t)) {
		t.Fatal("the file was changed")
	}
}

func TestADamagedStoreIsAnErrorThatNamesIt(t *testing.T) {
	rin := crew.Found(t, "rin")
	_ = rin.Close()
	file := crew.Must(os.ReadFile(rin.Path))(t)
	for i := 2 * os.Getpagesize(); i < len(file); i++ {
		file[i] = 0x5a
	}
	if err := os.WriteFile(rin.Path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Open(rin.Path, rin.Options); err == nil || !strings.Contains(err.Error(), rin.Path) {
		t.Fatalf("got %v", err)
	}
}
