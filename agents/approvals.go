package agents

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// approvalLife is how long a turn waits for its owner.
const approvalLife = time.Hour

// Approval is something that an agent waits to be allowed. It is known to the
// owner's machines alone, and only as long as it waits.
type Approval struct {
	driver.Permission
	ID, Agent string
	talk.Where
	Asker room.PersonID
	Since time.Time
	// InTree says that it only edits files of the turn's worktree.
	InTree bool
	// Unlanded says that it runs where others' commits are that have not landed.
	Unlanded bool
	// Note, if set, says what a yes comes to.
	Note string
	// Cut says that it is another machine's, and too long to have come whole.
	Cut bool
}

type approval struct {
	Approval
	turn    *turn
	verdict chan error
}

// Permit implements driver.Host.
func (t *turn) Permit(ctx context.Context, p driver.Permission) error {
	if slices.ContainsFunc(p.Writes, touchesGit) {
		return errors.New("teamroom refuses edits to .git")
	} else if err := t.agents.machine.Guarded(p.Writes); err != nil {
		return err
	}
	a := &approval{
		Approval{Permission: p, ID: newApprovalID(), Agent: t.request.Agent, Where: talk.Where{Space: t.Ask.Stream.Space, Thread: t.Ask.Root()}, Asker: t.asker, Since: time.Now()},
		t, make(chan error, 1),
	}
	m := t.agents.machine
	m.mu.Lock()
	tree, editing, inside := t.tree, t.editing, t.inside()
	m.mu.Unlock()
	if len(p.Writes) > 0 && t.agents.BeforeEdit != nil {
		if news := t.agents.BeforeEdit(inside, p.Writes, p.Detail); news != "" {
			return errors.New(news)
		}
	}
	a.InTree = len(p.Writes) > 0 && !slices.ContainsFunc(p.Writes, func(path string) bool { return !driver.Inside(tree, path) })
	a.Unlanded = t.unlanded
	if a.InTree && (editing || p.Free) || t.agents.alwaysAllowed(a.Approval) {
		t.logf("Allowed unasked: %s", p.Title)
		return nil
	}
	t.logf("Waiting to be allowed: %s\n%s", p.Title, p.Detail)
	m.update(func() { t.approvals = append(t.approvals, a) })
	defer m.update(func() {
		t.approvals = slices.DeleteFunc(t.approvals, func(b *approval) bool { return a == b })
		t.resuming -= len(a.verdict) // one that came too late
	})
	select {
	case verdict := <-a.verdict:
		return cmp.Or(m.resume(ctx, t), verdict)
	case <-time.After(approvalLife):
		t.stop(stop(fmt.Sprintf("Stopped, as %s did not answer an approval within an hour. Ask again here to go on.", t.agents.store.Me().Handle)))
	case <-ctx.Done():
	}
	return errors.New("the turn was stopped")
}

func newApprovalID() string {
	var id [4]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

func (a *Agents) alwaysAllowed(p Approval) bool {
	always, _ := store.Read(a.store, func(tx *store.Tx) bool { _, ok := standing.Get(tx, p.standing().key()); return ok })
	return always && p.Title == driver.RunCommand
}

func (a Approval) standing() Standing { return Standing{a.Space, a.Asker, a.Detail, a.Sandbox} }

// Approvals lists what the owner's agents wait for, on any of their machines.
func (a *Agents) Approvals() []Approval {
	all := a.elsewhere()
	for _, b := range a.waiting() {
		all = append(all, b.Approval)
	}
	slices.SortStableFunc(all, func(a, b Approval) int { return a.Since.Compare(b.Since) })
	return all
}

func (a *Agents) waiting() (all []*approval) {
	turns := a.running()
	a.machine.mu.Lock()
	defer a.machine.mu.Unlock()
	all = slices.Clone(a.loose)
	for _, t := range turns {
		all = append(all, t.approvals...)
	}
	slices.SortFunc(all, func(a, b *approval) int { return a.Since.Compare(b.Since) })
	return all
}

// Reach is how far a yes goes.
type Reach int

// The reaches.
const (
	ThisOnce Reach = iota
	// ThisCommand is that exact command, for that asker in that space, until revoked.
	ThisCommand
	// AllEdits is those in the worktree, for the rest of the turn.
	AllEdits
)

// Verdict is the owner's answer to the approval whose id begins with ID.
type Verdict struct {
	ID     string `cbor:"1,keyasint"`
	Reach  Reach  `cbor:"2,keyasint,omitzero"`
	Denied bool   `cbor:"3,keyasint,omitzero"`
	// Reason is told to the agent, which goes on.
	Reason string `cbor:"4,keyasint,omitempty"`
}

// Answer gives a verdict, on whichever of the owner's machines the agent is.
func (a *Agents) Answer(v Verdict) (Approval, error) {
	found := slices.DeleteFunc(a.Approvals(), func(b Approval) bool { return v.ID == "" || !strings.HasPrefix(b.ID, strings.ToLower(v.ID)) })
	switch {
	case len(found) == 0:
		return Approval{}, fmt.Errorf("no approval with the id %.20q waits here; `teamroom approvals` lists those that do", v.ID)
	case len(found) > 1:
		return Approval{}, fmt.Errorf("several approvals have an id that begins with %q; give more of it", v.ID)
	case found[0].Cut && !v.Denied:
		return Approval{}, errors.New("it is too long to be shown here; allow it on the agent's own machine")
	case v.Reach == ThisCommand && found[0].Title != driver.RunCommand:
		return Approval{}, errors.New("only a command can be allowed always")
	case v.Reach == AllEdits && !found[0].InTree:
		return Approval{}, errors.New("that is no edit within the worktree")
	}
	v.ID = found[0].ID
	return found[0], a.store.Update(func(tx *store.Tx) (err error) {
		if !a.obey(tx, v) {
			_, err = tx.Write(decided.Draft(room.Header{Stream: room.OwnStream(tx.Me().ID)}, v))
		}
		return err
	})
}

// obey passes a verdict to its turn, if that is on this machine.
func (a *Agents) obey(tx *store.Tx, v Verdict) (here bool) {
	for _, found := range a.waiting() {
		if found.ID != v.ID {
			continue
		}
		var denial error
		if v.Denied {
			denial = errors.New(strings.TrimSpace(tx.Me().Handle + ", whose machine this is, denied that. " + v.Reason))
		} else if v.Reach == ThisCommand {
			standing.Put(tx, found.standing().key(), found.standing())
		}
		tx.After(func() {
			a.machine.update(func() {
				if at := slices.Index(a.loose, found); at >= 0 {
					a.loose = slices.Delete(a.loose, at, at+1)
					found.verdict <- denial
				}
				if found.turn == nil {
					return
				}
				found.turn.editing = found.turn.editing || v.Reach == AllEdits
				found.turn.answer(func(b *approval) bool { return b == found || v.Reach == AllEdits && b.InTree }, denial)
			})
		})
		return true
	}
	return false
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
