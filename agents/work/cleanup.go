package work

import (
	"context"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// cleanup says when to look whether a thread's branches can be deleted from this machine.
type cleanup struct {
	Thread talk.Where
	Due    time.Time
}

var cleanups = store.NewTable[cleanup](store.Bound + "work.cleanups")

// CleanupFollower plans a clean-up at once after a landing on this machine, or an event of the kinds that land a huddle's work. After
// a discard or a landing elsewhere it plans one for a week later, as until then a follow-up may need the work.
func CleanupFollower(landedKinds ...room.Kind) store.Follower {
	return store.Follower{
		Name: "work.cleanups",
		Wants: func(c store.Change) bool {
			return c.Op == store.Shown && (c.Kind == discarded.Kind() || c.Kind == landed.Kind() || slices.Contains(landedKinds, c.Kind))
		},
		Act: func(tx *store.Tx, c store.Change) error {
			planned := cleanup{Thread: threadOf(c.Event), Due: tx.Now()}
			if c.Kind == discarded.Kind() || c.Kind == landed.Kind() && c.Device != tx.Device() {
				// The week is counted here, whatever the writer's clock says.
				planned.Due = planned.Due.Add(KeptFor)
			}
			cleanups.Put(tx, planned.Thread.Key(), planned)
			return nil
		},
	}
}

// RunCleanups gives deleteBranches each piece that has landed, or that its asker or owner discarded a week ago, until ctx ends.
// What an admin has discarded stays in its owner's repository.
func RunCleanups(ctx context.Context, st *store.Store, deleteBranches func(context.Context, Piece)) error {
	// A timer does not count the time for which a laptop sleeps, so it is never set for long.
	const longestWait = time.Hour
	timer := time.AfterFunc(longestWait, st.Changed().Fire)
	defer timer.Stop()
	return st.Changed().Until(ctx, func() (bool, error) {
		all, err := store.Read(st, cleanups.All)
		for _, planned := range all {
			if planned.Due.After(st.Now()) {
				timer.Reset(longestWait)
			} else if err == nil {
				err = planned.run(ctx, st, deleteBranches)
			}
		}
		return false, err
	})
}

func (c cleanup) run(ctx context.Context, st *store.Store, deleteBranches func(context.Context, Piece)) error {
	piece, err := store.Read(st, func(tx *store.Tx) Piece {
		piece, _ := Of(tx, c.Thread)
		return piece
	})
	if err != nil {
		return err
	}
	if piece.State == Landed || piece.State == Discarded && piece.IsOf(piece.DiscardedBy) {
		deleteBranches(ctx, piece)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return st.Update(func(tx *store.Tx) error {
		cleanups.Delete(tx, c.Thread.Key())
		return nil
	})
}
