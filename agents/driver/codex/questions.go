package codex

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"teamroom/agents/driver"
)

// Codex has two tools for questions. request_user_input waits for its answers. request_user_input_async
// returns at once, and its model is told that an answer comes later as a message.

const (
	nobodyAnswers = "Nobody can answer in this turn. Go on with your best judgement, and say what you assumed."
	noSecrets     = "A secret cannot be asked for in a thread, which the whole team reads."
)

// asksQuestions reports whether a turn has the tools for questions.
func asksQuestions(t driver.Turn) bool {
	return t.Attended && (t.Kind == driver.Yours || t.Kind == driver.Lent)
}

// answerQuestions takes the questions of request_user_input.
func (a *approver) answerQuestions(ctx context.Context, r request) *decision {
	if !asksQuestions(a.turn) || len(r.Questions) == 0 {
		return sameAnswer(r, nobodyAnswers)
	}
	var questions []driver.Question
	for _, asked := range r.Questions {
		if asked.IsSecret {
			return sameAnswer(r, noSecrets)
		}
		questions = append(questions, driver.Question{Text: asked.Question, Options: asked.Options})
	}
	given, err := a.host.Ask(ctx, questions)
	if err != nil {
		return sameAnswer(r, nobodyAnswers)
	}
	reply := &decision{Answers: map[string]answers{}}
	for i, answer := range given {
		reply.Answers[r.Questions[i].ID] = answers{wordsOf(answer)}
	}
	return reply
}

func sameAnswer(r request, words string) *decision {
	reply := &decision{Answers: map[string]answers{}}
	for _, asked := range r.Questions {
		reply.Answers[asked.ID] = answers{[]string{words}}
	}
	return reply
}

func wordsOf(answer driver.Answer) []string {
	if answer.Words == "" {
		return answer.Chosen
	}
	return append(slices.Clone(answer.Chosen), answer.Words)
}

// openQuestions is those of request_user_input_async, which wait for their answers while the agent goes on.
// They are asked one at a time, so that each answer goes in as soon as it is given.
type openQuestions struct {
	host    driver.Host
	unasked []driver.Question
	asked   int
	// withdraw ends the wait that is under way. It is nil if there is none.
	withdraw context.CancelFunc
	// ended gives the answer of each wait as it ends. One that got none has no text.
	ended      chan message
	goroutines sync.WaitGroup
}

func (q *openQuestions) add(ctx context.Context, asking item) {
	for _, asked := range asking.Questions {
		question := driver.Question{Text: asked.Title}
		for _, label := range asked.Options {
			question.Options = append(question.Options, driver.Option{Label: label})
		}
		q.unasked = append(q.unasked, question)
	}
	q.askNext(ctx)
}

func (q *openQuestions) askNext(ctx context.Context) {
	if q.withdraw != nil || len(q.unasked) == 0 {
		return
	}
	question := q.unasked[0]
	q.unasked = q.unasked[1:]
	q.asked++
	answer := message{Reply: driver.Reply{ID: fmt.Sprint("answer ", q.asked)}, isAnswer: true}
	waiting, withdraw := context.WithCancel(ctx)
	q.withdraw = withdraw
	q.goroutines.Go(func() {
		defer withdraw()
		given, err := q.host.Ask(waiting, []driver.Question{question})
		if err == nil {
			answer.Text = fmt.Sprintf("The answer to your question %q: %s", question.Text, strings.Join(wordsOf(given[0]), ", "))
		}
		select {
		case q.ended <- answer:
		case <-ctx.Done():
		}
	})
}

// takeUnasked returns the questions that are left, each as a text with its options.
func (q *openQuestions) takeUnasked() []string {
	var all []string
	for _, question := range q.unasked {
		words := question.Text
		for _, option := range question.Options {
			words += "\n- " + option.Label
		}
		all = append(all, words)
	}
	q.unasked = nil
	return all
}

// withdrawQuestion ends the wait that is under way. Its answer counts if it came first.
func (c *conversation) withdrawQuestion(ctx context.Context) {
	c.open.withdraw()
	select {
	case answer := <-c.open.ended:
		c.questionEnded(ctx, answer)
	case <-ctx.Done():
	}
}

// questionEnded goes on to the next question after an answer. Without one, the rest are put in the agent's own answer.
func (c *conversation) questionEnded(ctx context.Context, answer message) {
	c.open.withdraw = nil
	if answer.Text != "" {
		c.inbox.messages = append(c.inbox.messages, answer)
		c.open.askNext(ctx)
		return
	}
	c.speech.answer = append(c.speech.answer, c.open.takeUnasked()...)
}
