package endpoint

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"teamroom/agents/driver"
)

const (
	// maxRounds is how often a model may call tools in one turn.
	maxRounds = 100
	// maxContinuations is how often one text that the model's limit cut off is asked to go on.
	maxContinuations = 3
)

// What the model is told when it has not finished.
const (
	continueAnswer = "Your answer was cut off at the limit of tokens. Go on from exactly where it stopped, and repeat nothing."
	giveAnswer     = "Your reply was empty. Give your answer to the request now."
	noMoreTools    = "\n(That was the last tool call of this turn. Now say what is done, and what is left.)"
)

// converse answers the request, and then each reply that came too late for the answer before it. A plan ends the turn.
func (r *run) converse(ctx context.Context) error {
	for {
		if err := r.answer(ctx); err != nil || r.Plan {
			return err
		}
		replies := r.waitingReplies(ctx)
		if len(replies) == 0 {
			return nil
		}
		r.host.PostSaid()
		r.take(replies)
	}
}

// tell gives the host the words of a reply. In plan mode the last are the plan.
func (r *run) tell(got reply, words string) {
	isLast := got.finish == finished && len(got.Calls) == 0
	if r.Plan && r.Attended && isLast && strings.TrimSpace(words) != "" {
		r.host.Planned(words)
		return
	}
	r.host.Said(words)
}

// answer has the model call tools until it has answered the request, or cannot.
func (r *run) answer(ctx context.Context) error {
	rounds := 0
	spokeLastRound, nudged := false, false
	for {
		got, words, err := r.speak(ctx)
		r.tell(got, words)
		spoke := strings.TrimSpace(words) != ""
		switch {
		case err != nil:
			return err
		case got.finish == filtered:
			return driver.Failure("the endpoint's filter withheld the answer")
		case rounds == maxRounds:
			got.Calls, got.Output = nil, nil
			r.keep(got)
			return r.unfinished(spoke, fmt.Sprintf("the model reached the limit of %d rounds of tool calls", maxRounds))
		case len(got.Calls) > 0:
			rounds++
			spokeLastRound = spoke
			r.callTools(ctx, got)
			if rounds == maxRounds {
				r.history.Messages[len(r.history.Messages)-1].Content += noMoreTools
			} else {
				r.take(r.waitingReplies(ctx))
			}
			continue
		}
		r.keep(got)
		switch {
		case got.finish == cutOff:
			return r.unfinished(spoke, "the model reached its limit of tokens")
		case spoke || spokeLastRound:
			return nil
		case nudged:
			return driver.Failure("the model's answer was empty")
		}
		nudged = true
		r.nudge(giveAnswer)
	}
}

// speak gets the model's next reply and its words. A text that is cut off is
// continued, and its pieces are joined. With an error it returns the words that came.
func (r *run) speak(ctx context.Context) (got reply, words string, err error) {
	for continuations := 0; ; continuations++ {
		r.host.Step(driver.Thinking)
		got, err = r.next(ctx)
		more := got.words()
		words += more
		if err != nil || got.finish != cutOff || len(got.Calls) > 0 || more == "" || continuations == maxContinuations {
			return got, words, err
		}
		r.keep(got)
		r.nudge(continueAnswer)
	}
}

// unfinished says why the model did not finish: under its last words, or as the failure if it has none.
func (r *run) unfinished(spoke bool, why string) error {
	if !spoke {
		return driver.Failure(why)
	}
	r.host.Note("The answer is unfinished, as " + why + ".")
	return nil
}

// keep adds a reply to the conversation.
func (r *run) keep(got reply) {
	// Servers refuse a history with an empty message.
	if strings.TrimSpace(got.Content) == "" && len(got.Calls) == 0 {
		got.message = message{Role: "assistant", Content: "(No answer.)"}
	}
	r.history.Messages = append(r.history.Messages, got.message)
}

func (r *run) nudge(words string) {
	r.history.Messages = append(r.history.Messages, message{Role: "user", Content: words, Nudge: true})
}

// callTools makes a reply's calls, and adds the reply and their results to the conversation.
func (r *run) callTools(ctx context.Context, got reply) {
	var results []message
	for i, call := range got.Calls {
		results = append(results, message{Role: "tool", Answers: call.ID, Content: hide(r.call(ctx, call), r.keys...)})
		// A server refuses a history with arguments that are no JSON.
		if !json.Valid([]byte(call.Function.Arguments)) {
			got.Calls[i].Function.Arguments = "{}"
			got.Output = nil
		}
	}
	r.keep(got)
	r.history.Messages = append(r.history.Messages, results...)
}
