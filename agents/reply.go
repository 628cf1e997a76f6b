package agents

import (
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file is the writer's side of a reply to an agent: whom it is for, what it is to do, and how it stands.
// The agent's machine decides whether it may, in steer.go.

// repliedTo returns the agent that your reply in a thread is for, if the reply names nobody.
func (a *Agents) repliedTo(tx *store.Tx, where talk.Where) (room.Mention, bool) {
	if where.Thread.IsZero() {
		return room.Mention{}, false
	}
	agent, found := a.awaitsYou(tx, where)
	if !found {
		agent, found = a.spokeToYou(tx, where)
	}
	if !found {
		return room.Mention{}, false
	}
	// The agent may have moved to another machine since.
	return roster.Find(tx, agent.Person, agent.Agent)
}

// awaitsYou returns the agent that waits for your answer in a thread, or is at work there for you or on your machine.
func (a *Agents) awaitsYou(tx *store.Tx, where talk.Where) (room.Mention, bool) {
	me := tx.Me().ID
	for _, question := range slices.Backward(QuestionsIn(tx, where)) {
		if question.IsFor(me) {
			return question.Agent, true
		}
	}
	for _, t := range slices.Backward(turnsIn(tx, where)) {
		isYours := t.askedBy(tx, me) || t.Agent.Person == me && t.Started
		if t.Outcome == "" && isYours && a.inConversation(t) {
			return t.Agent, true
		}
	}
	return room.Mention{}, false
}

// Steerable reports whether your reply in a thread, if it names nobody, is for an agent that is at work there.
func (a *Agents) Steerable(tx *store.Tx, thread talk.Where, agent room.Mention) bool {
	awaiting, found := a.awaitsYou(tx, thread)
	return found && awaiting.Person == agent.Person && awaiting.Agent == agent.Agent
}

// spokeToYou returns the agent whose answer to you is the last word in a thread, or whose notice that it was stopped or has failed is.
// After a review, that is the one whose work was reviewed.
func (a *Agents) spokeToYou(tx *store.Tx, where talk.Where) (room.Mention, bool) {
	lastWord, found := lastWordIn(tx, where)
	if !found {
		return room.Mention{}, false
	}
	me := tx.Me().ID
	reachedLastWord := false
	for _, t := range slices.Backward(turnsIn(tx, where)) {
		answeredYou := t.Outcome == Answered && t.askedBy(tx, me)
		mayResume := t.Outcome == Stopped && !t.StoppedBy.IsZero() && (t.askedBy(tx, me) || t.Agent.Person == me && t.StoppedBy == me)
		// Until a usage limit resets, a retry would only fail again. The asker is offered to go on then.
		mayRetry := t.Outcome == Failed && t.Started && t.askedBy(tx, me) && !tx.Now().Before(t.Resets())
		if !answeredYou && !mayResume && !mayRetry {
			continue
		}
		reachedLastWord = reachedLastWord || t.Said == lastWord.ID
		if reachedLastWord && a.inConversation(t) {
			return t.Agent, true
		}
	}
	return room.Mention{}, false
}

// lastWordIn returns a thread's newest message, other than review comments and the notices of a choice of model,
// of a move of the branch or of its pull request.
func lastWordIn(tx *store.Tx, where talk.Where) (talk.Message, bool) {
	const newest = 20
	page, _ := talk.Page(tx, where, nil, newest)
	for _, message := range slices.Backward(page) {
		isChoice := message.Request.Model != "" || message.Request.Effort != ""
		isMove := message.Agent == "" && message.Revision != nil
		isAside := message.Anchor != nil || message.Notice && (isChoice || isMove || message.Aside)
		if !isAside {
			return message, true
		}
	}
	return talk.Message{}, false
}

// inConversation reports whether a turn is part of its thread's conversation, as a step of a goal or a review is not.
func (a *Agents) inConversation(t Turn) bool { return a.jobs[t.Task.Job].Kind == driver.Yours }

// askedBy reports whether a person signed the turn's request, wrote the message that it is for,
// or was asked the question or the plan that it goes on from.
func (t Turn) askedBy(tx *store.Tx, person room.PersonID) bool {
	origin, _ := tx.Event(t.Origin())
	question, _ := AnsweredBy(tx, t.Ask.Event)
	return t.Ask.Person == person || origin.Person == person || slices.Contains(question.Askers, person)
}

// PrepareReply completes the Request of a message that is about to be written, once its names are resolved.
// Its Steers comes in as the writer's wish, and its Answers as the message that they pointed at, if any.
// With interrupt, the agent's running turn is stopped first.
func (a *Agents) PrepareReply(tx *store.Tx, where talk.Where, message *room.Message, interrupt bool) error {
	request := &message.Request
	if request.Approves {
		return nil
	}
	wish := *request
	request.Steers = false
	request.Answers = room.ID{}
	agents := slices.DeleteFunc(slices.Clone(message.Mentions), func(m room.Mention) bool { return m.Agent == "" })
	if len(agents) != 1 || message.Wakes != "" || where.Thread.IsZero() {
		return nil
	}
	agent := agents[0]
	unfinished := slices.DeleteFunc(turnsIn(tx, where), func(t Turn) bool {
		return t.Agent != agent || t.Outcome != "" || !a.inConversation(t)
	})
	request.Steers = wish.Steers && len(unfinished) > 0
	running := slices.DeleteFunc(unfinished, func(t Turn) bool { return !t.Started })
	if interrupt && len(running) > 0 {
		_, err := Cancel(tx, running...)
		return err
	}
	if !wish.Steers {
		return nil
	}
	var err error
	request.Answers, err = questionToAnswer(tx, where, agent, wish.Answers, message.Text)
	return err
}

// questionToAnswer returns the id of the agent's open question in a thread, if you may answer it. It refuses
// a choice that comes after the question has closed, as the agent would not know what a bare number means.
func questionToAnswer(tx *store.Tx, where talk.Where, agent room.Mention, pointedAt room.ID, words string) (room.ID, error) {
	var open room.ID
	for _, question := range QuestionsIn(tx, where) {
		if question.isOfAgent(agent) && question.MayAnswer(tx.Me().ID) {
			open = question.Event.ID
		}
	}
	pointed, _ := tx.Event(pointedAt)
	meant, found := questionOf(pointed.Event)
	if !found && open.IsZero() {
		meant, found = lastSaidIsQuestion(tx, where, agent)
	}
	if !found || meant.Event.ID == open || !meant.MayAnswer(tx.Me().ID) || len(meant.Choose(words)) == 0 {
		return open, nil
	}
	for e := range eventsAfter(tx, meant.Event) {
		if meant.takesReply(e.Event) {
			return room.ID{}, fmt.Errorf("%s has answered that question already; to change the answer, reply in the thread",
				tx.Rules().Handle(e.Person))
		}
	}
	return room.ID{}, errors.New("that question is no longer open; reply in the thread instead")
}

// lastSaidIsQuestion returns the newest of an agent's last few messages in a thread, other than notices, if that is a question.
func lastSaidIsQuestion(tx *store.Tx, where talk.Where, agent room.Mention) (Question, bool) {
	const newest = 10
	page, _ := talk.Page(tx, where, nil, newest)
	for _, message := range slices.Backward(page) {
		if speakerOf(message.Event) == agent && !message.Notice {
			return questionOf(message.Event)
		}
	}
	return Question{}, false
}

// CheckPlan says why a message that is about to be written cannot ask for a plan, if it asks for one.
func CheckPlan(tx *store.Tx, message room.Message) error {
	// Of a goal's machines only its keeper need know of plans, and the huddle sees to that.
	if !message.Request.Plan || message.Wakes == room.TeamGoal {
		return nil
	}
	asksAgent := false
	for _, named := range message.Mentions {
		if named.Agent == "" {
			continue
		}
		asksAgent = true
		if !roster.Plans(tx, named.Device) {
			return fmt.Errorf("%s cannot plan first, as its machine runs an older teamroom", roster.NameOf(tx.Rules(), named))
		}
	}
	if !asksAgent {
		return errors.New("name the agent that is to make the plan, such as @claude")
	}
	return nil
}

// ReplyState is how a reply to an agent stands.
type ReplyState string

// The states.
const (
	ReplyQueued ReplyState = "queued"
	// ReplyTaken is one that the agent has: in the turn that was running, or as the request of the next.
	ReplyTaken ReplyState = "taken"
	// ReplyDropped is one that was stopped or refused first.
	ReplyDropped ReplyState = "not delivered"
)

// StateOfReply returns how a message to one agent stands. It is empty for any other event.
func StateOfReply(tx *store.Tx, reply room.Event) ReplyState {
	state, _ := settlementOf(tx, reply)
	return state
}

// settlementOf is StateOfReply, with the time at which the reply was taken or dropped.
func settlementOf(tx *store.Tx, reply room.Event) (ReplyState, room.Clock) {
	agents := askedAgents(reply)
	if len(agents) != 1 {
		return "", 0
	}
	for e := range eventsAfter(tx, reply) {
		if e.Target != reply.ID || speakerOf(e.Event) != agents[0] {
			continue
		}
		end, isEnd := ended.Read(e.Event)
		if e.Kind == started.Kind() || isEnd && end.Outcome == Answered {
			return ReplyTaken, e.Clock
		}
		if isEnd {
			return ReplyDropped, e.Clock
		}
	}
	return ReplyQueued, 0
}
