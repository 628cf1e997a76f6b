package codex

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

const (
	maxSettingsKiB = 4 << 10
	// lentKeyVariable holds a turn's Key.
	lentKeyVariable = "TEAMROOM_LENT_KEY"
)

// modelSettings is the keys of config.toml that say which model to reach, and how.
// With the provider's table, they are all of the owner's settings that a turn for someone else has.
var modelSettings = []string{
	"model", "model_provider", "oss_provider", "openai_base_url", "chatgpt_base_url", "service_tier",
	"model_reasoning_effort", "model_reasoning_summary", "model_verbosity", "model_context_window", "model_auto_compact_token_limit",
	"forced_login_method", "forced_chatgpt_workspace_id",
}

// table is a part of a TOML file that is copied, whatever its keys and values.
type table = map[string]any

// settings is what teamroom reads of a config.toml.
type settings struct {
	Model      string              `toml:"model"`
	Provider   string              `toml:"model_provider"`
	Providers  map[string]provider `toml:"model_providers"`
	BaseURL    string              `toml:"openai_base_url"`
	Catalogue  string              `toml:"model_catalog_json"`
	LoginStore string              `toml:"cli_auth_credentials_store"`
	Projects   map[string]trust    `toml:"projects"`

	whole table
}

type provider struct {
	// EnvKey names the variable that holds its key, and EnvHeaders one for each of some headers.
	EnvKey     string            `toml:"env_key"`
	EnvHeaders map[string]string `toml:"env_http_headers"`
	UsesLogin  bool              `toml:"requires_openai_auth"`
	// Auth is a command that prints a token.
	Auth struct {
		Command string   `toml:"command"`
		Args    []string `toml:"args"`
		Dir     string   `toml:"cwd"`
	} `toml:"auth"`
}

type trust struct {
	Level string `toml:"trust_level" json:"trust_level"`
}

var (
	trusted   = trust{"trusted"}
	untrusted = trust{"untrusted"}
)

func (d Driver) settings() (settings, error) { return readSettings(d.ownHome()) }

// readSettings reads the config.toml of a folder, if it has one.
func readSettings(folder string) (settings, error) {
	var s settings
	path := filepath.Join(folder, "config.toml")
	content, err := text.ReadOptional(os.OpenFile, path, maxSettingsKiB)
	if err == nil {
		err = text.CheckTOML(content)
	}
	if err == nil {
		err = errors.Join(toml.Unmarshal([]byte(content), &s), toml.Unmarshal([]byte(content), &s.whole))
	}
	if err != nil {
		return s, driver.DetailedFailure{Cause: "its owner's Codex settings cannot be read", Details: path + ": " + err.Error()}
	}
	return s, nil
}

func (s settings) provider() provider { return s.Providers[s.Provider] }

// needsLogin reports whether the provider goes by the login of `codex login`.
func (s settings) needsLogin() bool {
	return s.Provider == "" || s.Provider == "openai" || s.provider().UsesLogin && s.provider().EnvKey == ""
}

// keyVariables names the variables that open only the model's account.
func (s settings) keyVariables() []string {
	names := []string{"OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"}
	if key := s.provider().EnvKey; key != "" {
		names = append(names, key)
	}
	return append(names, slices.Sorted(maps.Values(s.provider().EnvHeaders))...)
}

// modelConfig returns the owner's model and provider as a config.toml for another home.
// With withKey, the provider is paid by the key in lentKeyVariable.
func (d Driver) modelConfig(own settings, withKey bool) table {
	config := table{}
	for _, key := range modelSettings {
		if value, set := own.whole[key]; set {
			config[key] = value
		}
	}
	if own.Catalogue != "" {
		config["model_catalog_json"] = d.ownPath(own.Catalogue)
	}
	providers, _ := own.whole["model_providers"].(table)
	chosen, set := providers[own.Provider].(table)
	if withKey {
		address, _ := chosen["base_url"].(string)
		config["model_provider"] = "lent"
		config["model_providers"] = table{"lent": table{"name": "lent", "env_key": lentKeyVariable, "base_url": cmp.Or(address, own.BaseURL, "https://api.openai.com/v1")}}
		delete(config, "forced_login_method")
		return config
	}
	if !set {
		return config
	}
	if auth, set := chosen["auth"].(table); set {
		// The command needs its owner's home, and must not be looked for in a worktree.
		helper := own.provider().Auth
		auth["command"], auth["cwd"] = "/usr/bin/env", d.ownPath(helper.Dir)
		auth["args"] = append([]string{"HOME=" + d.env.Get("HOME"), helper.Command}, helper.Args...)
	}
	config["model_providers"] = table{own.Provider: chosen}
	return config
}

// ownPath resolves a path of the owner's config.toml, as Codex does.
func (d Driver) ownPath(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(d.env.Get("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.ownHome(), path)
}
