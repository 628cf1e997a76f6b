package connect

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"teamroom/agents/driver"
	"teamroom/agents/driver/codex"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// No library keeps a TOML file's comments, so teamroom's tables are added and taken out as whole lines.

// codexOwn is the parts of Codex's settings that teamroom has a share in.
type codexOwn struct {
	Servers struct {
		Own *codexServer `toml:"teamroom"`
	} `toml:"mcp_servers"`
	Hooks struct {
		State map[string]struct {
			Hash string `toml:"trusted_hash"`
		}
	}
}

type codexServer struct {
	Command string            `toml:"command"`
	Args    []string          `toml:"args"`
	Env     map[string]string `toml:"env"`
}

func quoted(s string) string {
	raw, _ := toml.Marshal(map[string]string{"v": s}) // any text can be
	return strings.TrimSpace(strings.TrimPrefix(string(raw), "v = "))
}

func (p *Plan) codexSettings(settings, hooksFile string, hooks []placed) (string, error) {
	var before, after codexOwn
	if err := text.CheckTOML(settings); err != nil {
		return "", err
	}
	if _, err := toml.Decode(settings, &before); err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	want, have := p.Self.Server(), cmp.Or(before.Servers.Own, &codexServer{})
	if p.Undo || have.Command != want.Command || !slices.Equal(have.Args, want.Args) || len(have.Env)+len(want.Env) > 0 && !reflect.DeepEqual(have.Env, want.Env) {
		if settings = without(settings, "mcp_servers", driver.ServerName); !p.Undo {
			table := fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\nargs = [\"mcp\"]\ntool_timeout_sec = %d\n", driver.ServerName, quoted(want.Command), driver.ToolTime)
			for name, value := range want.Env {
				table += "env." + name + " = " + quoted(value) + "\n"
			}
			settings = appended(settings, table)
		}
	}
	for _, h := range hooks {
		key, hash := codex.Trust(hooksFile, h.event, h.at, h.hooks)
		if p.Undo && h.at < h.count {
			// Trust goes by a hook's place, and those after teamroom's move up.
			settings = without(settings, "hooks", "state", key)
			for n := h.at + 1; n < h.count; n++ {
				from, _ := codex.Trust(hooksFile, h.event, n, h.hooks)
				to, _ := codex.Trust(hooksFile, h.event, n-1, h.hooks)
				settings = strings.ReplaceAll(settings, strings.TrimSuffix(from, "0"), strings.TrimSuffix(to, "0"))
			}
		} else if !p.Undo && before.Hooks.State[key].Hash != hash {
			settings = appended(without(settings, "hooks", "state", key), fmt.Sprintf("[hooks.state.%s]\ntrusted_hash = %q\n", quoted(key), hash))
		}
	}
	_, err := toml.Decode(settings, &after)
	if err != nil || (after.Servers.Own != nil) == p.Undo || !p.Undo && inline.MatchString(settings) {
		return "", errors.New("its mcp_servers or hooks are written inline, and teamroom can only edit them as [tables]")
	}
	return settings, nil
}

var (
	header = lazyregexp.New(`^\s*\[`)
	// inline is a table that nothing may be added to, though this library would let that pass.
	inline = lazyregexp.New(`(?m)^\s*(mcp_servers|hooks|(hooks\.)?state)\s*=\s*\{`)
)

// without drops a table and those within it, each with the empty line before it. Comments stay.
func without(settings string, table ...string) (left string) {
	dropping := false
	for line := range strings.Lines(settings) {
		if header.MatchString(line) {
			if meta, err := toml.Decode(line, &struct{}{}); err == nil && len(meta.Keys()) > 0 {
				name := meta.Keys()[len(meta.Keys())-1]
				if dropping = len(name) >= len(table) && slices.Equal(name[:len(table)], table); dropping && strings.HasSuffix(left, "\n\n") {
					left = left[:len(left)-1]
				}
			}
		}
		if words := strings.TrimSpace(line); !dropping || words == "" || words[0] == '#' {
			left += line
		}
	}
	return left
}
