package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/room"
)

const (
	// slots is how many turns may work at once. One that waits for a person,
	// or only for its background commands, does not count.
	slots = 3
	// checkEvery is how often an agent that is off is looked at unasked.
	checkEvery = 10 * time.Minute
)

// Lender is what a machine's owner has set, as it is now.
type Lender struct {
	// Drivers lists the agents that they offer.
	Drivers func() []driver.Driver
	// State is teamroom's own folder, and Hidden the places that no sandbox shows, even within a toolchain.
	State  string
	Hidden []string
	// Program is teamroom's own, for its tools and its hook.
	Program string
	// LentKey, if set, returns the API key that pays for other people's turns of an agent, or "" for the owner's own login.
	LentKey func(agent string) (string, error)
	// Keyless returns the environment of a set-up command or a check.
	Keyless func() proc.Env
	// Own returns their own files, as their own turns are told them.
	Own func() string
	// GIFs returns a search for a GIF's link, or nil if they have no key for one.
	GIFs func() func(ctx context.Context, query string) (string, error)
}

// Machine is what all teams' agents on this machine share.
type Machine struct {
	Lender
	env     proc.Env
	git     git.Runner
	changed *wake.Signal

	checking sync.Mutex
	// sandboxWorks is set once a sandbox has started here.
	sandboxWorks atomic.Bool

	mu    sync.Mutex
	off   map[string]error // why each agent cannot work, nil if it can; unset until checked
	turns map[*turn]bool
	held  map[string]int // desks whose work is being landed
}

// NewMachine returns a machine whose agents are yet to be checked.
func NewMachine(lender Lender, env proc.Env, changed *wake.Signal) *Machine {
	if lender.Keyless == nil {
		lender.Keyless = func() proc.Env { return env }
	}
	return &Machine{Lender: lender, env: env, git: git.New(env), changed: changed, turns: map[*turn]bool{}, held: map[string]int{}}
}

// Run checks the agents now, from time to time and when others are offered, until ctx ends.
func (m *Machine) Run(ctx context.Context) {
	for ctx.Err() == nil {
		offered := m.Drivers()
		m.Check(ctx)
		waiting, cancel := context.WithTimeout(ctx, checkEvery)
		_ = m.changed.Until(waiting, func() (bool, error) {
			return !slices.EqualFunc(offered, m.Drivers(), func(a, b driver.Driver) bool { return a.Name() == b.Name() }), nil
		})
		cancel()
	}
}

// Check finds out which of the agents not known to work now do.
func (m *Machine) Check(ctx context.Context) {
	if !m.checking.TryLock() {
		m.checking.Lock() // the check under way will do, if it gets to its end
		if _, checked := m.ready(); checked {
			m.checking.Unlock()
			return
		}
	}
	defer m.checking.Unlock()
	working, _ := m.ready()
	found := map[string]error{}
	for _, d := range m.Drivers() {
		if !slices.Contains(working, d.Name()) {
			found[d.Name()] = d.Check(ctx)
		}
	}
	if ctx.Err() == nil {
		m.note(found)
	}
}

// Recheck is Check for the agents that worked too, which may be signed out since.
func (m *Machine) Recheck(ctx context.Context) {
	for _, d := range m.Drivers() {
		if why := d.Check(ctx); ctx.Err() == nil {
			m.note(map[string]error{d.Name(): why})
		}
	}
}

// Working names the agents that can work.
func (m *Machine) Working() []string {
	names, _ := m.ready()
	return names
}

func (m *Machine) note(found map[string]error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.off == nil {
		m.off = map[string]error{}
	}
	maps.Copy(m.off, found)
	m.changed.Fire()
}

// ready names the agents that can work, once they have been checked.
func (m *Machine) ready() (names []string, checked bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range m.Drivers() {
		if why, known := m.off[d.Name()]; known && why == nil {
			names = append(names, d.Name())
		}
	}
	return names, m.off != nil
}

func (m *Machine) driver(name string) driver.Driver {
	for _, d := range m.Drivers() {
		if room.SameName(name, d.Name()) {
			return d
		}
	}
	return nil
}

// Engine returns the driver of a name, or with none the first that works.
func (m *Machine) Engine(name string) (driver.Driver, error) {
	if d := m.driver(cmp.Or(append([]string{name}, m.Working()...)...)); d != nil {
		return d, nil
	} else if name == "" {
		return nil, driver.Failure("its owner has no agent that is signed in, and no model; they can add one with `teamroom endpoint add`")
	}
	return nil, driver.Failure(fmt.Sprintf("its engine, %.40s, is not among its owner's agents or models", name))
}

// Drives reports whether a name is that of a kind of agent.
func (m *Machine) Drives(name string) bool { return m.driver(name) != nil }

func (m *Machine) whyOff(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if d := m.driver(name); d != nil && m.off[d.Name()] != nil {
		return explain(d, m.off[d.Name()])
	}
	return nil
}

// Problems says why agents that are installed cannot work.
func (m *Machine) Problems() (problems []error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range m.Drivers() {
		if why := m.off[d.Name()]; why != nil && !errors.Is(why, driver.ErrNotInstalled) {
			problems = append(problems, explain(d, why))
		}
	}
	return problems
}

// NotFound names the agents that are offered, if not one of them is installed.
func (m *Machine) NotFound() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var names []string
	for _, d := range m.Drivers() {
		if !errors.Is(m.off[d.Name()], driver.ErrNotInstalled) {
			return nil
		}
		names = append(names, d.Name())
	}
	return names
}

// Busy reports whether any turn is under way.
func (m *Machine) Busy() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.turns) > 0
}

// Free counts the slots that no turn is at work in.
func (m *Machine) Free() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.free()
}

func (m *Machine) free() int {
	n := slots
	for t := range m.turns {
		if len(t.approvals) == 0 && !t.idle() {
			n--
		}
	}
	return max(0, n)
}

// seat gives a turn a slot, if one is free and its tree is not in use. A turn
// that only has to be ended needs no slot.
func (m *Machine) seat(t *turn, ending bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for other := range m.turns {
		if other.agents == t.agents && other.desk() == t.desk() || !ending && t.special && other.request.Agent == t.request.Agent {
			if other.idle() {
				other.stopWaiting(errNextRequest)
			}
			return false
		}
	}
	if (m.free() > 0 || ending) && m.held[t.desk()] == 0 {
		m.turns[t], t.agents.newest[t.request.Agent] = true, t
	}
	return m.turns[t]
}

// resume waits until a turn that gave up its slot for a person's answer has one again.
func (m *Machine) resume(ctx context.Context, t *turn) error {
	seated := false
	defer m.update(func() {
		if !seated {
			t.resuming--
		}
	})
	return m.changed.Until(ctx, func() (bool, error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		working := 0
		for other := range m.turns {
			if len(other.approvals)+other.resuming == 0 && !other.idle() {
				working++
			}
		}
		if seated = working < slots; seated {
			t.resuming--
		}
		return seated, nil
	})
}

// update changes the state of turns under the lock, and tells who watches.
func (m *Machine) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	m.changed.Fire()
}
