package codex

import (
	"context"
)

// handleNotification takes those of the thread and of its subagents.
func (c *conversation) handleNotification(ctx context.Context, line received) error {
	p := line.Params
	switch line.Method {
	case "item/started":
		c.steps.started(p.Item)
	case "item/commandExecution/outputDelta":
		c.steps.printed(p.ItemID, p.Delta)
	case "item/completed":
		c.steps.ended(p.Item)
		c.subagents.add(p.Item.startedSubagents())
	case "hook/completed":
		c.steps.hookEnded(p.Run)
	case "thread/tokenUsage/updated":
		c.usage.Tokens += p.TokenUsage.Last.TotalTokens
	case "account/rateLimits/updated":
		c.account.limitsChanged(p.RateLimits)
	case "serverRequest/resolved":
		c.approver.withdraw(string(p.RequestID))
	case "error":
		return c.account.modelFailed(p)
	}
	if p.ThreadID == c.thread.Thread {
		return c.handleOwn(ctx, line.Method, p)
	}
	c.handleSubagents(line.Method, p)
	return nil
}

// handleOwn takes a notification of the thread itself.
func (c *conversation) handleOwn(ctx context.Context, method string, p notice) error {
	switch method {
	case "turn/started":
		c.turnID = p.Turn.ID
		c.replied = false
	case "turn/completed":
		return c.turnEnded(p.Turn)
	case "item/agentMessage/delta", "item/plan/delta":
		c.host.Writing(p.Delta)
	case "item/completed":
		c.ownItemEnded(ctx, p.Item)
	case "turn/plan/updated":
		c.host.ToDo(toDoList(p.Plan))
	case "thread/tokenUsage/updated":
		c.inbox.unanswered = false
		c.host.ContextUsed(p.TokenUsage.Last.TotalTokens, p.TokenUsage.ModelContextWindow)
	case "model/rerouted":
		c.usage.Model = p.ToModel
	}
	return nil
}

// ownItemEnded takes what is said in the thread itself, by either side.
func (c *conversation) ownItemEnded(ctx context.Context, it item) {
	if it.isWords() {
		c.inbox.unanswered = false
	}
	switch {
	case it.Type == "userMessage" && it.ClientID != "":
		c.speech.endAnswer()
		c.messageAdded(it.ClientID)
	case it.Type == "plan" && plans(c.Turn):
		c.plan = it.Text
	case len(it.Questions) > 0 && asksQuestions(c.Turn):
		c.open.add(ctx, it)
	case it.isWords():
		c.speech.said(it)
	}
}

// handleSubagents takes a notification of another thread. A subagent's words are for the agent that started it.
func (c *conversation) handleSubagents(method string, p notice) {
	switch method {
	case "turn/started":
		c.subagents.working[p.ThreadID] = true
	case "turn/completed":
		c.subagentEnded(p.ThreadID)
	case "item/completed":
		if p.Item.isWords() && p.Item.Phase != "commentary" && c.replied {
			c.subagents.reports = append(c.subagents.reports, p.Item.Text)
		}
	}
}
