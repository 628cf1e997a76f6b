package approval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
)

// Reach is how far an answer goes. Its values pass between the owner's machines, so they never change.
type Reach int

// The reaches.
const (
	ThisOnce Reach = iota
	// ThisCommand is that exact command, for that asker in that space, until revoked.
	// For a connection it is that host, for anyone in that space.
	ThisCommand
	// AllEdits is those in the worktree, for the rest of the turn.
	AllEdits
	// ThisTask is all that stays inside the sandbox, for the rest of the turn or of its goal.
	ThisTask
	// ThisAsker is the same for all turns of that asker in that space, until the trust is ended.
	ThisAsker
	// ThisPrefix is the commands that begin as this one does, in the owner's own turns in that space.
	ThisPrefix
)

// Verdict is the owner's answer to the approval whose id begins with ID.
type Verdict struct {
	ID     string `cbor:"1,keyasint"`
	Reach  Reach  `cbor:"2,keyasint,omitzero"`
	Denied bool   `cbor:"3,keyasint,omitzero"`
	// Reason is told to the agent, which goes on. A denial that reaches ThisTask ends the turn instead, and its goal's others.
	Reason string `cbor:"4,keyasint,omitempty"`
}

// CheckReach says why a yes to the approval cannot go so far, if it cannot.
func (a Approval) CheckReach(reach Reach) error {
	switch reach {
	case ThisTask, ThisAsker:
		// These cover steps that the owner never sees, so it does not matter if this one was cut.
		return a.checkContained(reach)
	case ThisCommand:
		if a.Title != driver.RunCommand && a.Host == "" {
			return errors.New("only a command or a host can be allowed always")
		}
	case AllEdits:
		if !a.InTree {
			return errors.New("that request is not an edit within the worktree; allow it without --edits")
		}
	case ThisPrefix:
		if !a.InOwnTurn() || a.Title != driver.RunCommand {
			return errors.New("a prefix can be allowed only for a command in a turn of your own")
		}
		if len(a.Prefixes) == 0 {
			return errors.New("that command has no prefix that is safe to allow; --always allows exactly this line")
		}
	}
	if a.Cut {
		return errors.New("the request is too long to show here; approve it on the agent's own machine")
	}
	return nil
}

func (a Approval) checkContained(reach Reach) error {
	switch {
	case a.Scope.ID.IsZero():
		return errors.New("that request can only be approved once: it is not part of a turn, or its machine runs an older teamroom")
	case a.Host != "":
		return fmt.Errorf("--turn and --trust do not cover network hosts; `teamroom allow %s` allows it once, and with --always for the space",
			a.ID)
	case !a.Contained():
		return fmt.Errorf("--turn and --trust cover only edits in the worktree and sandboxed commands; `teamroom allow %s` allows this step",
			a.ID)
	case reach == ThisAsker && !a.Lent:
		return errors.New("--trust is for teammates' requests, and this one is your own; --turn allows the rest of its edits")
	}
	return nil
}

// UnknownID is the refusal of an id that fits no approval.
func UnknownID(id string) error {
	return fmt.Errorf("no approval with the id %.20q waits here; `teamroom approvals` lists those that do", id)
}

// Answer gives a verdict, on whichever of the owner's machines the agent is. It returns the approval that it answered.
func (b *Broker) Answer(verdict Verdict) (Approval, error) {
	asked, err := room.FindByID(b.Waiting(), verdict.ID, func(a Approval) string { return a.ID }, UnknownID(verdict.ID))
	if err != nil {
		return Approval{}, err
	}
	if !verdict.Denied {
		if err := asked.CheckReach(verdict.Reach); err != nil {
			return Approval{}, err
		}
	}
	verdict.ID = asked.ID
	return asked, b.store.Update(func(tx *store.Tx) error {
		if b.apply(tx, verdict) {
			return nil
		}
		_, err := tx.Write(decided.Draft(room.Header{Stream: room.OwnStream(tx.Me().ID)}, verdict))
		return err
	})
}

// apply carries out a verdict, and reports whether its approval waits on this machine.
func (b *Broker) apply(tx *store.Tx, verdict Verdict) bool {
	waiters := b.local()
	index := slices.IndexFunc(waiters, func(w *waiter) bool { return w.ID == verdict.ID })
	if index < 0 {
		return false
	}
	w := waiters[index]
	if w.TellsOfAccount {
		markAccountNoticeGiven(tx)
	}
	if verdict.Denied {
		b.deny(tx, w, verdict)
	} else {
		b.allow(tx, w, verdict.Reach)
	}
	return true
}

// Denial is the owner's no to a step, as its agent is told it. The reason may be empty.
type Denial struct {
	Owner, Reason string
}

func (d Denial) Error() string {
	return strings.TrimSpace(d.Owner + ", whose machine this is, denied that. " + d.Reason)
}

func (b *Broker) deny(tx *store.Tx, w *waiter, verdict Verdict) {
	if verdict.Reach == ThisTask && w.turn != nil {
		w.Scope.decline(tx)
		tx.After(b.onDeclined)
		return
	}
	denial := Denial{Owner: tx.Me().Handle, Reason: verdict.Reason}
	tx.After(func() { b.deliverTo(w, denial) })
}

func (b *Broker) allow(tx *store.Tx, w *waiter, reach Reach) {
	if w.CheckReach(reach) == nil {
		saveReach(tx, w.Approval, reach)
	}
	tx.After(func() {
		if reach == AllEdits && w.turn != nil {
			b.allowEdits(w.turn)
		}
		b.deliverTo(w, nil)
		b.releaseCovered()
	})
}

// saveReach stores the part of a yes that goes beyond its own step.
func saveReach(tx *store.Tx, allowed Approval, reach Reach) {
	switch reach {
	case ThisCommand:
		allowed.standing().save(tx)
	case ThisPrefix:
		for _, prefix := range allowed.Prefixes {
			allowed.prefixStanding(prefix).save(tx)
		}
	case ThisTask:
		allowed.Scope.allow(tx)
	case ThisAsker:
		for _, asker := range allowed.Scope.Askers {
			Trust{Person: asker, Space: allowed.Space}.save(tx)
		}
	}
}
