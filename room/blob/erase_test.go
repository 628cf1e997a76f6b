package blob_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// erase deletes a message, and has the follower act on that before it returns.
func erase(t *testing.T, m *crew.Member, files *blob.Files, message room.Event) {
	t.Helper()
	m.Do(room.Deleted.Draft(crew.On(message), struct{}{}))
	err := m.Update(func(tx *store.Tx) error {
		erased, _ := tx.Event(message.ID)
		return files.Follower().Act(tx, store.Change{Stored: erased, Op: store.Erased})
	})
	if err != nil {
		t.Fatal(err)
	}
}

// interrupted gives a file as givers do, and calls meanwhile before each chunk.
type interrupted struct {
	givers
	meanwhile func(offset int64)
}

func (p *interrupted) Chunk(
	ctx context.Context, e room.Event, index int, offset int64, shunned []room.DeviceID,
) ([]byte, room.DeviceID, bool) {
	p.meanwhile(offset)
	return p.givers.Chunk(ctx, e, index, offset, shunned)
}

func TestADeletionDuringAFetchLeavesNothing(t *testing.T) {
	const beforeTheFetch = -1
	for _, when := range []int64{beforeTheFetch, 0, 4} {
		rin, dir := crew.Found(t, "rin", talk.View(), blob.View()), t.TempDir()
		file := crew.Must(blob.New(t.TempDir(), nil).Add(rin.Device(), "a", strings.NewReader("secret")))(t)
		said := rin.Do(room.Said.Draft(room.Header{Stream: rin.General()}, room.Message{Files: []room.File{file}}))
		message := crew.Look(rin, blob.Attached)[0].Message

		peers := &interrupted{givers: givers{"secret"}}
		files := blob.New(dir, peers)
		peers.meanwhile = func(offset int64) {
			if offset == when {
				erase(t, rin, files, said)
			}
		}
		peers.meanwhile(beforeTheFetch)
		_, err := files.Fetch(t.Context(), message, 0, func(int64) {})
		if left := crew.Must(os.ReadDir(dir))(t); err == nil || !strings.Contains(err.Error(), "deleted") || len(left) > 0 {
			t.Errorf("a deletion at %d left %v: %v", when, left, err)
		}
	}
}
