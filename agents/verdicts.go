package agents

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
func (p Approval) CheckReach(reach Reach) error {
	switch reach {
	case ThisTask, ThisAsker:
		// These cover steps that the owner never sees, so it does not matter if this one was cut.
		return p.checkContained(reach)
	case ThisCommand:
		if p.Title != driver.RunCommand && p.Host == "" {
			return errors.New("only a command or a host can be allowed always")
		}
	case AllEdits:
		if !p.InTree {
			return errors.New("that is no edit within the worktree")
		}
	case ThisPrefix:
		if !p.inOwnTurn() || p.Title != driver.RunCommand {
			return errors.New("a prefix can be allowed only for a command in a turn of your own")
		}
		if len(p.Prefixes) == 0 {
			return errors.New("that command has no prefix that tells what it runs; --always allows exactly this line")
		}
	}
	if p.Cut {
		return errors.New("it is too long to be shown here; allow it on the agent's own machine")
	}
	return nil
}

func (p Approval) checkContained(reach Reach) error {
	switch {
	case p.Scope.ID.IsZero():
		return errors.New("that can be allowed only step by step, as it is of no turn or its machine runs an older teamroom")
	case p.Host != "":
		return fmt.Errorf("a task or trust covers no host; `teamroom allow %s` allows it once, and with --always for the space", p.ID)
	case !p.Contained():
		return fmt.Errorf("a task or trust covers only edits in the worktree and sandboxed commands; `teamroom allow %s` allows this step", p.ID)
	case reach == ThisAsker && !p.Lent:
		return errors.New("trust is for lent turns, and this one is your own; --turn allows the rest of its edits")
	}
	return nil
}

// Answer gives a verdict, on whichever of the owner's machines the agent is.
func (a *Agents) Answer(v Verdict) (Approval, error) {
	missing := fmt.Errorf("no approval with the id %.20q waits here; `teamroom approvals` lists those that do", v.ID)
	asked, err := room.FindByID(a.Approvals(), v.ID, func(p Approval) string { return p.ID }, missing)
	if err != nil {
		return Approval{}, err
	}
	if err := asked.CheckReach(v.Reach); err != nil && !v.Denied {
		return Approval{}, err
	}
	v.ID = asked.ID
	return asked, a.store.Update(func(tx *store.Tx) error {
		if a.obey(tx, v) {
			return nil
		}
		_, err := tx.Write(decided.Draft(room.Header{Stream: room.OwnStream(tx.Me().ID)}, v))
		return err
	})
}

// obey passes a verdict to its turn, if that is on this machine.
func (a *Agents) obey(tx *store.Tx, v Verdict) (here bool) {
	waiting := a.waiting()
	i := slices.IndexFunc(waiting, func(b *approval) bool { return b.ID == v.ID })
	if i < 0 {
		return false
	}
	found := waiting[i]
	if found.TellsOfAccount {
		noteToldOfAccount(tx)
	}
	if v.Denied && v.Reach == ThisTask && found.turn != nil {
		found.Scope.decline(tx)
		tx.After(a.stopDeclined)
		return true
	}
	if v.Denied {
		denial := errors.New(strings.TrimSpace(tx.Me().Handle + ", whose machine this is, denied that. " + v.Reason))
		tx.After(func() { a.deliver(found, denial) })
		return true
	}
	if found.CheckReach(v.Reach) == nil {
		keepAnswer(tx, found.Approval, v.Reach)
	}
	tx.After(func() {
		if v.Reach == AllEdits && found.turn != nil {
			a.allowEdits(found.turn)
		}
		a.deliver(found, nil)
		a.releaseAllowed()
	})
	return true
}

// keepAnswer stores the part of a yes that goes beyond its own step.
func keepAnswer(tx *store.Tx, p Approval, reach Reach) {
	switch reach {
	case ThisCommand:
		p.standing().save(tx)
	case ThisPrefix:
		for _, prefix := range p.Prefixes {
			p.prefixStanding(prefix).save(tx)
		}
	case ThisTask:
		p.Scope.allow(tx)
	case ThisAsker:
		for _, asker := range p.Scope.Askers {
			Trust{Person: asker, Space: p.Space}.save(tx)
		}
	}
}

// allowEdits allows a turn's edits within its worktree, those that wait too.
func (a *Agents) allowEdits(t *turn) {
	a.machine.update(func() {
		t.editing = true
		t.answer(func(b *approval) bool { return b.InTree }, nil)
	})
}

// releaseAllowed lets go each waiting approval that the owner's answers now cover.
func (a *Agents) releaseAllowed() {
	for _, b := range a.waiting() {
		if a.allowedUnasked(b.Approval) {
			a.deliver(b, nil)
		}
	}
}

// deliver ends an approval, if it still waits. A nil verdict allows it.
func (a *Agents) deliver(b *approval, verdict error) {
	a.machine.update(func() {
		if b.turn != nil {
			b.turn.answer(func(other *approval) bool { return other == b }, verdict)
			return
		}
		if at := slices.Index(a.loose, b); at >= 0 {
			a.loose = slices.Delete(a.loose, at, at+1)
			b.verdict <- verdict
		}
	})
}

// answer ends those of the turn's approvals that match. The caller holds mu.
func (t *turn) answer(matches func(*approval) bool, verdict error) {
	for _, b := range t.approvals {
		if matches(b) {
			t.resuming++
			b.verdict <- verdict
		}
	}
	t.approvals = slices.DeleteFunc(t.approvals, matches)
}
