package store_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func holds(t *testing.T, path, text string) bool {
	return bytes.Contains(crew.Must(os.ReadFile(path))(t), []byte(text))
}

func TestAnEditThatArrivesBeforeItsMessage(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	sam, theo := rin.Admit("sam"), rin.Admit("theo")
	message := sam.Say("first", room.ID{})
	rin.Get(sam, sam.Do(room.Edited.Draft(crew.On(message), room.Edit{Text: "second"})))
	rin.Get(theo, theo.Forge(room.Edited.Draft(crew.On(message), room.Edit{Text: "not theirs to edit"})))
	rin.Get(sam, message)
	if m := crew.Look(rin, func(tx *store.Tx) talk.Message { m, _ := talk.Get(tx, message.ID); return m }); m.Text != "second" || !m.Edited {
		t.Fatalf("got %+v", m.Message)
	}
}

func TestCompactionLosesNoWriteMadeMeanwhile(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	before := len(rin.All())
	var writing sync.WaitGroup
	writing.Go(func() {
		for range 300 {
			if _, err := rin.Write(room.Said.Draft(room.Header{Stream: rin.General()}, room.Message{Text: "x"})); err != nil {
				t.Error(err)
			}
		}
	})
	for range 10 {
		if err := rin.Vacuum(); err != nil {
			t.Error(err)
		}
	}
	writing.Wait()
	rin.Reopen()
	if events, err := rin.Verify(); err != nil || events != before+300 {
		t.Fatalf("%d events of %d (%v)", events, before+300, err)
	}
}

func TestVerifyFindsEachSortOfDamage(t *testing.T) {
	dropLast := func(bucket string) func(*bolt.Tx) error {
		return func(tx *bolt.Tx) error {
			b := tx.Bucket([]byte(bucket))
			key, value := b.Cursor().Last()
			if value == nil {
				return b.DeleteBucket(key)
			}
			return b.Delete(key)
		}
	}
	for want, damage := range map[string]func(*bolt.Tx) error{
		"is not indexed": dropLast("ids"), `view "talk"`: dropLast("view:talk"), "digest": dropLast("spans"),
		"is unreadable": func(tx *bolt.Tx) error {
			key, value := tx.Bucket([]byte("events")).Cursor().Last()
			return tx.Bucket([]byte("events")).Put(key, bytes.Replace(value, []byte("hello"), []byte("jello"), 1))
		},
		"is not what was signed": func(tx *bolt.Tx) error {
			key, value := tx.Bucket([]byte("events")).Cursor().Last()
			value = bytes.Replace(value[:len(value)-crc32.Size], []byte("hello"), []byte("jello"), 1)
			return tx.Bucket([]byte("events")).Put(key, binary.BigEndian.AppendUint32(value, crc32.ChecksumIEEE(value)))
		},
	} {
		rin := crew.Found(t, "rin", talk.View())
		rin.Say("hello", room.ID{})
		crew.Must(rin.Verify())(t)
		_ = rin.Close()
		db := crew.Must(bolt.Open(rin.Path, 0o600, nil))(t)
		if err := errors.Join(db.Update(damage), db.Close()); err != nil {
			t.Fatal(err)
		}
		rin.Reopen()
		if _, err := rin.Verify(); !errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestADamagedPageCostsOnlyTheEventsOnIt(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	const n = 200
	for i := range n {
		rin.Say(fmt.Sprintf("message %03d", i), room.ID{})
	}
	if err := rin.Vacuum(); err != nil {
		t.Fatal(err)
	}
	file, page := crew.Must(os.ReadFile(rin.Path))(t), os.Getpagesize()
	at := bytes.Index(file, []byte("message 100")) / page * page
	copy(file[at:], bytes.Repeat([]byte{0x5a}, page))
	clear(file[:2*page]) // and bbolt cannot even open it
	damaged := filepath.Join(t.TempDir(), "damaged")
	if err := os.WriteFile(damaged, file, 0o600); err != nil {
		t.Fatal(err)
	}
	fresh := crew.Must(store.Open(damaged+".new", rin.Options))(t)
	defer fresh.Close()
	if added := crew.Must(fresh.Absorb(damaged))(t); added >= len(rin.All()) || added < n-page/200 {
		t.Fatalf("salvaged %d of %d", added, len(rin.All()))
	}
	crew.Must(fresh.Verify())(t)
}
