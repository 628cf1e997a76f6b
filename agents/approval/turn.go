package approval

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Turn is the approvals of one turn. A turn gives up its slot while it waits for the owner, and needs one again to go on.
type Turn struct {
	broker *Broker
	hooks  Hooks

	// The broker's mu guards these.
	resuming     int // answered approvals that wait for a slot
	editsAllowed bool
	closed       bool
}

// Hooks is what a Turn needs of the turn that it asks for.
type Hooks struct {
	// AwaitSlot blocks until the turn may go on. It calls taken as it takes the slot, before any other turn could.
	AwaitSlot func(ctx context.Context, taken func()) error
	// TimedOut stops the turn, as the owner has not answered within the Timeout.
	TimedOut func()
}

// NewTurn returns the approvals of a turn that is about to begin. The caller closes it as the turn ends.
func (b *Broker) NewTurn(hooks Hooks) *Turn { return &Turn{broker: b, hooks: hooks} }

// Close takes the turn's approvals out of those that can be answered.
func (t *Turn) Close() {
	t.broker.mu.Lock()
	defer t.broker.mu.Unlock()
	t.closed = true
}

// Covered reports whether a step needs no asking: it is an edit that the turn may make freely, or an earlier answer allows it.
func (t *Turn) Covered(asked Approval) bool {
	t.broker.mu.Lock()
	editsAllowed := t.editsAllowed
	t.broker.mu.Unlock()
	if asked.InTree && (editsAllowed || asked.Free) {
		return true
	}
	return t.broker.covered(asked)
}

// Ask shows a step to the owner. It returns nil for their yes, and otherwise the reason for the agent.
func (t *Turn) Ask(ctx context.Context, asked Approval) error {
	w := t.broker.add(asked, t)
	defer t.broker.remove(w)
	// The owner may have allowed the step's task since it was checked.
	t.broker.releaseCovered()
	select {
	case verdict := <-w.verdict:
		if err := t.resume(ctx); err != nil {
			return err
		}
		return verdict
	case <-time.After(Timeout):
		t.hooks.TimedOut()
	case <-ctx.Done():
	}
	return errors.New("the turn was stopped")
}

// resume waits for a slot after a verdict.
func (t *Turn) resume(ctx context.Context) error {
	done := sync.OnceFunc(func() {
		t.broker.mu.Lock()
		defer t.broker.mu.Unlock()
		t.resuming--
	})
	defer done()
	return t.hooks.AwaitSlot(ctx, done)
}

// Wait is what a turn's approvals hold it up for.
type Wait int

// The waits. A turn with several approvals is in the last of these that applies.
const (
	NotWaiting Wait = iota
	WaitingForSlot
	WaitingForOwner
)

// Wait returns what the turn is held up for.
func (t *Turn) Wait() Wait {
	t.broker.mu.Lock()
	defer t.broker.mu.Unlock()
	switch {
	case slices.ContainsFunc(t.broker.waiters, func(w *waiter) bool { return w.turn == t }):
		return WaitingForOwner
	case t.resuming > 0:
		return WaitingForSlot
	}
	return NotWaiting
}
