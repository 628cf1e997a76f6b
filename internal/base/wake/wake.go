// Package wake tells goroutines that something has changed, without a queue:
// any number of changes between two looks are one wake-up.
package wake

import (
	"context"
	"sync"
	"time"
)

// Signal wakes all who wait. The zero Signal is ready to use.
type Signal struct {
	mu        sync.Mutex
	ch        chan struct{}
	streaming *Signal
}

// Streaming returns the signal for text that changes many times a second, such as an agent's unfinished answer. It fires
// whenever s does, but firing it wakes only its own waiters: those who show such text or pass it on.
func (s *Signal) Streaming() *Signal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streaming == nil {
		s.streaming = &Signal{}
	}
	return s.streaming
}

// Next returns a channel that closes at the next Fire. Take it before looking
// at the state, or a change between the two is missed.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch == nil {
		s.ch = make(chan struct{})
	}
	return s.ch
}

// Fire wakes all who wait.
func (s *Signal) Fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch != nil {
		close(s.ch)
		s.ch = nil
	}
	if s.streaming != nil {
		s.streaming.Fire()
	}
}

// Until calls look now and after every Fire, until it is done or fails.
func (s *Signal) Until(ctx context.Context, look func() (done bool, err error)) error {
	for {
		next := s.Next()
		if done, err := look(); done || err != nil {
			return err
		}
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Repeat calls act now, after every Fire and on each beat of a period, until ctx ends.
func (s *Signal) Repeat(ctx context.Context, period time.Duration, act func()) {
	for ctx.Err() == nil {
		next := s.Next()
		act()
		select {
		case <-next:
		case <-time.After(OnBeat(period)):
		case <-ctx.Done():
		}
	}
}

// Sleep waits for d, and reports whether ctx is still going.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// OnBeat is the time until the wall clock is next at a multiple of period. Waking a process costs more than
// most chores do, so those that recur, here and on peers, keep to the same beats.
func OnBeat(period time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(period).Add(period).Sub(now)
}
