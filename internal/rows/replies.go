package rows

import (
	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func questionRow(message talk.Message) *api.AgentQuestion {
	question := message.Question
	if question == nil || message.Agent == "" {
		return nil
	}
	options := append([]string{}, question.Options[:min(len(question.Options), room.MaxOptions)]...)
	return &api.AgentQuestion{Options: options, Multiple: question.Multiple, Plan: question.Plan}
}

// replyRow returns how a message stands, if it was written to an agent that was at work or had asked a question.
func replyRow(tx *store.Tx, message talk.Message) *api.ReplyStatus {
	if !message.Request.Steers && message.Request.Answers.IsZero() {
		return nil
	}
	state := agents.StateOfReply(tx, message.Event)
	if state == "" {
		return nil
	}
	row := &api.ReplyStatus{State: string(state)}
	if question, isAnswer := agents.AnsweredBy(tx, message.Event); isAnswer {
		row.Chosen = question.Labels(message.Text)
	}
	return row
}
