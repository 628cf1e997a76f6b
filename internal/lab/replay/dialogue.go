package replay

import (
	"context"
	"strings"

	"teamroom/agents/driver"
)

// maxReplies is how many replies a test may send before the driver reads any.
const maxReplies = 16

// Reply writes to the agent while it works. A test calls it from Decide or Answer, or before the turn.
func (h *Host) Reply(reply driver.Reply) { h.replyQueue() <- reply }

func (h *Host) replyQueue() chan driver.Reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.replies == nil {
		h.replies = make(chan driver.Reply, maxReplies)
	}
	return h.replies
}

// Replies implements driver.Dialogue.
func (h *Host) Replies() <-chan driver.Reply { return h.replyQueue() }

// Taken implements driver.Dialogue.
func (h *Host) Taken(id string) { h.add("taken: " + id) }

// Ask implements driver.Dialogue.
func (h *Host) Ask(ctx context.Context, questions []driver.Question) ([]driver.Answer, error) {
	var answers []driver.Answer
	for _, question := range questions {
		h.add("question: " + question.Text)
		if h.Answer == nil {
			<-ctx.Done()
			return nil, context.Cause(ctx)
		}
		answers = append(answers, h.Answer(question))
	}
	return answers, nil
}

// Planning implements driver.Dialogue.
func (h *Host) Planning() { h.add("planning") }

// Planned implements driver.Dialogue.
func (h *Host) Planned(plan string) { h.add("plan: " + strings.TrimSpace(plan)) }
