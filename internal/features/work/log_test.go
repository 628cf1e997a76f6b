package work_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

func TestTheLogOfAThread(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	run := func(line string) model.Step { return model.Use("run", map[string]string{"command": line}) }
	project.Model.Play(run(`printf '\033[31m%s\033[0m\n' OUT$((1+1)); exit 3`), run("echo deploy"), model.Say("It fails."))
	request := m.Say("@scribe test it")
	m.Run("allow " + m.NextApproval().ID)
	await.That(t, "the first command's end", func() bool { return strings.Contains(m.Run("log "+request), "· exit 3") })
	m.Expect("log "+request, "rin·scribe, asked by rin · running", "│ OUT2")
	m.Run("deny " + m.NextApproval().ID + " not today")
	answer := m.AwaitIdle(request)[0].Answer.String()

	m.Expect("log "+answer, "answered", "✗ printf", "exit 3 · ", "\n    │ OUT2\n", "⊖ Denied by rin: echo deploy\n    │ not today")
	m.Expect("trace "+answer, "✗ printf")
	messages := harness.List(m, api.Read, api.ReadInput{Where: api.Where{Thread: request}})
	last := messages[len(messages)-1]
	if last.Turn.Steps.String() != "Ran 1 command, 1 failed, 1 denied" || len(last.Log) != 1 || len(last.Files) != 0 {
		t.Errorf("the answer is %+v, of the turn %+v", last, last.Turn)
	}
	if found := m.Run("search has:file"); strings.Contains(found, "It fails") {
		t.Errorf("the log counts as a file: %s", found)
	}

	m.Run("delete " + answer)
	m.Expect("log "+request, "Its log went with its answer")
	m.Refuse("log "+m.Say("hello"), "no agent has been asked")
	m.Refuse("later --at-reset "+request, "no request of yours in that thread waits")
}
