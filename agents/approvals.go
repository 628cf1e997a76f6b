package agents

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/room"
)

// approvalLife is how long a turn waits for its owner.
const approvalLife = time.Hour

// Approval is something that an agent waits to be allowed. It lives on the
// owner's machine alone, and only as long as its turn.
type Approval struct {
	driver.Permission
	ID    string
	Agent string
	Ask   room.Event
	Since time.Time
}

type approval struct {
	Approval
	verdict chan error
}

// Permit implements driver.Host.
func (t *turn) Permit(ctx context.Context, p driver.Permission) error {
	if p.Writes != "" && touchesGit(p.Writes) {
		return errors.New("teamroom refuses edits to .git")
	}
	var id [4]byte
	rand.Read(id[:])
	a := &approval{
		Approval{Permission: p, ID: hex.EncodeToString(id[:]), Agent: t.request.Agent, Ask: t.ask, Since: time.Now()},
		make(chan error, 1),
	}
	m := t.agents.machine
	m.update(func() { t.approvals = append(t.approvals, a) })
	defer m.update(func() { t.approvals = slices.DeleteFunc(t.approvals, func(b *approval) bool { return a == b }) })
	select {
	case verdict := <-a.verdict:
		return verdict
	case <-time.After(approvalLife):
		t.stop(stop(fmt.Sprintf("Stopped, as %s did not answer an approval within an hour. Ask again here to go on.", t.agents.store.Me().Handle)))
	case <-ctx.Done():
	}
	return errors.New("the turn was stopped")
}

// touchesGit reports whether a path is, or leads by a link, into git's own
// files, where an edit is code that git will run.
func touchesGit(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		resolved, _ := filepath.EvalSymlinks(path)
		if strings.EqualFold(filepath.Base(path), ".git") || strings.Contains(strings.ToLower(resolved)+"/", "/.git/") {
			return true
		}
	}
	return false
}

// Approvals lists what waits for this machine's owner, oldest first.
func (a *Agents) Approvals() []Approval {
	turns := a.running()
	a.machine.mu.Lock()
	defer a.machine.mu.Unlock()
	var all []Approval
	for _, t := range turns {
		for _, waiting := range t.approvals {
			all = append(all, waiting.Approval)
		}
	}
	slices.SortFunc(all, func(a, b Approval) int { return a.Since.Compare(b.Since) })
	return all
}

// Allow lets an agent go ahead with the approval whose id begins with prefix.
func (a *Agents) Allow(prefix string) (Approval, error) { return a.answer(prefix, nil) }

// Deny refuses an approval. The agent is told the reason, and goes on.
func (a *Agents) Deny(prefix, reason string) (Approval, error) {
	return a.answer(prefix, errors.New(strings.TrimSpace(a.store.Me().Handle+", whose machine this is, denied that. "+reason)))
}

func (a *Agents) answer(prefix string, verdict error) (answered Approval, err error) {
	matches := func(b *approval) bool { return prefix != "" && strings.HasPrefix(b.ID, strings.ToLower(prefix)) }
	turns := a.running()
	a.machine.update(func() {
		var found []*approval
		for _, t := range turns {
			found = append(found, slices.DeleteFunc(slices.Clone(t.approvals), func(b *approval) bool { return !matches(b) })...)
		}
		switch len(found) {
		case 0:
			err = fmt.Errorf("no approval with the id %.20q waits here; `teamroom approvals` lists those that do", prefix)
		case 1:
			found[0].verdict <- verdict
			answered = found[0].Approval
			for _, t := range turns {
				t.approvals = slices.DeleteFunc(t.approvals, matches)
			}
		default:
			err = fmt.Errorf("several approvals have an id that begins with %q; give more of it", prefix)
		}
	})
	return answered, err
}

// Cards returns a card for each approval.
func (a *Agents) Cards() []room.Card {
	state, me := a.store.Rules(), a.store.Me()
	var cards []room.Card
	for _, p := range a.Approvals() {
		who := state.Speaker(p.Ask.Header) + " asks"
		if p.Ask.Person == me.ID {
			who = "You asked"
		}
		note := room.Speaker(me.Handle, p.Agent) + " waits for you."
		if p.Title == driver.RunCommand {
			note += " The command runs as you, with no sandbox."
		}
		cards = append(cards, room.Card{
			ID: p.ID, Space: p.Ask.Stream.Space, Thread: p.Ask.Root(), Waiting: true,
			Title: who + " · " + p.Title, Body: p.Detail, Note: note,
			Actions: []room.Action{
				{Label: "Allow", Command: "allow", Args: []string{p.ID}},
				{Label: "Deny", Command: "deny", Args: []string{p.ID}},
				{Label: "Deny, and say why", Command: "deny", Args: []string{p.ID}, Ask: "Why not?"},
			},
		})
	}
	return cards
}
