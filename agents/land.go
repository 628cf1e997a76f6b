package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"teamroom/agents/worktree"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/store"
)

// Work is a branch that one of this machine's agents made in a thread.
type Work struct {
	worktree.Tree
	// Shared says that others asked for some of it.
	Shared bool
	at     *turn
}

// WorkIn returns the work of this machine's agent that was asked last in a message's thread.
func (a *Agents) WorkIn(tx *store.Tx, message room.Event) (Work, error) {
	why := errors.New("no agent has a branch in that thread")
	for _, asked := range slices.Backward(Turns(tx, message)) {
		t := &turn{agents: a, ask: asked.Ask.Event, request: request{Agent: asked.Agent.Agent}}
		if asked.Agent.Device != tx.Device() {
			why = fmt.Errorf("the branch is on %s's machine, and only there can it be taken", tx.Rules().Handle(asked.Agent.Person))
		} else if at, _ := desks.Get(tx, []byte(t.desk())); at.Tree.Branch != "" {
			return Work{at.Tree, at.Shared, t}, nil
		}
	}
	return Work{}, why
}

// hold keeps turns out of the work's tree until release is called.
func (w Work) hold() (release func(), err error) {
	m, key := w.at.agents.machine, w.at.desk()
	m.update(func() {
		for t := range m.turns {
			if t.desk() == key {
				err = errors.New("the agent is at work in that thread; wait for it, or stop it")
			}
		}
		if err == nil {
			m.held[key]++
		}
	})
	return func() { m.update(func() { m.held[key]-- }) }, err
}

// Land merges the work into the branch that the owner has checked out, which it
// returns. The worktree and its branch then go, if nothing would be lost.
func (w Work) Land(ctx context.Context) (onto string, removed bool, err error) {
	release, err := w.hold()
	if err != nil {
		return "", false, err
	}
	defer release()
	a := w.at.agents
	g, me := a.machine.git, a.store.Me()
	if onto, err = w.Merge(ctx, g.As(cmp.Or(g.Setting(ctx, "user.name"), me.Handle), cmp.Or(g.Setting(ctx, "user.email"), me.Login))); err != nil {
		return "", false, err
	}
	if removed = w.Remove(ctx, g); removed {
		w.at.updateDesk(func(at *desk) { *at = desk{} })
	}
	return onto, removed, nil
}

// Propose pushes the branch and opens a pull request with the owner's gh. It
// returns the request's address.
func (w Work) Propose(ctx context.Context) (string, error) {
	m := w.at.agents.machine
	gh, found := m.env.Find("gh")
	if !found {
		return "", fmt.Errorf("gh is not on the daemon's PATH; install it and run `teamroom daemon stop`, or push %s yourself", w.Branch)
	}
	if err := w.Push(ctx, m.git); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, gh, "pr", "create", "--head="+w.Branch, "--fill")
	cmd.Dir, cmd.Env = w.Project.Dir, m.env.Without("GIT_DIR", "GIT_WORK_TREE").With("GH_PROMPT_DISABLED=1")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s is pushed, but gh says: %s", w.Branch, text.Clip(string(exit.Stderr), 300))
	}
	return strings.TrimSpace(string(out)), err
}
