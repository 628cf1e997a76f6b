package ledger_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/ledger"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

func TestTheMirrorHasAnEntryThatCameBehindManyMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", ledger.View())
		folder, space := t.TempDir(), rin.General().Space
		update := func(f func(*store.Tx) error) {
			if err := rin.Update(f); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second)
			synctest.Wait()
		}
		ctx, stop := context.WithCancel(t.Context())
		mirrors := &ledger.Ledger{Store: rin.Store, Folder: func(*store.Tx, room.SpaceID) string { return folder }}
		ended := make(chan error)
		go func() { ended <- mirrors.KeepMirrors(ctx) }()
		defer func() {
			stop()
			if err := <-ended; err != nil && !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		}()

		update(func(tx *store.Tx) error { ledger.Mirrored.Put(tx, space[:], space); return nil })
		update(func(tx *store.Tx) error {
			here := room.Header{Stream: rin.General()}
			for range 1100 {
				if _, err := tx.Write(room.Said.Draft(here, room.Message{Text: "talk"})); err != nil {
					return err
				}
			}
			_, err := ledger.Announce(tx, here, "use UTC", ledger.Item{Sort: ledger.Decision}, 0, "")
			return err
		})
		if mirror, err := os.ReadFile(filepath.Join(folder, ledger.MirrorFile)); !strings.Contains(string(mirror), "use UTC") {
			t.Errorf("the mirror has %q (%v)", mirror, err)
		}
	})
}
