package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/proc"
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
	Turn
	job  Job
	part Part
	// typed says that the agent's owner typed the request, and special that it is a specialist's.
	typed, special bool
	// asker is whose turn it counts as: its signer, or whom the owner's own machine acts for.
	asker room.PersonID
	stop  context.CancelCauseFunc

	// since is the branch's commit as the turn began, and footnote goes under its answer.
	since, footnote string
	// own is the owner's own files, if the turn is told them.
	own              string
	usage            driver.Usage
	cost, costBefore float64
	begun, refused   bool
	checked          *Ran
	unlanded         bool              // its tree began with others' commits that have not landed
	conflict         worktree.Conflict // that its tree begins with

	// These are guarded by the machine's mu.
	process           proc.Process
	step, draft, log  string
	announcing, quiet bool
	resuming          int  // answered approvals that wait for a slot
	editing           bool // all edits in the tree are allowed
	tree              string
	kind              driver.Kind
	commands          []*command
	ran               []Ran
	approvals         []*approval
	words             words
	tools             []driver.Tool // that its driver has added to teamroom's server
	// stopWaiting is set while the turn only waits for background commands, and
	// whyNotWaiting once it has given up on them.
	stopWaiting   context.CancelCauseFunc
	whyNotWaiting error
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
	t := &turn{agents: a, request: p.request, Turn: p.Turn, asker: p.asker, job: a.jobs[p.Task.Job], step: "Starting", special: a.machine.special(p.request.Agent)}
	turnCtx, stop := context.WithCancelCause(ctx)
	t.stop = stop
	if !a.machine.seat(t, cause != nil) {
		stop(nil)
		return false
	}
	a.tasks.Go(func() {
		defer stop(nil)
		defer a.machine.update(func() { delete(a.machine.turns, t) })
		var answer string
		if cause == nil {
			cause = a.store.Update(t.begin)
		}
		if errors.Is(cause, errResting) {
			return
		}
		if t.begun = cause == nil; t.begun {
			a.log.Info("turn started", "ask", t.Ask.ID.Short(), "agent", t.request.Agent)
			if answer, cause = t.workGuarded(turnCtx); cause != nil && ctx.Err() != nil {
				cause = errCutShort
			} else if cause != nil && turnCtx.Err() != nil {
				cause = context.Cause(turnCtx)
			}
		}
		// Nothing may write to the tree once it is committed.
		t.endCommands(p.Process)
		t.report(ctx, answer, cause)
	})
	return true
}

// workGuarded is work, but a panic ends only this turn.
func (t *turn) workGuarded(ctx context.Context) (answer string, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return t.work(ctx)
}

// work takes the turn.
func (t *turn) work(ctx context.Context) (string, error) {
	if err := t.cast(); err != nil {
		return "", err
	} else if err := t.confirmLate(ctx); err != nil {
		return "", err
	}
	if err := t.checkDeclined(); err != nil {
		return "", err
	}
	at, err := t.prepare(ctx)
	if err == nil {
		err = t.ready(ctx, at)
	}
	if err == nil {
		err = t.openView(ctx, at)
	}
	if err != nil {
		return "", err
	}
	t.unlanded = at.Kind == driver.Lent && t.apart() && at.Tree.Unlanded(ctx, t.agents.machine.git)
	if err := t.loadSecrets(); err != nil {
		return "", err
	}
	var inside *Inside
	t.agents.machine.update(func() {
		t.tree, t.kind, t.quiet = at.Tree.Dir, at.Kind, t.job.Quiet || t.part.Job.Quiet
		inside = t.inside()
	})
	var answer string
	switch {
	case t.job.Conduct != nil:
		answer, err = t.job.Conduct(ctx, inside)
	case t.part.Job.Conduct != nil:
		answer, err = t.part.Job.Conduct(ctx, inside)
	default:
		answer, err = t.exchange(ctx, at, "", t.vet)
	}
	if err == nil {
		answer, err = t.withGIF(ctx, answer), t.check(ctx, at)
	}
	if errors.Is(err, driver.ErrSignedOut) || errors.Is(err, driver.ErrNotInstalled) {
		t.agents.machine.note(map[string]error{t.part.Driver.Name(): err})
	}
	return answer, err
}

// confirmLate has the owner say yes to a request that has waited for over a day.
func (t *turn) confirmLate(ctx context.Context) error {
	if t.agents.store.Now().Sub(t.Ask.Said()) < 24*time.Hour {
		return nil
	}
	words, err := store.Read(t.agents.store, t.Words)
	if err != nil {
		return err
	}
	if t.Permit(ctx, driver.Permission{Tool: "an old request", Title: "Take a request of " + t.Ask.Said().Format("2 Jan"), Detail: words}) != nil {
		return refusal("Not taken, as the request is over a day old. Ask again here if it is still wanted.")
	}
	return nil
}

// converse has the agent take the request, or else some further words.
func (t *turn) converse(ctx context.Context, at desk, further string) (string, error) {
	run, err := t.confined(ctx, at)
	defer t.closeSandbox(run.Sandbox)
	if t.costBefore = 0; at.Session != "" {
		t.costBefore = at.Cost
	}
	t.logf("A turn of the kind %q, in %s", at.Kind, run.Dir)
	if at.Kind != driver.AnswersOnly {
		run.Instructions = func() string { return t.instructions(ctx, at) }
	}
	diff, diffErr := t.judged(ctx, at)
	if err = errors.Join(err, diffErr, t.agents.store.View(func(tx *store.Tx) error {
		run.Briefing, run.Prompt = t.briefing(tx, at)+sandboxBriefing(run)+t.part.Briefing, cmp.Or(further, t.prompt(tx, at)+diff)
		if further == "" || at.Session == "" {
			run.Request = t.Words(tx)
		}
		return nil
	})); err != nil {
		return "", err
	}
	if further == "" {
		pictures, err := t.pictures(ctx)
		if err != nil {
			return "", err
		}
		run.Pictures = pictures
	}
	earlier := len(t.wordsNow().unposted)
	if err := t.part.Driver.Run(ctx, run, t); err != nil {
		if ctx.Err() != nil {
			t.keepUnfinished()
		}
		return "", err
	}
	t.noteSilence()
	return t.takeAnswer(earlier), nil
}

// token is the variable that marks the turn's processes.
func (t *turn) token() string {
	device := t.agents.store.Device()
	return fmt.Sprintf("%s=%.16x", proc.TurnVariable, room.Hash("turn", device[:], t.Ask.ID[:], []byte(t.request.Agent)))
}

// key makes one of the turn's writes happen once.
func (t *turn) key(what string) string {
	return fmt.Sprintf("turn %s %s %s", t.Ask.ID, t.request.Agent, what)
}

// remember saves what a later turn or a restart needs, but this one can do without.
func (t *turn) remember(save func(*store.Tx)) {
	if err := t.agents.store.Update(func(tx *store.Tx) error { save(tx); return nil }); err != nil {
		t.agents.log.Warn("cannot save a turn's state", "ask", t.Ask.ID.Short(), "why", err)
	}
}

func (t *turn) updateDesk(change func(*desk)) {
	t.remember(func(tx *store.Tx) {
		at, _ := desks.Get(tx, []byte(t.desk()))
		change(&at)
		desks.Put(tx, []byte(t.desk()), at)
	})
}

func (t *turn) deskNow() (desk, error) {
	return store.Read(t.agents.store, func(tx *store.Tx) desk { at, _ := desks.Get(tx, []byte(t.desk())); return at })
}
