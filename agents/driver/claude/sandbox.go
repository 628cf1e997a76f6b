package claude

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"teamroom/agents/driver"
)

type settings struct {
	Permissions map[string][]string       `json:"permissions,omitempty"`
	Hooks       map[string][]driver.Hooks `json:"hooks,omitempty"`
	Sandbox     *sandbox                  `json:"sandbox,omitempty"`
}

type sandbox struct {
	Enabled     bool                `json:"enabled"`
	Required    bool                `json:"failIfUnavailable"`
	Unasked     bool                `json:"autoAllowBashIfSandboxed"`
	Files       map[string][]string `json:"filesystem"`
	Credentials struct {
		Variables []variable `json:"envVars,omitempty"`
	} `json:"credentials"`
}

type variable struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
}

// sandboxFor returns that of a lent turn's commands, or nil where Claude Code has none.
func (d Driver) sandboxFor(ctx context.Context, t driver.Turn) *sandbox {
	if t.Kind != driver.Lent || !d.canSandbox(ctx) {
		return nil
	}
	own := cmp.Or(d.env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(d.env.Get("HOME"), ".claude"))
	box := &sandbox{Enabled: true, Required: true, Files: map[string][]string{
		"denyRead":  append([]string{filepath.Join(own, ".credentials.json")}, t.Hidden...),
		"allowRead": {t.Dir, t.Cache}, "allowWrite": {t.Cache}, "denyWrite": {t.GitDir},
	}}
	for _, v := range d.env.Only("ANTHROPIC_*", "CLAUDE_CODE_OAUTH_*") {
		name, _, _ := strings.Cut(v, "=")
		box.Credentials.Variables = append(box.Credentials.Variables, variable{name, "deny"})
	}
	return box
}

// canSandbox tries bubblewrap, as some systems have it and forbid its namespaces.
func (d Driver) canSandbox(ctx context.Context) bool {
	bwrap, found := d.env.Find("bwrap")
	_, relays := d.env.Find("socat")
	return runtime.GOOS == "darwin" || found && relays &&
		exec.CommandContext(ctx, bwrap, "--ro-bind", "/", "/", "--unshare-all", "--proc", "/proc", bwrap, "--version").Run() == nil
}
