package agents

import (
	"context"
	"slices"
	"sync"

	"teamroom/agents/approval"
	"teamroom/internal/base/wake"
)

// wait returns what a turn's approvals and questions hold it up for.
func (t *turn) wait() approval.Wait { return max(t.permits.wait(), t.dialogue.wait()) }

// slots lists the turns that are under way on a machine, in all of its teams, and limits how many of them work.
type slots struct {
	changed *wake.Signal
	// limit returns how many turns may work at once. One that waits for a person, or only for its background commands, does not count.
	limit func() int

	// mu is taken before the lock of any part of a turn.
	mu    sync.Mutex
	turns []*turn
}

func (s *slots) all() []*turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.turns)
}

// free counts the slots that a new turn could have.
func (s *slots) free() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.freeLocked()
}

// freeLocked also counts a slot as taken for each turn that waits to resume, so that those come before new ones.
func (s *slots) freeLocked() int {
	free := s.limit()
	for _, t := range s.turns {
		if t.wait() != approval.WaitingForOwner && !t.background.waiting() {
			free--
		}
	}
	return max(0, free)
}

// acquire gives a turn a slot and its workspace, if both are free. A turn that only has to be ended needs no slot.
// A turn that is in the way, and only waits for its background commands, is told to give up on them.
func (s *slots) acquire(t *turn, onlyEnding bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, other := range s.turns {
		sameWorkspace := other.store == t.store && other.workspace.Key() == t.workspace.Key()
		sameSpecialist := t.request.isSpecialist && other.request.agent() == t.request.agent()
		if sameWorkspace || sameSpecialist && !onlyEnding {
			other.background.giveUp(errNextRequest)
			return false
		}
	}
	if s.freeLocked() == 0 && !onlyEnding {
		return false
	}
	if !t.workspace.Claim() {
		return false
	}
	s.turns = append(s.turns, t)
	return true
}

// release takes back what acquire gave a turn.
func (s *slots) release(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turns = slices.DeleteFunc(s.turns, func(other *turn) bool { return other == t })
	t.permits.close()
	t.workspace.Release()
	s.changed.Fire()
}

// awaitFree blocks until a turn that gave up its slot for a person's answer can have one again, and calls taken then.
func (s *slots) awaitFree(ctx context.Context, taken func()) error {
	return s.changed.Until(ctx, func() (bool, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		working := 0
		for _, t := range s.turns {
			if t.wait() == approval.NotWaiting && !t.background.waiting() {
				working++
			}
		}
		if working >= s.limit() {
			return false, nil
		}
		taken()
		return true, nil
	})
}
