package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"teamroom/agents/driver"
)

// The hooks that Claude Code calls back over its protocol. Unlike the rules and
// hooks of a settings file, they hold under an organisation's
// allowManagedPermissionRulesOnly and allowManagedHooksOnly.
const (
	// askHook has a tool wait for the owner.
	askHook = "ask"
	// subagentHook refuses a subagent that would work in another folder.
	subagentHook = "subagent"
	// blockedHook tells the model what the sandbox hid from its command.
	blockedHook = "blocked"
	// outsideHook tells the model what to do about a path that its file tools cannot read.
	outsideHook = "outside"
	// worktreeHook makes no worktree, so whatever else asked for one fails.
	worktreeHook = "worktree"
	// planningHook keeps the worktree as it is while the agent plans, and takes the plan before a rule of the owner's can approve it.
	planningHook = "planning"
)

const beforeTool = "PreToolUse"

func hooksFor(t driver.Turn) map[string][]hookMatcher {
	if !canChange(t) {
		return nil
	}
	beforeTools := []hookMatcher{{Matcher: "Agent", IDs: []string{subagentHook}, OnFailure: "block"}}
	if t.Attended || t.Plan {
		beforeTools = append(beforeTools, hookMatcher{IDs: []string{planningHook}, OnFailure: "block"})
	}
	hooks := map[string][]hookMatcher{beforeTool: beforeTools, "WorktreeCreate": {{IDs: []string{worktreeHook}}}}
	if t.Kind == driver.Lent {
		asking := hookMatcher{Matcher: strings.Join(askedFor, "|"), IDs: []string{askHook}, OnFailure: "block"}
		hooks[beforeTool] = append(hooks[beforeTool], asking)
	}
	if t.Sandbox != nil {
		hooks[beforeTool] = append(hooks[beforeTool], hookMatcher{Matcher: "Read|Grep|Glob", IDs: []string{outsideHook}})
		afterCommands := []hookMatcher{{Matcher: "Bash", IDs: []string{blockedHook}}}
		hooks["PostToolUse"], hooks["PostToolUseFailure"] = afterCommands, afterCommands
	}
	return hooks
}

// handleRequest answers a request of Claude Code's, unless that is withdrawn or the turn ends first.
func (c *conversation) handleRequest(ctx context.Context, line received) {
	ctx, c.cancels[line.RequestID] = context.WithCancel(ctx)
	answer := func() *response { return c.respond(ctx, line.Request) }
	call := hookInputOf(line.Request)
	if line.Request.Hook == planningHook && call.Tool == exitPlanTool {
		refusal := c.takePlan(call)
		if refusal == nil {
			return
		}
		answer = func() *response { return success(&decision{Hook: refusal}) }
	}
	c.goroutines.Go(func() {
		reply := answer()
		reply.RequestID = line.RequestID
		if ctx.Err() == nil {
			driver.Send(c.child, sent{Type: "control_response", Response: reply})
		}
	})
}

func success(decided *decision) *response { return &response{Subtype: "success", Response: decided} }

func (c *conversation) respond(ctx context.Context, asked controlRequest) *response {
	switch asked.Subtype {
	case "can_use_tool":
		input, err := c.permit(ctx, asked)
		if err != nil {
			// A command whose connection is refused has still run.
			if asked.Tool != network {
				c.refusals.add(asked.Call, byHost)
			}
			c.host.Step(driver.Thinking)
			return success(&decision{Behavior: "deny", Message: err.Error()})
		}
		c.started(asked.Call, asked.Tool, inputOf(input))
		return success(&decision{Behavior: "allow", Input: input})
	case "hook_callback":
		decided := c.runHook(asked.Hook, hookInputOf(asked))
		if decided != nil && decided.Decision == "deny" {
			c.refusals.add(asked.Call, byRule)
		}
		return success(&decision{Hook: decided})
	case "elicitation":
		c.host.Note(driver.InputDeclined(asked.Server))
		return success(&decision{Action: "decline"})
	}
	return &response{Subtype: "error", Error: driver.UnknownRequest(c.host, asked.Subtype)}
}

// permit returns the input with which a tool may run, or the reason for the model why it may not.
func (c *conversation) permit(ctx context.Context, asked controlRequest) (json.RawMessage, error) {
	if asked.Tool == questionTool {
		return ask(ctx, c.host, asked.Input)
	}
	// Managed settings can void the flag that allows teamroom's tools.
	if asked.Tool == enterPlanTool || isTeamrooms(c.turn, asked.Tool) {
		return asked.Input, nil
	}
	permission := c.permissionOf(asked.Tool, asked.Input)
	err := c.host.Permit(ctx, permission)
	if err != nil && permission.Host != "" && ctx.Err() == nil {
		c.host.Note(driver.HostBlocked(permission.Host))
	}
	return asked.Input, err
}

// hookInput is what a hook is told.
type hookInput struct {
	Event      string                          `json:"hook_event_name"`
	Tool       string                          `json:"tool_name"`
	Input      toolInput                       `json:"tool_input"`
	Result     struct{ Stdout, Stderr string } `json:"tool_response"`
	Error      string                          `json:"error"`
	Transcript string                          `json:"transcript_path"`
	// Subagent is set if the call is a subagent's.
	Subagent string `json:"agent_id"`
}

func hookInputOf(asked controlRequest) hookInput {
	var input hookInput
	_ = json.Unmarshal(asked.Input, &input) // other events have other fields
	return input
}

func denial(reason string) *hookDecision {
	return &hookDecision{Event: beforeTool, Decision: "deny", Reason: reason}
}

// runHook returns nil if a hook has nothing to say.
func (c *conversation) runHook(hook string, call hookInput) *hookDecision {
	switch {
	case hook == askHook:
		return &hookDecision{Event: beforeTool, Decision: "ask"}
	case hook == planningHook:
		return c.guardPlan(call.Tool, call.Input)
	case hook == blockedHook:
		if advice := c.turn.ExplainBlocked(c.host, call.Result.Stdout+"\n"+call.Result.Stderr+"\n"+call.Error); advice != "" {
			return &hookDecision{Event: call.Event, Context: advice}
		}
	case hook == outsideHook:
		if reason := c.explainOutside(cmp.Or(call.Input.Path, call.Input.Folder), call.Transcript); reason != "" {
			return denial(reason)
		}
	case hook == subagentHook && call.Input.Isolation != "":
		return denial("Only what is in your own worktree reaches the thread. Start the subagent again without isolation.")
	}
	return nil
}
