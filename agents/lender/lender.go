// Package lender reads from the owner's settings and environment what their machine gives to agents: which drivers there
// are and with which variables, which key pays for other people's turns, and which places no sandbox shows.
//
// It is apart from package agents, which knows no particular driver.
package lender

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/driver/acp"
	"teamroom/agents/driver/claude"
	"teamroom/agents/driver/codex"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/settings"
	"teamroom/room/blob"
)

// Config is what the owner has.
type Config struct {
	Env      proc.Env
	Settings *settings.Settings
	// State is teamroom's own folder, and Program its own program.
	State, Program string
	// Keyless returns Env less the endpoints' keys.
	Keyless func() proc.Env
	// OwnFiles returns the owner's own files, as their own turns are told them.
	OwnFiles func() string
	// GIFKey returns the owner's key for GIFs, if they have one, and FindGIF the link of the first GIF for a query.
	GIFKey  func() string
	FindGIF func(ctx context.Context, key, query string) (string, error)
}

// New returns a lender that follows the settings as they change.
func New(c Config) agents.Lender {
	return agents.Lender{
		Drivers: c.drivers,
		State:   c.State,
		Hidden:  c.hidden(),
		Program: c.Program,
		LentKey: c.lentKey,
		Keyless: c.Keyless,
		Own:     c.OwnFiles,
		GIFs:    c.gifSearch,

		TurnsAtOnce: func() int { return c.Settings.Config().TurnsAtOnce },
	}
}

// hidden lists the places that no sandbox shows.
func (c Config) hidden() []string {
	home := c.Env.Get("HOME")
	places := blob.Guard{Home: home, State: c.State}.Places()
	for _, name := range []string{"daemon.sock", "worktrees", "runs"} {
		places = append(places, filepath.Join(c.State, name))
	}
	// Claude Code keeps other conversations there, and the owner's memory.
	claudeFolder := cmp.Or(c.Env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	return append(places, filepath.Join(claudeFolder, "projects"))
}

// lentKey returns the API key that the owner has named for other people's turns of an agent, if any.
func (c Config) lentKey(agent string) (string, error) {
	variable := c.Settings.Config().LentKeyVariables()[agent]
	key := strings.TrimSpace(c.Env.Get(variable))
	if variable != "" && key == "" {
		return "", fmt.Errorf("the daemon has no variable %s, which lent_keys names; set it, then run `teamroom daemon stop`", variable)
	}
	return key, nil
}

// drivers returns one for each agent that the settings name.
func (c Config) drivers() []driver.Driver {
	// In the owner's own turn, a CLI would take a lent key in place of their login.
	lentKeys := slices.Collect(maps.Values(c.Settings.Config().LentKeyVariables()))
	env := c.Env.Without(lentKeys...)

	var all []driver.Driver
	for _, entry := range c.Settings.Config().Agents {
		folder := filepath.Join(c.State, "agents", entry)
		name, command, hasCommand := strings.Cut(entry, "=")
		switch {
		case hasCommand:
			all = append(all, acp.New(env, name, strings.Fields(command), filepath.Join(c.State, "agents", name)))
		case name == "claude":
			all = append(all, claude.New(c.Keyless().Without(lentKeys...).With(env.Only("ANTHROPIC_*", "CLAUDE_*")...), folder))
		case name == "codex":
			all = append(all, codex.New(env, folder))
		case name == "opencode":
			all = append(all, acp.OpenCode(env, folder))
		case name == "gemini":
			all = append(all, acp.Gemini(env, folder))
		}
	}
	return all
}

// gifSearch returns nil if the owner has no key for GIFs.
func (c Config) gifSearch() func(context.Context, string) (string, error) {
	if c.GIFKey() == "" {
		return nil
	}
	return func(ctx context.Context, query string) (string, error) { return c.FindGIF(ctx, c.GIFKey(), query) }
}
