// Package agents runs this machine's coding agents for the team.
//
// A message names an agent and the one device that answers for it. There, a
// follower puts the request in a queue (queue.go). When its stream has caught
// up and a slot is free, a turn.start event is committed and only then is the
// agent spawned (turn.go), so a mention starts one turn, once. The agent works
// in a worktree of its thread's (desk.go), its owner answers its approvals
// (approvals.go), and the daemon commits and posts the result (report.go).
package agents

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Live is what agents need of the team's connections.
type Live interface {
	Post(room.Draft)
	Withdraw(room.Stream, room.Kind)
	Notes(room.Kind) []room.Event
	Online() map[room.DeviceID]bool
	CaughtUp(room.Stream) bool
	Met() bool
}

// Agents is this machine's agents in one team.
type Agents struct {
	// Context, if set, returns more for a turn to be told before its thread.
	Context func(*store.Tx, Turn) string
	// Move, if set, takes a request to a project's space, and returns what to answer.
	Move func(*store.Tx, talk.Message) string

	// Built, if set, returns work of a message's thread that a new tree is to go on from, and the messages that carry it.
	Built func(*store.Tx, room.Event) (Branch, []room.ID)
	// InGoal, if set, reports whether a turn is a step of a team goal that is under way.
	InGoal func(*store.Tx, Turn) bool
	// BeforeEdit, if set, returns why a turn's edit of some files is denied this once, or nothing.
	BeforeEdit func(in *Inside, paths []string, change string) string

	// Staff, if set, has its specialists.
	Staff Staff

	machine *Machine
	store   *store.Store
	live    Live
	files   *blob.Files
	dir     string // where the team's worktrees are made
	log     *slog.Logger

	jobs map[string]Job

	tasks  sync.WaitGroup
	shared []Approval // as last told to the owner's other machines
	alarm  *time.Timer
	posted map[room.SpaceID][]Activity
	// These are guarded by the machine's mu. loose is the approvals of no turn.
	newest map[string]*turn
	loose  []*approval
}

// New returns a team's agents. They take requests once they run.
func New(m *Machine, st *store.Store, live Live, files *blob.Files, worktrees string, log *slog.Logger) *Agents {
	return &Agents{
		machine: m, store: st, live: live, files: files, dir: worktrees, log: log, newest: map[string]*turn{},
		jobs: map[string]Job{"": {Kind: driver.Yours}, ReviewJob: reviewing},
	}
}

// Run takes requests until ctx ends, and then stops the turns under way.
func (a *Agents) Run(ctx context.Context) {
	a.alarm = time.AfterFunc(time.Hour, a.store.Changed().Fire)
	defer a.alarm.Stop()
	a.tasks.Go(func() { a.sweep(ctx) })
	for _, f := range []store.Follower{follower(), passFollower(), a.verdictFollower()} {
		a.tasks.Go(func() { a.persist(ctx, func() error { return a.store.Follow(ctx, f) }) })
	}
	a.persist(ctx, func() error {
		return a.store.Changed().Until(ctx, func() (bool, error) { return false, a.schedule(ctx) })
	})
	a.tasks.Wait()
}

// persist runs a job again after a failure, such as a full disk.
func (a *Agents) persist(ctx context.Context, job func() error) {
	for ok := true; ok; ok = wake.Sleep(ctx, 2*time.Second) {
		if err := job(); ctx.Err() == nil {
			a.log.Error("agents are held up", "why", err)
		}
	}
}

// Free counts the machine's free slots.
func (a *Agents) Free() int { return a.machine.Free() }

// Check finds agents that have been signed in since the last look, and tells
// the team before it returns.
func (a *Agents) Check(ctx context.Context) error {
	a.machine.Check(ctx)
	return a.offer()
}

// CheckFor is Check if any of the names may mean an agent of this machine's.
func (a *Agents) CheckFor(ctx context.Context, names []talk.Name) error {
	a.lookFor(names)
	for _, n := range names {
		if n.Second == "" && a.machine.Drives(n.First) || a.machine.Drives(n.Second) && room.SameName(n.First, a.store.Me().Handle) {
			return a.Check(ctx)
		}
	}
	return nil
}
