package claude

import (
	"context"
	"os/exec"
	"runtime"
	"slices"

	"teamroom/agents/driver"
)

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
func (d Driver) sandboxFor(ctx context.Context, t driver.Turn, source provider) *sandbox {
	if !d.canSandbox(ctx) {
		return nil
	}
	box := &sandbox{Enabled: true, Required: true, Files: map[string][]string{
		"denyRead":  slices.Concat(source.secretFiles, t.Hidden),
		"allowRead": {t.Dir, t.Cache}, "allowWrite": {t.Cache}, "denyWrite": {t.GitDir},
	}}
	for _, name := range source.secretVariables {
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
