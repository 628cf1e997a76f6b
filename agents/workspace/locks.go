package workspace

import (
	"errors"
	"sync"

	"teamroom/internal/base/wake"
)

// locks keeps turns and the owner's commands out of each other's way, by the key of a workspace.
// One turn can claim a workspace, or any number of commands can hold it.
type locks struct {
	changed *wake.Signal

	mu      sync.Mutex
	claimed map[string]bool
	holders map[string]int
}

func newLocks(changed *wake.Signal) *locks {
	return &locks{changed: changed, claimed: map[string]bool{}, holders: map[string]int{}}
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
}

// hold keeps turns away from a workspace until release is called. It fails if a turn has it.
func (l *locks) hold(key string) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.claimed[key] {
		return nil, errors.New("the agent is at work in that thread; wait for it, or stop it")
	}
	l.holders[key]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.holders[key]--
		l.changed.Fire()
	}, nil
}
