package story_test

import (
	"fmt"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
)

func TestAnEditHearsEverySpaceThatHoldsItsFile(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	for _, m := range all {
		m.Write("weather/api/wind.go", "package api\n")
	}
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	rin.Run("space", "add", "api", rin.Home+"/weather/api")
	sam.AwaitOutput("api", "space", "list")
	sam.Dir = sam.Repo("weather") + "/api"
	sam.Run("announce", "--space", "weather", "It is v2", "--path", "wind.go")
	sam.Run("announce", "--space", "api", "Say JSON", "--token", "Content Type")
	sam.Refused("cannot be edited", "edit", sam.AwaitText("api", "Say JSON").ID.String(), "Say XML")
	rin.AwaitOutput("Say JSON", "status")
	rin.AwaitOutput("It is v2", "status")
	hook := func(file, words string) string {
		cmd := rin.Command("pre-edit")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","tool_input":{"file_path":"%s/weather/api/%s","edits":[{"new_string":%q}]}}`, rin.Home, file, words))
		return rin.Begin(cmd)().Out
	}
	if other, first, retry := hook("rain.go", "a Type"), hook("wind.go", "Content Type"), hook("wind.go", "Content Type"); other+retry != "" || !strings.Contains(first, "It is v2") || !strings.Contains(first, "Say JSON") {
		t.Errorf("another edit got %q, this one %q, and its retry %q", other, first, retry)
	}
}

func TestAnAgentHasOnlyItsOwnCommands(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "pay", "--with", "rin")
	rin.Run("announce", "--space", "pay", "CANARY")
	rin.Run("run", "--to", "none", "--", "/bin/sh", "-c", "exit 4 # CANARY")
	rin.AwaitOutput("ended with exit code 4", "inbox")
	id := story.Rows[api.Job](rin, "run", "--list")[0].ID
	rin.Write(".claude/projects/x/00000000-0000-0000-0000-00000000beef.jsonl", `{"type":"user","cwd":"/code/weather","message":{"content":"fix it"}}`+"\n")

	agent := *rin
	agent.Env = rin.Env.With("CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=mine")
	agent.Refused("no command has the id", "run", "--stop", id)
	if got := agent.Run("run", "--list") + agent.Run("status"); strings.Contains(got, "CANARY") {
		t.Errorf("it was shown %s", got)
	}
	rin.AwaitOutput("fix it", "sessions")
	wait := agent.Begin(agent.Command("run", "--to", "beef", "--wake", "push to main", "--", "git", "version"))
	asked := story.Await(rin, func(a api.Approval) bool { return strings.Contains(a.Detail, "is told: push to main") }, "approvals")
	rin.Refused("only a command", "allow", "--always", asked.ID)
	if rin.Run("deny", asked.ID); wait().Code != 1 {
		t.Error("it ran")
	}
}
