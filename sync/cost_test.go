//go:build !race

package sync

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

const simSeeds = 200

func TestReconnectingCostsWhatIsNew(t *testing.T) {
	t.Parallel()
	const history, news = 100_000, 10
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	say := room.Said.Draft(room.Header{Stream: rin.General()}, room.Message{Text: strings.Repeat("a hundred ", 10)})
	var scattered []room.Event
	for range news {
		scattered = append(scattered, sam.Forge(say))
		if err := rin.Update(func(tx *store.Tx) (err error) {
			for i := 0; i < history/news && err == nil; i++ {
				_, err = tx.Write(say)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	// Both begin with the same file, which spares the test 100,000 verifications.
	var file bytes.Buffer
	if err := errors.Join(sam.Close(), rin.Snapshot(&file, t.TempDir()), os.WriteFile(sam.Path, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	sam.Reopen()
	expect := func(what string, limit int) {
		t.Helper()
		moved := mustSettle(t, sam, rin).moved
		t.Logf("%s: %d bytes", what, moved)
		if a, b := crew.Look(rin, (*store.Tx).Last), crew.Look(sam, (*store.Tx).Last); moved > limit || a != b {
			t.Errorf("%s: %d bytes moved, and the two have %d and %d events", what, moved, a, b)
		}
	}
	expect("nothing new", 1000)
	for range news {
		rin.Do(say)
	}
	expect("the newest ten", 50_000)
	sam.Get(sam, scattered...)
	expect("ten scattered through the past", 50_000)
}
