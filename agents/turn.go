package agents

import (
	"context"
	"errors"
	"fmt"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/store"
)

// A stop or a refusal ends a turn with its text as the notice in the thread.
type (
	stop    string
	refusal string
)

func (s stop) Error() string    { return string(s) }
func (r refusal) Error() string { return string(r) }

const errCutShort refusal = "The turn was cut short, as teamroom stopped on its owner's machine. Ask again here to go on."

// turn is a request that has a slot. It is the driver's Host.
type turn struct {
	agents  *Agents
	request request
	ask     room.Event
	stop    context.CancelCauseFunc

	// These are guarded by the machine's mu.
	process   proc.Process
	step      string
	approvals []*approval
}

func (a *Agents) running() (turns []*turn) {
	a.machine.mu.Lock()
	defer a.machine.mu.Unlock()
	for t := range a.machine.turns {
		if t.agents == a {
			turns = append(turns, t)
		}
	}
	return turns
}

// start runs a request, or only ends it if there is a cause to. It reports
// false if the request must wait.
func (a *Agents) start(ctx context.Context, p pending, cause error) bool {
	t := &turn{agents: a, request: p.request, ask: p.Ask.Event, step: "Starting"}
	turnCtx, stop := context.WithCancelCause(ctx)
	t.stop = stop
	if !a.machine.seat(t, cause != nil) {
		stop(nil)
		return false
	}
	a.tasks.Go(func() {
		defer stop(nil)
		var answer string
		if cause == nil {
			cause = a.store.Update(t.begin)
		}
		if cause == nil {
			a.log.Info("turn started", "ask", t.ask.ID.Short(), "agent", t.request.Agent)
			if answer, cause = t.work(turnCtx); cause != nil && ctx.Err() != nil {
				cause = errCutShort
			} else if cause != nil && turnCtx.Err() != nil {
				cause = context.Cause(turnCtx)
			}
		}
		// Nothing may write to the tree once it is committed.
		proc.Kill(append(proc.Marked(t.token()), p.Process)...)
		t.report(ctx, answer, cause)
		a.machine.update(func() { delete(a.machine.turns, t) })
	})
	return true
}

// work takes the turn.
func (t *turn) work(ctx context.Context) (string, error) {
	d := t.agents.machine.driver(t.request.Agent)
	if d == nil {
		return "", driver.ErrNotInstalled
	}
	at, err := t.prepare(ctx)
	if err != nil {
		return "", err
	}
	answer, err := t.converse(ctx, d, at)
	if errors.Is(err, driver.ErrNoSession) {
		at.Session = ""
		answer, err = t.converse(ctx, d, at)
	}
	if errors.Is(err, driver.ErrSignedOut) || errors.Is(err, driver.ErrNotInstalled) {
		t.agents.machine.note(map[string]error{d.Name(): err})
	}
	return answer, err
}

func (t *turn) converse(ctx context.Context, d driver.Driver, at desk) (string, error) {
	job := driver.Turn{Kind: at.Kind, Dir: t.dir(at), Session: at.Session, Env: proc.Env{t.token()}}
	var instructions string
	if at.Kind == driver.Lent && at.Session == "" {
		instructions = at.Tree.Instructions(ctx, t.agents.machine.git)
	}
	err := t.agents.store.View(func(tx *store.Tx) error {
		job.Briefing, job.Prompt = briefing(tx, t.request.Agent, at), prompt(tx, t.ask, t.request.Agent, at, instructions)
		return nil
	})
	if err != nil {
		return "", err
	}
	return d.Run(ctx, job, t)
}

// header begins an event that the agent writes about its request.
func (t *turn) header() room.Header {
	h := about(t.ask)
	h.Agent = t.request.Agent
	return h
}

// token is the variable that marks the turn's processes.
func (t *turn) token() string {
	device := t.agents.store.Device()
	return fmt.Sprintf("%s=%.16x", proc.TurnVariable, room.Hash("turn", device[:], t.ask.ID[:], []byte(t.request.Agent)))
}

// key makes one of the turn's writes happen once.
func (t *turn) key(what string) string {
	return fmt.Sprintf("turn %s %s %s", t.ask.ID, t.request.Agent, what)
}

// remember saves what a later turn or a restart needs, but this one can do without.
func (t *turn) remember(save func(*store.Tx)) {
	if err := t.agents.store.Update(func(tx *store.Tx) error { save(tx); return nil }); err != nil {
		t.agents.log.Warn("cannot save a turn's state", "ask", t.ask.ID.Short(), "why", err)
	}
}

// Spawned implements driver.Host.
func (t *turn) Spawned(p proc.Process) {
	t.agents.machine.update(func() { t.process, t.step = p, driver.Thinking })
	t.remember(func(tx *store.Tx) {
		queue.Put(tx, t.request.key(), request{Seq: t.request.Seq, Agent: t.request.Agent, Begun: true, Process: p})
	})
}

// Session implements driver.Host.
func (t *turn) Session(id string) {
	t.remember(func(tx *store.Tx) {
		at, _ := desks.Get(tx, []byte(t.desk()))
		at.Session, at.Told = id, t.request.Seq
		desks.Put(tx, []byte(t.desk()), at)
	})
}

// Step implements driver.Host.
func (t *turn) Step(step string) {
	t.agents.machine.update(func() { t.step = text.Clip(step, maxStep) })
}
