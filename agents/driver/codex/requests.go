package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
)

const methodNotFound = -32601

// approver answers Codex's requests, each on a goroutine of its own, as most wait for a person.
type approver struct {
	turn   driver.Turn
	host   driver.Host
	server *client
	steps  *steps
	skills skillSet
	// cancels ends the wait for the answer to a request, by its id.
	cancels    map[string]context.CancelFunc
	goroutines sync.WaitGroup
}

// request is something that Codex asks of its client, with the item that it concerns, if any.
type request struct {
	notice
	item item
}

// requestHandlers answers each kind of request that Codex has. A test compares its keys with the pinned program's own list.
var requestHandlers = map[string]func(*approver, context.Context, request) *decision{
	"item/commandExecution/requestApproval": (*approver).approveCommand,
	"item/fileChange/requestApproval":       (*approver).approveEdit,
	"item/permissions/requestApproval":      (*approver).approvePermissions,
	"mcpServer/elicitation/request":         (*approver).answerServer,
	"item/tool/requestUserInput":            (*approver).answerQuestions,
	"item/tool/call":                        (*approver).callTool,

	// These are for a client that holds the login, attests the device or speaks the
	// first version of the protocol. teamroom does none of that, and refuses them.
	"account/chatgptAuthTokens/refresh": nil,
	"attestation/generate":              nil,
	"applyPatchApproval":                nil,
	"execCommandApproval":               nil,
}

func (a *approver) handle(ctx context.Context, line received) {
	handler, known := requestHandlers[line.Method]
	switch {
	case !known:
		a.server.send(sent{ID: line.ID, Error: &refusal{methodNotFound, driver.UnknownRequest(a.host, line.Method)}})
	case handler == nil:
		a.server.send(sent{ID: line.ID, Error: &refusal{methodNotFound, "teamroom does not offer " + line.Method}})
	default:
		subject := a.steps.markAsked(line.Params.ItemID)
		ctx, a.cancels[string(line.ID)] = context.WithCancel(ctx)
		a.goroutines.Go(func() {
			answer := handler(a, ctx, request{line.Params, subject})
			// An answer would let the model of a stopped turn go on.
			if ctx.Err() == nil {
				a.server.send(sent{ID: line.ID, Result: answer})
			}
		})
	}
}

// withdraw ends the wait for a request that Codex no longer needs answered.
func (a *approver) withdraw(id string) {
	if cancel := a.cancels[id]; cancel != nil {
		cancel()
	}
}

// refuse declines a command or an edit without asking the owner.
func (a *approver) refuse(r request, reason string) *decision {
	a.host.Did(driver.Action{Kind: driver.Denied, Subject: r.item.subject(), Failure: reason})
	a.explain(r, reason)
	return &decision{Decision: "decline"}
}

// permit asks the owner, and returns "accept" or "decline".
func (a *approver) permit(ctx context.Context, r request, p driver.Permission) string {
	if err := a.host.Permit(ctx, p); err != nil {
		if ctx.Err() == nil {
			a.explain(r, err.Error())
		}
		return "decline"
	}
	a.steps.show(r.item)
	return "accept"
}

// explain puts the reason for a refusal into the running turn, as the refusal itself has no place for one.
func (a *approver) explain(r request, reason string) {
	a.server.call("turn/steer", params{Thread: r.ThreadID, Expected: r.TurnID, Input: a.skills.inputOf(reason)})
}

func (a *approver) approveCommand(ctx context.Context, r request) *decision {
	if host := r.NetworkApprovalContext.Host; host != "" {
		return &decision{Decision: a.permit(ctx, r, driver.HostPermission(host))}
	}
	p := driver.Permission{Tool: "Shell", Title: driver.RunCommand, Detail: withoutShell(cmp.Or(r.Command, r.item.Command))}
	if a.turn.Plan && a.turn.Sandbox == nil && !approval.OnlyReads(p.Detail) {
		return a.refuse(r, onlyPlanning)
	}
	if r.Cwd != "" && r.Cwd != a.turn.Dir {
		p.Detail = "cd " + shellquote.Join(strings.TrimPrefix(r.Cwd, a.turn.Dir+"/")) + " && " + p.Detail
	}
	p.Sandbox = a.turn.Held()
	if r.Kind == "writeStdin" {
		p.Title = "Type into a running command"
	}
	return &decision{Decision: a.permit(ctx, r, p)}
}

// approveEdit shows the owner all of an edit. The request names only its item.
func (a *approver) approveEdit(ctx context.Context, r request) *decision {
	if a.turn.Plan {
		return a.refuse(r, onlyPlanning)
	}
	if len(r.item.Changes) == 0 || r.GrantRoot != "" {
		a.host.Note("Codex asked to write files without showing the change, so that was refused.")
		return a.refuse(r, "teamroom allows one edit at a time, and only one that it can show to the owner.")
	}
	p := driver.Permission{Tool: "Patch", Title: "Edit files"}
	var details []string
	for _, change := range r.item.Changes {
		heading := strings.TrimPrefix(change.Path, a.turn.Dir+"/")
		p.Writes = append(p.Writes, change.Path)
		diff := strings.TrimSuffix("\n"+change.Diff, "\n")
		if moved := change.Kind.MovePath; moved != "" {
			heading += ", moved to " + strings.TrimPrefix(moved, a.turn.Dir+"/")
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
	if a.turn.Kind == driver.Lent && slices.ContainsFunc(p.Writes, func(path string) bool { return !driver.Inside(a.turn.Dir, path) }) {
		return a.refuse(r, "Only files in your worktree can be changed.")
	}
	p.Detail = strings.Join(details, "\n")
	return &decision{Decision: a.permit(ctx, r, p)}
}

// approvePermissions answers a request for more of the disk or the network. A lent turn's sandbox is never widened.
func (a *approver) approvePermissions(ctx context.Context, r request) *decision {
	nothing := &decision{Permissions: json.RawMessage("{}"), Scope: "turn"}
	if a.turn.Kind != driver.Yours || a.turn.Plan {
		a.host.Note("Codex asked for more than its sandbox allows, so that was refused.")
		return nothing
	}
	detail := strings.TrimSpace(r.Reason + "\n" + driver.Arguments(r.Permissions))
	p := driver.Permission{Tool: "more access", Title: "Widen its sandbox for this turn", Detail: detail}
	if a.permit(ctx, r, p) != "accept" {
		return nothing
	}
	return &decision{Permissions: r.Permissions, Scope: "turn"}
}

// answerServer takes what is asked for an MCP server. A form with no fields is a yes or no, as for the call of a tool.
func (a *approver) answerServer(ctx context.Context, r request) *decision {
	if r.Mode != "form" || len(r.RequestedSchema.Properties) > 0 {
		a.host.Note(driver.InputDeclined(r.ServerName))
		return &decision{Action: "decline"}
	}
	p := driver.Permission{Tool: r.ServerName, Title: "Answer yes to the MCP server " + r.ServerName, Detail: r.Message}
	if tool := r.Meta.ToolName; tool != "" {
		p = driver.Permission{Tool: r.ServerName + "'s " + tool, Title: "Use " + r.ServerName + "'s tool " + tool, Detail: driver.Arguments(r.Meta.ToolParams)}
	}
	if a.permit(ctx, r, p) != "accept" {
		return &decision{Action: "decline"}
	}
	return &decision{Action: "accept", Form: json.RawMessage("{}")}
}

// callTool runs the one tool that teamroom itself gives Codex, which reads files.
func (a *approver) callTool(_ context.Context, r request) *decision {
	result := func(words string, success bool) *decision {
		return &decision{Content: []input{{Type: "inputText", Text: cmp.Or(words, "(empty)")}}, Success: &success}
	}
	if !readsByTool(a.turn) {
		return result("This turn has no such tool.", false)
	}
	a.host.Step("Reading " + filepath.Base(r.Arguments.Path))
	content, err := read(a.turn.Dir, r.Arguments.Path)
	if err != nil {
		a.host.Did(driver.Action{Kind: driver.Read, Subject: r.Arguments.Path, Failure: err.Error()})
		return result(err.Error(), false)
	}
	a.host.Did(driver.Action{Kind: driver.Read, Subject: r.Arguments.Path})
	return result(content, true)
}
