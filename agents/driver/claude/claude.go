// Package claude drives Claude Code as a child process, over its stream-json
// protocol: one JSON object a line, each way.
package claude

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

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

// Check implements driver.Driver.
func (d Driver) Check(ctx context.Context) error {
	path, ok := d.env.Find("claude")
	if !ok {
		return driver.ErrNotInstalled
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "auth", "status")
	cmd.Dir, cmd.Env = "/", d.environment(driver.Yours)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return driver.ErrSignedOut
	}
	return err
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

// askedFor is the tools that always wait for the owner in a lent turn.
var askedFor = []string{"Bash", "Edit", "Write"}

// arguments returns the flags that enforce a turn's kind. The tests with the
// real program hold each of them in place.
func arguments(t driver.Turn) ([]string, error) {
	args := []string{
		"--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--permission-prompt-tool", "stdio",
	}
	if t.Session != "" {
		args = append(args, "--resume="+t.Session)
	}
	bare := []string{"--restricted", "--safe-mode", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"}
	switch t.Kind {
	case driver.Yours:
		return append(args, "--append-system-prompt", t.Briefing), nil
	case driver.Lent:
		// The ask rules cover what Claude Code would run unasked, such as cat.
		return append(append(args, bare...), "--tools", "Bash,Read,Edit,Write,Grep,Glob", "--permission-mode", "manual",
			"--settings", `{"permissions":{"ask":["`+strings.Join(askedFor, `","`)+`"]}}`, "--append-system-prompt", t.Briefing), nil
	case driver.AnswersOnly:
		return append(append(args, bare...), "--tools", "", "--permission-mode", "dontAsk", "--system-prompt", t.Briefing), nil
	}
	return nil, driver.Failure(fmt.Sprintf("Claude Code cannot be held to a %s turn", t.Kind))
}
