// Package claude drives Claude Code as a child process, over its stream-json
// protocol: one JSON object a line, each way.
package claude

import (
	"context"
	"encoding/json"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
)

// Driver is Claude Code as an environment finds it.
type Driver struct {
	env proc.Env
}

// New returns the driver for the daemon's environment.
func New(env proc.Env) Driver {
	// A daemon started from within Claude Code must not pass for a part of it.
	return Driver{env.Without("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT")}
}

// Name implements driver.Driver.
func (Driver) Name() string { return "claude" }

// SignIn implements driver.Driver.
func (Driver) SignIn() string { return "claude auth login" }

// Interactive implements driver.Driver.
func (Driver) Interactive(session string) []string {
	if session == "" {
		return []string{"claude"}
	}
	return []string{"claude", "--resume=" + session}
}

// Check implements driver.Driver.
func (d Driver) Check(ctx context.Context) error {
	return driver.SignedIn(ctx, d.environment(driver.Yours), "claude", "auth", "status")
}

func (d Driver) environment(kind driver.Kind) proc.Env {
	if kind == driver.Yours {
		return d.env.Without("OPENAI_*", "CODEX_*")
	}
	// Without the last two, "@/any/path" in a prompt could send that file to
	// the model, and the owner's memory would be read in.
	return driver.Plain(d.env).With(d.env.Only("ANTHROPIC_*", "CLAUDE_*")...).
		With("CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
}

// EditTools matches those by which it edits.
const EditTools = "Edit|Write|MultiEdit|NotebookEdit"

// askedFor is the tools that always wait for the owner in a lent turn.
var askedFor = []string{"Bash", "Edit", "Write"}

// arguments returns the flags that enforce a turn's kind. The tests with the
// real program hold each of them in place.
func arguments(t driver.Turn, box *sandbox) ([]string, error) {
	args := []string{
		"--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--permission-prompt-tool", "stdio",
	}
	if t.Session != "" {
		args = append(args, "--resume="+t.Session)
	}
	confined := []string{"--restricted", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"}
	bare := append([]string{"--safe-mode"}, confined...) // which would drop teamroom's own server too
	var own settings
	if t.Self.Program != "" {
		// The daemon asks the owner where one of its tools needs that.
		servers, _ := json.Marshal(map[string]map[string]driver.Server{"mcpServers": {driver.ServerName: t.Self.Server()}}) // it has only texts
		args = append(args, "--mcp-config="+string(servers), "--allowedTools=mcp__"+driver.ServerName)
		own.Hooks = map[string][]driver.Hooks{"PreToolUse": {t.Self.Hook(driver.PreEdit, EditTools)}}
	}
	switch t.Kind {
	case driver.Yours:
		settings, err := json.Marshal(own)
		return append(args, "--settings", string(settings), "--append-system-prompt", t.Briefing), err
	case driver.Lent:
		// The ask rules cover what Claude Code would run unasked, such as cat.
		settings, err := json.Marshal(settings{Permissions: map[string][]string{"ask": askedFor}, Sandbox: box})
		return append(append(args, confined...), "--tools", "Bash,Read,Edit,Write,Grep,Glob", "--permission-mode", "manual",
			"--settings", string(settings), "--append-system-prompt", t.Briefing), err
	case driver.Review:
		return append(append(args, bare...), "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--append-system-prompt", t.Briefing), nil
	case driver.AnswersOnly:
		return append(append(args, bare...), "--tools", "", "--permission-mode", "dontAsk", "--system-prompt", t.Briefing), nil
	}
	return nil, driver.CannotHold("Claude Code", t.Kind)
}
