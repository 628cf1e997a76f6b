package agents

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/agents/workspace"
	"teamroom/internal/base/proc"
	"teamroom/room/store"
)

// errNoCommands is why a lent turn's command does not run on a machine with no sandbox.
const errNoCommands driver.Failure = "no sandbox can start on its owner's machine, so it runs no commands; " +
	"they see why with `teamroom doctor`"

// gitDisabled makes git fail as it starts, by a setting that it cannot parse. It is for an agent's own
// process, which may run `git status` outside the sandbox. That would obey the settings of any repository
// that a command had made in the worktree. Within the sandbox, viewVariables replace it.
var gitDisabled = proc.Env{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=git runs only in the sandbox", "GIT_CONFIG_VALUE_0="}

// viewVariables keep the owner's git settings from a lent turn's commands. Git LFS keeps what it stores in a folder.
func viewVariables(lfsStorage string) proc.Env {
	return proc.Env{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=lfs.storage", "GIT_CONFIG_VALUE_0=" + lfsStorage,
	}
}

// lentKey returns the API key that pays for a turn, or "" if the owner's own login does.
func lentKey(lender Lender, req *request) (string, error) {
	if req.askedByOwner || lender.LentKey == nil {
		return "", nil
	}
	key, err := lender.LentKey(req.engine())
	if err != nil {
		return "", driver.DetailedFailure{Cause: "its owner's key for other people's turns is not set", Details: err.Error()}
	}
	return key, nil
}

// confinement decides what a turn's agent and commands can reach: their key, their git and their sandbox.
type confinement struct {
	request   *request
	store     *store.Store
	machine   *Machine
	workspace *workspace.Workspace
	host      driver.Host
	log       *turnLog
	// isPlanning reports whether the turn is in plan mode, in which its commands cannot write to its tree.
	isPlanning func() bool
}

// forAgent returns where the turn's agent runs, and what holds it there. The caller closes its sandbox, if it has one.
func (c *confinement) forAgent(ctx context.Context, record workspace.Record) (driver.Turn, error) {
	lender := c.machine.Lender
	token := c.request.token()
	key, err := lentKey(lender, c.request)
	if err != nil {
		return driver.Turn{}, err
	}
	run := driver.Turn{
		Kind: record.Kind, Dir: c.workspace.Dir(record), Project: record.Tree.Project.Dir,
		Session: record.Session, Env: proc.Env{token}, Key: key,
	}
	if record.Kind == driver.AnswersOnly {
		return run, nil
	}
	if record.Kind != driver.Review && lender.Program != "" {
		run.Self = driver.Self{Program: lender.Program, Env: []string{"TEAMROOM_HOME=" + lender.State, token}}
	}
	git, err := c.gitAccess(ctx, record)
	if err != nil {
		return driver.Turn{}, err
	}
	run.Env = run.Env.With(git.Env...)
	if record.Kind != driver.Lent {
		return run, nil
	}
	run.Sandbox, err = c.openSandbox(ctx, record, sandbox.Gate{Ask: c.askForHost}, token)
	if errors.Is(err, errNoCommands) {
		c.host.Note("The agent could run no commands, as no sandbox can start on its owner's machine. They see why with `teamroom doctor`.")
		run.NoCommands = true
	} else if err != nil {
		return driver.Turn{}, err
	}
	if run.Sandbox != nil || run.NoCommands {
		run.Env = run.Env.With(gitDisabled...)
	}
	return run, nil
}

// gitAccess returns the folders and variables that git has in a turn's commands. A lent turn has only its view.
func (c *confinement) gitAccess(ctx context.Context, record workspace.Record) (sandbox.Policy, error) {
	if record.Kind != driver.Lent {
		guard, err := record.Tree.Guard(ctx, c.machine.git, filepath.Join(c.machine.Lender.State, "git"))
		return sandbox.Policy{Env: guard}, err
	}
	view, err := record.Tree.View().Access()
	if err != nil {
		return sandbox.Policy{}, err
	}
	return sandbox.Policy{
		Read: view.Read, Write: view.Write, ReadOnly: view.ReadOnly,
		// The owner's git directory may lie within a folder that commands can read.
		Hidden: []string{record.Tree.Common()},
		Env:    viewVariables(filepath.Join(c.workspace.CacheDir(), "lfs")),
	}, nil
}

// policy is what a lent turn's commands may reach: the worktree, its git, the toolchains, and what the owner has added.
func (c *confinement) policy(ctx context.Context, record workspace.Record, setup workspace.Setup) (sandbox.Policy, error) {
	// The owner's checkouts hold their ignored and decrypted files.
	checkouts, err := record.Tree.Checkouts()
	if err != nil {
		return sandbox.Policy{}, err
	}
	hidden := slices.Concat(c.machine.Lender.Hidden, checkouts, []string{c.machine.Lender.State})
	policy, err := sandbox.Toolchains(c.machine.env, c.workspace.CacheDir(), hidden)
	if err != nil {
		return sandbox.Policy{}, err
	}
	git, err := c.gitAccess(ctx, record)
	if err != nil {
		return sandbox.Policy{}, err
	}
	policy.Read = slices.Concat(policy.Read, git.Read, setup.Paths)
	policy.Write = slices.Concat(policy.Write, git.Write, []string{record.Tree.Dir})
	policy.ReadOnly = git.ReadOnly
	policy.Localhost = setup.Localhost
	if c.isPlanning() {
		policy.ReadOnly = append(policy.ReadOnly, record.Tree.Dir)
	}
	policy.Hidden = append(policy.Hidden, git.Hidden...)
	policy.Env = policy.Env.With(git.Env...)
	if setup.Command != "" {
		// Cargo downloads only into its home, and the owner's is read-only here.
		policy.Env = policy.Env.With("CARGO_HOME=" + filepath.Join(c.workspace.CacheDir(), "cargo"))
	}
	return policy, nil
}

// openSandbox returns a box for a lent turn's commands, which get some more variables. Where none can
// start it returns errNoCommands, or nil if the owner lets this space's commands run without one.
func (c *confinement) openSandbox(ctx context.Context, record workspace.Record, gate sandbox.Gate, env ...string) (*sandbox.Box, error) {
	setup, err := c.workspace.Setup()
	if err != nil {
		return nil, err
	}
	err = c.machine.ensureSandbox(ctx)
	if why, unavailable := errors.AsType[sandbox.Unavailable](err); unavailable {
		c.log.printf("No sandbox can start: %v", why)
		if setup.Unsandboxed {
			return nil, nil
		}
		return nil, errNoCommands
	}
	if err != nil {
		return nil, err
	}
	policy, err := c.policy(ctx, record, setup)
	if err != nil {
		return nil, err
	}
	policy.Env = policy.Env.With(env...)
	policy.Space = c.store.Rules().Space(c.request.space()).Name
	return sandbox.Open(c.machine.env, policy, gate)
}

// closeSandbox closes a box, which may be nil.
func (c *confinement) closeSandbox(box *sandbox.Box) {
	if box == nil {
		return
	}
	if err := box.Close(); err != nil {
		c.log.printf("Its temporary folder stays: %v", err)
	}
}

// askForHost has the owner allow a command of the turn's to connect to a host on the network.
func (c *confinement) askForHost(ctx context.Context, name string) error {
	err := c.host.Permit(ctx, driver.HostPermission(name))
	if err != nil && ctx.Err() == nil {
		c.host.Note(driver.HostBlocked(name))
	}
	return err
}
