package agents

import (
	"context"
	"errors"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
	"teamroom/internal/base/worker"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxModelName is how many columns of a model's name an Ending has.
const maxModelName = 80

const errNoAnswer driver.Failure = "the agent ended its turn with no answer and no change"

// report commits what the turn left, and posts its answer or why it has none. ctx ends only with the daemon.
func (t *turn) report(ctx context.Context, answer string, cause error) {
	end := Ending{
		Outcome: Answered, Model: text.Clip(t.meter.model, maxModelName), Why: t.masker.mask(t.meter.why),
		Tokens: t.meter.tokens, Cost: t.meter.dollars, Check: t.check, Refused: t.answersRefused,
		Declined: errors.Is(cause, errGoalDeclined), Effort: t.request.chosen.Effort,
	}
	subject, withoutSubject := cutSubject(answer)
	work := t.finishWorkspace(ctx, cause, t.commitSubject(subject))
	if work.Revision != nil {
		answer = withoutSubject
	}
	end.Files = work.Changed
	end.Branch = work.Branch
	said := strings.TrimSpace(answer)
	if cause == nil && said == "" {
		interim := t.transcript.snapshot().interim
		switch {
		case len(interim) > 0:
			said = "The turn has ended."
			end.LastWords = interim[len(interim)-1]
		case work.Branch != workspace.Branch{}:
			said = "The agent changed these files, and wrote no answer."
		default:
			cause = errNoAnswer
		}
	}
	if cause != nil {
		end.Awaits, cause = t.leaveQuestionOpen(cause)
		t.log.printf("It ended: %v", cause)
		reason := reasonFor(t.noteLimit(cause, &end), t.request, t.store.Me().Handle, t.daemonLog)
		end.Outcome = reason.outcome
		said = reason.notice(t.request)
	}
	t.conclusion = t.conclude(end)
	t.workspace.MarkEnding()
	// An answer that cannot be saved now, as on a full disk, is kept until it can.
	worker.Retry(ctx, t.daemonLog, "saving a turn's end", func(context.Context) error {
		if err := t.store.Update(func(tx *store.Tx) error { return t.saveEnd(tx, said, work, end) }); err != nil {
			return err
		}
		t.daemonLog.Info("turn ended", "outcome", end.Outcome)
		return nil
	})
}

// leaveQuestionOpen returns the question that can still be answered after the turn has ended for a cause, if any, and the cause to report.
func (t *turn) leaveQuestionOpen(cause error) (question room.ID, reported error) {
	if !errors.Is(cause, errCutShort) && !errors.Is(cause, errUnanswered) {
		return room.ID{}, cause
	}
	question, err := store.Read(t.store, func(tx *store.Tx) room.ID { return unanswered(tx, t.request.Turn) })
	if err != nil || question.IsZero() {
		return room.ID{}, errCutShort
	}
	return question, errUnanswered
}

// finishWorkspace commits the turn's tree. The owner is asked nothing if ctx has ended, or if the turn has a cause to fail.
func (t *turn) finishWorkspace(ctx context.Context, cause error, subject string) workspace.Result {
	req := t.request
	end := workspace.TurnEnd{
		Spawned: func(tx *store.Tx) bool {
			entry, _ := queue.Get(tx, req.queueKey())
			return entry.Spawned
		},
		Subject:   subject,
		Body:      "Asked by " + t.store.Rules().Handle(req.asker) + " in teamroom.",
		AttachAll: req.isSpecialist,
		Secrets:   t.masker.known(),
	}
	if cause == nil {
		end.AskToRelease = func(dir string, held []string) bool { return t.permits.askToRelease(ctx, dir, held) }
	}
	return t.workspace.Finish(ctx, end)
}

// saveEnd takes the request out of the queue, and writes the turn's last messages, its end and any hand-off.
func (t *turn) saveEnd(tx *store.Tx, said string, work workspace.Result, end Ending) error {
	req := t.request
	queue.Delete(tx, req.queueKey())
	if req.isolated() {
		t.workspace.Forget(tx)
	}
	if req.paused(tx) {
		if err := t.poster.postPaused(tx, t.pausedReason(tx)); err != nil {
			return err
		}
		if end.Outcome == Answered && req.isolated() {
			end.Outcome = Failed
		}
	}
	end.Attended = req.attended()
	end.Planning = t.endsInPlanMode(tx)
	var err error
	if end.Outcome == Answered {
		said, err = t.actOnAnswer(tx, said)
		if err != nil {
			return err
		}
	}
	if err := t.poster.postRemarks(tx, t.transcript.snapshot().unposted); err != nil {
		return err
	}
	if said != "" {
		end.Said, err = t.postLast(tx, said, work, end)
		if err != nil {
			return err
		}
	}
	if end.givesPlan() {
		end.Awaits = end.Said
	} else if end.Outcome == Answered {
		// An agent may ask and go on working. Its question can still be answered afterwards.
		end.Awaits = unanswered(tx, req.Turn)
	}
	t.saveConclusion(tx, end.Said)
	if err := t.saveUsage(tx, end); err != nil {
		return err
	}
	if _, err := tx.Write(req.final(ended.Draft(req.Header(), end), "end")); err != nil {
		return err
	}
	if end.Outcome != Answered || req.isolated() || end.Planning {
		return nil
	}
	return offerHandOff(tx, t.roster, req, said, end.Said)
}

func (t *turn) pausedReason(tx *store.Tx) endReason {
	name := roster.NameOf(tx.Rules(), t.request.Agent)
	if !t.begun {
		return refusal(name + " is paused, and did not take this.").withRetry(askAgain + " once it is resumed.")
	}
	return refusal(name + " is paused, so its answer is held back.").withRetry(askAgain + " once it is resumed; its work is kept.")
}

// actOnAnswer gives the answer to the turn's job, and moves a request that needs a project. It returns what is to be said.
func (t *turn) actOnAnswer(tx *store.Tx, answer string) (string, error) {
	req := t.request
	if req.job.Take != nil {
		var err error
		answer, err = req.job.Take(tx, req.Turn, answer)
		if err != nil {
			return "", err
		}
	}
	answer, err := t.postFindings(tx, answer)
	if err != nil {
		return "", err
	}
	if !strings.Contains(answer, toProject) || !t.hooks.canMove(tx, req) {
		return answer, nil
	}
	origin, _ := talk.Get(tx, req.Origin())
	return t.hooks.Move(tx, origin), nil
}

// postLast posts the turn's last message, with all notes under it, and gives it to a specialist's log.
func (t *turn) postLast(tx *store.Tx, said string, work workspace.Result, end Ending) (room.ID, error) {
	req := t.request
	var footer string
	for _, note := range t.transcript.snapshot().notes {
		footer += "\n\n" + note
	}
	footer += t.workspace.Notes.String() + work.Summary
	message := room.Message{Text: said, Notice: end.Outcome != Answered, Files: work.Files, Revision: work.Revision, Mentions: req.audience()}
	if end.givesPlan() {
		message.Mentions = planAudience(tx, req)
		message.Question = &room.Question{Turn: req.Ask.ID, Plan: true, Lent: !req.askedByOwner}
	}
	posted, err := t.poster.postLast(tx, t.conclusion.addTo(message), footer, t.progress.snapshot().ran)
	if err != nil {
		return room.ID{}, err
	}
	// A specialist's log has nothing that its conversation has not.
	if req.profile.Log != nil && !req.paused(tx) {
		logged := req.Turn
		logged.Said = posted
		asker := tx.Rules().Handle(req.asker) + " in " + tx.Rules().Label(req.space(), tx.Me().ID)
		req.profile.Log(tx, logged, asker, said+work.Summary)
	}
	return posted, nil
}
