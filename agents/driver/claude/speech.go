package claude

import (
	"slices"
	"strings"

	"teamroom/agents/driver"
)

func (c *conversation) handleStream(line received) {
	if line.Parent != "" {
		return
	}
	c.meter.follow(line.Event)
	switch event := line.Event; {
	case event.Type == "message_start" && !c.cutOff:
		c.endPassage()
	case event.Type == "message_delta":
		c.cutOff = event.Delta.StopReason == "max_tokens"
	case event.Delta.Text != "":
		c.host.Writing(event.Delta.Text)
	}
}

func (c *conversation) handleAssistant(line received) {
	// A subagent's words are for the agent that started it. Claude Code's own
	// messages are mostly a provider's errors, which the result repeats.
	forThread := line.Parent == "" && line.Message.Model != "<synthetic>"
	for _, block := range line.Message.Content {
		switch {
		case block.Type == "text" && forThread:
			c.passage += "\n" + block.Text
		case block.Type == "tool_use":
			// The words before a request to go ahead may be the plan.
			if forThread && block.Name != exitPlanTool {
				c.endPassage()
			}
			input := inputOf(block.Input)
			c.calls[block.ID] = toolCall{tool: block.Name, input: input, ofSubagent: line.Parent != ""}
			if c.turn.Kind != driver.Lent || !slices.Contains(askedFor, block.Name) {
				c.started(block.ID, block.Name, input)
			}
		}
	}
}

func (c *conversation) endPassage() {
	if strings.TrimSpace(c.passage) != "" {
		c.host.Said(c.passage)
		c.spoke = true
	}
	c.passage, c.cutOff = "", false
}
