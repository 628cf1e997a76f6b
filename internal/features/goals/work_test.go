package goals_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
	"teamroom/room"
)

func writeGusts(content string) model.Step {
	return model.Use("write", map[string]string{"path": "gusts.txt", "content": content})
}

// withReadyGoal returns a machine whose goal has written gusts.txt, and the goal's thread.
func withReadyGoal(t *testing.T) (*harness.Machine, *model.Model, string) {
	m, scripted := withCrew(t)
	scripted.Improvise(func(request string) model.Step {
		if strings.Contains(request, "Build only") && !strings.Contains(request, "forty") {
			return writeGusts("forty\n")
		}
		return planOrBuild(request)
	})
	id := m.Say("@team show gusts")
	await.That(t, "the goal", func() bool {
		allowAll(m)
		return hasGoalCard(m, "ready")
	})
	return m, scripted, id
}

func allowAll(m *harness.Machine) {
	for _, approval := range harness.List(m, api.Approvals, api.None{}) {
		m.Run("allow " + approval.ID)
	}
}

func hasGoalCard(m *harness.Machine, stage string) bool {
	return slices.ContainsFunc(m.Overview().Cards, func(card room.Card) bool { return card.Title == "Goal · "+stage })
}

func TestAGoalLandsWithItsFix(t *testing.T) {
	m, scripted, id := withReadyGoal(t)
	m.Run("comment " + id + " gusts.txt:1 Name the unit")
	scripted.Play(writeGusts("forty knots\n"), model.Say("Named."))
	m.Run("fix " + id)
	await.That(t, "the fix", func() bool {
		allowAll(m)
		return strings.Contains(m.Run("comment "+id), "addressed")
	})
	m.AwaitIdle(id)
	if hasGoalCard(m, "ready") {
		t.Error("a card offers to land the goal without its fix")
	}

	m.Run("land --yes " + id)
	await.That(t, "the goal to end", func() bool { return strings.Contains(m.Run("goals"), "landed") })
	m.Expect("work --all", "landed")
	m.Expect("comment "+id, "Name the unit")
	if got := m.Read("weather/gusts.txt"); got != "forty knots\n" {
		t.Errorf("main has %q", got)
	}
}

func TestADiscardedGoalWaitsForNobody(t *testing.T) {
	m, _, id := withReadyGoal(t)
	m.Run("discard " + id)
	if hasGoalCard(m, "ready") {
		t.Error("it still has its card")
	}
	m.Run("undo " + id)
	m.AwaitCard("Goal · ready")
}

func TestASquashedGoalIsNotLandedAgain(t *testing.T) {
	m, _, id := withReadyGoal(t)
	m.Run("land --squash " + id)
	m.Refuse("land "+id, "that goal has landed already")
	await.That(t, "its branches to go", func() bool { return m.Git(m.Client.Dir, "branch", "--list", "teamroom/*") == "" })
}
