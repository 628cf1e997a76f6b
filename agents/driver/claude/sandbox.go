package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/sandbox"
	"teamroom/internal/base/git"
)

// sandboxSettings is Claude Code's own sandbox, which a lent turn's commands run in.
type sandboxSettings struct {
	Enabled  bool `json:"enabled"`
	Required bool `json:"failIfUnavailable"`
	// Unasked and Escapable stay false: each command is asked for, and none leaves the sandbox.
	Unasked   bool `json:"autoAllowBashIfSandboxed"`
	Escapable bool `json:"allowUnsandboxedCommands"`
	// CertificateService and Network.Localhost matter only on macOS. The second also lets commands connect to the owner's servers.
	CertificateService bool `json:"enableWeakerNetworkIsolation"`
	Network            struct {
		Localhost bool `json:"allowLocalBinding"`
	} `json:"network"`
	Files struct {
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
	box := &sandboxSettings{Enabled: true, Required: true, CertificateService: policy.Localhost}
	box.Network.Localhost = policy.Localhost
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

// placeholders is the names at which Claude Code's sandbox puts a device, so that no command can make such a file.
var placeholders = []string{
	".bash_profile", ".bashrc", ".claude", ".gitconfig", ".gitmodules", ".idea", ".mcp.json", ".profile", ".ripgreprc", ".vscode", ".zprofile", ".zshrc",
}

// shellStartIn returns the line that gives a command the variables of a box's policy. It also
// has the command's git ignore the placeholders, which it would list as new files and fail to add.
func shellStartIn(box *sandbox.Box) (string, error) {
	ignoreFile := filepath.Join(box.Temp, "placeholders.gitignore")
	if err := os.WriteFile(ignoreFile, []byte("/"+strings.Join(placeholders, "\n/")+"\n"), 0o600); err != nil {
		return "", err
	}
	// Claude Code has commands go round its proxy for private addresses, which then fail with no card.
	env := box.Policy.Env.With(sandbox.OnlyLocalhostDirect...)
	n, _ := strconv.Atoi(env.Get("GIT_CONFIG_COUNT")) // unset, it is 0
	env = env.With(fmt.Sprint("GIT_CONFIG_COUNT=", n+1), fmt.Sprintf("GIT_CONFIG_KEY_%d=core.excludesFile", n), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, ignoreFile))
	return "export " + shellquote.Join(env...) + "\n", nil
}

// explainOutside returns why a file tool cannot read a path, or "" to leave it to Claude Code,
// which holds those tools to the worktree and to its own temporary files.
func (c *conversation) explainOutside(path, transcript string) string {
	box := c.turn.Sandbox
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = filepath.Join(box.Policy.Env.Get("HOME"), rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.turn.Dir, path)
	}
	resolved := git.Real(path)
	// A long result is saved beside the transcript.
	own := []string{c.turn.Dir, box.Temp, filepath.Dir(transcript)}
	if slices.ContainsFunc(own, func(folder string) bool { return sandbox.Within(git.Real(folder), resolved) }) {
		return ""
	}
	if sandbox.AccessTo(box.Policy.Rules(), resolved) != sandbox.None {
		return "This tool reads only the worktree. Your commands may read that path, so use Bash."
	}
	return c.turn.ExplainHidden(c.host, path)
}
