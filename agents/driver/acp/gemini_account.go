package acp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

// geminiVariables is those by which Gemini CLI finds its provider, account and model.
var geminiVariables = []string{
	"GEMINI_API_KEY", "GEMINI_API_KEY_AUTH_MECHANISM", "GEMINI_MODEL", "GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_CLI_USE_COMPUTE_ADC",
	"GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "GEMINI_FORCE_ENCRYPTED_FILE_STORAGE", "GEMINI_FORCE_FILE_STORAGE",
	"GOOGLE_*", "GCLOUD_PROJECT", "CLOUDSDK_CONFIG", "CODE_ASSIST_*", "CLOUD_SHELL",
	// On Linux, the way to the keychain that may hold its key.
	"DBUS_SESSION_BUS_ADDRESS",
}

var dollarReference = lazyregexp.New(`\$\{?(\w+)`)

// geminiSettings is the part of its settings that says which model to reach, and how.
type geminiSettings struct {
	Model struct {
		Name string `json:"name,omitempty"`
	} `json:"model"`
	ModelConfigs json.RawMessage `json:"modelConfigs,omitempty"`
	Billing      json.RawMessage `json:"billing,omitempty"`
	Security     struct {
		Auth struct {
			SelectedType string `json:"selectedType,omitempty"`
			EnforcedType string `json:"enforcedType,omitempty"`
			UseExternal  bool   `json:"useExternal,omitempty"`
		} `json:"auth"`
	} `json:"security"`
}

// geminiAccount is all by which the owner's Gemini CLI reaches its model.
type geminiAccount struct {
	settings  geminiSettings
	variables proc.Env
}

func (g gemini) home() string { return folderFrom(g.env, "GEMINI_CLI_HOME", "") }

func (g gemini) folder() string { return filepath.Join(g.home(), ".gemini") }

func (g gemini) signedIn() bool {
	account, err := g.account()
	if err != nil {
		return true // so that a turn says what is wrong
	}
	return account.settings.Security.Auth.SelectedType != ""
}

func (g gemini) account() (geminiAccount, error) {
	var settings geminiSettings
	if err := readSettings(filepath.Join(g.folder(), "settings.json"), &settings); err != nil {
		return geminiAccount{}, err
	}
	encoded, err := json.Marshal(settings)
	if err != nil {
		return geminiAccount{}, err
	}
	fromFile, err := g.dotenv()
	if err != nil {
		return geminiAccount{}, err
	}
	variables := fromFile.With(g.env...).Only(slices.Concat(geminiVariables, variablesIn(encoded, dollarReference))...)

	// Gemini CLI infers the same for a new conversation, but not for one that it resumes.
	auth := &settings.Security.Auth
	switch {
	case auth.SelectedType != "":
	case variables.Get("GOOGLE_GEMINI_BASE_URL") != "":
		auth.SelectedType = "gateway"
	case variables.Get("GEMINI_API_KEY") != "":
		auth.SelectedType = "gemini-api-key"
	}
	return geminiAccount{settings, variables}, nil
}

// paidBy returns the account with an API key in place of the owner's login. The model and any gateway stay.
func (a geminiAccount) paidBy(key string) geminiAccount {
	a.variables = a.variables.Only("GEMINI_MODEL", "GEMINI_CLI_SYSTEM_*", "GOOGLE_GEMINI_BASE_URL").With("GEMINI_API_KEY=" + key)
	a.settings.Security.Auth.SelectedType = "gemini-api-key"
	return a
}

// dotenv returns the variables of the owner's own .env. As in Gemini CLI, only the first that is there counts.
func (g gemini) dotenv() (proc.Env, error) {
	for _, folder := range []string{g.folder(), g.home()} {
		path := filepath.Join(folder, ".env")
		// Python's virtual environments are often folders of that name.
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, badSettings(path, err)
		}
		return parseDotenv(string(content)), nil
	}
	return nil, nil
}

// dotenvLine matches NAME=value, with the value in double quotes, in single ones, or bare up to a comment.
var dotenvLine = lazyregexp.New(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))`)

func parseDotenv(content string) proc.Env {
	var env proc.Env
	for _, match := range dotenvLine.FindAllStringSubmatch(content, -1) {
		env = append(env, match[1]+"="+match[2]+match[3]+strings.TrimSpace(match[4]))
	}
	return env
}

// loginLinks returns the links that give another home the owner's login, or the key that they typed into Gemini CLI.
func (g gemini) loginLinks(home string) map[string]string {
	links := map[string]string{}
	for _, name := range []string{"oauth_creds.json", "google_accounts.json", "gemini-credentials.json"} {
		links[filepath.Join(home, ".gemini", name)] = filepath.Join(g.folder(), name)
	}
	return links
}
