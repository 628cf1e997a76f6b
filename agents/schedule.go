package agents

import (
	"context"
	"errors"
	"slices"
	"time"

	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/room"
	"teamroom/room/store"
)

// screenPoll is how often a request that waits for the agent's own screen looks whether that has closed.
const screenPoll = time.Second

// action is what the scheduler does with a request that has no turn running.
type action int

const (
	// keepWaiting leaves the request queued until something changes, and awaitRate until its delay has passed.
	keepWaiting action = iota
	awaitRate
	// startTurn runs the request, or ends it if it is halted.
	startTurn
	// endCrashed ends a turn that a daemon began and did not finish.
	endCrashed
	// dropRequest forgets a request that needs no turn.
	dropRequest
	// dismissReply ends a reply that is not to be delivered.
	dismissReply
)

// scheduler decides what becomes of each request in the queue. Its agents run the turns.
type scheduler struct {
	agents  *Agents
	store   *store.Store
	live    Live
	drivers *roster.Drivers
	jobs    map[string]Job
	// rateTimer wakes the scheduler when an agent's rate lets a request start.
	rateTimer *time.Timer
}

// run schedules after every change, until ctx ends or that fails.
func (s *scheduler) run(ctx context.Context) error {
	s.rateTimer = time.AfterFunc(time.Hour, s.store.Changed().Fire)
	defer s.rateTimer.Stop()
	return s.store.Changed().Streaming().Until(ctx, func() (bool, error) { return false, s.schedule(ctx) })
}

// schedule brings the turns in line with the queue, after any change.
func (s *scheduler) schedule(ctx context.Context) error {
	// The turns are listed first: one that ends leaves the queue and then the list.
	running := s.agents.running()
	all, readErr := store.Read(s.store, s.pendingRequests)
	if err := errors.Join(readErr, s.agents.Roster.Publish()); err != nil {
		return err
	}
	mayStartTurns := ctx.Err() == nil && s.store.Rules().Outdated() == nil
	if !mayStartTurns {
		return nil
	}
	var waiting []pending
	var delays []time.Duration
	var failures error
	for _, p := range all {
		index := slices.IndexFunc(running, func(t *turn) bool { return t.request.Ask.Seq == p.entry.Seq && t.request.agent() == p.entry.Agent })
		if index >= 0 {
			if p.halt != nil {
				running[index].stop(p.halt)
			}
			continue
		}
		if s.steer(p, running) {
			continue
		}
		switch s.actionFor(p, waiting) {
		case keepWaiting:
			waiting = append(waiting, p)
		case awaitRate:
			waiting = append(waiting, p)
			delays = append(delays, p.delay)
		case startTurn:
			if !s.agents.start(ctx, p, p.halt) {
				waiting = append(waiting, p)
			}
		case endCrashed:
			s.agents.start(ctx, p, errCutShort)
		case dropRequest:
			failures = errors.Join(failures, s.drop(p.entry))
		case dismissReply:
			failures = errors.Join(failures, s.dismiss(p))
		}
	}
	if len(delays) > 0 {
		s.rateTimer.Reset(slices.Min(delays))
	}
	s.agents.publish(waiting)
	return failures
}

// pendingRequests returns the queue, oldest first.
func (s *scheduler) pendingRequests(tx *store.Tx) []pending {
	var all []pending
	for _, entry := range queue.All(tx) {
		p := inspect(tx, entry)
		if !p.early && !entry.Begun {
			p.early = !s.hasArrived(tx, p.Turn)
		}
		req := &request{Turn: p.Turn, job: s.jobs[p.Task.Job]}
		if workspace.ScreenIsOpen(tx, req.workspaceSpec()) {
			p.screenOpen = true
			p.delay = max(p.delay, screenPoll)
		}
		all = append(all, p)
	}
	return all
}

// hasArrived reports whether the room has all that a turn's task needs.
func (s *scheduler) hasArrived(tx *store.Tx, t Turn) bool {
	ready := s.jobs[t.Task.Job].Ready
	if ready != nil && !ready(tx, t) {
		return false
	}
	return !slices.ContainsFunc(t.Task.Bundles, func(id room.ID) bool { return !tx.Has(id) })
}

// actionFor decides on a request, given the older ones that wait.
func (s *scheduler) actionFor(p pending, older []pending) action {
	switch {
	case p.beforeRestore && !s.live.Met():
		return keepWaiting
	case p.entry.Begun && p.Outcome == "":
		return endCrashed
	case !s.live.CaughtUp(p.Ask.Stream) || p.early && p.halt == nil:
		return keepWaiting
	case p.withdrawn || p.Started || p.Outcome != "":
		// A start that this queue does not know of came from a peer: this
		// machine ran the turn before its store was restored.
		return dropRequest
	case p.isDismissed():
		return dismissReply
	case p.halt != nil:
		return startTurn
	case p.delay > 0:
		return awaitRate
	}
	// A specialist's turns keep their order.
	comesFirst := func(other pending) bool {
		return other.entry.Agent == p.entry.Agent && !other.early && !other.screenOpen
	}
	if s.drivers.IsSpecialist(p.entry.Agent) && slices.ContainsFunc(older, comesFirst) {
		return keepWaiting
	}
	return startTurn
}

func (s *scheduler) drop(entry queueEntry) error {
	return s.store.Update(func(tx *store.Tx) error {
		queue.Delete(tx, entry.key())
		return nil
	})
}

// publish tells the team what this machine's agents are doing, and what they wait for.
func (a *Agents) publish(waiting []pending) {
	a.activityNotes.publish(append(a.activities(forTeam), a.queuedActivities(waiting)...))
	a.Approvals.Publish()
}

// start runs a request, or only ends it if there is a cause to. It reports false if the request must wait.
func (a *Agents) start(ctx context.Context, p pending, cause error) bool {
	turnCtx, stop := context.WithCancelCause(ctx)
	t := a.newTurn(p, stop)
	if !a.machine.slots.acquire(t, cause != nil) {
		stop(nil)
		return false
	}
	a.logs.set(p.entry.Agent, t.log)
	a.tasks.Go(func() {
		defer stop(nil)
		defer a.machine.slots.release(t)
		t.run(ctx, turnCtx, cause, p.entry.Process)
	})
	return true
}

// running lists this team's turns that are under way.
func (a *Agents) running() []*turn {
	return slices.DeleteFunc(a.machine.slots.all(), func(t *turn) bool { return t.store != a.store })
}

// stopDeclined ends each running turn that the owner has said no to.
func (a *Agents) stopDeclined() {
	for _, t := range a.running() {
		if reason, declined := errors.AsType[endReason](t.permits.checkDeclined()); declined {
			t.stop(reason)
		}
	}
}
