package board_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

func write(path, content string) model.Step {
	return model.Use("write", map[string]string{"path": path, "content": content})
}

// build has the project's specialist write a file in a new thread, and returns that.
func build(m *harness.Machine, project harness.Project, path, content string) (thread string) {
	project.Model.Play(write(path, content), model.Say("Written."))
	thread = m.Say("@scribe write " + path)
	m.AwaitIdle(thread)
	return thread
}

// workIn returns a thread's row of `work --all`.
func workIn(t *testing.T, m *harness.Machine, thread string) api.Work {
	t.Helper()
	all := harness.List(m, api.ListWork, api.ListWorkInput{All: true})
	index := slices.IndexFunc(all, func(work api.Work) bool { return work.ID.String() == thread })
	if index < 0 {
		t.Fatalf("the work %+v lacks %s", all, thread)
	}
	return all[index]
}

func TestWorkIsListedByWhatItNeeds(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	project.Model.Play(model.Say("It is sunny."))
	m.AwaitIdle(m.Say("@scribe how is it?"))
	ready := build(m, project, "gust.txt", "one\ntwo\n")
	project.Model.Play(model.Raw("ask_question", `{"question":"Which unit?","options":["km/h","knots"]}`))
	m.Say("@scribe show the wind")
	m.AwaitCard("has a question")
	project.Model.Play(model.Use("run", map[string]string{"command": "make"}))
	m.Run("specialist add builder --duties Build --boundaries None --engine small")
	m.Say("@builder build it")
	m.NextApproval()

	await.That(t, "the count of what needs you", func() bool { return m.Overview().Work == 2 })
	var got []string
	for _, work := range harness.List(m, api.ListWork, api.ListWorkInput{}) {
		got = append(got, strings.Join([]string{work.Group.String(), work.Title, work.WaitingFor, work.Detail()}, "|"))
	}
	want := []string{
		"Needs you|build it|rin|a step needs approval", "Needs you|show the wind|rin|asks: Which unit?", "Ready|write gust.txt||1 file +2 −0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the work is\n%q\nwant\n%q", got, want)
	}
	m.Expect("status --short", "1 approval | 1 waiting")
	m.Expect("work --all", "answered")

	m.Run("land --yes " + ready)
	if landed := workIn(t, m, ready); landed.State != api.WorkLanded || strings.Contains(m.Run("work"), "gust.txt") {
		t.Errorf("after its landing the work is %+v", landed)
	}
}

func TestDiscardedWorkIsGotBack(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	m.Refuse("discard "+m.Say("only talk"), "no agent has been asked")
	thread := build(m, project, "gust.txt", "gusts\n")

	m.Expect("discard "+thread, "gets it back for a week")
	m.Refuse("discard "+thread, "discarded already")
	m.Refuse("land --yes "+thread, "discarded")
	if work := workIn(t, m, thread); work.State != api.WorkDiscarded || m.Run("work") != "" {
		t.Errorf("the work is %+v", work)
	}
	m.Run("undo " + thread)
	m.Expect("work", "ready", "1 file +1 −0")

	m.Run("discard " + thread)
	project.Model.Play(write("knots.txt", "knots\n"), model.Say("Written."))
	m.Run("ask --thread " + thread + " scribe 'and knots'")
	m.Expect("work", "ready", "2 files +2 −0")
}

func TestDiscardingStopsWhatIsUnderWay(t *testing.T) {
	m := harness.New(t)
	m.AddProject().Model.Play(model.Raw("ask_question", `{"question":"Which unit?"}`))
	thread := m.Say("@scribe show the wind")
	m.AwaitCard("has a question")
	m.Run("discard " + thread)
	m.AwaitIdle(thread)
	if work := workIn(t, m, thread); work.State != api.WorkDiscarded || m.Overview().Work != 0 {
		t.Errorf("the work is %+v", work)
	}
}

func TestAConflictIsAMarkAndNoNotice(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	apart := build(m, project, "other.txt", "other\n")
	first := build(m, project, "card.txt", "one\n")
	build(m, project, "card.txt", "two\n")
	same := build(m, project, "card.txt", "one\n")
	await.That(t, "the conflicts", func() bool { return len(workIn(t, m, same).Conflicts) == 1 })
	m.Expect("work", "conflicts with 2 others in card.txt")
	if got := workIn(t, m, apart).Conflicts; len(got) > 0 || strings.Contains(m.Run("read --all"), "conflict") {
		t.Errorf("a branch apart has the conflicts %v, or the room has a notice", got)
	}

	m.Run("discard " + workIn(t, m, first).Conflicts[0].ID.String())
	if board := m.Run("work"); strings.Contains(board, "conflicts") {
		t.Errorf("after the one that differs is discarded, the work is\n%s", board)
	}
}
