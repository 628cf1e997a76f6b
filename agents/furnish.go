package agents

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/store"
)

// Setup is how this machine makes a space's new worktrees ready. It is never sent.
type Setup struct {
	Command string
	// Lent is the patterns of the ignored files that lent turns get.
	Lent []string
}

const (
	setups    store.Table[Setup] = "agents.setups"
	setupTime time.Duration      = 15 * time.Minute
)

// SetupOf returns a space's set-up.
func SetupOf(tx *store.Tx, space room.SpaceID) Setup {
	s, _ := setups.Get(tx, space[:])
	return s
}

// SetSetup changes a space's set-up, for the trees that are made from now on.
func SetSetup(tx *store.Tx, space room.SpaceID, s Setup) { setups.Put(tx, space[:], s) }

// furnish gives a new tree its ignored files, and runs the set-up command there.
func (t *turn) furnish(ctx context.Context, at desk) error {
	if at.Kind == driver.AnswersOnly || at.Furnished == at.Tree.Dir {
		return nil
	}
	m := t.agents.machine
	setup, err := store.Read(t.agents.store, func(tx *store.Tx) Setup { return SetupOf(tx, t.ask.Stream.Space) })
	if err != nil {
		return err
	}
	left, err := at.Tree.Include(ctx, m.git, at.Kind == driver.Yours, setup.Lent)
	if err != nil {
		return fmt.Errorf("%w: %w", driver.Failure("the files of .worktreeinclude could not be copied; its owner's daemon.log says why"), err)
	}
	if len(left) > 0 {
		t.footnote = "\n\nLeft out, as they are not lent: " + text.Clip(strings.Join(left, ", "), 300)
	}
	if setup.Command != "" {
		if err := t.setUp(ctx, at, setup.Command); err != nil {
			return err
		}
	}
	t.updateDesk(func(now *desk) { now.Furnished = at.Tree.Dir })
	return nil
}

func (t *turn) setUp(ctx context.Context, at desk, command string) error {
	m := t.agents.machine
	env := m.env
	if at.Kind != driver.Yours {
		env = driver.Plain(env)
	}
	// The command runs the tree's scripts, which others may have had changed.
	if changes, err := at.Tree.Changes(ctx, m.git); at.Shared && (err != nil || len(changes) > 0) {
		if t.Permit(ctx, driver.Permission{Tool: "set-up", Title: "Run your set-up command on work that has not landed", Detail: command}) != nil {
			t.footnote += "\n\nThe set-up command was not run."
			return context.Cause(ctx)
		}
	}
	t.Step("Setting up")
	ctx, cancel := context.WithTimeout(ctx, setupTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = at.Tree.Dir, env.With(t.token()), t, t
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error {
		proc.Kill(proc.Marked(t.token())...)
		return nil
	}
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return driver.Failure("the set-up command failed; its owner sees why with `teamroom debug " + t.request.Agent + "`")
	}
	return nil
}
