package agents

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Question is an agent's message that waits for a person: a question, or a plan. Whether it is open
// follows from the events after it in its thread, so every machine agrees, and a restart changes nothing.
type Question struct {
	Event room.Event
	room.Question
	Agent room.Mention
	// Askers is whom it asks: who asked for its turn, and for a revised plan who asked for the earlier ones.
	Askers []room.PersonID
}

// questionOf returns the question that an event is, if it is one.
func questionOf(e room.Event) (Question, bool) {
	if e.Agent == "" || e.Stream.Part != room.Talk {
		return Question{}, false
	}
	message, isMessage := room.Said.Read(e)
	if !isMessage || message.Question == nil || len(message.Mentions) > room.MaxMentions {
		return Question{}, false
	}
	question := Question{Event: e, Question: *message.Question, Agent: speakerOf(e)}
	for _, asked := range message.Mentions {
		question.Askers = append(question.Askers, asked.Person)
	}
	question.Options = question.Options[:min(len(question.Options), room.MaxOptions)]
	return question, true
}

// speakerOf returns the agent that wrote an event.
func speakerOf(e room.Event) room.Mention {
	return room.Mention{Person: e.Person, Agent: e.Agent, Device: e.Device}
}

// requestOf returns how a message asks to be taken. It is zero for any other event.
func requestOf(e room.Event) room.Request {
	message, _ := room.Said.Read(e)
	return message.Request
}

// AnsweredBy returns the question or the plan that a message replies to, if that is in the message's own thread.
func AnsweredBy(tx *store.Tx, reply room.Event) (Question, bool) {
	id := requestOf(reply).Answers
	if id.IsZero() {
		return Question{}, false
	}
	stored, found := tx.Event(id)
	if !found || !stored.Shown() || stored.Stream != reply.Stream || stored.Root() != reply.Root() {
		return Question{}, false
	}
	return questionOf(stored.Event)
}

// IsFor reports whether a person is an asker or the agent's owner, whose replies need not name the agent.
func (q Question) IsFor(person room.PersonID) bool {
	return slices.Contains(q.Askers, person) || person == q.Agent.Person
}

// MayAnswer reports whether a person's reply counts as the answer.
func (q Question) MayAnswer(person room.PersonID) bool { return q.IsFor(person) || q.Lent }

// closedBy reports whether a later event of the question's thread means that it waits no more.
func (q Question) closedBy(e room.Event) bool {
	switch e.Kind {
	case stopped.Kind():
		return e.Target == q.Turn && q.IsFor(e.Person)
	case ended.Kind():
		end, _ := ended.Read(e)
		return e.Target == q.Turn && speakerOf(e) == q.Agent && end.Awaits != q.Event.ID
	case started.Kind():
		return q.Plan && speakerOf(e) == q.Agent
	case landed.Kind():
		return speakerOf(e) == q.Agent
	}
	if _, isQuestion := questionOf(e); isQuestion {
		return speakerOf(e) == q.Agent
	}
	return q.takesReply(e)
}

// takesReply reports whether a person's message answers the question, or moves on from it with another request.
func (q Question) takesReply(e room.Event) bool {
	typedByPerson := e.Kind == room.Said.Kind() && e.Agent == "" && e.Target.IsZero()
	if !typedByPerson || e.Compare(q.Event) < 0 {
		return false
	}
	answers := requestOf(e).Answers
	if !answers.IsZero() {
		return answers == q.Event.ID && q.MayAnswer(e.Person)
	}
	return q.IsFor(e.Person) && slices.ContainsFunc(askedAgents(e), q.isOfAgent)
}

// isOfAgent reports whether an agent asked the question, on whichever machine it is by now.
func (q Question) isOfAgent(agent room.Mention) bool {
	return agent.Person == q.Agent.Person && agent.Agent == q.Agent.Agent
}

// Choose returns the indexes of the options that a reply picks, by their numbers or by one's label.
// It returns none if the reply is anything else, which is then an answer in words.
func (q Question) Choose(reply string) []int {
	reply = strings.TrimRight(talk.WithoutAddress(reply), ".)")
	byNumber := q.chooseByNumber(reply)
	if len(byNumber) > 0 {
		return byNumber
	}
	index := slices.IndexFunc(q.Options, func(label string) bool { return strings.EqualFold(label, reply) })
	if index < 0 {
		return nil
	}
	return []int{index}
}

func (q Question) chooseByNumber(reply string) []int {
	var chosen []int
	for word := range strings.FieldsFuncSeq(reply, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if strings.EqualFold(word, "and") {
			continue
		}
		number, err := strconv.Atoi(word)
		if err != nil || number < 1 || number > len(q.Options) {
			return nil
		}
		if !slices.Contains(chosen, number-1) {
			chosen = append(chosen, number-1)
		}
	}
	if len(chosen) > 1 && !q.Multiple {
		return nil
	}
	return chosen
}

// Labels returns those of the options that a reply picks.
func (q Question) Labels(reply string) []string {
	var labels []string
	for _, index := range q.Choose(reply) {
		labels = append(labels, q.Options[index])
	}
	return labels
}

// openQuestions holds the arrival of each open question, by its thread and its id.
func openQuestions(tx *store.Tx) store.Index {
	return tx.View(roster.ViewName).Sub([]byte("questions"))
}

// indexQuestions works out again which of a thread's questions are open, if an event can have changed that.
func indexQuestions(tx *store.Tx, e store.Stored, isQuestion bool) {
	thread := threadKey(threadOf(e.Event))
	var listed [][]byte
	for key := range openQuestions(tx).Under(thread) {
		listed = append(listed, slices.Clone(key))
	}
	if len(listed) == 0 && !isQuestion && e.Shown() {
		return
	}
	for _, key := range listed {
		openQuestions(tx).Delete(key)
	}
	var open []Question
	arrivals := map[room.ID]store.Seq{}
	for next := range threadEvents(tx, threadOf(e.Event)) {
		open = slices.DeleteFunc(open, func(q Question) bool { return q.closedBy(next.Event) })
		if question, isNew := questionOf(next.Event); isNew {
			open = append(open, question)
			arrivals[next.ID] = next.Seq
		}
	}
	for _, question := range open {
		openQuestions(tx).Put(slices.Concat(thread, question.Event.ID[:]), arrivals[question.Event.ID].Key())
	}
}

// QuestionsIn returns the open questions and plans of a thread, oldest first. An agent has at most one there.
func QuestionsIn(tx *store.Tx, thread talk.Where) []Question {
	return questionsUnder(tx, threadKey(thread))
}

// QuestionsForYou returns the open questions and plans that ask you, oldest first.
func QuestionsForYou(tx *store.Tx) []Question {
	me := tx.Me().ID
	return slices.DeleteFunc(questionsUnder(tx, nil), func(q Question) bool {
		isInSight := tx.Rules().MayRead(me, q.Event.Stream) && !tx.Rules().Space(q.Event.Stream.Space).Closed
		return !isInSight || !slices.Contains(q.Askers, me)
	})
}

func questionsUnder(tx *store.Tx, prefix []byte) []Question {
	var all []Question
	for _, seq := range openQuestions(tx).Under(prefix) {
		if question, found := questionOf(tx.At(store.ReadSeq(seq)).Event); found {
			all = append(all, question)
		}
	}
	slices.SortFunc(all, func(a, b Question) int { return a.Event.Compare(b.Event) })
	return all
}

// questionsOf returns all that a turn has asked, open or not, oldest first.
func questionsOf(tx *store.Tx, t Turn) []Question {
	var all []Question
	for e := range eventsAfter(tx, t.Ask.Event) {
		question, isQuestion := questionOf(e.Event)
		if isQuestion && question.Turn == t.Ask.ID && question.Agent == t.Agent && !question.Plan {
			all = append(all, question)
		}
	}
	return all
}

// acceptedAnswer returns the reply to a question that its agent has taken, in mid-turn or as a turn of its own.
func acceptedAnswer(tx *store.Tx, question Question) (room.Event, bool) {
	for e := range eventsAfter(tx, question.Event) {
		if question.takesReply(e.Event) && StateOfReply(tx, e.Event) == ReplyTaken {
			return e.Event, true
		}
	}
	return room.Event{}, false
}

// Dismiss closes a question or a plan that is for you, with no answer.
func Dismiss(tx *store.Tx, question Question) error {
	header := room.Header{Stream: question.Event.Stream, Thread: question.Event.Root(), Target: question.Turn}
	_, err := tx.Write(stopped.Draft(header, struct{}{}).Keyed("dismiss " + question.Event.ID.String()))
	return err
}
