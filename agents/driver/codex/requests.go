package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
)

const methodNotFound = -32601

// request is something that Codex asks of its client, with the item that it concerns, if any.
type request struct {
	notice
	item item
}

// requestHandlers answers each kind of request that Codex has. A test compares its keys with the pinned program's own list.
var requestHandlers = map[string]func(*conversation, context.Context, request) *decision{
	"item/commandExecution/requestApproval": (*conversation).approveCommand,
	"item/fileChange/requestApproval":       (*conversation).approveEdit,
	"item/permissions/requestApproval":      (*conversation).approvePermissions,
	"mcpServer/elicitation/request":         (*conversation).answerServer,
	"item/tool/requestUserInput":            (*conversation).answerQuestions,
	"item/tool/call":                        (*conversation).callTool,

	// These are for a client that holds the login, attests the device or speaks the
	// first version of the protocol. teamroom does none of that, and refuses them.
	"account/chatgptAuthTokens/refresh": nil,
	"attestation/generate":              nil,
	"applyPatchApproval":                nil,
	"execCommandApproval":               nil,
}

func (c *conversation) handleRequest(ctx context.Context, line received) {
	handler, known := requestHandlers[line.Method]
	switch {
	case !known:
		c.send(sent{ID: line.ID, Error: &refusal{methodNotFound, driver.UnknownRequest(c.host, line.Method)}})
	case handler == nil:
		c.send(sent{ID: line.ID, Error: &refusal{methodNotFound, "teamroom does not offer " + line.Method}})
	default:
		subject, underWay := c.items[line.Params.ItemID]
		if underWay {
			subject.asked = true
			c.items[subject.ID] = subject
		}
		ctx, c.cancels[string(line.ID)] = context.WithCancel(ctx)
		c.goroutines.Go(func() {
			answer := handler(c, ctx, request{line.Params, subject})
			// An answer would let the model of a stopped turn go on.
			if ctx.Err() == nil {
				c.send(sent{ID: line.ID, Result: answer})
			}
		})
	}
}

// refuse declines a command or an edit without asking the owner.
func (c *conversation) refuse(r request, reason string) *decision {
	c.host.Did(driver.Action{Kind: driver.Denied, Subject: r.item.subject(), Failure: reason})
	c.explain(r, reason)
	return &decision{Decision: "decline"}
}

// permit asks the owner, and returns "accept" or "decline".
func (c *conversation) permit(ctx context.Context, r request, p driver.Permission) string {
	if err := c.host.Permit(ctx, p); err != nil {
		if ctx.Err() == nil {
			c.explain(r, err.Error())
		}
		return "decline"
	}
	c.show(r.item)
	return "accept"
}

// explain puts the reason for a refusal into the running turn, as the refusal itself has no place for one.
func (c *conversation) explain(r request, reason string) {
	c.call("turn/steer", params{Thread: r.ThreadID, Expected: r.TurnID, Input: c.inputOf(reason)})
}

func (c *conversation) approveCommand(ctx context.Context, r request) *decision {
	if host := r.NetworkApprovalContext.Host; host != "" {
		return &decision{Decision: c.permit(ctx, r, driver.HostPermission(host))}
	}
	p := driver.Permission{Tool: "Shell", Title: driver.RunCommand, Detail: withoutShell(cmp.Or(r.Command, r.item.Command))}
	if c.Plan && c.Sandbox == nil && !approval.OnlyReads(p.Detail) {
		return c.refuse(r, onlyPlanning)
	}
	if r.Cwd != "" && r.Cwd != c.Dir {
		p.Detail = "cd " + shellquote.Join(strings.TrimPrefix(r.Cwd, c.Dir+"/")) + " && " + p.Detail
	}
	p.Sandbox = c.Held()
	if r.Kind == "writeStdin" {
		p.Title = "Type into a running command"
	}
	return &decision{Decision: c.permit(ctx, r, p)}
}

// approveEdit shows the owner all of an edit. The request names only its item.
func (c *conversation) approveEdit(ctx context.Context, r request) *decision {
	if c.Plan {
		return c.refuse(r, onlyPlanning)
	}
	if len(r.item.Changes) == 0 || r.GrantRoot != "" {
		c.host.Note("Codex asked to write files without showing the change, so that was refused.")
		return c.refuse(r, "teamroom allows one edit at a time, and only one that it can show to the owner.")
	}
	p := driver.Permission{Tool: "Patch", Title: "Edit files"}
	var details []string
	for _, change := range r.item.Changes {
		heading := strings.TrimPrefix(change.Path, c.Dir+"/")
		p.Writes = append(p.Writes, change.Path)
		diff := strings.TrimSuffix("\n"+change.Diff, "\n")
		if moved := change.Kind.MovePath; moved != "" {
			heading += ", moved to " + strings.TrimPrefix(moved, c.Dir+"/")
			diff = strings.TrimRight(strings.TrimSuffix(diff, "Moved to: "+moved), "\n")
			p.Writes = append(p.Writes, moved)
		}
		switch change.Kind.Type {
		case "add":
			diff = driver.Written(change.Path, change.Diff)
		case "delete":
			heading += ", deleted"
			diff = driver.Changed(change.Diff, "")
		}
		details = append(details, heading+diff)
	}
	if c.Kind == driver.Lent && slices.ContainsFunc(p.Writes, func(path string) bool { return !driver.Inside(c.Dir, path) }) {
		return c.refuse(r, "Only files in your worktree can be changed.")
	}
	p.Detail = strings.Join(details, "\n")
	return &decision{Decision: c.permit(ctx, r, p)}
}

// approvePermissions answers a request for more of the disk or the network. A lent turn's sandbox is never widened.
func (c *conversation) approvePermissions(ctx context.Context, r request) *decision {
	nothing := &decision{Permissions: json.RawMessage("{}"), Scope: "turn"}
	if c.Kind != driver.Yours || c.Plan {
		c.host.Note("Codex asked for more than its sandbox allows, so that was refused.")
		return nothing
	}
	p := driver.Permission{Tool: "more access", Title: "Widen its sandbox for this turn", Detail: strings.TrimSpace(r.Reason + "\n" + driver.Arguments(r.Permissions))}
	if c.permit(ctx, r, p) != "accept" {
		return nothing
	}
	return &decision{Permissions: r.Permissions, Scope: "turn"}
}

// answerServer takes what is asked for an MCP server. A form with no fields is a yes or no, as for the call of a tool.
func (c *conversation) answerServer(ctx context.Context, r request) *decision {
	if r.Mode != "form" || len(r.RequestedSchema.Properties) > 0 {
		c.host.Note(driver.InputDeclined(r.ServerName))
		return &decision{Action: "decline"}
	}
	p := driver.Permission{Tool: r.ServerName, Title: "Answer yes to the MCP server " + r.ServerName, Detail: r.Message}
	if tool := r.Meta.ToolName; tool != "" {
		p = driver.Permission{Tool: r.ServerName + "'s " + tool, Title: "Use " + r.ServerName + "'s tool " + tool, Detail: driver.Arguments(r.Meta.ToolParams)}
	}
	if c.permit(ctx, r, p) != "accept" {
		return &decision{Action: "decline"}
	}
	return &decision{Action: "accept", Form: json.RawMessage("{}")}
}

// callTool runs the one tool that teamroom itself gives Codex, which reads files.
func (c *conversation) callTool(_ context.Context, r request) *decision {
	result := func(words string, success bool) *decision {
		return &decision{Content: []input{{Type: "inputText", Text: cmp.Or(words, "(empty)")}}, Success: &success}
	}
	if !readsByTool(c.Turn) {
		return result("This turn has no such tool.", false)
	}
	c.host.Step("Reading " + filepath.Base(r.Arguments.Path))
	content, err := read(c.Dir, r.Arguments.Path)
	if err != nil {
		c.host.Did(driver.Action{Kind: driver.Read, Subject: r.Arguments.Path, Failure: err.Error()})
		return result(err.Error(), false)
	}
	c.host.Did(driver.Action{Kind: driver.Read, Subject: r.Arguments.Path})
	return result(content, true)
}
