package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func TestDeletedTextLeavesTheFileByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", talk.View())
		ctx, cancel := context.WithCancel(t.Context())
		defer synctest.Wait()
		defer cancel()
		go func() { _ = rin.KeepClean(ctx) }()
		secret := rin.Say(strings.Repeat("hunter2 ", 5000), room.ID{})
		rin.Do(room.Edited.Draft(crew.On(secret), room.Edit{Text: strings.Repeat("hunter3 ", 5000)}))
		kept := rin.Say("kept", room.ID{})
		rin.Do(room.Deleted.Draft(crew.On(secret), struct{}{}))
		var snapshot bytes.Buffer
		if err := rin.Snapshot(&snapshot, t.TempDir()); err != nil {
			t.Fatal(err)
		}
		if !holds(t, rin.Path, "hunter") || strings.Contains(snapshot.String(), "hunter") {
			t.Fatal("a freed page should hold the text, and a snapshot not")
		}
		file := crew.Must(os.Stat(rin.Path))(t)
		time.Sleep(time.Minute)
		synctest.Wait()
		if !os.SameFile(file, crew.Must(os.Stat(rin.Path))(t)) {
			t.Error("the file was written anew")
		}
		if holds(t, rin.Path, "hunter") {
			t.Fatal("the text is still in the file")
		}
		after := rin.Say("after", room.ID{})
		cancel()
		synctest.Wait()
		rin.Reopen()
		if _, err := rin.Verify(); err != nil || !rin.Stored(kept.ID).Shown() || !rin.Stored(after.ID).Shown() {
			t.Fatalf("the scrub lost something (%v)", err)
		}
	})
}

func scrub(t *testing.T, m *crew.Member) {
	t.Helper()
	if err := m.Scrub(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestAScrubWaitsForAReaderOfTheOldPages(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	text := strings.Repeat("hunter2 ", 7000)
	secret := rin.Say(text, room.ID{})
	// The file must not grow while the reader is open, as a commit would then wait for it.
	var padding []room.Event
	for range 20 {
		padding = append(padding, rin.Say(strings.Repeat("padding ", 7000), room.ID{}))
	}
	for _, message := range padding {
		rin.Do(room.Deleted.Draft(crew.On(message), struct{}{}))
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	err := rin.View(func(tx *store.Tx) error {
		rin.Do(room.Deleted.Draft(crew.On(secret), struct{}{}))
		if err := rin.Scrub(stopped); !errors.Is(err, context.Canceled) {
			t.Errorf("the scrub did not wait: %v", err)
		}
		if message, _ := talk.Get(tx, secret.ID); message.Text != text {
			t.Error("the reader lost its message")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	// A scrub that was cut short begins again after a restart.
	synctest.Test(t, func(t *testing.T) {
		rin.Reopen()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if !holds(t, rin.Path, "hunter2") {
			t.Fatal("a freed page should hold the text")
		}
		_ = rin.KeepClean(ctx)
		if holds(t, rin.Path, "hunter2") {
			t.Error("the text is still in the file")
		}
	})
}

func TestAScrubOverwritesWhatAFailedCommitLeftPastTheLastPage(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	page := os.Getpagesize()
	file := crew.Must(os.OpenFile(rin.Path, os.O_WRONLY, 0))(t)
	crew.Must(file.WriteAt(bytes.Repeat([]byte("hunter2 "), page/8), int64(1000*page)))(t)
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	scrub(t, rin)
	if holds(t, rin.Path, "hunter2") {
		t.Error("the text is still in the file")
	}
}

var drafts = store.NewTable[string]("scrub.test")

func TestAfterAScrubEitherCommitCanBeSalvaged(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	err := rin.Update(func(tx *store.Tx) error {
		drafts.Put(tx, []byte("general"), "half a thought")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	rin.Do(room.Deleted.Draft(crew.On(rin.Say("hunter2", room.ID{})), struct{}{}))
	// The commit that ends a scrub would hide what it did to the older one.
	if err := rin.OverwriteFreePages(t.Context()); err != nil {
		t.Fatal(err)
	}
	for meta := range 2 {
		file, page := crew.Must(os.ReadFile(rin.Path))(t), os.Getpagesize()
		clear(file[meta*page:][:page])
		damaged := filepath.Join(t.TempDir(), "damaged")
		if err := os.WriteFile(damaged, file, 0o600); err != nil {
			t.Fatal(err)
		}
		fresh := crew.Must(store.Open(damaged+".new", rin.Options))(t)
		crew.Must(fresh.Absorb(damaged))(t)
		if rows := crew.Must(store.Read(fresh, drafts.All))(t); len(rows) != 1 {
			t.Errorf("without meta page %d, the table has %q", meta, rows)
		}
		if err := fresh.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRowsThatGoWithAForgottenStreamLeaveTheFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", talk.View())
		putErr := rin.Update(func(tx *store.Tx) error {
			drafts.Put(tx, []byte("general"), strings.Repeat("hunter2 ", 7000))
			return nil
		})
		forgetErr := rin.Update(func(tx *store.Tx) error {
			drafts.Delete(tx, []byte("general"))
			tx.Forget(rin.General())
			return nil
		})
		if err := errors.Join(putErr, forgetErr); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_ = rin.KeepClean(ctx)
		if holds(t, rin.Path, "hunter2") {
			t.Error("the row's text is still in the file")
		}
	})
}

func TestScrubsAmongWritesAndReadsLoseNothingAndLeaveNothing(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	ctx, stop := context.WithCancel(t.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	background.Go(func() {
		for ctx.Err() == nil {
			if err := rin.Scrub(ctx); err != nil && ctx.Err() == nil {
				t.Error(err)
				return
			}
		}
	})
	background.Go(func() {
		for ctx.Err() == nil {
			// A page that was overwritten under this reader would fail its transaction.
			_, err := store.Read(rin.Store, func(tx *store.Tx) (bytes int) {
				for e := range tx.Arrivals(0) {
					bytes += len(e.Body)
				}
				return bytes
			})
			if err != nil {
				t.Error(err)
				return
			}
			time.Sleep(time.Millisecond)
		}
	})

	const count = 300
	random := rand.New(rand.NewPCG(26, 1))
	wordOf := func(n int) string { return fmt.Sprintf("canary%03d ", n) }
	messages, deleted := make([]room.Event, count), make([]bool, count)
	for n := range count {
		messages[n] = rin.Say(strings.Repeat(wordOf(n), 1+random.IntN(1<<random.IntN(12))), room.ID{})
		if victim := random.IntN(n + 1); !deleted[victim] {
			rin.Do(room.Deleted.Draft(crew.On(messages[victim]), struct{}{}))
			deleted[victim] = true
		}
	}
	stop()
	background.Wait()
	scrub(t, rin)

	file := crew.Must(os.ReadFile(rin.Path))(t)
	for n := range count {
		if inFile := bytes.Contains(file, []byte(wordOf(n))); inFile == deleted[n] {
			t.Errorf("message %d: deleted is %t, and in the file is %t", n, deleted[n], inFile)
		}
	}
	rin.Reopen()
	crew.Must(rin.Verify())(t)
}
