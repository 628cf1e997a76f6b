package agents

import (
	"slices"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
)

// A reply is a request in the queue like any other. While its agent has a turn running in its thread, the scheduler
// offers it to that turn. It leaves the queue in the transaction that records that the agent has taken it, or else
// that starts its own turn. So it is delivered once, whenever it comes.

// reply is a request as a running turn is offered it.
type reply struct {
	Turn
	request room.Request
	// fromOwner says that the agent's owner typed it.
	fromOwner bool
	// mayJoin says that it asks for nothing that needs a turn of its own, and that its writer may have a turn now.
	mayJoin bool
}

// asReply returns a request of the queue as a reply.
func asReply(tx *store.Tx, t Turn) reply {
	request := requestOf(t.Ask.Event)
	fromOwner := t.Ask.Person == tx.Me().ID && t.Ask.Target.IsZero()
	isLate := tx.Now().Sub(t.Ask.Said()) >= lateAfter
	isPaused := tx.Rules().Restraint(tx.Me().ID, t.Agent.Agent).Paused()
	inBudget := fromOwner || Budget(tx) > 0 || !request.Answers.IsZero()
	return reply{
		Turn: t, request: request, fromOwner: fromOwner,
		mayJoin: request.Steers && !request.NeedsOwnTurn() && t.Ask.Target.IsZero() && !isLate && !isPaused && inBudget,
	}
}

// whyTooLate says why a reply to a question or a plan does not count, or "" if it does or is none.
func whyTooLate(tx *store.Tx, r reply) string {
	if r.request.Approves {
		return whyNotApproved(tx, r.Turn)
	}
	question, found := AnsweredBy(tx, r.Ask.Event)
	if !found || question.Plan {
		return ""
	}
	first, found := acceptedAnswer(tx, question)
	if !found || first.Person == r.Ask.Person {
		return ""
	}
	return tx.Rules().Handle(first.Person) + " answered first, so " + tx.Rules().Handle(r.Ask.Person) + "'s answer was not used."
}

// isOpenToTeam reports whether a teammate could have started a run like this one, and so may write to it.
// The owner's request is one only if it is confined, paid for and given a model just as a teammate's is.
func (t *turn) isOpenToTeam(run driver.Turn) bool {
	if !t.request.askedByOwner {
		return true
	}
	if run.Kind != driver.Lent || run.Model != "" || run.Effort != "" {
		return false
	}
	lentKey := t.machine.Lender.LentKey
	if lentKey == nil {
		return true
	}
	key, err := lentKey(t.request.engine())
	return err == nil && key == ""
}

// steer offers a request to the turn that runs in its thread. It reports whether that turn has it by now.
func (s *scheduler) steer(p pending, running []*turn) bool {
	index := slices.IndexFunc(running, func(t *turn) bool {
		return !t.request.isolated() && t.request.agent() == p.entry.Agent && t.request.thread() == threadOf(p.Ask.Event)
	})
	if index < 0 {
		return false
	}
	dialogue := running[index].dialogue
	if dialogue.has(p.Ask.ID) {
		return true
	}
	isNew := !p.entry.Begun && !p.Started && p.Outcome == "" && p.Task.Job == ""
	isSettled := s.live.CaughtUp(p.Ask.Stream) && (!p.beforeRestore || s.live.Met())
	if !isNew || !isSettled || p.halt != nil || p.tooLate != "" {
		return false
	}
	return dialogue.offer(p.reply)
}

// dismiss ends a reply that gets no turn, and tells its writer why if there is more to say than that it was stopped.
func (s *scheduler) dismiss(p pending) error {
	return s.store.Update(func(tx *store.Tx) error {
		if p.tooLate != "" {
			notice := room.Message{Text: p.tooLate, Mentions: []room.Mention{{Person: p.Ask.Person}}}
			if _, err := Notice(tx, p.Ask.Event, "too late "+p.Ask.ID.String(), notice); err != nil {
				return err
			}
		}
		return endReply(tx, p.Turn, Stopped)
	})
}

// endReply takes a reply out of the queue, and writes that it has ended with no turn of its own.
func endReply(tx *store.Tx, t Turn, outcome Outcome) error {
	req := &request{Turn: t}
	queue.Delete(tx, req.queueKey())
	_, err := tx.Write(req.final(ended.Draft(req.Header(), Ending{Outcome: outcome, Reply: true}), "end"))
	return err
}
