package codex

import (
	"context"

	"teamroom/agents/driver"
)

// handleNotification takes those of the thread and of its subagents.
func (c *conversation) handleNotification(ctx context.Context, line received) error {
	p := line.Params
	switch line.Method {
	case "item/started":
		c.itemStarted(p.Item)
	case "item/commandExecution/outputDelta":
		c.printed(p.ItemID, p.Delta)
	case "item/completed":
		c.itemEnded(p.Item)
	case "hook/completed":
		c.hookEnded(p.Run)
	case "thread/tokenUsage/updated":
		c.usage.Tokens += p.TokenUsage.Last.TotalTokens
	case "account/rateLimits/updated":
		c.limitsChanged(p.RateLimits)
	case "serverRequest/resolved":
		if cancel := c.cancels[string(p.RequestID)]; cancel != nil {
			cancel()
		}
	case "error":
		return c.modelFailed(p)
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

// handleSubagents takes a notification of another thread. A subagent's words are for the agent that started it.
func (c *conversation) handleSubagents(method string, p notice) {
	switch method {
	case "turn/started":
		c.subagents[p.ThreadID] = true
	case "turn/completed":
		c.subagentEnded(p.ThreadID)
	case "item/completed":
		if p.Item.isWords() && p.Item.Phase != "commentary" && c.replied {
			c.reports = append(c.reports, p.Item.Text)
		}
	}
}

func (c *conversation) modelFailed(p notice) error {
	// A refused login is retried for long. Once may be a token's renewal.
	if p.Error.unauthorized() {
		c.refusedLogins++
	}
	if c.refusedLogins > 1 {
		return driver.ErrSignedOut
	}
	if p.WillRetry {
		c.host.Step("The model failed, so trying again")
	}
	return nil
}
