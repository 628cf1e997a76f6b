package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/mcp"
)

const (
	// hookTime is how long a hook may take before the agent goes on without it.
	hookTime = time.Second
	// maxChange is how much of an edit's text is looked through for tokens.
	maxChange = 64 << 10
	// An input with more bytes or JSON values than these is passed over.
	maxHookInput  = 16 << 20
	maxHookValues = 100_000
)

// agentCommands are what `connect` has agents run.
func (a *app) agentCommands() []*cobra.Command {
	all := []*cobra.Command{
		local("mcp", "Run teamroom's MCP server on standard input and output", func(ctx context.Context) error {
			client := a.client()
			client.Build = api.Build{} // it outlives upgrades, and replaces no daemon
			return mcp.Serve(ctx, client, Version)
		}),
		local("pre-edit", "Hook: block an agent's edit once if the team has news about it",
			func(ctx context.Context) error { return a.hook(ctx, preEdit) }),
		local("session-event", "Hook: report a coding session's event, and deliver its messages",
			func(ctx context.Context) error { return a.hook(ctx, a.sessionEvent) }),
	}
	for _, cmd := range all {
		cmd.Example = "  teamroom " + cmd.Name()
	}
	return all
}

// hookInput is what both Claude Code and Codex give a hook.
type hookInput struct {
	Session string `json:"session_id"`
	Event   string `json:"hook_event_name"`
	Cwd     string
	Tool    struct {
		Path             string `json:"file_path"`
		Notebook         string `json:"notebook_path"`
		Cell             string `json:"new_source"`
		Content, Command string
		replacement
		Edits []replacement
	} `json:"tool_input"`
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

type hookOutput struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Specific struct {
		Event    string `json:"hookEventName"`
		Decision string `json:"permissionDecision,omitempty"`
		Reason   string `json:"permissionDecisionReason,omitempty"`
		Context  string `json:"additionalContext,omitempty"`
	} `json:"hookSpecificOutput,omitzero"`
}

// hook never fails, starts no daemon and never waits long: the agent then just goes on.
func (a *app) hook(ctx context.Context, ask func(context.Context, api.Client, hookInput) (string, error)) error {
	ctx, cancel := context.WithTimeout(ctx, hookTime)
	defer cancel()
	var in hookInput
	raw, err := patiently(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.stdin, maxHookInput+1)) })
	if err != nil || len(raw) > maxHookInput || text.CheckJSON(raw, maxHookValues) != nil {
		return nil
	}
	_ = json.Unmarshal(raw, &in) // each tool's input has fields of its own
	client := a.bystander()
	client.Build, client.Hint, client.Session = api.Build{}, nil, in.Session
	if in.Session == "" {
		return nil
	}
	var out hookOutput
	switch words, _ := ask(ctx, client, in); {
	case words == "":
		return nil
	case in.Event == "Stop":
		out.Decision, out.Reason = "block", words
	case in.Event == "UserPromptSubmit":
		out.Specific.Event, out.Specific.Context = in.Event, words
	default:
		out.Specific.Event, out.Specific.Decision, out.Specific.Reason = "PreToolUse", "deny", words
	}
	_ = json.NewEncoder(a.stdout).Encode(out)
	return nil
}

var patched = lazyregexp.New(`(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)`)

func preEdit(ctx context.Context, client api.Client, in hookInput) (string, error) {
	change := in.Tool.Content + in.Tool.Command + in.Tool.Cell
	for _, r := range append(in.Tool.Edits, in.Tool.replacement) {
		if len(change) >= maxChange {
			break
		}
		change += "\n" + r.Old + "\n" + r.New
	}
	edit := api.EditHook{Text: change[:min(len(change), maxChange)]}
	for _, m := range append(patched.FindAllStringSubmatch(in.Tool.Command, -1), []string{"", cmp.Or(in.Tool.Path, in.Tool.Notebook)}) {
		if filepath.IsAbs(m[1]) {
			edit.Paths = append(edit.Paths, m[1])
		} else if m[1] != "" {
			edit.Paths = append(edit.Paths, filepath.Join(cmp.Or(in.Cwd, client.Dir), m[1]))
		}
	}
	return api.PreEdit.Call(ctx, client, edit)
}

func (a *app) sessionEvent(ctx context.Context, client api.Client, in hookInput) (string, error) {
	return api.SessionEvent.Call(ctx, client, api.SessionHook{Event: in.Event, PID: os.Getppid(), Tmux: a.env.Get("TMUX"), Pane: a.env.Get("TMUX_PANE")})
}

// byHand names the agent in whose shell this runs, and its session, as each sets them.
func (a *app) byHand() (agent, session string) {
	if session = a.env.Get("CODEX_THREAD_ID"); session != "" {
		return "codex", session
	} else if a.env.Get("CLAUDECODE") != "" {
		return "claude", a.env.Get("CLAUDE_CODE_SESSION_ID")
	} else if a.env.Get("GEMINI_CLI") != "" {
		return "gemini", ""
	}
	return "", ""
}
