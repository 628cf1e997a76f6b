// Package agents runs this machine's coding agents for the team. It has the queue and the turn.
//
// A message or a [Task] names an agent and the one device that answers for it. There, a follower puts the request in
// a queue (queue.go). When its stream has caught up and a slot is free (schedule.go, slots.go), a turn.start event
// is committed and only then is the agent spawned, so a mention starts one turn, once.
//
// A turn (turn.go, report.go) orders the steps. Its parts each own their state:
//
//	request         what is asked, by whom, and which driver takes it
//	workspace       the thread's worktree and session, from package workspace
//	permits         which steps may be taken, with package approval
//	confinement     the key, the git and the sandbox that the agent gets
//	prompter        what the agent is told
//	host            the driver's view of the turn, which feeds the next five
//	progress        the step, the draft, the commands and the to-do list that others watch
//	transcript      what the agent has said
//	masker          the secrets that are masked in both
//	backgroundWait  the wait for commands that the agent left running
//	meter           the tokens and the cost
//	shell           the set-up command and a job's check
//	poster          the turn's messages in its thread
//
// Any machine reads how a turn stands from the room's events, as a [Turn]. A feature adds a sort of task with
// [Agents.RegisterJob], and acts within a turn through a [RunningTurn]. Package roster knows which agents there are.
package agents

import (
	"context"
	"log/slog"
	"sync"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/base/named"
	"teamroom/internal/base/worker"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Live is what agents need of the team's connections.
type Live interface {
	approval.Live
	Online() map[room.DeviceID]bool
	CaughtUp(room.Stream) bool
	Met() bool
}

// Hooks is what other features add to every turn. Each may be left out, and is set before the agents run.
type Hooks struct {
	// Context holds the hooks that return more for a turn to be told before its thread. Their texts are joined in order.
	Context named.List[func(*store.Tx, Turn) string]
	// Move takes a request to a project's space, and returns what to answer.
	Move func(*store.Tx, talk.Message) string
	// Newest returns the work of a thread that any tree there is to go on from.
	Newest func(*store.Tx, talk.Where) workspace.Newest
	// InGoal reports whether a turn is a step of a team goal that is under way.
	InGoal func(*store.Tx, Turn) bool
	// BeforeEdit holds the hooks that return why a turn's edit of some files is denied this once, or nothing.
	// The first that gives a reason decides.
	BeforeEdit named.List[func(in *RunningTurn, paths []string, change string) string]
	// Choose decides a turn's model and effort. A driver.Failure refuses the turn.
	Choose func(context.Context, Choosing) (Chosen, error)
	// Staff has the machine's specialists.
	Staff Staff
}

// objectToEdit returns the first reason that a BeforeEdit hook gives, or nothing.
func (h Hooks) objectToEdit(in *RunningTurn, paths []string, change string) string {
	for _, check := range h.BeforeEdit.All() {
		reason := check(in, paths, change)
		if reason != "" {
			return reason
		}
	}
	return ""
}

// canMove reports whether a request would be taken to a project's space if its agent asked for that.
func (h Hooks) canMove(tx *store.Tx, req *request) bool { return h.Move != nil && req.movable(tx) }

// Agents takes the requests to this machine's agents in one team.
type Agents struct {
	Hooks

	Roster    *roster.Roster
	Approvals *approval.Broker
	Projects  *workspace.Projects
	Branches  *workspace.Branches

	machine    *Machine
	store      *store.Store
	live       Live
	files      *blob.Files
	log        *slog.Logger
	workspaces *workspace.Manager
	jobs       map[string]Job

	logs          newestLogs
	activityNotes activityNotes
	peerClocks    peerClocks
	tasks         sync.WaitGroup
}

// New returns a team's agents, which make their worktrees in a folder. They take requests once they run.
func New(m *Machine, st *store.Store, live Live, files *blob.Files, worktrees string, log *slog.Logger) *Agents {
	workspaces := workspace.NewManager(workspace.Config{
		Store: st, Files: files, Git: m.git, Env: m.env, Dir: worktrees, Secrets: m.Secrets, Changed: m.changed, Log: log,
	})
	a := &Agents{
		Roster: roster.New(st, m.Drivers), Projects: workspaces.Projects, Branches: workspaces.Branches,
		machine: m, store: st, live: live, files: files, log: log, workspaces: workspaces,
		jobs:          map[string]Job{"": {Kind: driver.Yours}, ReviewJob: reviewJob},
		logs:          newestLogs{byAgent: map[string]*turnLog{}},
		activityNotes: activityNotes{live: live, wake: st.Changed().Fire},
	}
	a.Approvals = approval.NewBroker(st, live, m.changed, log, a.stopDeclined)
	return a
}

// Run takes requests until ctx ends, and then stops the turns under way.
func (a *Agents) Run(ctx context.Context) {
	defer a.activityNotes.stopTimer()
	a.tasks.Go(func() { a.workspaces.Sweep(ctx) })
	a.tasks.Go(func() { a.workspaces.KeepSpares(ctx) })
	for _, follower := range []store.Follower{queueFollower(), handOffFollower(), a.Approvals.Follower(), a.ownersLogFollower()} {
		follow := func(ctx context.Context) error { return a.store.Follow(ctx, follower) }
		a.tasks.Go(func() { worker.Retry(ctx, a.log, follower.Name, follow) })
	}
	scheduler := &scheduler{agents: a, store: a.store, live: a.live, drivers: a.machine.Drivers, jobs: a.jobs}
	worker.Retry(ctx, a.log, "agents' queue", scheduler.run)
	a.tasks.Wait()
}

// Free counts the machine's free slots.
func (a *Agents) Free() int { return a.machine.slots.free() }
