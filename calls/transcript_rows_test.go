package calls

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"teamroom/internal/lab/crew"
	"teamroom/room/store"
)

func TestALineCostsTheSameHoweverLongTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 1)
		a := l.all[0]
		call := a.join(space)
		said := 0
		// allocations adds some lines as a session does, shows each as a card does, and returns the mean for one.
		allocations := func(tx *store.Tx, lines int) float64 {
			return testing.AllocsPerRun(lines, func() {
				said++
				a.mine().transcript.add(tx, call, []Line{{ID: fmt.Sprint(said), Text: "some words", Time: int64(said)}})
				a.LastLines(tx, call, 8)
			})
		}
		err := a.Store.Update(func(tx *store.Tx) error {
			early := allocations(tx, 20)
			allocations(tx, 1200)
			if late := allocations(tx, 20); late > 2*early {
				t.Errorf("a line takes %.0f allocations at first, and %.0f after an hour", early, late)
			}
			if rows := transcripts.All(tx); len(rows) != said || len(Transcript(tx, call)) != said {
				t.Errorf("%d lines are in %d rows, and %d are read", said, len(rows), len(Transcript(tx, call)))
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestATranscriptOfOneRowGoesOnAndIsForgottenWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 1)
		a := l.all[0]
		call := a.join(space)
		change := func(f func(*store.Tx)) {
			t.Helper()
			if err := a.Store.Update(func(tx *store.Tx) error { f(tx); return nil }); err != nil {
				t.Fatal(err)
			}
		}
		// v0.1.0 keeps them so.
		change(func(tx *store.Tx) {
			transcripts.Put(tx, call.Ever[0].Join[:], []Line{{ID: "b", Time: 2}, {ID: "a", Time: 1}})
		})
		a.mine().write(a.Store.Device(), []Line{{ID: "b"}, {ID: "d"}, {ID: "d"}})
		a.mine().write(a.Store.Device(), []Line{{ID: "d"}, {ID: "c", Age: lastWordsTime}})

		var ids []string
		for _, line := range crew.Look(a.member, func(tx *store.Tx) []Line { return Transcript(tx, call) }) {
			ids = append(ids, line.ID)
		}
		if !slices.Equal(ids, []string{"a", "b", "c", "d"}) {
			t.Errorf("the transcript is %q", ids)
		}
		change(func(tx *store.Tx) { Forget(tx, space) })
		if left := crew.Look(a.member, transcripts.All); len(left) > 0 {
			t.Errorf("these are not forgotten: %v", left)
		}
	})
}
