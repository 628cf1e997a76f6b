package workspace

import (
	"context"
	"errors"
	"sync"
	"time"

	"teamroom/internal/base/wake"
)

// maxEndingWait is how long a command waits for a turn that is ending. Only one that cannot save its end takes so long.
const maxEndingWait = 10 * time.Second

// ErrAtWork is the refusal of a command that needs a workspace while a turn has it.
var ErrAtWork = errors.New("the agent is at work in that thread; wait for it, or stop it")

// locks keeps turns and the owner's commands out of each other's way, by the key of a workspace.
// One turn can claim a workspace, or any number of commands can hold it.
type locks struct {
	changed *wake.Signal

	mu      sync.Mutex
	claimed map[string]bool
	holders map[string]int
	// ending has a channel for each claim whose turn has only its end left to save. Releasing the claim closes it.
	ending map[string]chan struct{}
}

func newLocks(changed *wake.Signal) *locks {
	return &locks{changed: changed, claimed: map[string]bool{}, holders: map[string]int{}, ending: map[string]chan struct{}{}}
}

// claim reserves a workspace for a turn, and reports false if it is claimed or held.
func (l *locks) claim(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.claimed[key] || l.holders[key] > 0 {
		return false
	}
	l.claimed[key] = true
	return true
}

func (l *locks) release(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.claimed, key)
	if released := l.ending[key]; released != nil {
		close(released)
		delete(l.ending, key)
	}
}

// markEnding records that a workspace's claim is about to be released.
func (l *locks) markEnding(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ending[key] = make(chan struct{})
}

// awaitEnding waits briefly for the release of a claim that is marked as ending. For any other it returns at once.
func (l *locks) awaitEnding(ctx context.Context, key string) {
	l.mu.Lock()
	released := l.ending[key]
	l.mu.Unlock()
	if released == nil {
		return
	}
	select {
	case <-released:
	case <-time.After(maxEndingWait):
	case <-ctx.Done():
	}
}

// hold keeps turns away from a workspace until release is called. It fails if a turn has it.
func (l *locks) hold(key string) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.claimed[key] {
		return nil, ErrAtWork
	}
	l.holders[key]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.holders[key]--
		l.changed.Fire()
	}, nil
}
