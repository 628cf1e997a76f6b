// Package codex drives Codex as a child process, through its app-server: JSON-RPC,
// one object a line.
//
// A turn starts the program with the owner's provider and model (settings.go,
// home.go), begins or resumes a thread (thread.go), and reads until that thread and
// its subagents are done (run.go, notifications.go). On the way it answers Codex's own
// requests (requests.go, questions.go), passes on replies (steering.go), and tells the host
// of each step (items.go, watch.go). plan.go holds a turn to planning.
package codex

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// Driver is Codex as an environment finds it.
type Driver struct {
	env proc.Env
	// homes holds a home for each kind of turn but the owner's own.
	homes string
}

// New returns the driver for the daemon's environment. It keeps its files in a folder.
func New(env proc.Env, folder string) Driver { return Driver{env, folder} }

// Name implements driver.Driver.
func (Driver) Name() string { return "codex" }

// SignIn implements driver.Driver.
func (Driver) SignIn() string { return "codex login" }

// Interactive implements driver.Driver.
func (d Driver) Interactive(session string) []string {
	program, _ := driver.Locate(d.env, "codex")
	if session == "" {
		return []string{program}
	}
	return []string{program, "resume", session}
}

// Check implements driver.Driver.
func (d Driver) Check(ctx context.Context) error {
	program, _ := driver.Locate(d.env, "codex")
	err := driver.SignedIn(ctx, d.env, program, "login", "status")
	if !errors.Is(err, driver.ErrSignedOut) {
		return err
	}
	// Codex's own check knows only OpenAI's login, and fails alike for damaged settings.
	own, err := d.settings()
	if err != nil {
		return err
	}
	if key := own.provider().EnvKey; own.needsLogin() || key != "" && d.env.Get(key) == "" {
		return driver.ErrSignedOut
	}
	return nil
}

func (d Driver) ownHome() string {
	return cmp.Or(d.env.Get("CODEX_HOME"), filepath.Join(d.env.Get("HOME"), ".codex"))
}
