package store_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

// The digests that the store keeps must equal those worked out from the ids.
func TestRangeDigestsAgreeWithTheEvents(t *testing.T) {
	rin := crew.Found(t, "rin")
	random := rand.New(rand.NewPCG(3, 4))
	var places []room.Place
	for range 4 {
		batch := make([]room.Event, 400)
		for i := range batch {
			h := room.Header{Stream: rin.General(), Clock: rin.Me().Since + room.Clock(1+random.IntN(900))}
			batch[i] = rin.Forge(room.Said.Draft(h, room.Message{Text: "x"}))
			places = append(places, batch[i].Place())
		}
		rin.Get(rin, batch...)
	}
	slices.SortFunc(places, func(a, b room.Place) int { return bytes.Compare(a[:], b[:]) })
	bound := func() []byte {
		if random.IntN(8) == 0 {
			return nil
		}
		return places[random.IntN(len(places))][:7+random.IntN(34)]
	}
	stream := rin.General()
	if err := rin.View(func(tx *store.Tx) error {
		for range 300 {
			lo, hi := bound(), bound()
			var want room.Digest
			var within []room.Place
			for _, p := range places {
				if bytes.Compare(p[:], lo) >= 0 && (hi == nil || bytes.Compare(p[:], hi) < 0) {
					want, within = want.Add(room.DigestOf(p.ID())), append(within, p)
				}
			}
			if got := tx.Set(stream).Digest(lo, hi); got != want {
				t.Errorf("[%x, %x): %d events, want %d", lo, hi, got.Count, want.Count)
			}
			if n := random.IntN(len(within) + 1); n < len(within) && tx.Set(stream).Nth(lo, n) != within[n] {
				t.Errorf("place %d from %x is wrong", n, lo)
			}
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}
