package codex

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
func (c *conversation) answerQuestions(ctx context.Context, r request) *decision {
	if !asksQuestions(c.Turn) {
		return sameAnswer(r, nobodyAnswers)
	}
	var questions []driver.Question
	for _, asked := range r.Questions {
		if asked.IsSecret {
			return sameAnswer(r, noSecrets)
		}
		questions = append(questions, driver.Question{Text: asked.Question, Options: asked.Options})
	}
	given, err := c.host.Ask(ctx, questions)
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

// openQuestions is those of request_user_input_async that wait for their answers while the agent goes on.
type openQuestions struct {
	// withdraw ends each wait, by the id of its item.
	withdraw map[string]context.CancelFunc
	// ended gives the answer of each wait as it ends. One that got none has no text.
	ended chan message
}

// askMeanwhile posts the questions of a message, one wait for each, so that an answer goes in as soon as it is given.
func (c *conversation) askMeanwhile(ctx context.Context, asking item) {
	for i, asked := range asking.Questions {
		question := driver.Question{Text: asked.Title}
		for _, label := range asked.Options {
			question.Options = append(question.Options, driver.Option{Label: label})
		}
		answer := message{Reply: driver.Reply{ID: fmt.Sprintf("%s/%d", asking.ID, i)}, isAnswer: true}
		waiting, withdraw := context.WithCancel(ctx)
		c.open.withdraw[answer.ID] = withdraw
		c.goroutines.Go(func() {
			defer withdraw()
			given, err := c.host.Ask(waiting, []driver.Question{question})
			if err == nil {
				answer.Text = fmt.Sprintf("The answer to your question %q: %s", question.Text, strings.Join(wordsOf(given[0]), ", "))
			}
			select {
			case c.open.ended <- answer:
			case <-ctx.Done():
			}
		})
	}
}

func (c *conversation) questionEnded(answer message) {
	delete(c.open.withdraw, answer.ID)
	if answer.Text != "" {
		c.inbox.messages = append(c.inbox.messages, answer)
	}
}

// withdrawAll ends the waits once the agent is done. The questions stay in the thread, where an answer starts the next turn.
func (q openQuestions) withdrawAll() {
	for _, withdraw := range q.withdraw {
		withdraw()
	}
}
