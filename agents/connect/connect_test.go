package connect_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/agents/connect"
	"teamroom/agents/driver"
	"teamroom/internal/base/git"
)

func machine(t *testing.T, files map[string]string) (connect.Plan, func(string) string) {
	home := git.Real(t.TempDir())
	write := func(name, text string) {
		if path := filepath.Join(home, name); errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o750)) != nil {
			t.Fatal("cannot write", name)
		}
	}
	for _, name := range []string{"bin/claude", "bin/codex", "bin/gemini", "project/main.go"} {
		write(name, "")
	}
	for name, text := range files {
		write(name, strings.ReplaceAll(text, "$HOME", home))
	}
	plan := connect.Plan{Env: []string{"HOME=" + home, "PATH=" + home + "/bin"}, Self: driver.Self{Program: "/my apps/teamroom", Env: []string{"TEAMROOM_HOME=/it's here"}}, Project: home + "/project"}
	return plan, func(name string) string {
		raw, _ := os.ReadFile(filepath.Join(home, name))
		return strings.ReplaceAll(string(raw), home, "$HOME")
	}
}

func apply(t *testing.T, plan connect.Plan) int {
	t.Helper()
	_, changes, err := plan.Changes()
	for _, c := range changes {
		err = errors.Join(err, c.Apply())
	}
	if err != nil {
		t.Fatal(err)
	}
	return len(changes)
}

func TestHandEditedSettingsStayAsTheyWere(t *testing.T) {
	files := map[string]string{
		".claude.json":          `{"numStartups":12345678901234567890,"mcpServers":{"mine":{"command":"x"}}}`,
		".claude/settings.json": "\ufeff{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [ {\"hooks\": [{\"type\": \"prompt\"}]} ]\r\n\t},\r\n\t\"z\": 1.50\r\n}\r\n",
		".codex/hooks.json":     "",
		".codex/config.toml":    "# mine\nmodel = 'x' # this one\n\n[mcp_servers.mine]\nargs = [\n  ['a'],\n]\n",
		".gemini/settings.json": "{\n    // mine\n    \"theme\": \"dark\" // as ever\n}\n",
		"project/CLAUDE.md":     "Be kind.\n",
		"project/AGENTS.md":     "# Rules\r\n\r\nBe brief.\r\n",
	}
	plan, read := machine(t, files)
	if first, second := apply(t, plan), apply(t, plan); first != len(files) || second != 0 {
		t.Errorf("%d files changed, and then %d", first, second)
	}
	for name := range files {
		if text := strings.TrimPrefix(read(name), "\ufeff"); !strings.Contains(text, "teamroom") || strings.HasSuffix(name, ".json") && !strings.Contains(name, "gemini") && !json.Valid([]byte(text)) {
			t.Errorf("%s is\n%s", name, text)
		}
	}
	plan.Self.Program = "/usr/bin/teamroom"
	if apply(t, plan); strings.Contains(read(".codex/config.toml")+read(".claude/settings.json"), "my apps") || strings.Count(read(".codex/hooks.json"), "pre-edit") != 1 {
		t.Errorf("a moved program is there twice:\n%s", read(".codex/config.toml"))
	}
	plan.Undo = true
	apply(t, plan)
	for name, text := range files {
		if read(name) != text {
			t.Errorf("%s was\n%q\nand is\n%q", name, text, read(name))
		}
	}
}

func TestUndoingKeepsTheTrustOfLaterHooks(t *testing.T) {
	plan, read := machine(t, map[string]string{
		".codex/hooks.json":  `{"hooks":{"Stop":[{"hooks":[{"command":"exec /x session-event"}]},{"hooks":[{"command":"mine"}]}]}}`,
		".codex/config.toml": "[hooks.state.\"$HOME/.codex/hooks.json:stop:0:0\"]\ntrusted_hash = 'ours'\n[hooks.state.\"$HOME/.codex/hooks.json:stop:1:0\"]\ntrusted_hash = 'mine'\n",
	})
	plan.Undo = true
	if apply(t, plan); read(".codex/config.toml") != "[hooks.state.\"$HOME/.codex/hooks.json:stop:0:0\"]\ntrusted_hash = 'mine'\n" {
		t.Errorf("got %s", read(".codex/config.toml"))
	}
}

func TestABrokenFileIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{".claude/settings.json", "{\n\"a\": }", "line 2"}, {".claude/settings.json", `{"a":1,}`, "trailing comma"},
		{".claude.json", `[]`, "outermost"},
		{".codex/hooks.json", `{"hooks":[]}`, "hooks is not"}, {".codex/config.toml", "model =", "line 1"}, {".codex/config.toml", "mcp_servers = {a = {command = 'x'}}", "inline"},
		{"project/AGENTS.md", "\xff\xfeh\x00", "UTF-8"},
	} {
		plan, _ := machine(t, map[string]string{c[0]: c[1]})
		if _, changes, err := plan.Changes(); err == nil || changes != nil || !strings.Contains(err.Error(), c[0]) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s with %q: %v", c[0], c[1], err)
		}
	}
}

func TestWhatClaudeCodeWouldNotReadIsNoticed(t *testing.T) {
	plan, read := machine(t, map[string]string{"project/CLAUDE.md": "@AGENTS.md\n", ".claude/settings.json": `{"disableAllHooks":true}`})
	var warned string
	plan.Warn = func(words string) { warned = words }
	if apply(t, plan); read("project/CLAUDE.md") != "@AGENTS.md\n" || !strings.Contains(warned, "disableAllHooks") {
		t.Errorf("it warned %q, and CLAUDE.md is %q", warned, read("project/CLAUDE.md"))
	}
}
