package store_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

func TestASecondTableOfOneNameIsRefused(t *testing.T) {
	defer func() {
		err, _ := recover().(error)
		if !errors.Is(err, store.ErrNameTaken) {
			t.Errorf("declaring it ended with %v", err)
		}
	}()
	store.NewTable[int]("store.losses")
}

func TestAStoreWithTwoViewsOfOneNameDoesNotOpen(t *testing.T) {
	options := crew.Found(t, "rin").Options
	options.Views = []store.View{{Name: "twice", Version: 1}, {Name: "once", Version: 1}, {Name: "twice", Version: 2}}
	if _, err := store.Open(filepath.Join(t.TempDir(), "room.db"), options); !errors.Is(err, store.ErrNameTaken) {
		t.Errorf("opening it ended with %v", err)
	}
}

func TestASecondFollowerOfOneNameDoesNotStart(t *testing.T) {
	rin := crew.Found(t, "rin")
	rin.Say("hello", room.ID{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	follower := store.Follower{Name: "twice", Wants: func(c store.Change) bool { return c.Kind == room.Said.Kind() }}
	var second error
	follower.Act = func(tx *store.Tx, _ store.Change) error {
		tx.After(func() {
			cancel()
			second = rin.Follow(ctx, follower)
		})
		return nil
	}
	if err := rin.Follow(ctx, follower); errors.Is(err, store.ErrNameTaken) {
		t.Fatalf("the first was refused: %v", err)
	}
	if !errors.Is(second, store.ErrNameTaken) {
		t.Errorf("the second ended with %v", second)
	}
	if err := rin.Follow(ctx, follower); errors.Is(err, store.ErrNameTaken) {
		t.Errorf("the name is still taken once its follower has ended: %v", err)
	}
}
