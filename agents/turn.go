package agents

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/room/store"
)

// spareDelay is how long a turn's agent has the machine to start on, before the files of the space's next tree are written.
const spareDelay = 5 * time.Second

// turn takes one request from its slot to its answer. It orders the steps, and its parts hold the state.
type turn struct {
	request *request
	// stop ends the turn's context, with an endReason as its cause.
	stop context.CancelCauseFunc

	store     *store.Store
	machine   *Machine
	roster    *roster.Roster
	broker    *approval.Broker
	hooks     Hooks
	daemonLog *slog.Logger

	workspace   *workspace.Workspace
	log         *turnLog
	masker      *masker
	progress    *progress
	transcript  *transcript
	background  *backgroundWait
	placement   *placement
	meter       *meter
	dialogue    *dialogue
	permits     *permits
	poster      *poster
	host        *host
	confinement *confinement
	shell       *shell
	prompter    *prompter

	// begun says that the turn's start is committed, and answersRefused that its answers could not be used.
	begun, answersRefused bool
	// check is the job's check, once that has run.
	check *Ran
	// conclusion is set as the turn is reported.
	conclusion conclusion
}

// newTurn makes a turn of a request, and gives each of its parts what that needs.
func (a *Agents) newTurn(p pending, stop context.CancelCauseFunc) *turn {
	machine := a.machine
	req := &request{Turn: p.Turn, job: a.jobs[p.Task.Job], asker: p.asker, isSpecialist: machine.Drivers.IsSpecialist(p.entry.Agent)}
	t := &turn{
		request: req, stop: stop, store: a.store, machine: machine, roster: a.Roster, broker: a.Approvals, hooks: a.Hooks,
		daemonLog: a.log.With("ask", req.Ask.ID.Short()), log: &turnLog{}, progress: newProgress(machine.changed),
		transcript: &transcript{}, background: &backgroundWait{changed: machine.changed}, placement: &placement{}, meter: &meter{},
	}
	t.workspace = a.workspaces.Workspace(req.workspaceSpec(), t.log.printf)
	t.masker = &masker{log: t.log}
	t.poster = &poster{request: req, store: a.store, files: a.files, masker: t.masker}
	t.dialogue = &dialogue{
		request: req, store: a.store, changed: machine.changed, poster: t.poster, log: t.daemonLog,
		awaitSlot: machine.slots.awaitFree, stop: stop, oneAtATime: make(chan struct{}, 1),
		wordsOf:     func(ctx context.Context, out outgoingReply) (driver.Reply, error) { return t.prompter.reply(ctx, out) },
		postRemarks: func() { t.host.postSaid(nil) },
	}
	t.permits = &permits{
		dialogue: t.dialogue,
		request:  req, store: a.store, machine: machine, workspace: t.workspace, placement: t.placement, log: t.log, inGoal: a.InGoal,
		approvals: a.Approvals.NewTurn(approval.Hooks{AwaitSlot: machine.slots.awaitFree, TimedOut: t.stopUnanswered}),
	}
	t.permits.beforeEdit = func(paths []string, change string) string { return a.objectToEdit(t.running(), paths, change) }
	t.host = &host{
		Dialogue: t.dialogue,
		request:  req, workspace: t.workspace, log: t.log, masker: t.masker, progress: t.progress, transcript: t.transcript,
		background: t.background, placement: t.placement, permits: t.permits, poster: t.poster, meter: t.meter,
		home: machine.env.Get("HOME"), saveSpawned: t.saveSpawned,
	}
	t.confinement = &confinement{request: req, store: a.store, machine: machine, workspace: t.workspace, host: t.host, log: t.log}
	t.confinement.isPlanning = t.dialogue.isPlanning
	t.shell = &shell{
		request: req, machine: machine, confinement: t.confinement, host: t.host, placement: t.placement,
		progress: t.progress, masker: t.masker, notes: &t.workspace.Notes, log: t.log,
	}
	t.prompter = &prompter{
		request: req, store: a.store, files: a.files, git: machine.git, lender: machine.Lender, hooks: a.Hooks,
		workspace: t.workspace, branches: a.Branches, transcript: t.transcript, log: t.log,
	}
	return t
}

// run takes the turn and reports it, or only reports it if there is a cause for it to end. daemonCtx ends with the
// daemon, and ctx also when the turn is stopped. earlier is the agent's process from before a restart of the daemon.
func (t *turn) run(daemonCtx, ctx context.Context, cause error, earlier proc.Process) {
	if cause == nil {
		cause = t.store.Update(func(tx *store.Tx) error { return begin(tx, t.request) })
	}
	if errors.Is(cause, errOvertaken) {
		return
	}
	t.begun = cause == nil
	var answer string
	if t.begun {
		t.daemonLog.Info("turn started", "agent", t.request.agent())
		answer, cause = t.workRecovering(ctx)
		switch {
		case cause != nil && daemonCtx.Err() != nil:
			cause = errCutShort
		case cause != nil && ctx.Err() != nil:
			cause = context.Cause(ctx)
		}
	}
	// Nothing may write to the tree once it is committed.
	t.host.endCommands(earlier)
	t.report(daemonCtx, answer, cause)
}

// workRecovering is work, but a panic ends only this turn.
func (t *turn) workRecovering(ctx context.Context) (answer string, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return t.work(ctx)
}

// work checks that the turn may be taken, gets its workspace ready, and returns the agent's answer.
func (t *turn) work(ctx context.Context) (string, error) {
	if err := t.request.resolveDriver(t.store, t.machine.Drivers, t.hooks.Staff); err != nil {
		return "", err
	}
	if err := t.choose(ctx); err != nil {
		return "", err
	}
	if err := t.permits.confirmLate(ctx); err != nil {
		return "", err
	}
	if err := t.permits.checkDeclined(); err != nil {
		return "", err
	}
	record, err := t.prepareWorkspace(ctx)
	if err != nil {
		return "", err
	}
	spareTimer := time.AfterFunc(spareDelay, t.workspace.WantSpare)
	defer func() {
		if spareTimer.Stop() {
			t.workspace.WantSpare()
		}
	}()
	// The set-up command has run by now. It writes to the tree, which plan mode would forbid.
	if err := t.enterPlanMode(); err != nil {
		return "", err
	}
	answer, err := t.answer(ctx, record)
	if err == nil {
		answer = t.withGIF(ctx, answer)
		err = t.runCheck(ctx, record)
	}
	if errors.Is(err, driver.ErrSignedOut) || errors.Is(err, driver.ErrNotInstalled) {
		t.machine.Drivers.MarkFailed(t.request.engine(), err)
	}
	return answer, err
}

// prepareWorkspace opens the turn's tree and sets it up, and gives the turn its secrets and its place there.
func (t *turn) prepareWorkspace(ctx context.Context) (workspace.Record, error) {
	need, err := store.Read(t.store, t.workspaceNeed)
	if err != nil {
		return workspace.Record{}, err
	}
	record, err := t.workspace.Open(ctx, need)
	if errors.Is(err, worktree.ErrNeedsOwnersBranch) {
		return record, errOwnersBranch
	}
	if err != nil {
		return record, err
	}
	t.prompter.readAhead(ctx, record)
	if err := t.workspace.Prepare(ctx, record, t.shell.runSetup); err != nil {
		return record, err
	}
	unlanded := record.Kind == driver.Lent && t.request.isolated() && record.Tree.Unlanded(ctx, t.machine.git)
	// Only the stored record knows which files the set-up has left.
	prepared, err := t.workspace.Load()
	if err != nil {
		return record, err
	}
	t.masker.reset(t.workspace.Secrets(prepared))
	t.placement.setWorkspace(record.Kind, record.Tree.Dir, unlanded)
	return record, nil
}

func (t *turn) workspaceNeed(tx *store.Tx) workspace.Need {
	req := t.request
	return workspace.Need{
		Folder: req.folder(tx), Title: req.Words(tx), Kind: req.job.Kind, Exact: req.job.Exact,
		AskedByOwner: req.askedByOwner, Engine: req.engine(),
		Task:       workspace.Commits{Base: req.Task.Base, Work: req.Task.Work, Bundles: req.Task.Bundles},
		Newest:     t.hooks.newestIn(tx, req.thread()),
		OwnerFiles: t.machine.Lender.Own,
	}
}

// answer has the turn's job conduct it, or else has the agent answer the request.
func (t *turn) answer(ctx context.Context, record workspace.Record) (string, error) {
	for _, job := range []Job{t.request.job, t.request.profile.Job} {
		if job.Conduct != nil {
			return job.Conduct(ctx, t.running())
		}
	}
	return t.exchange(ctx, record, "", t.vet)
}

// vet says what the turn's job finds wrong with an answer.
func (t *turn) vet(answer string) error {
	if t.request.job.Vet == nil {
		return nil
	}
	return t.store.View(func(tx *store.Tx) error { return t.request.job.Vet(tx, t.request.Turn, answer) })
}

// exchange has the agent answer some words, or with none the request. An answer that vet refuses is asked for once more.
func (t *turn) exchange(ctx context.Context, record workspace.Record, words string, vet func(string) error) (string, error) {
	answer, err := t.runAgent(ctx, record, words)
	if errors.Is(err, driver.ErrNoSession) {
		record.Session = ""
		answer, err = t.runAgent(ctx, record, words)
	}
	if err != nil {
		return "", err
	}
	wrong := vet(answer)
	if wrong == nil {
		return answer, nil
	}
	t.answersRefused = false
	record, err = t.workspace.Load()
	if err != nil {
		return "", err
	}
	again := fmt.Sprintf("That answer cannot be used: %v. Give all of it again, in the form that was asked for.", wrong)
	answer, err = t.runAgent(ctx, record, again)
	if err != nil {
		return "", err
	}
	if wrong := vet(answer); wrong != nil {
		t.answersRefused = true
		return "", refusal(fmt.Sprintf("Its answer could not be used, twice: %v.", wrong))
	}
	return answer, nil
}

// runAgent runs the driver once, with some words or with none the request, and returns the answer among what the agent said.
func (t *turn) runAgent(ctx context.Context, record workspace.Record, words string) (string, error) {
	run, err := t.confinement.forAgent(ctx, record)
	if err != nil {
		return "", err
	}
	defer t.confinement.closeSandbox(run.Sandbox)
	t.meter.beginExchange(record.SessionCost())
	t.log.printf("A turn of the kind %q, in %s", record.Kind, run.Dir)
	run.Attended = t.request.attended()
	run.Plan = t.dialogue.isPlanning()
	run.Model = t.request.chosen.Model
	run.Effort = t.request.chosen.Effort
	if err := t.prompter.fill(ctx, &run, record, words); err != nil {
		return "", err
	}
	if words == "" {
		if err := t.giveCommand(ctx, &run); err != nil {
			return "", err
		}
	}
	saidBefore := len(t.transcript.snapshot().unposted)
	if err := t.runDriver(ctx, run); err != nil {
		if ctx.Err() != nil {
			t.host.keepUnfinished()
		}
		return "", err
	}
	t.workspace.SaveTold(t.request.Ask.Seq)
	if plan := t.dialogue.givenPlan(); strings.TrimSpace(plan) != "" {
		t.host.Said(plan)
		return t.transcript.takeAnswer(saidBefore, formStart), nil
	}
	t.host.noteSilence()
	if t.request.answersInForm() {
		return t.transcript.takeAnswer(saidBefore, formStart), nil
	}
	return t.transcript.takeAnswer(saidBefore, proseStart), nil
}

// runDriver runs the driver, with the turn open to replies if it is attended.
func (t *turn) runDriver(ctx context.Context, run driver.Turn) error {
	if run.Attended {
		endDialogue := t.dialogue.open(ctx, t.isOpenToTeam(run))
		defer endDialogue()
	}
	return t.request.profile.Driver.Run(ctx, run, t.host)
}

var gifLine = lazyregexp.New(`(?m)^GIF: *(.{1,100})$`)

// withGIF puts a GIF's link in place of the first line of an answer that asks for one.
func (t *turn) withGIF(ctx context.Context, answer string) string {
	search := t.machine.Lender.GIFs()
	match := gifLine.FindStringSubmatchIndex(answer)
	if search == nil || match == nil {
		return answer
	}
	link, err := search(ctx, answer[match[2]:match[3]])
	if err != nil {
		t.log.printf("No GIF: %v", err)
		return answer
	}
	return answer[:match[0]] + link + answer[match[1]:]
}

// runCheck runs the command that the turn's job names, if it names one.
func (t *turn) runCheck(ctx context.Context, record workspace.Record) error {
	if t.request.job.Check == nil {
		return nil
	}
	line, err := store.Read(t.store, func(tx *store.Tx) string { return t.request.job.Check(tx, t.request.Turn) })
	if err != nil || line == "" {
		return err
	}
	t.check, err = t.shell.runCheck(ctx, record, line)
	return err
}

// stopUnanswered stops a turn whose owner has not answered an approval in time.
func (t *turn) stopUnanswered() {
	words := fmt.Sprintf("Stopped, as %s did not answer an approval within an hour.", t.store.Me().Handle)
	t.stop(stopReason(words).withRetry(askAgainToGoOn))
}

// saveSpawned records the agent's process in the queue, so that a daemon which starts after a crash ends it and commits its work.
func (t *turn) saveSpawned(process proc.Process) {
	entry := queueEntry{Seq: t.request.Ask.Seq, Agent: t.request.agent(), Begun: true, Spawned: true, Process: process}
	err := t.store.Update(func(tx *store.Tx) error {
		queue.Put(tx, entry.key(), entry)
		return nil
	})
	if err != nil {
		t.daemonLog.Warn("cannot save a turn's state", "why", err)
	}
}
