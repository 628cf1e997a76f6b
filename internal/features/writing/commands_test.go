package writing_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestACommandNeedsAnAgentThatHasSome(t *testing.T) {
	m := harness.New(t)
	m.AddProject()
	open(m, "weather")
	for _, text := range []string{"/review", "@rin /review", "@scribe /review"} {
		_, err := api.CheckAgentCommand.Call(t.Context(), m.Client, api.MessageText{Text: text})
		if api.CodeOf(err) != api.CodeNoCommands {
			t.Errorf("%q got %v", text, err)
		}
	}
	harness.Refused(m, api.Say, api.SayInput{Text: "@scribe /review", Command: true}, "takes no commands")
	harness.Refused(m, api.Say, api.SayInput{Text: "/review", Command: true}, "goes to one agent")
	harness.Refused(m, api.Say, api.SayInput{Text: "@scribe review", Command: true}, "begins with a slash")
	if said := m.Run("read --all"); said != "" {
		t.Errorf("the space has %q", said)
	}
}
