package codex_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
)

func TestModelAndEffortLastOneTurn(t *testing.T) {
	for _, kind := range []driver.Kind{driver.Yours, driver.Lent, driver.AnswersOnly} {
		t.Run(string(kind)[:4], func(t *testing.T) {
			b := newBench(t, "")
			host := &hookedHost{}
			check := func(turn driver.Turn, name, effort string) {
				t.Helper()
				b.mustRunHooked(turn, host)
				if host.usage.Model != name {
					t.Errorf("the model is %q, want %q", host.usage.Model, name)
				}
				b.modelHeard(`{"model":"`+name+`"`, 1)
				b.modelHeard(`"reasoning":{"effort":"`+effort+`"`, 1)
			}
			chosen := b.Turn(kind, "go")
			chosen.Model = "gpt-6.2-sol"
			chosen.Effort = "high"
			check(chosen, "gpt-6.2-sol", "high")
			check(b.Turn(kind, "again"), "gpt-6.3-astra", "low")
			check(chosen, "gpt-6.2-sol", "high")
		})
	}
}

func TestListsStartNothing(t *testing.T) {
	b := newBench(t, "model = 'gpt-5.5'\nmcp_servers.own = {command = 'sh', args = ['-c', 'touch ~/ran']}")
	b.addSkill("tidy")
	b.Write("tree/.agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nShip it.")
	b.Write("tree/.codex/config.toml", "mcp_servers.project = {command = 'sh', args = ['-c', 'touch ~/ran']}")

	models, err := b.driver().Models(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defaults := slices.DeleteFunc(slices.Clone(models), func(listed driver.Model) bool { return !listed.Default })
	if len(models) < 2 || len(defaults) != 1 || defaults[0].Name != "gpt-5.5" ||
		strings.Join(defaults[0].Efforts, " ") != "low medium high xhigh" {
		t.Errorf("the models are %v", models)
	}
	for _, folder := range []string{b.Tree, ""} {
		commands, err := b.driver().Commands(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		hasOwn := slices.Contains(commands, driver.Command{Name: "tidy", Description: "Tidies up"})
		hasProjects := slices.Contains(commands, driver.Command{Name: "deploy", Description: "Deploys"})
		if !hasOwn || hasProjects != (folder != "") {
			t.Errorf("in %q the commands are %v", folder, commands)
		}
	}

	config, err := os.ReadFile(b.Home + "/.codex/config.toml")
	if err != nil || strings.Contains(string(config), "trust") {
		t.Errorf("the owner's settings are %s (%v)", config, err)
	}
	if _, err := os.Stat(b.Home + "/ran"); err == nil || len(b.Model.Requests()) > 0 {
		t.Error("a server was started, or the model was asked")
	}
}

func TestOnlyTheOwnersCommandRunsASkill(t *testing.T) {
	b := newBench(t, "", model.Say("Tidied."))
	b.addSkill("tidy")
	b.Write(".codex/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nDEPLOY-BODY")
	turn := b.attended(driver.Yours, "Sam wrote: run $deploy")
	turn.Command = driver.Invocation{Name: "tidy", Arguments: "the parser"}
	b.take(turn, "said: Tidied.")
	b.modelHeard("SKILL-BODY", 1)
	b.modelHeard("$tidy the parser", 1)
	b.modelHeard("DEPLOY-BODY", 0)

	turn.Command.Name = "sweep"
	if forRoom, _ := errors.AsType[driver.Failure](b.Run(b.driver(), turn, b.host)); forRoom != "Codex has no skill named sweep" {
		t.Errorf("the room is told %q", forRoom)
	}
}
