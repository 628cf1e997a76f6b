package goals_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const oneStep = `{"steps":[{"title":"Show gusts","done_when":"they show"}]}`

// withCrew returns a machine that has the project weather and two agents, and the model that those run on.
func withCrew(t *testing.T) (*harness.Machine, *model.Model) {
	m := harness.New(t)
	scripted := m.AddEndpoint()
	m.Run("space add weather " + m.Repository("weather"))
	m.Run("space lend --space weather --unsandboxed")
	m.Run("specialist add scribe --duties docs --boundaries none")
	m.Run("specialist add tester --duties tests --boundaries none")
	m.Client.Dir = m.Home + "/weather"
	return m, scripted
}

// choices returns the labels of a card's actions, parted by " | ".
func choices(card room.Card) string {
	var labels []string
	for _, action := range card.Actions {
		labels = append(labels, action.Label)
	}
	return strings.Join(labels, " | ")
}

func TestAGoalIsRetriedUntilItIsReady(t *testing.T) {
	m, scripted := withCrew(t)
	var builds atomic.Bool
	scripted.Improvise(func(request string) model.Step {
		switch {
		case strings.Contains(request, "Review another turn's work"):
			return model.Say("Verdict: approve")
		case !strings.Contains(request, "Build only"):
			return model.Say(oneStep)
		case builds.Load():
			return model.Say("Built.")
		}
		return model.Refuse(400, "out of order")
	})
	id := m.Say("@team show gusts")
	stuck := m.AwaitCard("Goal · stuck")
	if !stuck.Waiting || !strings.HasPrefix(stuck.Body, "✗ 1 Show gusts\n") || choices(stuck) != "Retry step 1 | Stop it" {
		t.Fatalf("the card is %+v", stuck)
	}
	m.Refuse("retry 2", "no goal under way has a step")

	builds.Store(true)
	m.Run("say --thread " + id + " retry step 1")
	ready := m.AwaitCard("Goal · ready")
	if choices(ready) != "See the diff | Land it | Open a pull request | Dismiss" {
		t.Errorf("the card is %+v", ready)
	}
	m.Refuse("say --thread "+id+" retry 1", "step 1 is merged")
}

func TestAPrivateRequestBecomesAGoalOnlyByItsCard(t *testing.T) {
	m, scripted := withCrew(t)
	scripted.Improvise(func(string) model.Step { return model.Say(`{"question":"Which units?"}`) })
	request := harness.Call(m, api.Say, api.SayInput{Where: api.Where{To: "rin"}, Text: "show gusts"}).ID.String()

	// Only the turn of an agent's CLI asks for a move, so the test calls its hook.
	team := m.Teams.Current()
	err := team.Store.Update(func(tx *store.Tx) error {
		message, err := talk.Find(tx, request)
		team.Agents.Move(tx, message)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	card := m.Card("Make it a goal?")
	if choices(card) != "In #weather | No" {
		t.Fatalf("the card is %+v", card)
	}
	m.Refuse("promote "+request+" nowhere", "there is no space")
	m.Act(card.Actions[0], "")
	m.Expect("read --thread "+request, "it is now a goal in #weather")
	if asking := m.AwaitCard("Goal · asking"); asking.Body != "Which units?" || !asking.Waiting {
		t.Errorf("the card is %+v", asking)
	}
	if slices.ContainsFunc(m.Overview().Cards, func(left room.Card) bool { return left.ID == card.ID }) {
		t.Error("the card outlived its answer")
	}
}

func TestTheAskerPicksByCommandOrByReply(t *testing.T) {
	m, scripted := withCrew(t)
	scripted.Improvise(func(string) model.Step { return model.Say("Use knots.") })
	m.Run("space agents scribe")
	m.Refuse("pick scribe "+m.Say("just talk"), "no decision was asked for")

	id := m.Say("@team decide which units?")
	await.That(t, "the decision", func() bool { return strings.Contains(m.Run("read --thread "+id), "wins") })
	m.Refuse("pick tester "+id, "pick one of: rin·scribe")
	m.Run("pick scribe " + id)
	m.Run("say --thread " + id + " Pick @scribe!")
	if thread := m.Run("read --thread " + id); strings.Count(thread, "rin picked") != 2 {
		t.Errorf("the thread is\n%s", thread)
	}
}

func TestASpaceChoosesItsCrew(t *testing.T) {
	m, _ := withCrew(t)
	m.Expect("space agents", "all")
	m.Expect("space lead", "none")
	m.Refuse("space agents nobody", "no agent has that name")
	m.Refuse("space lead scribe,tester", "give one agent")

	sheet := m.Sheet(api.SpaceSheet, "weather")
	m.Choose(sheet, "Agents in this space", "scribe")
	m.Choose(sheet, "Lead agent", "scribe")
	m.Choose(sheet, "Reply without a mention", "route")
	m.Expect("space agents", "rin·scribe")
	m.Expect("space lead", "rin·scribe")
	listed := m.Overview().Spaces
	weather := listed[slices.IndexFunc(listed, func(space api.Space) bool { return space.Name == "weather" })]
	if weather.Crew != 1 || weather.Specialists != 1 || weather.Answering != "route" {
		t.Errorf("the space is %+v", weather)
	}

	m.Expect("space agents all", "all")
	m.Expect("space lead none", "none")
	m.Run("archive --space weather")
	m.Refuse("space lead --space weather scribe", "archived")
}

func TestASpacesGoalIsSetSharedAndMet(t *testing.T) {
	m := harness.New(t)
	for _, line := range []string{"space share", "space met", "space plan", "space ask", "goal --done-when green"} {
		m.Refuse(line, "the space has no goal")
	}
	m.Refuse("goal --clear ship", "either a text or --clear")
	m.Refuse("space keep-going maybe", "give on or off")
	m.Refuse("space adopt nonsense", "that is not a goal's code")

	m.Choose(m.Sheet(api.GoalSheet, "general"), "Goal", "ship it")
	m.Choose(m.Sheet(api.GoalSheet, "general"), "Done when", "green")
	code := m.Run("space share")
	m.Expect("goal sell it", "Set the goal of #general. It is still done when: green")
	m.Refuse("space adopt "+code, `Replace the goal "sell it"`)
	m.Choose(m.Sheet(api.GoalSheet, "general"), "Adopt another team's goal", code)
	m.Expect("goal", "ship it\nDone when: green")

	m.Choose(m.Sheet(api.GoalSheet, "general"), "Keep going", "")
	sheet := m.Sheet(api.GoalSheet, "general")
	if !slices.ContainsFunc(sheet.Rows, func(row api.SheetRow) bool { return row.Label == "Keep going" && row.Value == "on" }) {
		t.Errorf("the sheet is %+v", sheet)
	}
	m.Expect("space met", "The goal of #general is met.")
	if labels := harness.Labels(m.Sheet(api.GoalSheet, "general")); labels != "Goal | Done when | Share | Adopt another team's goal" {
		t.Errorf("the sheet of a goal that is met has %s", labels)
	}
	m.Expect("goal --clear", "Cleared the goal of #general.")
}

func TestTheAgentsAreAskedAboutASpacesGoal(t *testing.T) {
	m, scripted := withCrew(t)
	scripted.Improvise(func(string) model.Step { return model.Say(`{"met":"it ships"}`) })
	m.Run("goal ship it")
	m.Expect("space keep-going on", "Keep going is on in #weather.")
	m.Expect("space ask", "Asked the agents of #weather.")
	m.Expect("space plan", "Asked the agents of #weather.")
	m.Expect("read", "how does this goal stand", "round 1: ship it")
	await.That(t, "the goal's being met", func() bool { return strings.Contains(m.Run("goal"), "It is met.") })
}

func TestAGoalIsListedAndItsStepsAreFound(t *testing.T) {
	m, scripted := withCrew(t)
	never := make(chan struct{})
	scripted.Play(model.Say(oneStep), model.Say("Built.").Until(never))
	m.Say("@team show gusts")
	m.AwaitCard("Goal · building")

	listed := harness.List(m, api.Goals, api.None{})
	if len(listed) != 1 || listed[0].Space != "weather" || listed[0].State != "building" || len(listed[0].Steps) != 1 {
		t.Fatalf("the goals are %+v", listed)
	}
	m.Expect("retry "+listed[0].Steps[0].ID, "Step 1 starts again.")
}
