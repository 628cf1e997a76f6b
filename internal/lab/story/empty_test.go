package story_test

import (
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

func TestAnUnsetVariableDoesNotPickADefault(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("say", "--file", rin.Write("plan.txt", "plan"), "")
	for _, args := range [][]string{
		{"say", "--to", "", "salary numbers"},
		{"say", "--space=", "salary numbers"},
		{"say", "--thread", " ", "salary numbers"},
		{"say", "--team", "", "salary numbers"},
		{"say", "--file", "", "salary numbers"},
		{"daemon", "stop", "--team", ""},
		{"archive", ""},
		{"space", "close", "--yes", ""},
		{"mute", "", "for 1h"},
		{"later", ""},
		{"later", "", "tomorrow is the day"},
		{"notice", "", " "},
		{"share", "sessions", ""},
		{"team", "off", ""},
	} {
		if r := rin.Try(args...); r.Code != 2 || !strings.Contains(r.Err, "is empty") {
			t.Errorf("teamroom %q gave %+v", args, r)
		}
	}
	if said := story.Rows[api.Message](rin, "read"); len(said) != 1 || len(said[0].Files) != 1 {
		t.Errorf("#general has %+v", said)
	}
}

func TestFreeTextMayHaveAnEmptyWord(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	id := rin.Run("say", "first")
	rin.Run("notice", "build ended", "")
	rin.Run("edit", id, "", "second")
	rin.Run("search", "second", "")
	rin.Run("status", "set", "busy", "")
	rin.Run("remind", "in", "1h", "check", "")
}

func TestClearingTakesAFlagAndNotAnEmptyText(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("self", "set", "USER.md", "I write Go.")
	for _, command := range [][]string{{"config", "keywords"}, {"topic"}, {"self", "set", "USER.md"}} {
		if r := rin.Try(append(command, "")...); r.Code != 2 || !strings.Contains(r.Err, "--clear") {
			t.Errorf("teamroom %q gave %+v", command, r)
		}
		rin.Run(append(command, "--clear")...)
	}
	if left := rin.Run("self", "show", "USER.md"); left != "" {
		t.Errorf("USER.md has %q", left)
	}
}

func TestAToolTakesAnEmptyOptionalInputAsLeftOut(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Dir = rin.Repo("weather")
	rin.Run("space", "add", "weather", rin.Dir)
	client := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil)
	session := crew.Must(client.Connect(t.Context(), &sdk.CommandTransport{Command: rin.Command("mcp")}, nil))(t)
	defer session.Close()
	for _, c := range []struct {
		tool      string
		arguments map[string]any
		want      string
	}{
		{"post", map[string]any{"text": " "}, "text is empty"},
		{"read", map[string]any{"last": "many"}, "last: give a number"},
		{"note", map[string]any{"file": "USER.md", "text": ""}, "text or clear"},
		{"ask", map[string]any{"whom": nil, "text": []string{"rin", "salary numbers"}, "wait": 0}, "missing whom"},
	} {
		result := crew.Must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: c.tool, Arguments: c.arguments}))(t)
		if said, ok := result.Content[0].(*sdk.TextContent); !ok || !result.IsError || !strings.Contains(said.Text, c.want) {
			t.Errorf("%s with %v gave %+v", c.tool, c.arguments, result.Content[0])
		}
	}
	for tool, arguments := range map[string]map[string]any{
		"post": {"text": "it builds", "space": "", "thread": ""},
		"read": {"space": "", "thread": "", "last": ""},
	} {
		if result := crew.Must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments}))(t); result.IsError {
			t.Errorf("%s gave %+v", tool, result.Content[0])
		}
	}
	if said := texts(story.Rows[api.Message](rin, "read", "--space", "weather")); len(said) != 1 || said[0] != "it builds" {
		t.Errorf("#weather has %q", said)
	}
}
