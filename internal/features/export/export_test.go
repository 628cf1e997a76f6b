package export_test

import (
	"regexp"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestAnExportHasThreadsFilesAndPolls(t *testing.T) {
	m := harness.New(t)
	root := harness.Call(m, api.Say, api.SayInput{Text: "the plan", Files: []string{m.Write("plan.txt", "words")}}).ID
	m.Run("poll 'Lunch? | Pizza | Sushi'")
	m.Run("say --thread " + root.String() + " a reply")
	m.Expect("export out", "Exported 3 messages of 1 conversation, and 1 file")
	m.Refuse("export out", "is not empty")

	saved := "files/" + root.Short() + "/plan.txt"
	inOrder := regexp.MustCompile(`(?s)^# #general\n.*the plan\n\n\[plan.txt\]\(<` + saved + `>\).*\n> a reply\n.*Lunch\?\n- Pizza: 0 votes`)
	if markdown := m.Read("out/general.md"); !inOrder.MatchString(markdown) {
		t.Errorf("the Markdown is\n%s", markdown)
	}
	if lines := m.Read("out/general.jsonl"); strings.Count(lines, "\n") != 3 || m.Read("out/"+saved) != "words" {
		t.Errorf("the lines are\n%s", lines)
	}
}
