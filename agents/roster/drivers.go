package roster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/room"
)

// checkEvery is how often an agent that cannot work is looked at unasked.
const checkEvery = 10 * time.Minute

// Drivers is the agent programs that this machine's owner offers, and whether each can work.
type Drivers struct {
	offered func() []driver.Driver
	env     proc.Env
	changed *wake.Signal

	// checking is held for the length of a Check.
	checking sync.Mutex

	mu sync.Mutex
	// problems has why each driver cannot work, or nil if it can. It is nil until the first check has ended.
	problems map[string]error
}

// NewDrivers returns drivers that are yet to be checked. offered lists them by the settings of the moment.
func NewDrivers(offered func() []driver.Driver, env proc.Env, changed *wake.Signal) *Drivers {
	return &Drivers{offered: offered, env: env, changed: changed}
}

// Run checks the drivers at once, from time to time and when others are offered, until ctx ends.
func (ds *Drivers) Run(ctx context.Context) {
	sameName := func(a, b driver.Driver) bool { return a.Name() == b.Name() }
	for ctx.Err() == nil {
		checked := ds.offered()
		ds.Check(ctx)
		waiting, cancel := context.WithTimeout(ctx, checkEvery)
		// The only error is the end of the wait, which also calls for a check.
		_ = ds.changed.Until(waiting, func() (bool, error) { return !slices.EqualFunc(checked, ds.offered(), sameName), nil })
		cancel()
	}
}

// Check tries each driver that is not known to work.
func (ds *Drivers) Check(ctx context.Context) {
	alreadyChecking := !ds.checking.TryLock()
	if alreadyChecking {
		ds.checking.Lock()
	}
	defer ds.checking.Unlock()
	working, checked := ds.working()
	if alreadyChecking && checked {
		return
	}
	results := map[string]error{}
	for _, d := range ds.offered() {
		if !slices.Contains(working, d.Name()) {
			results[d.Name()] = d.Check(ctx)
		}
	}
	if ctx.Err() == nil {
		ds.record(results)
	}
}

// Recheck tries every driver, as one that worked may have been signed out since.
func (ds *Drivers) Recheck(ctx context.Context) {
	for _, d := range ds.offered() {
		problem := d.Check(ctx)
		if ctx.Err() == nil {
			ds.record(map[string]error{d.Name(): problem})
		}
	}
}

// MarkFailed records that a turn found a driver signed out or not installed.
func (ds *Drivers) MarkFailed(name string, problem error) { ds.record(map[string]error{name: problem}) }

func (ds *Drivers) record(results map[string]error) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.problems == nil {
		ds.problems = map[string]error{}
	}
	maps.Copy(ds.problems, results)
	ds.changed.Fire()
}

// Offered names the drivers that the owner offers, whether they can work or not.
func (ds *Drivers) Offered() []string {
	var names []string
	for _, d := range ds.offered() {
		names = append(names, d.Name())
	}
	return names
}

// Working names the drivers that can work.
func (ds *Drivers) Working() []string {
	names, _ := ds.working()
	return names
}

// working names the drivers that can work, and reports whether any check has ended yet.
func (ds *Drivers) working() (names []string, checked bool) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	for _, d := range ds.offered() {
		problem, known := ds.problems[d.Name()]
		if known && problem == nil {
			names = append(names, d.Name())
		}
	}
	return names, ds.problems != nil
}

// Named returns the offered driver of a name, or nil.
func (ds *Drivers) Named(name string) driver.Driver {
	for _, d := range ds.offered() {
		if room.SameName(name, d.Name()) {
			return d
		}
	}
	return nil
}

// Has reports whether a name is that of an offered driver.
func (ds *Drivers) Has(name string) bool { return ds.Named(name) != nil }

// IsSpecialist reports whether an agent of this machine's is a specialist or the coordinator, and not a plain driver.
func (ds *Drivers) IsSpecialist(agent string) bool {
	return agent == Coordinator || !Reserved(agent) && !ds.Has(agent)
}

// Engine returns the driver that a specialist names, or with no name the first that works.
func (ds *Drivers) Engine(name string) (driver.Driver, error) {
	if name != "" {
		if d := ds.Named(name); d != nil {
			return d, nil
		}
		return nil, driver.Failure(fmt.Sprintf("its engine, %.40s, is not among its owner's agents or models", name))
	}
	for _, working := range ds.Working() {
		if d := ds.Named(working); d != nil {
			return d, nil
		}
	}
	return nil, driver.Failure("its owner has no agent that is signed in, and no model; they can add one with `teamroom endpoint add`")
}

// Interactive returns the command that opens an agent's own screen, in a session if one is given.
func (ds *Drivers) Interactive(name, session string) ([]string, error) {
	d := ds.Named(name)
	if d == nil {
		return nil, errors.New("that agent has no CLI to open, or is no longer available here")
	}
	command := d.Interactive(session)
	path, found := ds.env.Find(command[0])
	if !found {
		return nil, explain(d, driver.ErrNotInstalled)
	}
	return append([]string{path}, command[1:]...), nil
}

// problemOf says why the driver of a name cannot work, if there is one and it cannot.
func (ds *Drivers) problemOf(name string) error {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	d := ds.Named(name)
	if d == nil || ds.problems[d.Name()] == nil {
		return nil
	}
	return explain(d, ds.problems[d.Name()])
}

// Problems says why drivers that are installed cannot work.
func (ds *Drivers) Problems() []error {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	var all []error
	for _, d := range ds.offered() {
		problem := ds.problems[d.Name()]
		if problem != nil && !errors.Is(problem, driver.ErrNotInstalled) {
			all = append(all, explain(d, problem))
		}
	}
	return all
}

// NotFound names the drivers that are offered, if not one of them is installed.
func (ds *Drivers) NotFound() []string {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	var names []string
	for _, d := range ds.offered() {
		if !errors.Is(ds.problems[d.Name()], driver.ErrNotInstalled) {
			return nil
		}
		names = append(names, d.Name())
	}
	return names
}

// SignedOutError says that one of the owner's agents is signed out, and which command signs it in.
type SignedOutError struct {
	Agent, SignIn string
}

func (e SignedOutError) Error() string {
	return fmt.Sprintf("your %s is signed out; sign in with `%s`", e.Agent, e.SignIn)
}

// explain tells the owner why one of their agents cannot work, and what to do.
func explain(d driver.Driver, problem error) error {
	switch {
	case errors.Is(problem, driver.ErrNotInstalled):
		return fmt.Errorf("%s is not on the daemon's PATH; install it, then run `teamroom daemon stop`", d.Name())
	case errors.Is(problem, driver.ErrSignedOut):
		return SignedOutError{Agent: d.Name(), SignIn: d.SignIn()}
	}
	return fmt.Errorf("your %s does not start (%w); try it in a shell", d.Name(), problem)
}
