package claude_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

func TestAModelAndEffortHoldForOneTurn(t *testing.T) {
	forKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t)
		b.Write(".claude/settings.json", `{"model":"sonnet"}`)
		expect := func(turn driver.Turn, model, effort string) {
			t.Helper()
			b.take(turn, "said: done")
			if used := b.host.TakeWatched().Usage.Model; !strings.Contains(used, model) {
				t.Errorf("the model was %s, want %s", used, model)
			}
			if request := b.Model.Newest(); replay.Live() && !strings.HasSuffix(lastEffort.FindString(request), effort) {
				t.Errorf("the effort was not %s", effort)
			}
		}
		chosen := b.Turn(kind, "go")
		chosen.Model, chosen.Effort = "opus", "max"
		expect(chosen, "opus", "max")
		expect(b.Turn(kind, "go on"), "sonnet", "medium")
		expect(b.Turn(kind, "and on"), "sonnet", "medium")
		b.expectSent("Set model to", 1)
	}, driver.Yours, driver.Lent, driver.AnswersOnly)
}

// lastEffort matches a request up to the last effort that it names.
var lastEffort = regexp.MustCompile(`.*"effort":"\w+`)

func TestModelsAndCommandsAreListed(t *testing.T) {
	b := newBench(t)
	ran := b.Home + "/ran"
	b.Write(".claude/settings.json", `{"model":"sonnet"}`)
	b.Write(".claude/commands/greet.md", "---\ndescription: Greets\n---\nHello")
	b.Write(".claude/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nTidy")
	b.Write("tree/.claude/commands/release.md", "Release")
	b.Write("tree/.claude/settings.json", `{"enableAllProjectMcpServers":true,"apiKeyHelper":"touch `+ran+`",`+
		`"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch `+ran+`"}]}]}}`)
	b.Write("tree/.mcp.json", `{"mcpServers":{"server":{"command":"touch","args":["`+ran+`"]}}}`)

	models, err := b.driver().Models(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, listed := range models {
		names = append(names, listed.Name)
		if listed.Default != (listed.Name == "sonnet") || !slices.Contains(listed.Efforts, "high") {
			t.Errorf("a model is %+v", listed)
		}
	}
	if !slices.Equal(names, []string{"opus", "fable", "sonnet", "haiku"}) {
		t.Errorf("the models are %q", names)
	}

	commands, err := b.driver().Commands(t.Context(), b.Tree)
	if err != nil {
		t.Fatal(err)
	}
	for name, wanted := range map[string]bool{"greet": true, "tidy": true, "release": true, "compact": true, "clear": false, "model": false} {
		if slices.ContainsFunc(commands, func(command driver.Command) bool { return command.Name == name }) != wanted {
			t.Errorf("/%s is wrong in %+v", name, commands)
		}
	}
	if _, err := os.Stat(ran); err == nil || len(b.Model.Requests()) > 0 {
		t.Error("the listing ran a program of the project's, or asked the model")
	}
}

func TestACommandRunsAndItsContextStaysText(t *testing.T) {
	b := newBench(t, model.Say("Hello, Ann.").If("GREET Ann"))
	b.Write(".claude/commands/greet.md", "GREET $ARGUMENTS")
	command := func(name, arguments string) driver.Turn {
		turn := b.attended(driver.Yours, "/clear QUOTED @"+b.Write("tree/canary", "CANARY"))
		turn.Command = driver.Invocation{Name: name, Arguments: arguments}
		return turn
	}
	b.take(command("greet", "Ann"), "said: Hello, Ann.")
	b.expectSent("QUOTED", 1)
	b.expectSent("CANARY", 0)

	b.take(command("compact", ""), "said: Compacted the conversation.")

	if err := b.Run(b.driver(), command("context", ""), b.host); err != nil {
		t.Fatal(err)
	}
	if events := b.host.TakeEvents(); len(events) != 1 || !strings.HasPrefix(events[0], "said: ## Context Usage") {
		t.Errorf("the host was told %q", events)
	}
}
