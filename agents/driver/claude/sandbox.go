package claude

import (
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/sandbox"
)

// sandboxSettings is Claude Code's own sandbox, which a lent turn's commands run in.
type sandboxSettings struct {
	Enabled  bool `json:"enabled"`
	Required bool `json:"failIfUnavailable"`
	// Unasked and Escapable stay false: each command is asked for, and none leaves the sandbox.
	Unasked   bool `json:"autoAllowBashIfSandboxed"`
	Escapable bool `json:"allowUnsandboxedCommands"`
	Files     struct {
		DenyRead   []string `json:"denyRead"`
		AllowRead  []string `json:"allowRead"`
		AllowWrite []string `json:"allowWrite"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
	} `json:"filesystem"`
	Credentials struct {
		Variables []variable `json:"envVars,omitempty"`
	} `json:"credentials"`
}

type variable struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
}

// sandboxFor returns the settings that enforce a policy, and keep a provider's secrets from commands.
// Claude Code reads all that is not denied, so every folder at the root that the policy lacks is named.
func sandboxFor(policy sandbox.Policy, source provider) (*sandboxSettings, error) {
	box := &sandboxSettings{Enabled: true, Required: true}
	policy.Hidden = slices.Concat(policy.Hidden, source.secretFiles)
	rules := policy.Rules()
	atRoot, err := os.ReadDir("/")
	if err != nil {
		return nil, err
	}
	for _, entry := range atRoot {
		path := "/" + entry.Name()
		special := path == "/proc" || path == "/dev" || entry.Type()&os.ModeSymlink != 0
		if !special && sandbox.AccessTo(rules, path) == sandbox.None {
			box.Files.DenyRead = append(box.Files.DenyRead, path)
		}
	}
	for i, rule := range rules {
		switch {
		case rule.Access == sandbox.None:
			box.Files.DenyRead = append(box.Files.DenyRead, rule.Path)
		case rule.Access == sandbox.Writable:
			box.Files.AllowRead = append(box.Files.AllowRead, rule.Path)
			box.Files.AllowWrite = append(box.Files.AllowWrite, rule.Path)
		case sandbox.AccessTo(rules[:i], rule.Path) == sandbox.Writable:
			box.Files.DenyWrite = append(box.Files.DenyWrite, rule.Path)
		case strings.Count(rule.Path, "/") > 1:
			box.Files.AllowRead = append(box.Files.AllowRead, rule.Path)
		}
	}
	for _, name := range source.secretVariables {
		box.Credentials.Variables = append(box.Credentials.Variables, variable{name, "deny"})
	}
	return box, nil
}

// exportScript returns the lines that give a command a policy's variables.
func exportScript(policy sandbox.Policy) string {
	return "export " + shellquote.Join(policy.Env...) + "\n"
}
