package approval

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
)

// Live is what approvals need of the team's connections.
type Live interface {
	Post(room.Draft)
	Withdraw(room.Stream, room.Kind)
	Notes(room.Kind) []room.Event
}

// Broker holds the approvals that wait on this machine in one team.
type Broker struct {
	store      *store.Store
	live       Live
	changed    *wake.Signal
	log        *slog.Logger
	onDeclined func()

	// published is what the owner's other machines were last told. Only Publish uses it.
	published []Approval

	// mu guards waiters, and the state of each Turn.
	mu      sync.Mutex
	waiters []*waiter
}

// waiter is an approval whose asker is blocked on its verdict.
type waiter struct {
	Approval
	// turn is nil for an approval outside a turn.
	turn *Turn
	// verdict gets one value: nil to allow the step, or why it is denied.
	verdict chan error
}

// NewBroker returns a team's broker. It fires changed whenever an approval comes or goes, and calls onDeclined once
// the owner's no to a whole task or goal is stored.
func NewBroker(st *store.Store, live Live, changed *wake.Signal, log *slog.Logger, onDeclined func()) *Broker {
	return &Broker{store: st, live: live, changed: changed, log: log, onDeclined: onDeclined}
}

// Ask has the owner allow a step outside any turn. It returns nil for a yes, and waits until ctx ends or the Timeout.
func (b *Broker) Ask(ctx context.Context, asked Approval) error {
	if b.covered(asked) {
		return nil
	}
	w := b.add(asked, nil)
	defer b.remove(w)
	select {
	case verdict := <-w.verdict:
		return verdict
	case <-time.After(Timeout):
		return errors.New("its owner did not answer within an hour")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Waiting lists what the owner's agents wait for on any of their machines, oldest first.
func (b *Broker) Waiting() []Approval {
	all := append(b.remote(), b.shown()...)
	slices.SortStableFunc(all, func(x, y Approval) int { return x.Since.Compare(y.Since) })
	return all
}

// shown lists this machine's approvals that have a card. Where several turns of one goal wait
// for what a yes to the goal would cover, only the first has one. At most one card has the AccountNotice.
func (b *Broker) shown() []Approval {
	var all []Approval
	firstOfScope := map[room.ID]*Turn{}
	noticeShown := false
	for _, w := range b.local() {
		if w.Contained() {
			first := firstOfScope[w.Scope.ID]
			if first != nil && first != w.turn {
				continue
			}
			firstOfScope[w.Scope.ID] = w.turn
		}
		shown := w.Approval
		shown.TellsOfAccount = shown.TellsOfAccount && !noticeShown && b.accountNoticeDue()
		noticeShown = noticeShown || shown.TellsOfAccount
		all = append(all, shown)
	}
	return all
}

// accountNoticeDue reports whether the owner has yet to see the AccountNotice. It is due if the store cannot tell.
func (b *Broker) accountNoticeDue() bool {
	given, err := store.Read(b.store, accountNoticeGiven)
	return err != nil || !given
}

// local lists this machine's waiters, oldest first. Those of a turn that has ended are left out.
func (b *Broker) local() []*waiter {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.waiters), func(w *waiter) bool { return w.turn != nil && w.turn.closed })
}

// covered reports whether an earlier answer of the owner's allows a step.
func (b *Broker) covered(asked Approval) bool {
	allowed, err := store.Read(b.store, func(tx *store.Tx) bool {
		if asked.Contained() && (asked.Scope.allowed(tx) || asked.Lent && asked.Scope.trusted(tx)) {
			return true
		}
		return alwaysAllowed(tx, asked)
	})
	if err != nil {
		b.log.Warn("cannot read what is allowed, so the owner is asked", "why", err)
		return false
	}
	return allowed
}

// releaseCovered allows each waiting step that the owner's answers cover by now.
func (b *Broker) releaseCovered() {
	for _, w := range b.local() {
		if b.covered(w.Approval) {
			b.deliverTo(w, nil)
		}
	}
}

// add gives an approval its id, and lists it as waiting.
func (b *Broker) add(asked Approval, turn *Turn) *waiter {
	b.mu.Lock()
	defer b.mu.Unlock()
	asked.ID = newID()
	asked.Since = time.Now()
	w := &waiter{Approval: asked, turn: turn, verdict: make(chan error, 1)}
	b.waiters = append(b.waiters, w)
	b.changed.Fire()
	return w
}

// remove forgets a waiter whose asker has stopped waiting.
func (b *Broker) remove(w *waiter) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiters = slices.DeleteFunc(b.waiters, func(other *waiter) bool { return other == w })
	cameTooLate := len(w.verdict) > 0
	if cameTooLate && w.turn != nil {
		w.turn.resuming--
	}
	b.changed.Fire()
}

// deliverTo gives a waiter its verdict, if it still waits.
func (b *Broker) deliverTo(w *waiter, verdict error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.deliverLocked(func(other *waiter) bool { return other == w }, verdict)
}

// allowEdits allows all of a turn's edits within its worktree, those that wait too.
func (b *Broker) allowEdits(turn *Turn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	turn.editsAllowed = true
	b.deliverLocked(func(w *waiter) bool { return w.turn == turn && w.InTree }, nil)
}

// deliverLocked gives a verdict to each waiter that matches. The caller holds mu.
func (b *Broker) deliverLocked(matches func(*waiter) bool, verdict error) {
	for _, w := range b.waiters {
		if !matches(w) {
			continue
		}
		if w.turn != nil {
			w.turn.resuming++
		}
		w.verdict <- verdict
	}
	b.waiters = slices.DeleteFunc(b.waiters, matches)
	b.changed.Fire()
}
