package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/sandbox"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

// minEndpointKey is the length of the shortest value that is masked as an endpoint's key.
const minEndpointKey = 12

// Lender is what a machine's owner has set, as it is now.
type Lender struct {
	// Drivers lists the agents that the owner offers.
	Drivers func() []driver.Driver
	// State is teamroom's own folder, and Hidden the places that no sandbox shows, even within a toolchain.
	State  string
	Hidden []string
	// Program is teamroom's own, for its tools and its hook.
	Program string
	// TurnsAtOnce returns how many turns may work at once. If it is not set, the setting's default holds.
	TurnsAtOnce func() int
	// LentKey, if set, returns the API key that pays for other people's turns of an agent, or "" for the owner's own login.
	LentKey func(agent string) (string, error)
	// Keyless returns the environment of a set-up command or a check.
	Keyless func() proc.Env
	// Own returns the owner's own files, as their own turns are told them.
	Own func() string
	// GIFs returns a search for a GIF's link, or nil if the owner has no key for one.
	GIFs func() func(ctx context.Context, query string) (string, error)
}

// Machine is what all teams' agents on this machine share.
type Machine struct {
	Lender  Lender
	Drivers *roster.Drivers

	env     proc.Env
	git     git.Runner
	changed *wake.Signal
	slots   *slots
	// sandboxWorks is set once a sandbox has started here.
	sandboxWorks atomic.Bool
}

// NewMachine returns a machine whose drivers are yet to be checked.
func NewMachine(lender Lender, env proc.Env, changed *wake.Signal) *Machine {
	if lender.Keyless == nil {
		lender.Keyless = func() proc.Env { return env }
	}
	if lender.TurnsAtOnce == nil {
		lender.TurnsAtOnce = func() int { return settings.DefaultTurnsAtOnce }
	}
	return &Machine{
		Lender: lender, Drivers: roster.NewDrivers(lender.Drivers, env, changed),
		env: env, git: git.New(env), changed: changed, slots: &slots{changed: changed, limit: lender.TurnsAtOnce},
	}
}

// Busy reports whether any turn is under way.
func (m *Machine) Busy() bool { return len(m.slots.all()) > 0 }

// TurnOf returns the turn that a process descends from, or else has the token of, or nil.
func (m *Machine) TurnOf(pid int, token string) *RunningTurn {
	if !m.Busy() {
		return nil
	}
	lineage := proc.Lineage(pid)
	var byToken *RunningTurn
	for _, t := range m.slots.all() {
		if slices.Contains(lineage, t.placement.get().process) {
			return t.running()
		}
		if t.request.token() == proc.TurnVariable+"="+token {
			byToken = t.running()
		}
	}
	return byToken
}

// Secrets knows the keys and passwords in the daemon's environment, which agents inherit.
func (m *Machine) Secrets() text.Secrets {
	var secrets text.Secrets
	keyless := m.Lender.Keyless()
	for _, variable := range m.env {
		secrets = secrets.Learn(variable)
		name, value, _ := strings.Cut(variable, "=")
		if len(value) >= minEndpointKey && keyless.Get(name) == "" && !strings.Contains(value, "\n") {
			secrets = secrets.With(value)
		}
	}
	return secrets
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

// ensureSandbox is CheckSandbox, but tries nothing if the sandbox is known to work.
func (m *Machine) ensureSandbox(ctx context.Context) error {
	if m.sandboxWorks.Load() {
		return nil
	}
	return m.CheckSandbox(ctx)
}
