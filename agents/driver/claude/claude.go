// Package claude drives Claude Code as a child process, over its stream-json
// protocol: one JSON object a line, each way.
//
// A turn starts the program (launch.go) with the owner's provider and model
// (provider.go), sends one request (opening.go), and reads until Claude Code has
// answered it and has no work left in the background (run.go, background.go). On
// the way it passes replies on (steering.go), answers Claude Code's own requests
// (control.go, questions.go, plan.go), and tells what it does (actions.go, usage.go).
package claude

import (
	"cmp"
	"context"
	"path/filepath"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// Driver is Claude Code as an environment finds it.
type Driver struct {
	env proc.Env
	// folder holds each running turn's settings.
	folder string
}

// New returns the driver for the daemon's environment. It keeps its files in a folder.
func New(env proc.Env, folder string) Driver {
	// A daemon started from within Claude Code must not pass for a part of it.
	return Driver{env.Without("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT"), folder}
}

// Name implements driver.Driver.
func (Driver) Name() string { return "claude" }

// SignIn implements driver.Driver.
func (Driver) SignIn() string { return "claude auth login" }

// Interactive implements driver.Driver.
func (d Driver) Interactive(session string) []string {
	program, _ := d.locate()
	if session == "" {
		return []string{program}
	}
	return []string{program, "--resume=" + session}
}

// Check implements driver.Driver.
func (d Driver) Check(ctx context.Context) error {
	program, _ := d.locate()
	return driver.SignedIn(ctx, d.ownEnvironment(), program, "auth", "status")
}

// locate finds the program. One installer puts it in its own folder, behind a shell alias.
func (d Driver) locate() (program string, found bool) {
	return driver.Locate(d.env, "claude", filepath.Join(d.configFolder(), "local"))
}

func (d Driver) configFolder() string {
	return cmp.Or(d.env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(d.env.Get("HOME"), ".claude"))
}

// stateFile is where Claude Code keeps which folders its owner trusts, and for some logins a key.
func (d Driver) stateFile() string {
	return filepath.Join(cmp.Or(d.env.Get("CLAUDE_CONFIG_DIR"), d.env.Get("HOME")), ".claude.json")
}

func (d Driver) ownEnvironment() proc.Env { return d.env.Without("OPENAI_*", "CODEX_*") }
