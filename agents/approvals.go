package agents

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// approvalLife is how long a turn waits for its owner.
	approvalLife = time.Hour
	// maxRequest is how many columns of the request an approval shows.
	maxRequest = 300
)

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

	// A machine that runs v0.1.0 sends none of the fields below.

	// Scope is the task that it is a step of. It is zero outside a turn.
	Scope Scope
	// Request is the start of what the agent was asked.
	Request string
	// Lent says that the turn is not the owner's own.
	Lent bool
	// Prefixes is what the commands of its line begin with, if those can be allowed always.
	Prefixes []string
	// TellsOfAccount says that its card also gives the AccountNotice.
	TellsOfAccount bool
}

// Contained reports whether it stays inside the sandbox, so that a yes to its task, or trust, covers it.
func (p Approval) Contained() bool {
	switch {
	case p.Scope.ID.IsZero() || p.Host != "":
		return false
	case len(p.Writes) > 0:
		return p.InTree
	}
	return p.Sandbox == driver.Tight
}

// inOwnTurn reports whether the owner typed the request, and the turn has their whole agent.
func (p Approval) inOwnTurn() bool { return !p.Scope.ID.IsZero() && !p.Lent }

type approval struct {
	Approval
	turn    *turn
	verdict chan error
}

// Permit implements driver.Host.
func (t *turn) Permit(ctx context.Context, p driver.Permission) error {
	m := t.agents.machine
	if slices.ContainsFunc(p.Writes, touchesGit) {
		return errors.New("teamroom refuses edits to .git")
	}
	if err := m.Guarded(p.Writes); err != nil {
		return err
	}
	m.mu.Lock()
	editing, inside := t.editing, t.inside()
	m.mu.Unlock()
	if len(p.Writes) > 0 && t.agents.BeforeEdit != nil {
		if news := t.agents.BeforeEdit(inside, p.Writes, driver.ChangedLines(p.Detail)); news != "" {
			return errors.New(news)
		}
	}
	asked, err := t.approvalFor(p, inside.Tree)
	if err != nil {
		return err
	}
	if asked.InTree && (editing || p.Free) || t.agents.allowedUnasked(asked) {
		t.logf("Allowed unasked: %s", p.Title)
		return nil
	}
	return t.awaitVerdict(ctx, asked)
}

// approvalFor describes a step of the turn for its owner.
func (t *turn) approvalFor(p driver.Permission, tree string) (Approval, error) {
	at, err := t.deskNow()
	if err != nil {
		return Approval{}, err
	}
	asked := Approval{
		Permission: p, ID: newApprovalID(), Agent: t.request.Agent, Asker: t.asker, Since: time.Now(),
		Where:    talk.Where{Space: t.Ask.Stream.Space, Thread: t.Ask.Root()},
		InTree:   len(p.Writes) > 0 && !slices.ContainsFunc(p.Writes, func(path string) bool { return !driver.Inside(tree, path) }),
		Unlanded: t.unlanded,
		Lent:     !t.typed || at.Kind == driver.Lent,
	}
	if !asked.Lent && p.Title == driver.RunCommand {
		asked.Prefixes = commandPrefixes(p.Detail)
	}
	err = t.agents.store.View(func(tx *store.Tx) error {
		asked.Scope = t.scope(tx)
		asked.Request = text.Clip(t.requestWords(tx), maxRequest)
		asked.TellsOfAccount = asked.Scope.forOthers(tx) && !t.hasLentKey()
		return nil
	})
	return asked, err
}

// requestWords returns what a person wrote to ask for the turn. For a hand-off it is what the other agent wrote.
func (t *turn) requestWords(tx *store.Tx) string {
	request, _ := talk.Get(tx, t.Origin())
	handedOver, found := talk.Get(tx, request.Target)
	if found && handedOver.Shown() && handedOver.Agent != "" && handedOver.Stream == request.Stream {
		return "Handed over by " + handedOver.Author(tx.Rules()) + ": " + handedOver.Text
	}
	if t.Task.Title != "" {
		return text.Clip(request.Text, maxRequest/2) + " · This step: " + t.Task.Title
	}
	return request.Text
}

// awaitVerdict shows an approval to the owner, and returns their answer.
func (t *turn) awaitVerdict(ctx context.Context, asked Approval) error {
	m := t.agents.machine
	a := &approval{Approval: asked, turn: t, verdict: make(chan error, 1)}
	t.logf("Waiting to be allowed: %s\n%s", asked.Title, asked.Detail)
	m.update(func() { t.approvals = append(t.approvals, a) })
	defer m.update(func() {
		t.approvals = slices.DeleteFunc(t.approvals, func(b *approval) bool { return a == b })
		t.resuming -= len(a.verdict) // one that came too late
	})
	// The owner may have allowed its task since it was checked.
	t.agents.releaseAllowed()
	select {
	case verdict := <-a.verdict:
		if err := m.resume(ctx, t); err != nil {
			return err
		}
		return verdict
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

// allowedUnasked reports whether an earlier answer of the owner's covers an approval.
// It reads the store each time, so that what they take back ends at once.
func (a *Agents) allowedUnasked(p Approval) bool {
	allowed, err := store.Read(a.store, func(tx *store.Tx) bool {
		if p.Contained() && (p.Scope.allowed(tx) || p.Lent && p.Scope.trusted(tx)) {
			return true
		}
		return alwaysAllowed(tx, p)
	})
	if err != nil {
		a.log.Warn("cannot read what is allowed, so the owner is asked", "why", err)
		return false
	}
	return allowed
}

// Approvals lists what the owner's agents wait for, on any of their machines.
func (a *Agents) Approvals() []Approval {
	all := append(a.elsewhere(), a.shown()...)
	slices.SortStableFunc(all, func(a, b Approval) int { return a.Since.Compare(b.Since) })
	return all
}

// shown lists this machine's approvals that have a card. Where several turns of one goal wait
// for what a yes to the goal would cover, only the first has one. At most one card has the AccountNotice.
func (a *Agents) shown() []Approval {
	var all []Approval
	firstOfScope, accountTold := map[room.ID]*turn{}, false
	for _, b := range a.waiting() {
		if b.Contained() {
			if first := firstOfScope[b.Scope.ID]; first != nil && first != b.turn {
				continue
			}
			firstOfScope[b.Scope.ID] = b.turn
		}
		p := b.Approval
		p.TellsOfAccount = p.TellsOfAccount && !accountTold && !a.toldOfAccount()
		accountTold = accountTold || p.TellsOfAccount
		all = append(all, p)
	}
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
