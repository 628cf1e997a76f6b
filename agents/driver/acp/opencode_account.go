package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

// openCodeZen is OpenCode's own provider. It has free models that need no login,
// and OpenCode prefers them over ACP, whoever else the owner has signed in to.
const openCodeZen = "opencode"

var (
	// providerKey matches the variables in which OpenCode's many providers look for a key or an address.
	providerKey = lazyregexp.New(`^\w+_(KEY|APIKEY|TOKEN|PAT|BASE_URL)=`)
	// cloudVariables is those of the providers that need more than a key, and OpenCode's own for its list of models.
	cloudVariables = []string{
		"AWS_*", "AZURE_*", "GOOGLE_*", "GCP_*", "GCLOUD_*", "VERTEX_*", "CLOUDSDK_*", "CLOUDFLARE_*", "DATABRICKS_*", "SNOWFLAKE_*", "WATSONX_*", "AICORE_*",
		"GITLAB_INSTANCE_URL", "INFOMANIAK_PRODUCT_ID", "OPENCODE_AUTH_CONTENT", "OPENCODE_MODELS_*", "OPENCODE_ENABLE_EXPERIMENTAL_MODELS", "OPENCODE_DISABLE_*",
	}
	// usualKeys is those that are taken for a login.
	usualKeys = []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "OPENCODE_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"}

	envReference  = lazyregexp.New(`\{env:(\w+)\}`)
	fileReference = lazyregexp.New(`\{file:([^}]+)\}`)
)

// openCodeProviders is the settings that say which providers may be used.
type openCodeProviders struct {
	Enabled  []string `json:"enabled_providers,omitempty"`
	Disabled []string `json:"disabled_providers,omitempty"`
}

// openCodeAccount is the part of OpenCode's settings that says which model to reach, and how.
type openCodeAccount struct {
	Model    string          `json:"model,omitempty"`
	Provider json.RawMessage `json:"provider,omitempty"`
	openCodeProviders
}

func (o openCode) loginFile() string {
	return filepath.Join(folderFrom(o.env, "XDG_DATA_HOME", ".local/share"), "opencode", "auth.json")
}

// picksFile is where OpenCode's own screen keeps the models that the owner has picked.
func (o openCode) picksFile() string {
	return filepath.Join(folderFrom(o.env, "XDG_STATE_HOME", ".local/state"), "opencode", "model.json")
}

// logins returns the owner's, by provider.
func (o openCode) logins() (map[string]json.RawMessage, error) {
	var logins map[string]json.RawMessage
	if inline := o.env.Get("OPENCODE_AUTH_CONTENT"); inline != "" {
		err := parseSettings("OPENCODE_AUTH_CONTENT", []byte(inline), &logins)
		return logins, err
	}
	err := readSettings(o.loginFile(), &logins)
	return logins, err
}

func (o openCode) signedIn() bool {
	logins, loginsErr := o.logins()
	account, accountErr := o.account("")
	if loginsErr != nil || accountErr != nil {
		return true // so that a turn says what is wrong
	}
	return len(logins) > 0 || account.Model != "" || len(account.Provider) > 0 || len(o.env.Only(usualKeys...)) > 0
}

// account returns what OpenCode's own screen would use: in a project, or with "" anywhere.
func (o openCode) account(project string) (openCodeAccount, error) {
	merged, err := o.settings(project)
	if err != nil {
		return openCodeAccount{}, err
	}
	var settings struct {
		openCodeAccount
		DefaultAgent string `json:"default_agent"`
		Agent        map[string]struct{ Model string }
	}
	if err := parseSettings("OpenCode's settings", merged, &settings); err != nil {
		return openCodeAccount{}, err
	}
	picked, err := o.lastPick()
	if err != nil {
		return openCodeAccount{}, err
	}
	logins, err := o.logins()
	if err != nil {
		return openCodeAccount{}, err
	}
	account := settings.openCodeAccount
	model := cmp.Or(settings.Agent[cmp.Or(settings.DefaultAgent, "build")].Model, account.Model, picked)
	account.Model = envReference.ReplaceAllStringFunc(model, func(reference string) string {
		return o.env.Get(envReference.FindStringSubmatch(reference)[1])
	})
	choseZen := strings.HasPrefix(account.Model, openCodeZen+"/") || logins[openCodeZen] != nil || o.env.Get("OPENCODE_API_KEY") != ""
	if !choseZen {
		account.Disabled = append(account.Disabled, openCodeZen)
	}
	return account, nil
}

// lentKeyVariable holds the API key that pays for someone else's turn.
const lentKeyVariable = "TEAMROOM_LENT_KEY"

// paidByLentKey returns the account with that key for its model's provider, and no other provider.
func (a openCodeAccount) paidByLentKey() (openCodeAccount, error) {
	provider, _, named := strings.Cut(a.Model, "/")
	if !named {
		return a, driver.Failure("its owner has picked no model in OpenCode, so it is not known which provider their key for other people's turns is for")
	}
	key, err := json.Marshal(map[string]json.RawMessage{provider: json.RawMessage(`{"options":{"apiKey":"{env:` + lentKeyVariable + `}"}}`)})
	a.Provider, a.Enabled = mergeJSON(a.Provider, key), []string{provider}
	return a, err
}

// lastPick returns the model that the owner last picked on OpenCode's own screen, if any.
func (o openCode) lastPick() (string, error) {
	var picks struct {
		Recent []struct{ ProviderID, ModelID string }
	}
	if err := readSettings(o.picksFile(), &picks); err != nil || len(picks.Recent) == 0 {
		return "", err
	}
	return picks.Recent[0].ProviderID + "/" + picks.Recent[0].ModelID, nil
}

// settings returns the owner's settings as one JSON object, each source laid over those before it.
func (o openCode) settings(project string) (json.RawMessage, error) {
	inFolder := func(folder string) []string {
		if folder == "" {
			return nil
		}
		return []string{folder + "/opencode.json", folder + "/opencode.jsonc"}
	}
	global := filepath.Join(folderFrom(o.env, "XDG_CONFIG_HOME", ".config"), "opencode")
	paths := append([]string{global + "/config.json"}, inFolder(global)...)
	if named := o.env.Get("OPENCODE_CONFIG"); named != "" {
		paths = append(paths, named)
	}
	if project != "" {
		paths = slices.Concat(paths, inFolder(project), inFolder(project+"/.opencode"))
	}
	paths = slices.Concat(paths, inFolder(o.env.Get("HOME")+"/.opencode"), inFolder(o.env.Get("OPENCODE_CONFIG_DIR")))

	merged := json.RawMessage("{}")
	for _, path := range paths {
		var layer json.RawMessage
		if err := readSettings(path, &layer); err != nil {
			return nil, err
		}
		merged = mergeJSON(merged, o.anchorFiles(layer, filepath.Dir(path)))
	}
	var inline json.RawMessage
	if err := parseSettings("OPENCODE_CONFIG_CONTENT", []byte(o.env.Get("OPENCODE_CONFIG_CONTENT")), &inline); err != nil {
		return nil, err
	}
	return mergeJSON(merged, o.anchorFiles(inline, global)), nil
}

// anchorFiles makes each {file:PATH} in some settings absolute, so that it holds in another home.
func (o openCode) anchorFiles(settings json.RawMessage, folder string) json.RawMessage {
	return fileReference.ReplaceAllFunc(settings, func(reference []byte) []byte {
		path := string(fileReference.FindSubmatch(reference)[1])
		if rest, underHome := strings.CutPrefix(path, "~/"); underHome {
			path = filepath.Join(o.env.Get("HOME"), rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		return []byte("{file:" + path + "}")
	})
}

// mergeJSON lays one value over another. Objects are merged field by field, and anything else is replaced.
func mergeJSON(base, over json.RawMessage) json.RawMessage {
	if len(over) == 0 {
		return base
	}
	var baseFields, overFields map[string]json.RawMessage
	if json.Unmarshal(base, &baseFields) != nil || json.Unmarshal(over, &overFields) != nil {
		return over
	}
	fields := map[string]json.RawMessage{}
	maps.Copy(fields, baseFields)
	for name, value := range overFields {
		fields[name] = mergeJSON(fields[name], value)
	}
	merged, err := json.Marshal(fields)
	if err != nil {
		return over
	}
	return merged
}

// providerVariables returns those that a provider may read, and those that some settings name.
func (o openCode) providerVariables(settings []byte) proc.Env {
	keys := slices.DeleteFunc(o.env.With(), func(variable string) bool { return !providerKey.MatchString(variable) })
	return keys.With(o.env.Only(slices.Concat(cloudVariables, variablesIn(settings, envReference))...)...)
}

// loginLinks returns the links that give another home the owner's logins, those of Bedrock, Vertex and Azure too.
func (o openCode) loginLinks(home string) map[string]string {
	links := map[string]string{
		home + "/.local/share/opencode/auth.json":  o.loginFile(),
		home + "/.local/state/opencode/model.json": o.picksFile(),
	}
	for _, folder := range []string{".aws", ".azure", ".config/gcloud"} {
		links[filepath.Join(home, folder)] = filepath.Join(o.env.Get("HOME"), folder)
	}
	return links
}
