package blob_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
)

func TestOnlySmallFilesThatAreNoLogsAreFetched(t *testing.T) {
	inScene(t, 1e9, func(t *testing.T, s *scene) {
		s.connect(s.rin)
		small, largest, large := s.send(s.rin, 6), s.send(s.rin, blob.MaxSmallSize), s.send(s.rin, blob.MaxSmallSize+1)
		diff := s.post(s.rin, room.Message{Files: []room.File{s.rin.add(t, 9), s.rin.add(t, 9)}, Summary: &room.TurnSummary{HasLog: true}})
		log := blob.Attachment{Message: diff.Message, Index: 1}
		s.expect("at once", "yynyn", small, largest, large, diff, log)
	})
}

func TestAFileThatNobodyHasIsAskedForOnceAndBlocksNone(t *testing.T) {
	inScene(t, 1e9, func(t *testing.T, s *scene) {
		older, newer := s.send(s.rin, 10), s.send(s.rin, 10)
		share(t, older, s.rin, s.theo)
		s.connect(s.theo)
		s.expect("with only theo online", "yn", older, newer)

		asks := s.countAsks()
		s.sam.Say("talk goes on", room.ID{})
		time.Sleep(48 * time.Hour)
		if s.countAsks() != asks {
			t.Errorf("%d more requests were made", s.countAsks()-asks)
		}
		share(t, newer, s.rin, s.theo)
		s.change(func() { s.offers = map[room.DeviceID][]room.ID{s.theo.Device(): {newer.Message.ID}} })
		s.expect("once theo offers it", "y", newer)
	})
}

func TestWhatIsOverAMonthOldIsLeft(t *testing.T) {
	inScene(t, 1e9, func(_ *testing.T, s *scene) {
		old := s.send(s.rin, 10)
		time.Sleep(17 * 24 * time.Hour)
		recent := s.send(s.rin, 10)
		time.Sleep(14 * 24 * time.Hour)
		s.restart()
		s.connect(s.rin)
		s.expect("after two weeks away", "ny", old, recent)
	})
}

func TestAHiddenMessagesFileIsNotFetched(t *testing.T) {
	inScene(t, 1e9, func(t *testing.T, s *scene) {
		removal := s.rin.Kick(s.theo.Member)
		hidden := s.send(s.theo, 10)
		share(t, hidden, s.theo, s.rin)
		s.sam.Get(s.rin.Member, removal)
		s.connect(s.rin)
		if s.sam.Stored(hidden.Message.ID).Shown() || s.countAsks() > 0 {
			t.Errorf("%d requests were made", s.countAsks())
		}
	})
}

func TestATransferGoesOnAfterARestartFromAnotherMachine(t *testing.T) {
	inScene(t, 1e9, func(t *testing.T, s *scene) {
		a := s.send(s.rin, 64*block)
		share(t, a, s.rin, s.theo)
		s.change(func() { s.latency = time.Second })
		s.connect(s.rin)
		time.Sleep(1500 * time.Millisecond)
		s.disconnect(s.rin)
		s.restart()
		s.expect("when cut off", "n", a)
		// Only the rest of theo's is right, so the part must have been kept.
		rest := append(make([]byte, 32*block), strings.Repeat("x", 32*block)...)
		if err := os.WriteFile(s.theo.files.Path(s.rin.Device(), a.File()), rest, 0o600); err != nil {
			t.Fatal(err)
		}
		s.connect(s.theo)
		time.Sleep(time.Minute)
		s.expect("later", "y", a)
	})
}

func TestADeletionDuringABackgroundTransferLeavesNothing(t *testing.T) {
	inScene(t, 1e9, func(t *testing.T, s *scene) {
		s.change(func() { s.latency = time.Second })
		s.connect(s.rin)
		for _, after := range []time.Duration{500, 1500, 2500} {
			a := s.send(s.rin, 4*block)
			time.Sleep(after * time.Millisecond)
			s.sam.Get(s.rin.Member, s.rin.Do(room.Deleted.Draft(crew.On(a.Message.Event), struct{}{})))
			time.Sleep(time.Minute)
			if left := crew.Must(os.ReadDir(s.dir))(t); len(left) > 0 {
				t.Errorf("a deletion after %d ms left %v", after, left)
			}
		}
	})
}

func TestAWrongFileIsThrownAwayAndNotAskedForAgain(t *testing.T) {
	inScene(t, 1e9, func(t *testing.T, s *scene) {
		s.connect(s.rin)
		for _, claimed := range []int64{1, 5 * block, 20 * block} {
			file := s.rin.add(t, 10*block+1)
			file.Size = claimed
			s.post(s.rin, room.Message{Files: []room.File{file}})
		}
		asks := s.countAsks()
		s.connect(s.rin)
		if left := crew.Must(os.ReadDir(s.dir))(t); len(left) > 0 || s.countAsks() > asks {
			t.Errorf("false sizes left %v, and led to %d more requests", left, s.countAsks()-asks)
		}

		s.disconnect(s.rin)
		a := s.send(s.rin, 3*block)
		share(t, a, s.rin, s.theo)
		damage(t, s.rin, a)
		s.connect(s.rin)
		s.connect(s.theo)
		s.expect("with the sender's copy damaged", "y", a)
	})
}

func TestTheOldestCopyGoesAndComesBackOnlyWhenOpened(t *testing.T) {
	inScene(t, 2*block, func(t *testing.T, s *scene) {
		s.connect(s.rin)
		all := []blob.Attachment{s.send(s.rin, 10), s.send(s.rin, 10), s.send(s.rin, 10), s.send(s.rin, 3*block)}
		s.expect("within the budget", "nyyn", all...)
		s.change(func() { s.budget = 4 * block })
		s.restart()
		s.expect("with more room", "nnyy", all...)

		crew.Must(s.files.Fetch(t.Context(), all[0].Message, 0, func(int64) {}))(t)
		s.change(func() { s.budget = 3 * block })
		s.expect("while the first may be in use", "ynnn", all...)
		s.change(func() { s.budget = 0 })
		all = append(all, s.send(s.rin, 3*block))
		s.expect("with no budget", "ynnnn", all...)
		s.change(func() { s.budget = 3 * block })
		s.expect("with no room but that of a copy in use", "ynnnn", all...)
		time.Sleep(11 * time.Minute)
		s.expect("once it is not in use", "nnnny", all...)

		s.sam.Get(s.rin.Member, s.rin.Do(room.Deleted.Draft(crew.On(all[1].Message.Event), struct{}{})))
		synctest.Wait()
		if !s.files.Dropped(all[0]) || s.files.Dropped(all[1]) {
			t.Error("a dropped copy's mark is to last until its message is deleted")
		}
	})
}

func TestACopyThatMayBeTheLastIsKept(t *testing.T) {
	for name, mishap := range map[string]func(*scene, blob.Attachment){
		"its sender is away":      func(s *scene, _ blob.Attachment) { s.disconnect(s.rin) },
		"its sender has lost it":  func(s *scene, a blob.Attachment) { s.rin.files.Remove(s.rin.Device(), a.File()) },
		"its sender's is damaged": func(s *scene, a blob.Attachment) { damage(s.t, s.rin, a) },
	} {
		inScene(t, block, func(t *testing.T, s *scene) {
			s.connect(s.rin)
			s.connect(s.theo)
			first := s.send(s.rin, 10)
			share(t, first, s.rin, s.theo) // whose word is not enough, as theo may drop it too
			mishap(s, first)
			s.expect("where "+name, "yn", first, s.send(s.theo, 10))
			usage := crew.Must(s.fetcher.Usage())(t)
			if usage != (blob.Usage{Used: block, Waiting: 1, Obstacle: blob.ErrNoRoom}) {
				t.Errorf("where %s, the usage is %+v", name, usage)
			}
		})
	}
}

func TestNothingIsDroppedForAFileThatDoesNotCome(t *testing.T) {
	inScene(t, block, func(t *testing.T, s *scene) {
		s.connect(s.rin)
		first := s.send(s.rin, 10)
		lost := s.rin.add(t, 10)
		s.rin.files.Remove(s.rin.Device(), lost)
		s.expect("after a lost file", "yn", first, s.post(s.rin, room.Message{Files: []room.File{lost}}))
	})
}

func TestAFileThatIsOpenedGoesFirst(t *testing.T) {
	inScene(t, 1e9, func(t *testing.T, s *scene) {
		s.change(func() { s.latency = time.Second })
		s.connect(s.rin)
		a := s.send(s.rin, 64*block)
		began := time.Now()
		crew.Must(s.files.Fetch(t.Context(), a.Message, 0, func(int64) {}))(t)
		if waited := time.Since(began); waited > 0 {
			t.Errorf("opening waited %v for the background's piece", waited)
		}

		resume := s.files.Pause()
		next := s.send(s.rin, 10)
		time.Sleep(time.Minute)
		s.expect("during a pause", "yn", a, next)
		resume()
		time.Sleep(time.Minute)
		s.expect("after it", "yy", a, next)
		if left := crew.Must(os.ReadDir(s.dir))(t); len(left) != 2 {
			t.Errorf("the folder has %v", left)
		}
	})
}

func TestAFloodHoldsUpNobodyAndEnds(t *testing.T) {
	inScene(t, 200e6, func(t *testing.T, s *scene) {
		s.change(func() { s.latency = 100 * time.Millisecond })
		fromTheo := s.send(s.theo, 10)
		// One file on rin's disk stands for all, and each is wrong at its end.
		onDisk := s.rin.add(t, blob.MaxSmallSize)
		for i := range 15 {
			file := room.File{Size: onDisk.Size, Key: fmt.Sprint(i)}
			if err := os.Link(s.rin.files.Path(s.rin.Device(), onDisk), s.rin.files.Path(s.rin.Device(), file)); err != nil {
				t.Fatal(err)
			}
			s.post(s.rin, room.Message{Files: []room.File{file}})
		}
		s.connect(s.rin)
		s.connect(s.theo)
		time.Sleep(5 * time.Second)
		s.expect("during the flood", "y", fromTheo)

		var asks []int
		for range 3 {
			time.Sleep(10 * time.Hour)
			asks = append(asks, s.countAsks())
		}
		if asks[0] != asks[1] || asks[1] == asks[2] {
			t.Errorf("after 10, 20 and 30 hours the requests came to %v, and were to rest for a day", asks)
		}
	})
}
