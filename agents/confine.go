package agents

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
	"teamroom/room/store"
)

// errNoCommands is why a lent turn's command does not run on a machine with no sandbox.
const errNoCommands driver.Failure = "no sandbox can start on its owner's machine, so it runs no commands; they see why with `teamroom doctor`"

// confined returns where a turn runs, and what holds it there. The caller closes its sandbox, if it has one.
func (t *turn) confined(ctx context.Context, at desk) (driver.Turn, error) {
	m := t.agents.machine
	key, err := t.lentKey()
	if err != nil {
		return driver.Turn{}, err
	}
	run := driver.Turn{Kind: at.Kind, Dir: t.dir(at), Project: at.Tree.Project.Dir, Session: at.Session, Env: proc.Env{t.token()}, Key: key}
	if at.Kind == driver.AnswersOnly {
		return run, nil
	}
	if at.Kind != driver.Review && m.Program != "" {
		run.Self = driver.Self{Program: m.Program, Env: []string{"TEAMROOM_HOME=" + m.State, t.token()}}
	}
	git, err := t.gitAccess(ctx, at)
	if err != nil {
		return run, err
	}
	run.Env = run.Env.With(git.Env...)
	if at.Kind != driver.Lent {
		return run, nil
	}
	run.Sandbox, err = t.openSandbox(ctx, at, sandbox.Gate{Ask: t.askForHost}, t.token())
	if errors.Is(err, errNoCommands) {
		t.Note("The agent could run no commands, as no sandbox can start on its owner's machine. They see why with `teamroom doctor`.")
		run.NoCommands, err = true, nil
	}
	if run.Sandbox != nil || run.NoCommands {
		run.Env = run.Env.With(gitDisabled...)
	}
	return run, err
}

// cache is where the lent turns of a space keep their builds and downloads.
func (t *turn) cache() string { return filepath.Join(t.agents.trees(t.Ask.Stream.Space), ".cache") }

// gitAccess returns the folders and variables that git has in a turn's commands. A lent turn has only its view.
func (t *turn) gitAccess(ctx context.Context, at desk) (sandbox.Policy, error) {
	m := t.agents.machine
	if at.Kind != driver.Lent {
		guard, err := at.Tree.Guard(ctx, m.git, filepath.Join(m.State, "git"))
		return sandbox.Policy{Env: guard}, err
	}
	view, err := at.Tree.View().Access()
	return sandbox.Policy{
		Read: view.Read, Write: view.Write, ReadOnly: view.ReadOnly,
		// The owner's git directory may lie within a folder that commands can read.
		Hidden: []string{at.Tree.Common()},
		Env:    viewVariables(filepath.Join(t.cache(), "lfs")),
	}, err
}

// policy is what a lent turn's commands may reach: the worktree, its git, the toolchains, and what the owner has added.
func (t *turn) policy(ctx context.Context, at desk, setup Setup) (sandbox.Policy, error) {
	m := t.agents.machine
	// The owner's checkouts hold their ignored and decrypted files.
	checkouts, err := at.Tree.Checkouts()
	if err != nil {
		return sandbox.Policy{}, err
	}
	p, err := sandbox.Toolchains(m.env, t.cache(), slices.Concat(m.Hidden, checkouts, []string{m.State}))
	if err != nil {
		return p, err
	}
	git, err := t.gitAccess(ctx, at)
	p.Read = slices.Concat(p.Read, git.Read, setup.Paths)
	p.Write = slices.Concat(p.Write, git.Write, []string{at.Tree.Dir})
	p.ReadOnly = git.ReadOnly
	p.Hidden = append(p.Hidden, git.Hidden...)
	p.Env = p.Env.With(git.Env...)
	if setup.Command != "" {
		// Cargo downloads only into its home, and the owner's is read-only here.
		p.Env = p.Env.With("CARGO_HOME=" + filepath.Join(t.cache(), "cargo"))
	}
	return p, err
}

// openSandbox returns a box for a lent turn's commands, which get some more variables. Where none can
// start it returns errNoCommands, or nil if the owner lets this space's commands run without one.
func (t *turn) openSandbox(ctx context.Context, at desk, gate sandbox.Gate, variables ...string) (*sandbox.Box, error) {
	m := t.agents.machine
	setup, err := store.Read(t.agents.store, func(tx *store.Tx) Setup { return SetupOf(tx, t.Ask.Stream.Space) })
	if err != nil {
		return nil, err
	}
	err = m.sandboxOnce(ctx)
	if why, unavailable := errors.AsType[sandbox.Unavailable](err); unavailable {
		t.logf("No sandbox can start: %v", why)
		if setup.Unsandboxed {
			return nil, nil
		}
		return nil, errNoCommands
	}
	if err != nil {
		return nil, err
	}
	policy, err := t.policy(ctx, at, setup)
	if err != nil {
		return nil, err
	}
	policy.Env = policy.Env.With(variables...)
	policy.Space = t.agents.store.Rules().Space(t.Ask.Stream.Space).Name
	return sandbox.Open(m.env, policy, gate)
}

// closeSandbox closes a box, which may be nil.
func (t *turn) closeSandbox(box *sandbox.Box) {
	if box == nil {
		return
	}
	if err := box.Close(); err != nil {
		t.logf("Its temporary folder stays: %v", err)
	}
}

// askForHost has the owner allow a command of the turn's to connect to a host.
func (t *turn) askForHost(ctx context.Context, host string) error {
	err := t.Permit(ctx, driver.HostPermission(host))
	if err != nil && ctx.Err() == nil {
		t.Note(driver.HostBlocked(host))
	}
	return err
}

// CheckSandbox tries the sandbox, and says what to do if it cannot start.
func (m *Machine) CheckSandbox(ctx context.Context) error {
	err := sandbox.Check(ctx, m.env)
	m.sandboxWorks.Store(err == nil)
	if why, unavailable := errors.AsType[sandbox.Unavailable](err); unavailable {
		return fmt.Errorf("teammates' requests can edit files here but run no commands, as no sandbox can start: %w", why)
	}
	return err
}

// sandboxOnce is CheckSandbox, but for a sandbox that is known to work.
func (m *Machine) sandboxOnce(ctx context.Context) error {
	if m.sandboxWorks.Load() {
		return nil
	}
	return m.CheckSandbox(ctx)
}
