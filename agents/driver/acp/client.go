package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
)

// unclassified begins the line of the owner's log for a method or an update that this file does not know.
const unclassified = "teamroom does not know the agent's"

// handle answers a request or a notification of the agent's.
func (c *conversation) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if c.host == nil && method != sdk.ClientMethodSessionUpdate {
		return nil, sdk.NewMethodNotFound(method)
	}
	switch method {
	case sdk.ClientMethodSessionUpdate:
		return nil, invalid(c.update(params))

	case sdk.ClientMethodSessionRequestPermission:
		decision, err := c.decide(ctx, params)
		return sdk.RequestPermissionResponse{Outcome: decision}, invalid(err)

	case sdk.ClientMethodElicitationCreate:
		c.host.Note("The agent asked for input that a thread cannot give, so that was declined.")
		c.refuse("Your question", "nobody can answer one during a turn, so ask it in your answer")
		return map[string]string{"action": "decline"}, nil

	case sdk.ClientMethodElicitationComplete, sdk.ClientMethodAuthStatusUpdate:
		// These need no answer. A login that has gone fails the prompt.
		return nil, nil

	case sdk.ClientMethodFsReadTextFile, sdk.ClientMethodFsWriteTextFile, sdk.ClientMethodMcpMessage,
		sdk.ClientMethodTerminalCreate, sdk.ClientMethodTerminalOutput, sdk.ClientMethodTerminalWaitForExit,
		sdk.ClientMethodTerminalKill, sdk.ClientMethodTerminalRelease:
		// teamroom offers none of these, so an agent uses its own files and shell.
		// OpenCode asks for each allowed edit to be written all the same, and then writes it itself.
		return nil, sdk.NewMethodNotFound(method)
	}
	c.logf("%s method %q", unclassified, method)
	// An agent's own extensions begin so, and it expects that a client may lack them.
	if !strings.HasPrefix(method, "_") {
		driver.UnknownRequest(c.host, method)
	}
	return nil, sdk.NewMethodNotFound(method)
}

func invalid(err error) *sdk.RequestError {
	if err == nil {
		return nil
	}
	return sdk.NewInvalidParams(err.Error())
}

// update takes one of the agent's reports of how its turn goes.
func (c *conversation) update(params json.RawMessage) error {
	var notification struct{ Update json.RawMessage }
	if err := json.Unmarshal(params, &notification); err != nil {
		return err
	}
	var update struct {
		Kind string `json:"sessionUpdate"`
	}
	if err := json.Unmarshal(notification.Update, &update); err != nil {
		return err
	}
	if update.Kind == "available_commands_update" {
		return c.commandList.update(notification.Update)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.promptEnded == nil {
		return nil
	}
	switch update.Kind {
	case "agent_message_chunk":
		return c.messageChunk(notification.Update)
	case "tool_call":
		c.speech.beginCall()
		return c.calls.update(notification.Update)
	case "tool_call_update":
		return c.calls.update(notification.Update)
	case "plan":
		c.speech.endPassage()
		return c.updatePlan(notification.Update)
	case "plan_update", "user_message_chunk":
		c.speech.endPassage()
	case "usage_update":
		return c.updateUsage(notification.Update)
	case "notice":
		c.logf("The agent gave a notice: %s", notification.Update)
	case "agent_thought_chunk", "plan_removed", "current_mode_update", "config_option_update",
		"session_info_update", "compaction_update", "compaction_summary_chunk", "prompt_suggestions_update":
		// These are for an editor's own screen.
	default:
		c.logf("%s update %q", unclassified, update.Kind)
	}
	return nil
}

func (c *conversation) messageChunk(update json.RawMessage) error {
	var chunk struct {
		MessageID string
		Content   sdk.ContentBlock
		// Gemini CLI sets Reset on the first chunk of a second try.
		Meta struct{ Reset bool } `json:"_meta"`
	}
	if err := json.Unmarshal(update, &chunk); err != nil {
		return err
	}
	if chunk.Meta.Reset {
		c.speech.restart()
	}
	c.speech.add(chunk.MessageID, chunk.Content)
	return nil
}

// logf adds a line to the log that only the owner sees.
func (c *conversation) logf(format string, args ...any) {
	fmt.Fprintf(c.supervisor, format+"\n", args...)
}
