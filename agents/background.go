package agents

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"teamroom/internal/base/wake"
)

const (
	// backgroundTime is the longest that a turn waits for its background commands.
	backgroundTime = 30 * time.Minute
	// explainAfter is how long it waits for them before the thread is told how to end that.
	explainAfter = 5 * time.Second
)

// Why a turn stops waiting for its background commands. Each ends a sentence in the thread.
var (
	errNextRequest  = errors.New("the agent has another request")
	errWaitedEnough = fmt.Errorf("a turn waits at most %.0f minutes for one", backgroundTime.Minutes())
)

// backgroundWait is a turn's wait for the commands that its agent has left running. A slow test will end,
// and the agent then gives its real answer. A server never ends. Nothing tells the two apart, so the
// turn waits, but holds up nobody while it does.
type backgroundWait struct {
	changed *wake.Signal

	mu sync.Mutex
	// cancel is set while the turn waits.
	cancel context.CancelCauseFunc
	// gaveUpFor is set once the turn has given up on its commands.
	gaveUpFor error
}

// await blocks until ctx ends or the turn gives up. It calls explain if that takes a while.
func (b *backgroundWait) await(ctx context.Context, explain func()) {
	limited, cancelLimit := context.WithTimeoutCause(ctx, backgroundTime, errWaitedEnough)
	defer cancelLimit()
	waiting, cancel := context.WithCancelCause(limited)
	defer cancel(nil)

	b.update(func() { b.cancel = cancel })
	if wake.Sleep(waiting, explainAfter) {
		explain()
	}
	<-waiting.Done()
	b.update(func() {
		b.cancel = nil
		if ctx.Err() == nil {
			b.gaveUpFor = context.Cause(waiting)
		}
	})
}

func (b *backgroundWait) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	b.changed.Fire()
}

// waiting reports whether the turn does nothing but wait for background commands.
func (b *backgroundWait) waiting() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cancel != nil
}

// giveUp ends the wait, if the turn is waiting.
func (b *backgroundWait) giveUp(why error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cancel != nil {
		b.cancel(why)
	}
}

// whyGaveUp returns why the turn gave up on its commands, or nil if it has not.
func (b *backgroundWait) whyGaveUp() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.gaveUpFor
}
