package agents

import (
	"context"
	"errors"
	"fmt"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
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

	// since is the branch's commit as the turn began, and footnote goes under its answer.
	since, footnote  string
	usage            driver.Usage
	cost, costBefore float64

	// These are guarded by the machine's mu.
	process          proc.Process
	step, draft, log string
	announcing       bool
	editing          bool // all edits in the tree are allowed
	tree             string
	approvals        []*approval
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
	if err := t.confirmLate(ctx); err != nil {
		return "", err
	}
	at, err := t.prepare(ctx)
	if err == nil {
		err = t.furnish(ctx, at)
	}
	if err != nil {
		return "", err
	}
	if at.Kind != driver.AnswersOnly {
		t.agents.machine.update(func() { t.tree = at.Tree.Dir })
		t.since = at.Tree.Tip(ctx, t.agents.machine.git)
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

// confirmLate has the owner say yes to a request that has waited for over a day.
func (t *turn) confirmLate(ctx context.Context) error {
	if t.agents.store.Now().Sub(t.ask.Said()) < 24*time.Hour {
		return nil
	}
	message, _ := room.Said.Read(t.ask)
	if t.Permit(ctx, driver.Permission{Tool: "an old request", Title: "Take a request of " + t.ask.Said().Format("2 Jan"), Detail: message.Text}) != nil {
		return refusal("Not taken, as the request is over a day old. Ask again here if it is still wanted.")
	}
	return nil
}

func (t *turn) converse(ctx context.Context, d driver.Driver, at desk) (string, error) {
	job := driver.Turn{Kind: at.Kind, Dir: t.dir(at), Session: at.Session, Env: proc.Env{t.token()}, Pictures: t.pictures(ctx)}
	if t.costBefore = 0; at.Session != "" {
		t.costBefore = at.Cost
	}
	t.logf("A turn of the kind %q, in %s", at.Kind, job.Dir)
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

func (t *turn) updateDesk(change func(*desk)) {
	t.remember(func(tx *store.Tx) {
		at, _ := desks.Get(tx, []byte(t.desk()))
		change(&at)
		desks.Put(tx, []byte(t.desk()), at)
	})
}
