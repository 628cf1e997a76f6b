package store_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

var damages = flag.Int("damages", 400, "how many bytes TestOneDamagedByte changes, one at a time")

var notes = store.NewTable[string]("notes")

// shown is all that a store shows: its messages in order, and its notes.
func shown(s *store.Store, space room.SpaceID) ([]string, error) {
	return store.Read(s, func(tx *store.Tx) []string {
		lines := notes.All(tx)
		for _, m := range talk.Onward(tx, talk.Where{Space: space}, nil, 1000) {
			lines = append(lines, fmt.Sprint(m.ID, m.Text, tx.Has(m.ID), tx.Undelivered(m.Stored)))
		}
		return lines
	})
}

func putNote(t *testing.T, s *store.Store, text string) {
	t.Helper()
	if err := s.Update(func(tx *store.Tx) error { notes.Put(tx, []byte(text), text); return nil }); err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// pickByte favours the start of a page, where its structure is, and bytes that are in use.
func pickByte(random *rand.Rand, file []byte) int {
	page := os.Getpagesize()
	end := len(bytes.TrimRight(file, "\x00"))
	if random.IntN(2) == 0 {
		return random.IntN(end/page)*page + random.IntN(96)
	}
	for {
		if at := random.IntN(end); file[at] != 0 {
			return at
		}
	}
}

func TestOneDamagedByte(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	for i := range 70 {
		rin.Say(fmt.Sprint("message ", i), room.ID{})
	}
	putNote(t, rin.Store, "a note")
	if err := rin.Vacuum(); err != nil {
		t.Fatal(err)
	}
	rin.Say("the last commit", room.ID{})
	space, events := rin.General().Space, len(rin.All())
	want := crew.Must(shown(rin.Store, space))(t)
	sound := crew.Must(os.ReadFile(rin.Path))(t)

	random, found := rand.New(rand.NewPCG(1, 0)), 0
	path := filepath.Join(t.TempDir(), "room.db")
	for range *damages {
		damaged, at := bytes.Clone(sound), pickByte(random, sound)
		damaged[at] ^= 1 << random.IntN(8)
		writeFile(t, path, damaged)
		s, err := store.Open(path, rin.Options)
		if errors.Is(err, store.ErrDamaged) {
			found++
			if found%20 == 0 {
				checkSalvage(t, path, rin, events)
			}
			continue
		}
		if err != nil {
			t.Fatalf("byte %d: %v", at, err)
		}
		if got, err := shown(s, space); err != nil || !slices.Equal(got, want) {
			t.Fatalf("byte %d: the store opened, and shows other data (%v)", at, err)
		}
		putNote(t, s, "written after the damage")
		if err := errors.Join(s.Vacuum(), s.Close()); err != nil {
			t.Fatalf("byte %d: %v", at, err)
		}
	}
	if found < *damages/4 {
		t.Errorf("only %d of %d changes were found to be damage", found, *damages)
	}
}

// checkSalvage checks that one damaged byte costs at most one event, and alters no row.
func checkSalvage(t *testing.T, damaged string, rin *crew.Member, events int) {
	t.Helper()
	fresh := crew.Must(store.Open(filepath.Join(t.TempDir(), "room.db"), rin.Options))(t)
	defer fresh.Close()
	if err := fresh.Seed(rin.Rules().TeamRules()); err != nil {
		t.Fatal(err)
	}
	crew.Must(fresh.Absorb(damaged))(t)
	if got := crew.Must(store.Read(fresh, (*store.Tx).Last))(t); int(got) < events-1 {
		t.Errorf("salvaged %d of %d events", got, events)
	}
	if got := crew.Must(store.Read(fresh, notes.All))(t); len(got) > 0 && got[0] != "a note" {
		t.Errorf("salvaged the notes %q", got)
	}
}

func TestDamageToAnOpenStoreIsNeitherSoundNorCopied(t *testing.T) {
	for name, text := range map[string]string{"a rule": "acme", "a row": "a note"} {
		rin := crew.Found(t, "rin", talk.View())
		putNote(t, rin.Store, "a note")
		file := crew.Must(os.OpenFile(rin.Path, os.O_WRONLY, 0))(t)
		damaged := bytes.ReplaceAll(crew.Must(os.ReadFile(rin.Path))(t), []byte(text), []byte(strings.ToUpper(text)))
		crew.Must(file.Write(damaged))(t)
		if err := file.Close(); err != nil {
			t.Fatal(err)
		}
		_, verifyErr := rin.Verify()
		for _, err := range []error{verifyErr, rin.Snapshot(&bytes.Buffer{}, t.TempDir()), rin.Vacuum()} {
			if !errors.Is(err, store.ErrDamaged) {
				t.Errorf("%s is damaged, and got %v", name, err)
			}
		}
	}
}

func TestWritesOfAVersionWithoutChecksumsAreNoDamage(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	putNote(t, rin.Store, "a note")
	if err := rin.Close(); err != nil {
		t.Fatal(err)
	}
	db := crew.Must(bolt.Open(rin.Path, 0o600, nil))(t)
	err := db.Update(func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("table:notes")) })
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	rin.Reopen()
	putNote(t, rin.Store, "another note")
	crew.Must(rin.Verify())(t)

	path := filepath.Join(t.TempDir(), "room.db")
	writeFile(t, path, bytes.ReplaceAll(crew.Must(os.ReadFile(rin.Path))(t), []byte("another"), []byte("anothor")))
	if _, err := store.Open(path, rin.Options); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("the checksums did not come back: %v", err)
	}
}

func TestACompactionByAVersionWithoutChecksumsIsNoDamage(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	putNote(t, rin.Store, "a note")
	if err := errors.Join(rin.Vacuum(), rin.Close()); err != nil {
		t.Fatal(err)
	}
	// Like that version's, this copy has keys and values alone, and takes as many commits as ours.
	path := filepath.Join(t.TempDir(), "room.db")
	from, to := crew.Must(bolt.Open(rin.Path, 0o600, nil))(t), crew.Must(bolt.Open(path, 0o600, nil))(t)
	copyErr := bolt.Compact(to, from, 0)
	err := to.Update(func(tx *bolt.Tx) error {
		return errors.Join(tx.Bucket([]byte("sums")).SetSequence(0), tx.DeleteBucket([]byte("table:notes")))
	})
	if err := errors.Join(copyErr, err, from.Close(), to.Close()); err != nil {
		t.Fatal(err)
	}
	s := crew.Must(store.Open(path, rin.Options))(t)
	defer s.Close()
	crew.Must(s.Verify())(t)
}

func TestAPanicInATransactionIsABugWithAStack(t *testing.T) {
	var log bytes.Buffer
	rin := crew.FoundWith(t, "rin", store.Options{
		Now:     time.Now,
		Log:     slog.New(slog.NewTextHandler(&log, nil)),
		Damaged: func() { t.Error("a bug was reported as damage") },
	})
	buggy := func(tx *store.Tx) error { return errors.New(notes.All(tx)[0]) }
	for _, err := range []error{rin.View(buggy), rin.Update(buggy)} {
		if !errors.Is(err, store.ErrBug) || errors.Is(err, store.ErrDamaged) {
			t.Errorf("got %v", err)
		}
	}
	if !strings.Contains(log.String(), "damage_test.go") {
		t.Errorf("the log has no stack: %s", &log)
	}
	rin.Say("the store still works", room.ID{})
}

func TestReadOrGivesItsFallbackAndLogsWhy(t *testing.T) {
	var log bytes.Buffer
	rin := crew.FoundWith(t, "rin", store.Options{Now: time.Now, Log: slog.New(slog.NewTextHandler(&log, nil))})
	readMissingEvent := func(tx *store.Tx) string { return string(tx.At(999).Kind) }
	if got := store.ReadOr(rin.Store, "fallback", readMissingEvent); got != "fallback" || !strings.Contains(log.String(), "event 999 is unreadable") {
		t.Errorf("got %q, and the log %s", got, &log)
	}
}

func TestALargeStoreIsCheckedOnceItIsOpen(t *testing.T) {
	damaged := make(chan struct{}, 1)
	rin := crew.FoundWith(t, "rin", store.Options{Now: time.Now, Damaged: func() { damaged <- struct{}{} }})
	putNote(t, rin.Store, "a note")
	if err := rin.Close(); err != nil {
		t.Fatal(err)
	}
	writeFile(t, rin.Path, bytes.ReplaceAll(crew.Must(os.ReadFile(rin.Path))(t), []byte("a note"), []byte("a vote")))
	if err := os.Truncate(rin.Path, 64<<20); err != nil {
		t.Fatal(err)
	}
	rin.Reopen()
	ctx, stop := context.WithCancel(t.Context())
	checking := make(chan error)
	go func() { checking <- rin.KeepChecking(ctx) }()
	await.That(t, "the damage to be found", func() bool { return len(damaged) > 0 })
	stop()
	if err := <-checking; err != nil {
		t.Error(err)
	}
}
