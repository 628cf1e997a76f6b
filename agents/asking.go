package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// questionTime is how long an agent's process waits for an answer. A later one resumes its conversation in a new turn.
	questionTime = time.Hour
	// maxQuestion is the most bytes of a question's text. maxLabel and maxDescription are the most columns of an option.
	maxQuestion    = 8 << 10
	maxLabel       = 120
	maxDescription = 400
)

// Why a turn ends while its question is open.
var (
	errUnanswered = stopReason("Paused until its question is answered. Its work so far is kept.")
	errMovedOn    = stopReason("Stopped waiting for an answer, to take the next request.")
)

// askingState is where a turn stands with its questions. The dialogue's lock guards it.
type askingState struct {
	// posted counts the turn's questions, and posting says that one is being written.
	posted  int
	posting bool
	// open is the question that waits, and answer takes its reply.
	open   *Question
	answer chan reply
	// answeredBy has who answered each question.
	answeredBy map[room.ID]room.PersonID
	wait       approval.Wait
}

// questionFit is how a reply bears on a turn's questions.
type questionFit int

const (
	apartFromQuestion questionFit = iota
	answersQuestion
	// replacesQuestion is a request for a turn of its own, from someone who could have answered.
	replacesQuestion
	// waitsForQuestion is a reply whose fit is not known until a question is posted, or another's answer is saved.
	waitsForQuestion
)

func (s *askingState) fit(r reply) questionFit {
	first, isAnswered := s.answeredBy[r.request.Answers]
	switch {
	case s.posting || isAnswered && first != r.Ask.Person:
		return waitsForQuestion
	case s.open == nil || !s.open.takesReply(r.Ask.Event):
		return apartFromQuestion
	case r.mayJoin:
		return answersQuestion
	}
	return replacesQuestion
}

func (s *askingState) answerWith(r reply) {
	if s.answeredBy == nil {
		s.answeredBy = map[room.ID]room.PersonID{}
	}
	s.answeredBy[s.open.Event.ID] = r.Ask.Person
	s.open = nil
	s.answer <- r
}

// wait returns what the turn's questions hold it up for.
func (d *dialogue) wait() approval.Wait {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.asking.wait
}

// Ask implements driver.Dialogue. It posts one question at a time, so that a number always means one option.
func (d *dialogue) Ask(ctx context.Context, questions []driver.Question) ([]driver.Answer, error) {
	select {
	case d.oneAtATime <- struct{}{}:
		defer func() { <-d.oneAtATime }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer d.update(func() {
		d.asking.open = nil
		d.asking.wait = approval.NotWaiting
	})
	d.postRemarks()

	var answers []driver.Answer
	for i, question := range questions {
		posted, err := d.post(questionMessage(d.masked(question), i+1, len(questions)))
		if err != nil {
			return nil, err
		}
		given, err := d.awaitAnswer(ctx)
		if err != nil {
			return nil, err
		}
		// The last answer stays in the queue until the turn has a slot again, so that a restart meanwhile resumes by it.
		if i == len(questions)-1 {
			if err := d.resume(ctx); err != nil {
				return nil, err
			}
		}
		answer, err := d.takeAnswer(question, posted, given)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// post writes a question in the thread, and has the turn wait for its answer.
func (d *dialogue) post(message room.Message) (Question, error) {
	var run *dialogueRun
	var number int
	d.update(func() {
		run = d.run
		d.asking.posted++
		number = d.asking.posted
		d.asking.posting = true
	})
	defer d.update(func() { d.asking.posting = false })
	if run == nil {
		return Question{}, errors.New("nobody can answer in this turn")
	}
	message.Question.Lent = run.openToTeam
	event, err := d.poster.postQuestion(message, number)
	if err != nil {
		return Question{}, err
	}
	question, _ := questionOf(event)
	d.update(func() {
		d.asking.open = &question
		d.asking.answer = make(chan reply, 1)
		d.asking.wait = approval.WaitingForOwner
	})
	return question, nil
}

func (d *dialogue) awaitAnswer(ctx context.Context) (reply, error) {
	select {
	case given := <-d.asking.answer:
		return given, nil
	case <-time.After(questionTime):
		d.stop(errUnanswered)
		<-ctx.Done()
	case <-ctx.Done():
	}
	return reply{}, context.Cause(ctx)
}

// resume waits for a slot, as the turn gave up its own while it waited.
func (d *dialogue) resume(ctx context.Context) error {
	d.update(func() { d.asking.wait = approval.WaitingForSlot })
	return d.awaitSlot(ctx, sync.OnceFunc(func() {
		d.update(func() { d.asking.wait = approval.NotWaiting })
	}))
}

// takeAnswer saves that the agent has a reply, and returns that as the answer to its question.
func (d *dialogue) takeAnswer(asked driver.Question, posted Question, given reply) (driver.Answer, error) {
	message, err := store.Read(d.store, func(tx *store.Tx) talk.Message {
		message, _ := talk.Get(tx, given.Ask.ID)
		return message
	})
	if err != nil {
		return driver.Answer{}, err
	}
	if err := d.saveTaken(given); err != nil {
		return driver.Answer{}, err
	}
	if slices.ContainsFunc(message.Files, func(file room.File) bool { return file.Width > 0 }) {
		d.sendPictures(given)
	}

	var answer driver.Answer
	// A number that was written before its writer had seen the question picks nothing.
	if given.request.Answers == posted.Event.ID {
		for _, index := range posted.Choose(message.Text) {
			answer.Chosen = append(answer.Chosen, asked.Options[index].Label)
		}
	}
	if len(answer.Chosen) == 0 {
		answer.Words = strings.TrimSpace(talk.WithoutAddress(message.Text) + attachments(message))
	}
	return answer, nil
}

// sendPictures gives the agent an answer's pictures, for which the answer itself has no place.
func (d *dialogue) sendPictures(given reply) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.run != nil && d.run.listening {
		d.run.send(outgoingReply{message: given.Ask.Event, picturesOnly: true})
	}
}

// masked returns a question with no secrets, so that none is left half masked by a cut.
func (d *dialogue) masked(question driver.Question) driver.Question {
	mask := d.poster.masker.mask
	question.Text = mask(question.Text)
	question.Options = slices.Clone(question.Options)
	for i, option := range question.Options {
		question.Options[i] = driver.Option{Label: mask(option.Label), Description: mask(option.Description)}
	}
	return question
}

// questionMessage words one of some questions, which are numbered from 1.
func questionMessage(question driver.Question, number, of int) room.Message {
	posted := &room.Question{Multiple: question.Multiple}
	words := text.Head(strings.TrimSpace(question.Text), maxQuestion)
	if of > 1 {
		words += fmt.Sprintf(" (%d of %d)", number, of)
	}
	words += "\n"
	for i, option := range question.Options[:min(len(question.Options), room.MaxOptions)] {
		label := text.Clip(option.Label, maxLabel)
		description := text.Clip(option.Description, maxDescription)
		posted.Options = append(posted.Options, label)
		posted.Descriptions = append(posted.Descriptions, description)
		words += optionLine(i, label) + text.When(description != "", ": "+description)
	}
	switch {
	case len(posted.Options) == 0:
	case posted.Multiple:
		words += "\n\nReply with one or more numbers, or in words."
	default:
		words += "\n\nReply with a number, or in words."
	}
	return room.Message{Text: strings.TrimSpace(words), Question: posted}
}

// optionLine begins the line of the option with an index in a question's message.
func optionLine(index int, label string) string { return fmt.Sprintf("\n%d. %s", index+1, label) }

// WithoutOptions returns the text of the question's message up to its list of options.
func (q Question) WithoutOptions(words string) string {
	if len(q.Options) == 0 {
		return words
	}
	list := strings.LastIndex(words, optionLine(0, q.Options[0]))
	if list < 0 {
		return words
	}
	return strings.TrimSpace(words[:list])
}

// unanswered returns the id of a turn's last question, unless its agent has taken an answer to that.
func unanswered(tx *store.Tx, t Turn) room.ID {
	questions := questionsOf(tx, t)
	if len(questions) == 0 {
		return room.ID{}
	}
	newest := questions[len(questions)-1]
	if _, isAnswered := acceptedAnswer(tx, newest); isAnswered {
		return room.ID{}
	}
	return newest.Event.ID
}
