package codex

import (
	"context"
	"strings"
)

// Advice is what the model must hear of the paths that the sandbox hid. It waits until
// Codex asks for its next approval, or else until its turn has ended.

const (
	injectItems = "thread/inject_items"
	afterAdvice = "\nCorrect your answer if this changes it. Do not repeat what you have already said."
)

// historyItem is a message that is added to a thread, in the form of OpenAI's Responses API.
type historyItem struct {
	Type    string  `json:"type"`
	Role    string  `json:"role"`
	Content []input `json:"content"`
}

func (s *steps) takeAdvice() string {
	advice := strings.Join(s.advice, "\n")
	s.advice = nil
	return advice
}

// adviseThenHandle answers a request of Codex's, once the thread has any advice that waits.
func (c *conversation) adviseThenHandle(ctx context.Context, request received) {
	if len(c.steps.advice) == 0 || c.heldRequest != nil {
		c.approver.handle(ctx, request)
		return
	}
	c.heldRequest = &request
	message := historyItem{Type: "message", Role: "user", Content: []input{{Type: "input_text", Text: c.steps.takeAdvice()}}}
	c.server.call(injectItems, params{Thread: c.thread.Thread, Items: []historyItem{message}})
}

// advised goes on with the request that waited. It does so even if Codex has refused the advice, which the thread still has.
func (c *conversation) advised(ctx context.Context) {
	c.approver.handle(ctx, *c.heldRequest)
	c.heldRequest = nil
}
