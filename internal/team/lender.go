package team

import (
	"cmp"
	"context"
	"errors"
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
	"teamroom/room/blob"
)

// lender gives the agents the owner's settings.
func (s Shared) lender() agents.Lender {
	home := s.Env.Get("HOME")
	hidden := blob.Guard{Home: home, State: s.Home}.Places()
	for _, name := range []string{"daemon.sock", "worktrees", "runs"} {
		hidden = append(hidden, filepath.Join(s.Home, name))
	}
	// Other conversations are kept there, and the owner's memory.
	hidden = append(hidden, filepath.Join(cmp.Or(s.Env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "projects"))
	return agents.Lender{Drivers: s.drivers, Program: s.Program, State: s.Home, Hidden: hidden, Own: s.Self.Told, Keyless: s.Keyless, LentKey: s.lentKey, GIFs: func() func(context.Context, string) (string, error) {
		if s.KlipyKey() == "" {
			return nil
		}
		return s.firstGIF
	}}
}

// lentKey returns the API key that the owner has named for other people's turns of an agent, if any.
func (s Shared) lentKey(agent string) (string, error) {
	variable := s.Settings.Config().LentKeyVariables()[agent]
	key := strings.TrimSpace(s.Env.Get(variable))
	if variable != "" && key == "" {
		return "", fmt.Errorf("the daemon has no variable %s, which lent_keys names; set it, then run `teamroom daemon stop`", variable)
	}
	return key, nil
}

func (s Shared) drivers() (all []driver.Driver) {
	// In the owner's own turn, a CLI would take such a key in place of their login.
	s.Env = s.Env.Without(slices.Collect(maps.Values(s.Settings.Config().LentKeyVariables()))...)
	for _, entry := range s.Settings.Config().Agents {
		folder := filepath.Join(s.Home, "agents", entry)
		switch name, command, other := strings.Cut(entry, "="); {
		case other:
			all = append(all, acp.New(s.Env, name, strings.Fields(command)))
		case name == "claude":
			all = append(all, claude.New(s.Keyless().With(s.Env.Only("ANTHROPIC_*", "CLAUDE_*")...), folder))
		case name == "codex":
			all = append(all, codex.New(s.Env, folder))
		case name == "opencode":
			all = append(all, acp.OpenCode(s.Env, folder))
		case name == "gemini":
			all = append(all, acp.Gemini(s.Env, folder))
		}
	}
	return all
}

// KlipyKey is the owner's key for GIFs, if they have one.
func (s Shared) KlipyKey() string {
	return cmp.Or(s.Settings.Config().KlipyKey, s.Env.Get("KLIPY_API_KEY"))
}

func (s Shared) firstGIF(ctx context.Context, query string) (string, error) {
	gifs, err := s.Web.GIFs(ctx, s.KlipyKey(), query)
	if len(gifs) == 0 {
		return "", cmp.Or(err, errors.New("none was found"))
	}
	return gifs[0].URL, nil
}
