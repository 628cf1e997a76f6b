package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file words what an agent is told of replies, questions and plans.

var errReplyGone = errors.New("it has been deleted, stopped or taken since it was offered")

// reply returns a message as its agent is given it in mid-turn.
func (p *prompter) reply(ctx context.Context, out outgoingReply) (driver.Reply, error) {
	var message talk.Message
	words := driver.Reply{ID: "pictures of " + out.message.ID.String(), Text: "These pictures came with the answer."}
	err := p.store.View(func(tx *store.Tx) error {
		message, _ = talk.Get(tx, out.message.ID)
		if out.picturesOnly {
			return nil
		}
		if !message.Shown() || StateOfReply(tx, out.message) != ReplyQueued {
			return errReplyGone
		}
		words.ID = message.ID.String()
		words.Text = fmt.Sprintf("A reply from %s, sent while you work:\n%s", tx.Rules().Handle(message.Person), requestText(tx, message))
		return nil
	})
	if err != nil {
		return driver.Reply{}, err
	}
	words.Pictures = p.pictures(ctx, message)
	return words, nil
}

// requestText returns a message's text, with the names of its files and what it answers.
func requestText(tx *store.Tx, message talk.Message) string {
	words := message.Text + attachments(message)
	question, isAnswer := AnsweredBy(tx, message.Event)
	if !isAnswer || question.Plan {
		return words
	}
	asked, _ := talk.Get(tx, question.Event.ID)
	words += fmt.Sprintf("\nThat answers your question, quoted: %q", asked.Text)
	if labels := question.Labels(message.Text); len(labels) > 0 {
		words += fmt.Sprintf("\nIt chooses: %q", labels)
	}
	return words
}

func attachments(message talk.Message) string {
	var lines strings.Builder
	for _, file := range message.Files {
		fmt.Fprintf(&lines, "\nAttached: %q", file.Name)
	}
	return lines.String()
}

// wasAnswered reports whether an agent took a message in one of its turns that went on to answer.
// A turn that ended otherwise may have ended before the agent had saved the message, or read it.
func wasAnswered(tx *store.Tx, message talk.Message, agent room.Mention, turns []Turn) bool {
	if !slices.Contains(message.Mentions, agent) {
		return false
	}
	state, takenAt := settlementOf(tx, message.Event)
	if state != ReplyTaken {
		return false
	}
	// An agent has one turn at a time in a thread, so that which took the message was the next to end.
	var taker Turn
	for _, t := range turns {
		if t.Started && t.Ended >= takenAt && (taker.Ended == 0 || t.Ended < taker.Ended) {
			taker = t
		}
	}
	return taker.Outcome == Answered
}

// interruptedQuestions quotes the questions of the turn before, and their answers, if that turn was cut short.
// An agent that asks several at once gets no answer until it has all.
func interruptedQuestions(tx *store.Tx, t Turn) string {
	previous, found := previousTurn(tx, t)
	if !found || previous.Outcome == Answered {
		return ""
	}
	var lines string
	for _, question := range questionsOf(tx, previous) {
		asked, _ := talk.Get(tx, question.Event.ID)
		lines += quote(tx, asked)
		reply, isAnswered := acceptedAnswer(tx, question)
		if isAnswered && reply.ID != t.Ask.ID {
			answer, _ := talk.Get(tx, reply.ID)
			lines += quote(tx, answer)
		}
	}
	if lines == "" {
		return ""
	}
	return "Your last turn was interrupted. Its questions, and the answers that it had, quoted as one JSON object a line:\n" + lines + "\n"
}

// modeBriefing ends the prompt of a turn that is to plan, or to carry out its plan.
func (p *prompter) modeBriefing(run driver.Turn) string {
	switch {
	case run.Plan:
		return planBriefing
	case requestOf(p.request.Ask.Event).Approves:
		return approvedBriefing
	}
	return ""
}
