package api_test

import (
	"testing"

	"teamroom/internal/api"
)

func TestALineNamesOneCommandAmongThoseThatBeginAlike(t *testing.T) {
	names := append(api.SlashNames(), api.Name{Words: "model"}, api.Name{Words: "plan"})
	const added = "one that was added"
	for _, c := range []struct{ line, command, rest string }{
		{"status", api.Status.Name, ""},
		{"status at lunch", api.SetStatus.Name, " at lunch"},
		{"invite sam", api.SpaceInvite.Name, " sam"},
		{"MSG  sam hello", api.Direct.Name, "  sam hello"},
		{"model  add local/qwen", api.ModelAdd.Name, " local/qwen"},
		{"plan", api.PlanWork.Name, ""},
		{"plan --assign sam=home", api.PlanWork.Name, " --assign sam=home"},
		{"plan\n@claude add --files", added, "\n@claude add --files"},
	} {
		found, rest := api.FindNamed(c.line, names)
		command := added
		if found[0].Definition != nil {
			command = found[0].Definition.Describe().Name
		}
		if command != c.command || rest != c.rest {
			t.Errorf("%q is %q with %q", c.line, command, rest)
		}
	}
	if found, rest := api.FindNamed("model adder", names); found[0].Words != "model" || rest != " adder" {
		t.Errorf("a word that begins like a longer name gives %q with %q", found[0].Words, rest)
	}
}
