package agents

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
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
	// InTree says that it only edits files of the turn's worktree.
	InTree bool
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
	}
	var id [4]byte
	rand.Read(id[:])
	a := &approval{
		Approval{Permission: p, ID: hex.EncodeToString(id[:]), Agent: t.request.Agent, Ask: t.ask, Since: time.Now()},
		t, make(chan error, 1),
	}
	m := t.agents.machine
	m.mu.Lock()
	tree, editing := t.tree, t.editing
	m.mu.Unlock()
	a.InTree = len(p.Writes) > 0 && !slices.ContainsFunc(p.Writes, func(path string) bool { return !inside(tree, path) })
	always, _ := store.Read(t.agents.store, func(tx *store.Tx) bool { _, ok := standing.Get(tx, a.standing().key()); return ok })
	if a.InTree && editing || p.Title == driver.RunCommand && always {
		t.logf("Allowed unasked: %s", p.Title)
		return nil
	}
	t.logf("Waiting to be allowed: %s\n%s", p.Title, p.Detail)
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

func (a Approval) standing() Standing { return Standing{a.Ask.Stream.Space, a.Ask.Person, a.Detail} }

// inside reports whether a file, which need not exist, is in a tree wherever links lead.
func inside(tree, path string) bool {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return false
	}
	defer root.Close()
	rel, _ := filepath.Rel(tree, path)
	_, err = root.Stat(rel)
	return filepath.IsLocal(rel) && (err == nil || errors.Is(err, fs.ErrNotExist))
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

func (a *Agents) Approvals() (all []Approval) {
	for _, b := range a.waiting() {
		all = append(all, b.Approval)
	}
	return all
}

func (a *Agents) waiting() (all []*approval) {
	turns := a.running()
	a.machine.mu.Lock()
	defer a.machine.mu.Unlock()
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

// Allow lets an agent go ahead with the approval whose id begins with prefix.
func (a *Agents) Allow(prefix string, reach Reach) (Approval, error) {
	found, err := a.find(prefix)
	switch {
	case err != nil:
		return Approval{}, err
	case reach == ThisCommand && found.Title != driver.RunCommand:
		return Approval{}, errors.New("only a command can be allowed always")
	case reach == AllEdits && !found.InTree:
		return Approval{}, errors.New("that is no edit within the worktree")
	case reach == ThisCommand:
		if err := a.store.Update(func(tx *store.Tx) error { standing.Put(tx, found.standing().key(), found.standing()); return nil }); err != nil {
			return Approval{}, err
		}
	}
	a.machine.update(func() {
		found.turn.editing = found.turn.editing || reach == AllEdits
		found.turn.answer(func(b *approval) bool { return b == found || reach == AllEdits && b.InTree }, nil)
	})
	return found.Approval, nil
}

// Deny refuses an approval. The agent is told the reason, and goes on.
func (a *Agents) Deny(prefix, reason string) (Approval, error) {
	found, err := a.find(prefix)
	if err != nil {
		return Approval{}, err
	}
	verdict := errors.New(strings.TrimSpace(a.store.Me().Handle + ", whose machine this is, denied that. " + reason))
	a.machine.update(func() { found.turn.answer(func(b *approval) bool { return b == found }, verdict) })
	return found.Approval, nil
}

// answer ends those of the turn's approvals that match. The caller holds mu.
func (t *turn) answer(matches func(*approval) bool, verdict error) {
	for _, b := range t.approvals {
		if matches(b) {
			b.verdict <- verdict
		}
	}
	t.approvals = slices.DeleteFunc(t.approvals, matches)
}

func (a *Agents) find(prefix string) (*approval, error) {
	found := slices.DeleteFunc(a.waiting(), func(b *approval) bool { return prefix == "" || !strings.HasPrefix(b.ID, strings.ToLower(prefix)) })
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no approval with the id %.20q waits here; `teamroom approvals` lists those that do", prefix)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("several approvals have an id that begins with %q; give more of it", prefix)
}

// Cards returns a card for each approval and hand-off.
func (a *Agents) Cards() (cards []room.Card) {
	for _, p := range a.Approvals() {
		cards = append(cards, a.card(p))
	}
	handOffs, _ := store.Read(a.store, HandOffs)
	for _, h := range handOffs {
		cards = append(cards, h.card())
	}
	return cards
}

func (a *Agents) card(p Approval) room.Card {
	state, me := a.store.Rules(), a.store.Me()
	asker := state.Speaker(p.Ask.Header)
	card := room.Card{
		ID: p.ID, Space: p.Ask.Stream.Space, Thread: p.Ask.Root(), Waiting: true,
		Title: asker + " asks · " + p.Title, Body: p.Detail, Diff: len(p.Writes) > 0, Note: room.Speaker(me.Handle, p.Agent) + " waits for you.",
		Actions: []room.Action{
			{Label: "Allow", Command: "allow", Args: []string{p.ID}},
			{Label: "Deny", Command: "deny", Args: []string{p.ID}, Declines: true},
			{Label: "Deny, and say why", Command: "deny", Args: []string{p.ID}, Declines: true, Ask: "Why not?"},
		},
	}
	if p.Ask.Person == me.ID {
		card.Title = "You asked · " + p.Title
	}
	if p.Title == driver.RunCommand {
		card.Note += " The command runs as you, with no sandbox. Always lets " + asker + " run code here unasked, as the agent can change what it runs."
		card.Actions = append(card.Actions, room.Action{Label: "Always, for " + asker + " here", Command: "allow", Args: []string{p.ID, "--always"}})
	} else if p.InTree {
		card.Actions = append(card.Actions, room.Action{Label: "Allow all edits in this turn", Command: "allow", Args: []string{p.ID, "--edits"}})
	}
	return card
}
