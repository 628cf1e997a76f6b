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
)

func hooksFor(t driver.Turn) map[string][]hookMatcher {
	if t.Kind != driver.Yours && t.Kind != driver.Lent {
		return nil
	}
	beforeTools := []hookMatcher{{Matcher: "Agent", IDs: []string{subagentHook}, OnFailure: "block"}}
	hooks := map[string][]hookMatcher{"PreToolUse": beforeTools, "WorktreeCreate": {{IDs: []string{worktreeHook}}}}
	if t.Kind == driver.Lent {
		hooks["PreToolUse"] = append(hooks["PreToolUse"], hookMatcher{Matcher: strings.Join(askedFor, "|"), IDs: []string{askHook}, OnFailure: "block"})
	}
	if t.Sandbox != nil {
		hooks["PreToolUse"] = append(hooks["PreToolUse"], hookMatcher{Matcher: "Read|Grep|Glob", IDs: []string{outsideHook}})
		afterCommands := []hookMatcher{{Matcher: "Bash", IDs: []string{blockedHook}}}
		hooks["PostToolUse"], hooks["PostToolUseFailure"] = afterCommands, afterCommands
	}
	return hooks
}

// respond answers a request of Claude Code's.
func (c *conversation) respond(ctx context.Context, line received) {
	reply := &response{Subtype: "success", RequestID: line.RequestID}
	switch asked := line.Request; asked.Subtype {
	case "can_use_tool":
		reply.Response = c.permit(ctx, asked)
	case "hook_callback":
		reply.Response = c.runHook(asked)
	case "elicitation":
		c.host.Note(driver.InputDeclined(asked.Server))
		reply.Response = &decision{Action: "decline"}
	default:
		reply.Subtype, reply.Error = "error", driver.UnknownRequest(c.host, asked.Subtype)
	}
	c.send(sent{Type: "control_response", Response: reply})
}

func (c *conversation) permit(ctx context.Context, asked controlRequest) *decision {
	// The daemon asks the owner where one of teamroom's tools needs that. Managed settings can void the flag that says so.
	ours := c.turn.Self.Program != "" && strings.HasPrefix(asked.Tool, "mcp__"+driver.ServerName+"__")
	c.showPlan(asked)
	if !ours {
		p := c.permissionOf(asked.Tool, asked.Input)
		if err := c.host.Permit(ctx, p); err != nil {
			if p.Host != "" && ctx.Err() == nil {
				c.host.Note(driver.HostBlocked(p.Host))
			}
			c.host.Step(driver.Thinking)
			return &decision{Behavior: "deny", Message: err.Error()}
		}
	}
	c.started(asked.Call, asked.Tool, asked.Input)
	return &decision{Behavior: "allow", Input: asked.Input}
}

func (c *conversation) runHook(asked controlRequest) *decision {
	var input struct {
		Tool struct {
			Isolation, Path string
			File            string `json:"file_path"`
		} `json:"tool_input"`
		Event      string                          `json:"hook_event_name"`
		Result     struct{ Stdout, Stderr string } `json:"tool_response"`
		Error      string
		Transcript string `json:"transcript_path"`
	}
	_ = json.Unmarshal(asked.Input, &input) // other events have other fields
	switch {
	case asked.Hook == askHook:
		return &decision{Hook: &hookDecision{Event: "PreToolUse", Decision: "ask"}}
	case asked.Hook == blockedHook:
		if advice := c.turn.ExplainBlocked(c.host, input.Result.Stdout+"\n"+input.Result.Stderr+"\n"+input.Error); advice != "" {
			return &decision{Hook: &hookDecision{Event: input.Event, Context: advice}}
		}
	case asked.Hook == outsideHook:
		if reason := c.explainOutside(cmp.Or(input.Tool.File, input.Tool.Path), input.Transcript); reason != "" {
			return &decision{Hook: &hookDecision{Event: "PreToolUse", Decision: "deny", Reason: reason}}
		}
	case asked.Hook == subagentHook && input.Tool.Isolation != "":
		const reason = "Only what is in your own worktree reaches the thread. Start the subagent again without isolation."
		return &decision{Hook: &hookDecision{Event: "PreToolUse", Decision: "deny", Reason: reason}}
	}
	return &decision{}
}
