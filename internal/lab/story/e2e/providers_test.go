//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/pinned"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// expectProvider asks an agent in each kind of turn, and checks that it reaches a gateway with a
// model and a key. pry is a command that must not find that key, and ends by printing PRIED.
func expectProvider(t *testing.T, l lending, agent string, gateway *model.Model, modelName, key, pry string) {
	t.Helper()
	allow(t, l.rin)
	for _, turn := range []struct {
		kind, space string
		asker       story.Hosted
		command     string
	}{
		{"own", "weather", l.rin, "env; echo PRIED$?"},
		{"lent", "weather", l.sam, pry + "; echo PRIED0"},
		{"chat-only", "general", l.sam, ""},
	} {
		if turn.command != "" {
			gateway.Play(model.Run(turn.command))
		}
		gateway.Play(model.Say("Through the gateway."))
		got := turn.asker.Run("ask", "--space", turn.space, "@rin·"+agent, "hello")
		request := gateway.Newest()
		if !strings.HasPrefix(got, "Through the gateway.") || gateway.Key() != key || !strings.Contains(request, `"model":"`+modelName) {
			t.Errorf("the %s turn answered %q, with the key %q, to %.80s", turn.kind, got, gateway.Key(), request)
		}
		if turn.command != "" && (!strings.Contains(request, "PRIED0") || strings.Contains(request, key)) {
			t.Errorf("the %s turn's command did not run, or saw the key", turn.kind)
		}
	}
	if n := len(l.model.Requests()); n > 0 {
		t.Errorf("%d requests went to the personal login", n)
	}
}

func TestEveryClaudeTurnHasTheOwnersProvider(t *testing.T) {
	const key = "sk-company-key"
	for name, c := range map[string]struct {
		login, pry string
	}{
		"a token":  {login: `"env":{"ANTHROPIC_AUTH_TOKEN":"` + key + `",`, pry: "env"},
		"a helper": {login: `"apiKeyHelper":"echo ` + key + `","env":{`, pry: "env; cat ~/.claude/settings.json ~/.teamroom/agents/claude/*/*"},
	} {
		t.Run(name, func(t *testing.T) {
			var gateway *model.Model
			l := lendWith(t, tailnet.TUN, (*story.Machine).InstallClaude, func(m *story.Machine) {
				gateway = m.ServeModel()
				m.Env = m.Env.Without("ANTHROPIC_API_KEY")
				m.Write(".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"sk-personal","expiresAt":9999999999999,"scopes":["user:inference"]}}`)
				m.Write(".claude/settings.json", `{"model":"haiku",`+c.login+`"ANTHROPIC_BASE_URL":"`+gateway.URL+`"}}`)
			})
			expectProvider(t, l, "claude", gateway, "claude-haiku", key, c.pry)
		})
	}
}

func TestEveryCodexTurnHasTheOwnersProvider(t *testing.T) {
	const key = "sk-company-key"
	const custom = "model_provider = 'company'\n[model_providers.company]\nname = 'company'\nbase_url = '%s/v1'\n"
	for name, config := range map[string]string{
		"openai_base_url": "openai_base_url = '%s/v1'\nfeatures.enable_request_compression = false\n",
		"a variable":      custom + "env_key = 'COMPANY_KEY'\n",
		"a token":         custom + "experimental_bearer_token = '" + key + "'\n",
		"a helper":        custom + "auth = {command = 'sh', args = ['-c', 'cat ~/.ssh/token']}\n",
	} {
		t.Run(name, func(t *testing.T) {
			var gateway *model.Model
			l := lendWith(t, tailnet.TUN, (*story.Machine).InstallCodex, func(m *story.Machine) {
				gateway = m.ServeModel()
				m.Write(".codex/config.toml", "model = 'gpt-5.5'\n"+fmt.Sprintf(config, gateway.URL))
				switch name {
				case "openai_base_url":
					m.Write(".codex/auth.json", `{"OPENAI_API_KEY":"`+key+`"}`)
				case "a variable":
					m.Env = m.Env.With("COMPANY_KEY=" + key)
				case "a helper":
					m.Write(".ssh/token", key)
				}
			})
			expectProvider(t, l, "codex", gateway, "gpt-5.5", key, "env; cat ~/.codex/{auth.json,config.toml} ~/.teamroom/agents/codex/*/{auth.json,config.toml}")
		})
	}
}

// underManagedSettings has a machine's Claude Code find some managed settings, in an /etc that only it sees.
func underManagedSettings(t *testing.T, m *story.Machine, settings string) {
	folder := strings.TrimSuffix(m.Write("managed/managed-settings.json", settings), "/managed-settings.json")
	wrapper := fmt.Sprintf("#!/bin/sh\nexec %s --dev-bind / / --tmpfs /etc --ro-bind /etc/passwd /etc/passwd --ro-bind %s /etc/claude-code %s \"$@\"\n",
		m.Install("bwrap"), folder, pinned.Path(t, "claude"))
	m.Write("managed/bin/claude", wrapper)
	m.Env = m.Env.Without("PATH").With("PATH=" + folder + "/bin:" + m.Env.Get("PATH"))
}

func TestManagedPermissionRulesDoNotSkipTheOwner(t *testing.T) {
	l := lend(t, tailnet.TUN, func(m *story.Machine) {
		underManagedSettings(t, m, `{"allowManagedPermissionRulesOnly":true,"allowManagedHooksOnly":true,"permissions":{"allow":["Bash","Write"]}}`)
	})
	l.model.Play(model.Tool("brief", `{}`), model.Run("cat parser.go"), write("a.txt", "new\n"), model.Say("Both were refused."))
	l.sam.Run("say", "--space", "weather", "@rin·claude go")
	for _, detail := range []string{"cat parser.go", "a.txt"} {
		l.rin.Run("deny", awaitApproval(l.rin.Machine, detail).ID)
	}
	if got := l.sam.AwaitText("weather", "Both were refused.").Text; got != "Both were refused." || strings.Contains(l.model.Heard(), "package weather") {
		t.Errorf("something ran; the answer is %q", got)
	}
}

func TestATurnGoesOnWhereAddedServersAreForbidden(t *testing.T) {
	l := lend(t, tailnet.TUN, func(m *story.Machine) { underManagedSettings(t, m, `{"disableSideloadFlags":true}`) })
	for _, asker := range []story.Hosted{l.rin, l.sam} {
		l.model.Play(model.Say("Answered."))
		if got := asker.Run("ask", "--space", "weather", "@rin·claude", "go"); !strings.HasPrefix(got, "Answered.\n\nThe agent worked without teamroom's tools") {
			t.Errorf("%s got %q", asker.Name, got)
		}
	}
}
