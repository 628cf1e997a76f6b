package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tailscale/hujson"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

// A turn that is not the owner's own reads none of their settings files. Left at
// that, Claude Code would fall back to its default model and to any other login on
// the machine. So this file picks out of those settings what names the provider,
// the account and the model.

const maxSettingsKiB = 64 << 10

var (
	// modelSettings are copied as they are.
	modelSettings = []string{
		"model", "fallbackModel", "availableModels", "deniedModels", "modelOverrides", "modelSettings",
		"effortLevel", "alwaysThinkingEnabled", "fastMode", "forceLoginMethod", "forceLoginOrgUUID", "forceLoginGatewayUrl",
	}
	// helperSettings are shell commands that give or renew a credential.
	helperSettings = []string{"apiKeyHelper", "customHeadersHelper", "proxyAuthHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"}

	// accountVariables name the provider and the account: Anthropic's, Bedrock's, Vertex's and Foundry's.
	accountVariables = []string{"ANTHROPIC_*", "AWS_*", "GOOGLE_*", "GCLOUD_*", "CLOUDSDK_*", "CLOUD_ML_REGION", "VERTEX_*", "AZURE_*"}
	// tuningVariables say how Claude Code is to use them.
	tuningVariables = []string{"CLAUDE_*", "API_TIMEOUT_MS", "MAX_THINKING_TOKENS", "DISABLE_*"}
	// modelKeys open only the model's account, so no command of any turn has a use for them.
	modelKeys = []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_IDENTITY_TOKEN", "ANTHROPIC_AWS_API_KEY",
		"ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK",
		"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_REFRESH_TOKEN", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
	}
	// keyFileVariables hold the path of a file with a credential.
	keyFileVariables = []string{
		"GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
		"ANTHROPIC_IDENTITY_TOKEN_FILE", "CLAUDE_CODE_CLIENT_KEY",
	}

	variableReference = lazyregexp.New(`\$\{?([A-Za-z_]\w*)`)
	variableName      = lazyregexp.New(`^[A-Za-z_]\w*$`)
)

// provider is how the owner's Claude Code reaches its model.
type provider struct {
	// settings is the part of the owner's settings that says so.
	settings map[string]json.RawMessage
	env      proc.Env
	// secretVariables and secretFiles are what a command must not see.
	secretVariables, secretFiles []string
}

// providerFor returns the provider that the owner's Claude Code has in a project, which may be "".
// With an API key, that pays in place of any login of theirs.
func (d Driver) providerFor(project, key string) (provider, error) {
	p := provider{settings: map[string]json.RawMessage{}}
	owners := d.env
	var namedByHelpers []string
	for _, path := range d.settingsFiles(project) {
		var settings map[string]json.RawMessage
		if err := readJSON(path, &settings); err != nil {
			return p, err
		}
		variables, err := variablesOf(settings["env"])
		if err != nil {
			return p, fmt.Errorf("%s: env: %w", path, err)
		}
		owners = owners.With(variables...)
		for name, value := range settings {
			var command string
			switch {
			case slices.Contains(modelSettings, name):
				p.settings[name] = value
			case slices.Contains(helperSettings, name) && json.Unmarshal(value, &command) == nil && command != "":
				p.settings[name] = d.outsideWorktree(command, project)
				for _, reference := range variableReference.FindAllStringSubmatch(command, -1) {
					namedByHelpers = append(namedByHelpers, reference[1])
				}
			}
		}
	}
	if key != "" {
		delete(p.settings, "apiKeyHelper")
		owners = owners.Without("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_*", "CLAUDE_CODE_USE_*").With("ANTHROPIC_API_KEY=" + key)
	}
	// A lent turn has another XDG_CONFIG_HOME, under which a login of the console's would not be found.
	if owners.Get("ANTHROPIC_CONFIG_DIR") == "" {
		owners = owners.With("ANTHROPIC_CONFIG_DIR=" + filepath.Join(d.xdgConfig(), "anthropic"))
	}
	plain := driver.Plain(owners)
	secret := owners.Only(slices.Concat(accountVariables, modelKeys, namedByHelpers)...).Without(namesOf(plain)...)
	p.env = plain.With(owners.Only(tuningVariables...)...).With(secret...)
	p.secretVariables = namesOf(secret)
	p.secretFiles = append(d.settingsFiles(""), d.stateFile(), filepath.Join(d.configFolder(), ".credentials.json"), d.folder)
	for _, name := range keyFileVariables {
		if path := owners.Get(name); filepath.IsAbs(path) {
			p.secretFiles = append(p.secretFiles, path)
		}
	}
	return p, nil
}

// settingsFiles lists the owner's, the weakest first. A project's count only if the owner has
// told Claude Code to trust their checkout, as they could send the owner's key to any address.
func (d Driver) settingsFiles(project string) []string {
	files := []string{filepath.Join(d.configFolder(), "settings.json")}
	if project != "" && d.trusts(project) {
		files = append(files, filepath.Join(project, ".claude", "settings.json"), filepath.Join(project, ".claude", "settings.local.json"))
	}
	return files
}

func (d Driver) trusts(project string) bool {
	var state struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	// Claude Code itself refuses to start with a damaged file, and says why.
	return readJSON(d.stateFile(), &state) == nil && state.Projects[project].HasTrustDialogAccepted
}

// outsideWorktree returns a helper's command as a setting that runs in the owner's
// own folder. In the worktree, a relative path would run a script that the turn can edit.
func (d Driver) outsideWorktree(command, project string) json.RawMessage {
	if project == "" {
		project = d.env.Get("HOME")
	}
	restore := "unset GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM GIT_CONFIG_COUNT; export XDG_CONFIG_HOME=" + shellquote.Join(d.xdgConfig()) + "; "
	setting, _ := json.Marshal(restore + "cd " + shellquote.Join(project) + " && {\n" + command + "\n}") // a string always encodes
	return setting
}

func (d Driver) xdgConfig() string {
	return cmp.Or(d.env.Get("XDG_CONFIG_HOME"), filepath.Join(d.env.Get("HOME"), ".config"))
}

// readJSON reads a file, if it is there and not empty.
func readJSON[T any](path string, into *T) error {
	content, err := text.ReadOptional(os.OpenFile, path, maxSettingsKiB)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if strings.TrimSpace(content) == "" {
		return nil
	}
	if err := text.CheckJSON([]byte(content), text.MaxSettingsValues); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	standard, err := hujson.Standardize([]byte(content))
	if err == nil {
		err = json.Unmarshal(standard, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// variablesOf reads the setting env, in which people also write numbers and booleans.
func variablesOf(setting json.RawMessage) (proc.Env, error) {
	if setting == nil {
		return nil, nil
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal(setting, &values); err != nil {
		return nil, err
	}
	var env proc.Env
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var value string
		if json.Unmarshal(values[name], &value) != nil {
			value = string(values[name])
		}
		env = append(env, name+"="+value)
	}
	return env, nil
}

// namesOf returns the sorted names of those variables that a shell can have.
func namesOf(env proc.Env) []string {
	var names []string
	for _, variable := range env {
		if name, _, _ := strings.Cut(variable, "="); variableName.MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
