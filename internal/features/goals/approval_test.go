package goals_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

const (
	planCard    = "rin·team has a plan"
	revisedStep = `{"steps":[{"title":"Show knots","do":"Convert","done_when":"they show"}]}`
)

// planOrBuild plans one step, or another once it has been told of knots, and builds and approves anything.
func planOrBuild(request string) model.Step {
	switch {
	case strings.Contains(request, "Review another turn's work"):
		return model.Say("Verdict: approve")
	case strings.Contains(request, "Build only"):
		return model.Say("Built.")
	case strings.Contains(request, "An earlier plan") && strings.Contains(request, "in knots"):
		return model.Say(revisedStep)
	}
	return model.Say(oneStep)
}

func TestAGoalFromTheTUIWaitsForItsPlansApproval(t *testing.T) {
	m, scripted := withCrew(t)
	scripted.Improvise(planOrBuild)
	m.Client.Previews = true
	id := m.Say("@team show gusts")
	first := m.AwaitCard(planCard)
	if !strings.Contains(first.Markdown, "1. **Show gusts**") {
		t.Fatalf("the card is %+v", first)
	}
	m.Expect("goals", "proposed", "Nothing is built until rin approves")

	m.Run("say --thread " + id + " @rin what do you think?")
	if card := m.Card(planCard); card.ID != first.ID {
		t.Errorf("a reply that names a person changed the card to %+v", card)
	}
	m.Run("say --thread " + id + " in knots")
	m.Refuse("approve "+first.ID, "has already been approved")
	second := m.AwaitCard(planCard)
	if !strings.Contains(second.Markdown, "Show knots") || strings.Contains(scripted.Heard(), "Build only") {
		t.Fatalf("the card is %+v, and the model heard %s", second, scripted.Heard())
	}

	m.Act(second.Actions[0], "")
	m.Run("say --thread " + id + " thanks")
	if ready := m.AwaitCard("Goal · ready"); !strings.Contains(ready.Body, "Show knots") {
		t.Errorf("the card is %+v", ready)
	}
	if thread := m.Run("read --thread " + id); strings.Count(thread, "The plan:") != 2 {
		t.Errorf("the thread is\n%s", thread)
	}
}

func TestAGoalWhosePlanIsStoppedBuildsNothing(t *testing.T) {
	m, scripted := withCrew(t)
	scripted.Improvise(planOrBuild)
	id := harness.Call(m, api.Say, api.SayInput{Text: "@team show gusts", RequestFlags: api.RequestFlags{Plan: true}}).ID.String()
	m.AwaitCard(planCard)
	m.Run("stop " + id)
	await.That(t, "the goal's end", func() bool { return strings.Contains(m.Run("read --thread "+id), "Stopped by rin.") })
	m.Refuse("approve "+id, "no plan is waiting")
	m.Expect("goals", "stopped")
	if strings.Contains(scripted.Heard(), "Build only") {
		t.Error("a step was built")
	}
}
