package jobs

import (
	"context"
	"fmt"
	"sync"

	"teamroom/agents"
	"teamroom/agents/jobs"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
)

// wakeTask names the task that takes up a turn's conversation again when a command that it asked for has ended.
const wakeTask = "run.ended"

// maxNotified is how much of a command the owner's notification has.
const maxNotified = 60

// wakePrompt tells of a job only the turn that asked for it, and only if this machine wrote the task.
func wakePrompt(tx *store.Tx, turn agents.Turn) string {
	job, found := jobs.Get(tx, turn.Task.Why)
	if !found || job.Turn.Message != turn.Origin() || turn.Ask.Device != tx.Device() {
		return "There is nothing more to do."
	}
	return fmt.Sprintf("You have begun on that. %s\nThe end of its output, quoted: %q", job.Report(), job.Tail())
}

// jobEnded tells a job's agent, or the owner if it has none or that cannot be told. It may wait for a session until ctx ends.
func (d Deps) jobEnded(ctx context.Context, job jobs.Job) {
	var once sync.Once
	notifyOwner := func(why error) { once.Do(func() { d.notifyOwner(job, why) }) }
	whileWaiting := func(why error) {
		if why != nil {
			notifyOwner(fmt.Errorf("%w; it will be with your next prompt", why))
		}
	}

	var err error
	switch {
	case job.Turn.Agent != "":
		err = d.Store.Update(func(tx *store.Tx) error { return wakeTurn(tx, job) })
	case job.Session != "":
		const patient = true
		err = d.Sessions.Deliver(ctx, job.Session, job.Report(), patient, whileWaiting)
	default:
		notifyOwner(nil)
	}
	if err != nil && ctx.Err() == nil {
		notifyOwner(err)
	}
}

func wakeTurn(tx *store.Tx, job jobs.Job) error {
	message, _ := tx.Event(job.Turn.Message)
	agent := room.Mention{Person: tx.Me().ID, Agent: job.Turn.Agent, Device: tx.Device()}
	_, err := agents.Assign(tx, message.Event, agents.Task{To: agent, Job: wakeTask, Why: job.ID}, "woken "+job.ID)
	return err
}

// notifyOwner tells the owner of a job's end, and why its agent has not been told if it has one.
func (d Deps) notifyOwner(job jobs.Job, untold error) {
	words := fmt.Sprintf("%s %s. %s", text.Clip(job.Line(), maxNotified), job.Outcome(), job.Wake)
	if untold != nil {
		words += fmt.Sprintf(" Its agent has not been told: %v.", untold)
	}
	if err := personal.Remind(d.Store, words, "ended "+job.ID); err != nil {
		d.Log.Error("cannot tell that a command has ended", "why", err)
	}
}
