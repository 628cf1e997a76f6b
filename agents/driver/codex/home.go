package codex

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/google/renameio/v2"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// Overrides do not keep the owner's instructions, skills and allow rules out of a
// turn. So any but their own gets a home of its own, with links to their logins.

// confined turns off all that could reach past the worktree or act unasked. The
// tests with the real program hold it in place.
const confined = `allow_login_shell = false
cli_auth_credentials_store = "file"
web_search = "disabled"
project_doc_max_bytes = 0
skills.include_instructions = false
`

// toolless is for turns that have no shell, and so no use for a subagent.
const toolless = `include_environment_context = false
agents.enabled = false
features.multi_agent_v2 = false
features.shell_tool = false
features.unified_exec = false
`

var (
	// withheldFeatures is what even the owner's own turn lacks. A goal promises
	// further turns, which would end with the process, and the work must stay in its worktree.
	withheldFeatures = []string{"goals", "worktrees"}
	neverLent        = []string{
		"view_image", "apps", "plugins", "hooks", "memories", "image_generation",
		"browser_use", "computer_use", "sleep_tool", "tool_suggest", "shell_snapshot",
		"unified_exec_tty", // with a terminal, it could type further commands into an allowed one
	}

	// accountVariables name the provider and the account: OpenAI's, Bedrock's, Vertex's and Azure's.
	accountVariables = []string{"OPENAI_*", "AWS_*", "GOOGLE_*", "CLOUDSDK_*", "AZURE_*", "CODEX_OSS_*", "CODEX_CA_CERTIFICATE"}
	// cloudLogins is the folders of the owner's home in which those clouds keep a login.
	cloudLogins = []string{".aws", ".azure", ".config/gcloud"}
)

// home is shared by all turns whose settings are the same.
func (d Driver) home(t driver.Turn) string {
	name := strings.Fields(string(t.Kind))[0]
	if t.Kind == driver.Lent && t.Sandbox == nil {
		name += "-no-sandbox"
	}
	if t.Key != "" {
		name += "-key"
	}
	return filepath.Join(d.homes, name)
}

// ownEnvironment is the owner's, without what belongs to another agent.
func (d Driver) ownEnvironment(own settings) proc.Env {
	return d.env.Without("ANTHROPIC_*", "CLAUDE*").With(d.env.Only(own.keyVariables()...)...)
}

// environment returns that of a turn of a program, and makes the home that it names.
func (d Driver) environment(t driver.Turn, own settings, program string) (proc.Env, error) {
	config := confined
	switch t.Kind {
	case driver.Yours:
		return d.ownEnvironment(own), nil
	case driver.AnswersOnly, driver.Review:
		config += toolless
	case driver.Lent:
	default:
		return nil, driver.CannotHold("Codex", t.Kind)
	}
	for _, feature := range slices.Concat(withheldFeatures, neverLent) {
		config += "features." + feature + " = false\n"
	}
	model, err := toml.Marshal(d.modelConfig(own, t.Key != ""))
	if err != nil {
		return nil, err
	}
	home := d.home(t)
	if err := os.MkdirAll(filepath.Join(home, ".config"), 0o700); err != nil {
		return nil, err
	}
	account := proc.Env{lentKeyVariable + "=" + t.Key}
	if t.Key == "" {
		account = d.env.Only(slices.Concat(accountVariables, own.keyVariables())...)
		if err := d.linkLogins(home, own); err != nil {
			return nil, err
		}
	}
	if err := renameio.WriteFile(filepath.Join(home, "config.toml"), append([]byte(config), model...), 0o600); err != nil {
		return nil, err
	}
	env := driver.Plain(d.env).Without("HOME", "XDG_CONFIG_HOME").With(account...).With("HOME="+home, "CODEX_HOME="+home)
	if t.Sandbox == nil {
		return env, nil
	}
	executor, err := d.executorFor(t, program)
	if err != nil {
		return nil, err
	}
	return env.With(executor), renameio.WriteFile(filepath.Join(home, "environments.toml"), []byte(environmentsFile), 0o600)
}

// linkLogins lends the owner's logins to a home by links, so that one which is renewed stays theirs.
func (d Driver) linkLogins(home string, own settings) error {
	login := filepath.Join(d.ownHome(), "auth.json")
	_, missing := os.Stat(login)
	// Beside a login in the keychain, a file is left over from an earlier one, perhaps of another account.
	if own.needsLogin() && (missing != nil || own.LoginStore == "keyring") {
		return driver.Failure("Codex's login is not in its auth.json, and only such a one can be lent")
	}
	err := renameio.Symlink(login, filepath.Join(home, "auth.json"))
	for _, folder := range cloudLogins {
		err = errors.Join(err, renameio.Symlink(filepath.Join(d.env.Get("HOME"), folder), filepath.Join(home, folder)))
	}
	return err
}
