package work_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/huddle"
	"teamroom/internal/lab/band"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// newBand returns three machines whose agents fail at FAIL, work on SLOW until they are stopped, and answer anything else.
func newBand(t *testing.T, seed uint64) *band.Band {
	b := band.New(t, seed, 3, nil, nil)
	b.Answer = func(ctx context.Context, _ int, prompt string) (string, error) {
		switch {
		case strings.Contains(prompt, "SLOW"):
			<-ctx.Done()
			return "", ctx.Err()
		case strings.Contains(prompt, "FAIL"):
			return "", errors.New("it broke")
		}
		return "Done.", nil
	}
	return b
}

// newCrew returns three machines that run no agent, so that a week passes quickly. settle gives each the others' events.
func newCrew(t *testing.T) (admin, sam, theo *crew.Member, settle func()) {
	admin = crew.Found(t, "rin", talk.View(), agents.View(), huddle.AsksView(), huddle.View(), work.View(huddle.NewestLed, huddle.Kinds()))
	sam = admin.Admit("sam")
	theo = admin.Admit("theo")
	return admin, sam, theo, func() {
		for _, pair := range [][2]*crew.Member{{admin, sam}, {admin, theo}, {sam, admin}, {theo, admin}} {
			pair[0].Take(pair[1])
		}
		synctest.Wait()
	}
}

func threadOf(root room.Event) talk.Where {
	return talk.Where{Space: root.Stream.Space, Thread: root.ID}
}

func pieceOf(m *crew.Member, root room.Event) work.Piece {
	return crew.Look(m, func(tx *store.Tx) work.Piece {
		piece, _ := work.Of(tx, threadOf(root))
		return piece
	})
}

func agentOf(m *crew.Member) room.Mention {
	return room.Mention{Person: m.Me().ID, Agent: "claude", Device: m.Device()}
}

func stop(tx *store.Tx, root room.Event) error {
	_, err := agents.Cancel(tx, agents.Unfinished(tx, root)...)
	return err
}

// onPiece has a machine do something to a thread's piece.
func onPiece(m *crew.Member, root room.Event, do func(*store.Tx, work.Piece) error) error {
	return m.Update(func(tx *store.Tx) error {
		piece, _ := work.Of(tx, threadOf(root))
		return do(tx, piece)
	})
}

func TestAPieceFollowsItsTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBand(t, 1)
		asker, owner := b.Machines[1], b.Machines[2]
		expect := func(root room.Event, want work.State) {
			t.Helper()
			if got := pieceOf(asker, root); got.State != want {
				t.Fatalf("the piece is %+v, want %q", got, want)
			}
		}
		expect(asker.Say("only talk", room.ID{}), "")
		root := asker.Say("SLOW", room.ID{}, agentOf(owner))
		expect(root, work.Queued)
		b.Settle(nil)
		expect(root, work.Working)
		if piece := pieceOf(asker, root); piece.Asker != asker.Me().ID || piece.Owner() != owner.Me().ID || !piece.IsOpen() {
			t.Errorf("the piece is %+v", piece)
		}
		if err := asker.Update(func(tx *store.Tx) error { return stop(tx, root) }); err != nil {
			t.Fatal(err)
		}
		expect(root, work.Stopped)

		failing := asker.Say("FAIL", room.ID{}, agentOf(owner))
		together := asker.Say("look", room.ID{}, agentOf(b.Machines[0]), agentOf(owner))
		expect(together, work.Queued)
		b.Settle(nil)
		expect(failing, work.Failed)
		expect(together, work.Answered)

		asker.Do(room.Deleted.Draft(crew.On(failing), struct{}{}))
		expect(failing, "")
	})
}

func TestOnlyItsPeopleDiscardAPieceAndOnlyForAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		admin, asker, other, settle := newCrew(t)
		root := asker.Say("go", room.ID{}, agentOf(admin))
		settle()
		if err := onPiece(other, root, work.Discard); err == nil {
			t.Error("someone else discarded it")
		}
		other.Do(room.KindOf[bool]("branch.discard").Draft(room.Header{Stream: root.Stream, Thread: root.ID, Target: root.ID}, true))
		settle()
		if piece := pieceOf(admin, root); piece.State != work.Queued {
			t.Fatalf("after someone else's event the piece is %+v", piece)
		}
		for _, step := range []func(*store.Tx, work.Piece) error{work.Discard, work.Restore, work.Discard} {
			if err := onPiece(asker, root, step); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(work.KeptFor)
		if err := onPiece(asker, root, work.Restore); err == nil || !strings.Contains(err.Error(), "only a week") {
			t.Errorf("after a week, getting it back gave %v", err)
		}
	})
}

func TestAHandBackSaysThatAnOlderMachineIgnoresIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// No machine of a crew says that it runs a version after v0.1.0.
		owner, asker, _, _ := newCrew(t)
		root := asker.Say("go", room.ID{}, agentOf(owner))
		err := asker.Update(func(tx *store.Tx) error {
			return work.HandBack(tx, threadOf(root), room.Message{Text: "Handed back.", Revision: &room.Revision{ByHand: true}})
		})
		all := asker.All()
		notice, _ := room.Said.Read(all[len(all)-1].Event)
		if err != nil || !strings.Contains(notice.Text, "rin's machine runs an older teamroom") {
			t.Errorf("it said %q, with %v", notice.Text, err)
		}
	})
}

// The view folds a thread as each event arrives, so a fold that missed one would leave machines apart.
func TestEveryMachineShowsTheSameWork(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBand(t, seed)
				roots := playRandomly(b)
				for _, root := range roots {
					want := pieceOf(b.Machines[0], root)
					for _, m := range b.Machines[1:] {
						if got := pieceOf(m, root); !reflect.DeepEqual(got, want) || got.State == "" {
							t.Fatalf("one machine has\n%+v\nand another\n%+v\nof\n%s", want, got, b.Thread(0, root))
						}
					}
				}
			})
		})
	}
}

func playRandomly(b *band.Band) (roots []room.Event) {
	anyone := func() *crew.Member { return b.Machines[b.Rand.IntN(len(b.Machines))] }
	words := func() string { return []string{"SLOW", "FAIL", "go"}[b.Rand.IntN(3)] }
	roots = append(roots, b.Say(0, "@agents go"))
	for range 25 {
		root := roots[b.Rand.IntN(len(roots))]
		// What a machine may not do, or has not heard of yet, is refused there.
		switch b.Rand.IntN(7) {
		case 0:
			roots = append(roots, anyone().Say(words(), room.ID{}, agentOf(anyone())))
		case 1:
			anyone().Say(words(), root.ID, agentOf(anyone()))
		case 2:
			_ = anyone().Update(func(tx *store.Tx) error { return stop(tx, root) })
		case 3:
			_ = onPiece(anyone(), root, work.Discard)
		case 4:
			_ = onPiece(anyone(), root, work.Restore)
		default:
			b.Settle(nil)
		}
	}
	b.Settle(nil)
	return roots
}

func TestAConflictHoldsUntilEitherBranchMovesOrEnds(t *testing.T) {
	piece := func(id byte, state work.State, commit string, conflicts ...work.Conflict) work.Piece {
		branch := work.Branch{Revision: room.Revision{Commit: commit, Files: 1}}
		return work.Piece{Thread: talk.Where{Thread: room.ID{id}}, State: state, Branch: branch, Conflicts: conflicts}
	}
	newer := piece(2, work.Ready, "b", work.Conflict{Thread: room.ID{1}, Commit: "a"})
	for name, c := range map[string]struct {
		older  work.Piece
		marked int
	}{
		"as it was": {piece(1, work.Ready, "a"), 2},
		"moved":     {piece(1, work.Ready, "c"), 0},
		"discarded": {piece(1, work.Discarded, "a"), 0},
	} {
		if got := work.ConflictsAmong([]work.Piece{c.older, newer}); len(got) != c.marked {
			t.Errorf("%s: the conflicts are %v", name, got)
		}
	}
}

func TestBranchesGoAWeekAfterTheirOwnPeoplesDiscard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		admin, asker, owner, settle := newCrew(t)
		var roots []room.Event
		for range 3 {
			roots = append(roots, asker.Say("go", room.ID{}, agentOf(owner)))
		}
		byAdmin := asker.Say("go", room.ID{}, agentOf(owner))
		settle()
		deleted := watchCleanups(t, owner)

		err := errors.Join(onPiece(asker, roots[0], work.Discard), onPiece(asker, roots[1], work.Discard))
		err = errors.Join(err, onPiece(admin, byAdmin, work.Discard))
		settle()
		time.Sleep(work.KeptFor - 2*time.Hour)
		if err = errors.Join(err, onPiece(asker, roots[1], work.Restore)); err != nil || len(deleted()) > 0 {
			t.Fatalf("within the week: %v, and %v are deleted", err, deleted())
		}
		settle()
		time.Sleep(4 * time.Hour)
		if !slices.Equal(deleted(), []room.ID{roots[0].ID}) {
			t.Errorf("the deleted are %v, want only %v", deleted(), roots[0].ID)
		}
	})
}

// watchCleanups runs a machine's clean-ups, and returns what lists the threads whose branches it was to delete.
func watchCleanups(t *testing.T, m *crew.Member) func() []room.ID {
	var (
		mu      sync.Mutex
		deleted []room.ID
		running sync.WaitGroup
	)
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	running.Go(func() { _ = m.Follow(ctx, work.CleanupFollower()) })
	running.Go(func() {
		_ = work.RunCleanups(ctx, m.Store, func(_ context.Context, piece work.Piece) {
			mu.Lock()
			defer mu.Unlock()
			deleted = append(deleted, piece.Thread.Thread)
		})
	})
	return func() []room.ID {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(deleted)
	}
}
