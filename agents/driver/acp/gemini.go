package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
)

// Gemini returns Gemini CLI's driver, which keeps its files in a folder.
func Gemini(env proc.Env, folder string) Driver {
	return Driver{
		name: "gemini", signIn: "gemini", command: []string{"gemini", "--acp"}, resume: "--resume", env: env, homes: folder,
		confine: confineGemini, signedIn: func(d Driver) bool {
			own, _ := geminiReaching(d)
			return own.Security.Auth.SelectedType != "" || d.env.Get("GEMINI_API_KEY") != ""
		},
	}
}

func geminiFolder(d Driver) string { return filepath.Join(d.underHome("GEMINI_CLI_HOME"), ".gemini") }

type geminiSettings struct {
	Model    struct{ Name string }
	Security struct{ Auth struct{ SelectedType string } }
}

func geminiReaching(d Driver) (own geminiSettings, err error) {
	return own, readSettings(filepath.Join(geminiFolder(d), "settings.json"), &own)
}

// In a home of its own it trusts no folder, and so takes no settings, hooks or servers from one.
const geminiConfined = `{"model":{"name":%s},"security":{"auth":{"selectedType":%s},"folderTrust":{"enabled":true},"environmentVariableRedaction":{"enabled":true}},
"advanced":{"ignoreLocalEnv":true},"skills":{"enabled":false},"hooksConfig":{"enabled":false},"general":{"enableAutoUpdate":false},"privacy":{"usageStatisticsEnabled":false}}`

// Left alone, it runs unasked the commands that it holds to be safe, such as cat.
const (
	geminiNothing = "[[rule]]\ntoolName = '*'\ndecision = 'deny'\npriority = 900\n"
	geminiReads   = "[[rule]]\ntoolName = ['read_file', 'list_directory', 'grep_search', 'glob']\ndecision = 'allow'\npriority = 901\n"
	geminiAsks    = "[[rule]]\ntoolName = ['run_shell_command', 'write_file', 'replace']\ndecision = 'ask_user'\npriority = 901\n" +
		"[[rule]]\nmcpName = 'teamroom'\ntoolName = '*'\ndecision = 'allow'\npriority = 901\n"
)

func confineGemini(d Driver, t driver.Turn, home string) (cell, error) {
	own, err := geminiReaching(d)
	model, _ := json.Marshal(cmp.Or(own.Model.Name, "auto"))
	login, _ := json.Marshal(cmp.Or(own.Security.Auth.SelectedType, "gemini-api-key"))
	policy := geminiNothing + map[driver.Kind]string{driver.Review: geminiReads, driver.Lent: geminiReads + geminiAsks}[t.Kind]
	err = errors.Join(err, put(home+"/.gemini/settings.json", fmt.Sprintf(geminiConfined, model, login)), put(home+"/.gemini/policies/teamroom.toml", policy),
		link(geminiFolder(d)+"/oauth_creds.json", home+"/.gemini/oauth_creds.json"))
	env := driver.Plain(d.env).With(d.env.Only("GEMINI_API_KEY", "GEMINI_MODEL", "GOOGLE_*")...)
	return cell{env: env.With("GEMINI_CLI_HOME="+home, "NO_BROWSER=true")}, err
}
