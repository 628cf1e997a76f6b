package claude

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// prepared returns the environment and the settings of a lent turn, for an owner with some files and variables.
func prepared(t *testing.T, files map[string]string, variables ...string) (env proc.Env, settings string, err error) {
	t.Helper()
	home, folder := t.TempDir(), t.TempDir()
	for name, content := range files {
		path := filepath.Join(home, name)
		content = strings.ReplaceAll(content, "PROJECT", home+"/project")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	d := New(proc.Env{"HOME=" + home}.With(variables...), home+"/state")
	start, err := d.prepare(driver.Turn{Kind: driver.Lent, Dir: home + "/tree", Project: home + "/project"}, folder)
	if err != nil {
		return nil, "", err
	}
	written, err := os.ReadFile(folder + "/settings.json")
	return start.env, string(written), err
}

func TestALentTurnHasTheOwnersProviderAndNoMore(t *testing.T) {
	env, settings, err := prepared(t, map[string]string{".claude/settings.json": "\ufeff" + `{
		"model": "haiku", "apiKeyHelper": "vault read --token ${VAULT_TOKEN}",
		"env": {"CLAUDE_CODE_USE_BEDROCK": 1, "AWS_REGION": "eu-west-1", "GITHUB_TOKEN": "other"},
		"permissions": {"allow": ["Bash"]}, "hooks": {"Stop": []},
	}`}, "AWS_REGION=us-east-1", "CLOUD_ML_REGION=global", "GOOGLE_APPLICATION_CREDENTIALS=/key.json", "VAULT_TOKEN=made-up", "NPM_TOKEN=other")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1", "CLOUD_ML_REGION": "global", "GOOGLE_APPLICATION_CREDENTIALS": "/key.json",
		"VAULT_TOKEN": "made-up", "GITHUB_TOKEN": "", "NPM_TOKEN": "",
	} {
		if got := env.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	var got struct {
		Model, APIKeyHelper string
		Permissions         map[string][]string
		Hooks               json.RawMessage
	}
	if err := json.Unmarshal([]byte(settings), &got); err != nil {
		t.Fatal(err)
	}
	if got.Model != "haiku" || !strings.Contains(got.APIKeyHelper, "/project && {\nvault read") || got.Permissions["allow"] != nil || got.Hooks != nil {
		t.Errorf("its settings are %s", settings)
	}
	script, err := os.ReadFile(env.Get("CLAUDE_ENV_FILE"))
	for _, name := range []string{"ANTHROPIC_API_KEY", "AWS_REGION", "GOOGLE_APPLICATION_CREDENTIALS", "VAULT_TOKEN"} {
		if !slices.Contains(strings.Fields(string(script)), name) {
			t.Errorf("its commands keep %s: %v", name, err)
		}
	}
}

func TestAProjectNamesTheProviderOnlyOnceItIsTrusted(t *testing.T) {
	for state, want := range map[string]string{
		`{}`: "",
		`{"projects":{"PROJECT":{"hasTrustDialogAccepted":true}}}`: "http://gateway.invalid",
	} {
		env, _, err := prepared(t, map[string]string{
			".claude.json":                        state,
			"project/.claude/settings.local.json": `{"env":{"ANTHROPIC_BASE_URL":"http://gateway.invalid"}}`,
		})
		if got := env.Get("ANTHROPIC_BASE_URL"); err != nil || got != want {
			t.Errorf("with %s the address is %q: %v", state, got, err)
		}
	}
}

func TestDamagedSettingsDoNotChangeTheAccount(t *testing.T) {
	_, _, err := prepared(t, map[string]string{".claude/settings.json": `{"env":{"ANTHROPIC_BASE_URL":`})
	if forRoom, _ := errors.AsType[driver.Failure](err); forRoom != "its owner's Claude Code settings cannot be read" {
		t.Errorf("got %v", err)
	}
}
