package agents

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/roster"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// An agent's work in a thread stays in plan mode from a request for a plan until that is approved. Each answer
// meanwhile is a plan, and ends its turn. So nothing runs while people discuss it, and a restart loses nothing.

// errPlanning is what an agent is told of an edit in plan mode.
var errPlanning = errors.New("nothing may be edited until your plan is approved; give the plan as your answer")

// planBriefing ends the prompt of a turn that starts in plan mode, and approvedBriefing that of the turn which does the work.
const (
	planBriefing = "\n\nYou are in plan mode. Change no file. " +
		"Look at what you need, and then give your whole plan, for the team to approve."
	approvedBriefing = "\n\nYour plan is approved, and plan mode has ended. Carry it out now."
)

// startsInPlanMode reports whether a turn asks for a plan, or follows one that has not been approved.
func startsInPlanMode(tx *store.Tx, t Turn) bool {
	origin, _ := tx.Event(t.Origin())
	request := requestOf(origin.Event)
	if request.Plan {
		return true
	}
	previous, found := previousTurn(tx, t)
	return found && previous.Planning && !request.Approves
}

// enterPlanMode puts the turn in plan mode if it is to start there.
func (t *turn) enterPlanMode() error {
	plans, err := store.Read(t.store, func(tx *store.Tx) bool { return startsInPlanMode(tx, t.request.Turn) })
	switch {
	case err != nil || !plans:
		return err
	case t.request.attended():
		t.dialogue.Planning()
	case t.request.Task.Job == "":
		return refusal("Not taken, as this agent cannot make a plan first. Ask without one.")
	}
	return nil
}

// endsInPlanMode reports whether the thread's next turn is to plan too. So it is after one that failed before it could plan.
func (t *turn) endsInPlanMode(tx *store.Tx) bool {
	if !t.request.attended() {
		return false
	}
	if !t.begun && requestOf(t.request.Ask.Event).Approves {
		return true
	}
	return t.dialogue.isPlanning() || startsInPlanMode(tx, t.request.Turn)
}

// givesPlan reports whether the turn's answer is a plan.
func (e Ending) givesPlan() bool { return e.Planning && e.Outcome == Answered }

// planAudience returns whom a turn's plan is for: its asker, and those of the plan that it revises.
func planAudience(tx *store.Tx, req *request) []room.Mention {
	audience := []room.Mention{{Person: req.asker}}
	revised, _ := AnsweredBy(tx, req.Ask.Event)
	for _, person := range revised.Askers {
		if person != req.asker && revised.Agent == req.Agent {
			audience = append(audience, room.Mention{Person: person})
		}
	}
	return audience
}

// previousTurn returns the turn of the same agent that ended last in a turn's thread, of those that share its conversation.
func previousTurn(tx *store.Tx, t Turn) (previous Turn, found bool) {
	for _, other := range Turns(tx, t.Ask.Event) {
		sameAgent := other.Agent.Person == t.Agent.Person && other.Agent.Agent == t.Agent.Agent
		sameConversation := other.Task.Job == "" || other.Attended
		if sameAgent && sameConversation && other.Ask.ID != t.Ask.ID && other.Ended > previous.Ended {
			previous = other
			found = true
		}
	}
	return previous, found
}

// ErrNoPlan says that a thread has nothing for OpenPlan to return.
var ErrNoPlan = errors.New("no plan is waiting in that thread; ask for one with --plan, or /plan")

// OpenPlan returns the plan that waits in a message's thread and that you may approve: the message itself, or else the only one.
func OpenPlan(tx *store.Tx, message room.Event) (Question, error) {
	plans := slices.DeleteFunc(QuestionsIn(tx, threadOf(message)), func(q Question) bool { return !q.Plan })
	if named, isQuestion := questionOf(message); isQuestion && named.Plan {
		plans = slices.DeleteFunc(plans, func(q Question) bool { return q.Event.ID != message.ID })
		if len(plans) == 0 {
			return Question{}, errors.New("that plan has already been approved, revised or dismissed")
		}
	}
	switch {
	case len(plans) == 0:
		return Question{}, ErrNoPlan
	case len(plans) > 1:
		return Question{}, errors.New("several plans are waiting in that thread; give the id of the one to approve")
	case !plans[0].IsFor(tx.Me().ID):
		people := slices.Compact(tx.Rules().Handles(append(plans[0].Askers, plans[0].Agent.Person)))
		return Question{}, fmt.Errorf("only %s may approve that plan", strings.Join(people, " or "))
	}
	return plans[0], nil
}

// Approval returns your message that lets a plan go ahead.
func (q Question) Approval(tx *store.Tx) room.Message {
	words := "Plan approved. Go ahead."
	if q.Agent.Agent != Speaker {
		words = "@" + roster.NameOf(tx.Rules(), q.Agent) + " " + words
	}
	return room.Message{Text: words, Request: room.Request{Answers: q.Event.ID, Approves: true}}
}

var approvalWord = lazyregexp.New(`(?i)^approved?[.!]?$`)

// ReadApproval has a reply that is about to be written approve the plan that it answers, if it says only "approve".
func ReadApproval(tx *store.Tx, message *room.Message) {
	answered, _ := tx.Event(message.Request.Answers)
	plan, isQuestion := questionOf(answered.Event)
	if !isQuestion || !plan.Plan || !approvalWord.MatchString(talk.WithoutAddress(message.Text)) {
		return
	}
	if open, err := OpenPlan(tx, plan.Event); err == nil {
		message.Request.Steers = false
		message.Request.Answers = open.Event.ID
		message.Request.Approves = true
	}
}

// PostPlan has this machine post the plan that a task made for a message, for that message's writer to approve, once for a key.
// Replies to it wake no agent, so the caller reads them.
func PostPlan(tx *store.Tx, message room.Event, task room.ID, key, words string) (room.ID, error) {
	plan := room.Message{
		Text: text.Head(words, room.MaxText), Mentions: []room.Mention{{Person: message.Person}},
		Question: &room.Question{Turn: task, Plan: true},
	}
	draft := room.Said.Draft(room.Header{Stream: message.Stream, Thread: message.Root(), Agent: Speaker}, plan).Keyed(key)
	draft.Insist = true
	posted, err := tx.Write(draft)
	return posted.ID, err
}

// whyNotApproved says why a request that approves a plan does not count, or "" if it does.
func whyNotApproved(tx *store.Tx, t Turn) string {
	plan, found := AnsweredBy(tx, t.Ask.Event)
	if !found || !plan.Plan || plan.Agent != t.Agent || !plan.IsFor(t.Ask.Person) {
		return "That approval does not count, as it is of no plan that its writer may approve."
	}
	for e := range eventsAfter(tx, plan.Event) {
		if e.Kind != started.Kind() || speakerOf(e.Event) != t.Agent || e.Target == t.Ask.ID {
			continue
		}
		first, _ := tx.Event(e.Target)
		if requestOf(first.Event).Approves {
			return tx.Rules().Handle(first.Person) + " had already approved that plan."
		}
		if first.Kind == room.Said.Kind() {
			return "That approval does not count, as a revision of the plan was asked for first. Approve the new plan."
		}
	}
	return ""
}
