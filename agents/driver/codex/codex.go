// Package codex drives Codex as a child process, through its app-server: JSON-RPC,
// one object a line.
package codex

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/google/renameio/v2"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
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
func (Driver) Interactive(session string) []string {
	if session == "" {
		return []string{"codex"}
	}
	return []string{"codex", "resume", session}
}

// Check implements driver.Driver.
func (d Driver) Check(ctx context.Context) error {
	err := driver.SignedIn(ctx, d.env, "codex", "login", "status")
	if own, _ := d.settings(); errors.Is(err, driver.ErrSignedOut) && d.env.Get(own.key()) != "" {
		return nil
	}
	return err
}

// reaching is the part of config.toml that says which model to reach, and how.
// It is all of the owner's settings that a turn for someone else has.
type reaching struct {
	Model     string              `toml:"model,omitempty"`
	Effort    string              `toml:"model_reasoning_effort,omitempty"`
	Provider  string              `toml:"model_provider,omitempty"`
	Providers map[string]provider `toml:"model_providers,omitempty"`
}

// key names the variable that holds the provider's key, if one does.
func (r reaching) key() string { return r.Providers[r.Provider].EnvKey }

type provider struct {
	Name    string            `toml:"name,omitempty"`
	BaseURL string            `toml:"base_url,omitempty"`
	EnvKey  string            `toml:"env_key,omitempty"`
	WireAPI string            `toml:"wire_api,omitempty"`
	Login   bool              `toml:"requires_openai_auth,omitempty"`
	Query   map[string]string `toml:"query_params,omitempty"`
	Headers map[string]string `toml:"http_headers,omitempty"`
}

type trust struct {
	Level string `toml:"trust_level" json:"trust_level"`
}

type settings struct {
	reaching
	Projects map[string]trust `toml:"projects"`
}

func (d Driver) ownHome() string {
	return cmp.Or(d.env.Get("CODEX_HOME"), filepath.Join(d.env.Get("HOME"), ".codex"))
}

func (d Driver) home(kind driver.Kind) string {
	return filepath.Join(d.homes, strings.Fields(string(kind))[0])
}

func (d Driver) settings() (s settings, err error) {
	if _, err = toml.DecodeFile(filepath.Join(d.ownHome(), "config.toml"), &s); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, err
}

// confined turns off all that could reach past the worktree or act unasked. The
// tests with the real program hold it in place.
const confined = `allow_login_shell = false
cli_auth_credentials_store = "file"
web_search = "disabled"
project_doc_max_bytes = 0
skills.include_instructions = false
agents.enabled = false
tools.experimental_request_user_input.enabled = false
`

var (
	neverLent = []string{
		"view_image", "multi_agent_v2", "apps", "plugins", "hooks", "goals", "memories", "image_generation",
		"browser_use", "computer_use", "sleep_tool", "tool_suggest", "shell_snapshot", "worktrees",
		"unified_exec_tty", // with a terminal, it could type further commands into an allowed one
	}
	shell = []string{"shell_tool", "unified_exec"}
)

// environment is that of a kind of turn. Overrides do not keep the owner's
// instructions, skills and allow rules out, so any but their own gets a home of
// its own, with only a link to their login.
func (d Driver) environment(kind driver.Kind, own settings) (proc.Env, error) {
	config, off := confined, neverLent
	switch kind {
	case driver.Yours:
		return d.env.Without("ANTHROPIC_*", "CLAUDE*"), nil
	case driver.AnswersOnly, driver.Review:
		config, off = config+"include_environment_context = false\n", slices.Concat(shell, off)
	case driver.Lent:
	default:
		return nil, driver.CannotHold("Codex", kind)
	}
	for _, feature := range off {
		config += "features." + feature + " = false\n"
	}
	home, login, key := d.home(kind), filepath.Join(d.ownHome(), "auth.json"), own.key()
	if _, err := os.Stat(login); err != nil && key == "" {
		return nil, driver.Failure("Codex's login is not in its auth.json, and only such a one can be lent")
	}
	model, err := toml.Marshal(own.reaching)
	if err = errors.Join(err, os.MkdirAll(home, 0o700)); err != nil {
		return nil, err
	}
	err = errors.Join(renameio.Symlink(login, filepath.Join(home, "auth.json")), renameio.WriteFile(filepath.Join(home, "config.toml"), append([]byte(config), model...), 0o600))
	return driver.Plain(d.env).Without("HOME", "XDG_CONFIG_HOME").With(d.env.Only("OPENAI_*", key)...).With("HOME="+home, "CODEX_HOME="+home), err
}
