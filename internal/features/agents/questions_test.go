package agents_test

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

var (
	askUnit   = model.Raw("ask_question", `{"question":"Which unit?","options":["km/h","knots"]}`)
	askFields = model.Raw("ask_question", `{"question":"Which fields?","options":["wind","gusts","rain"],"multiple":true}`)
)

// choose runs the action of a card that has a label.
func choose(t *testing.T, m *harness.Machine, card room.Card, label, answer string) {
	t.Helper()
	index := slices.IndexFunc(card.Actions, func(action room.Action) bool { return action.Label == label })
	if index < 0 {
		t.Fatalf("the card has no choice %q: %+v", label, card.Actions)
	}
	m.Act(card.Actions[index], answer)
}

func TestAQuestionIsAnsweredOnItsCard(t *testing.T) {
	m := harness.New(t)
	scripted := m.AddProject().Model
	for _, c := range []struct {
		question           model.Step
		label, typed, want string
	}{
		{askUnit, "knots", "", `They chose [\"knots\"]`},
		{askUnit, "Answer in words…", "--beaufort, please", "--beaufort, please"},
		{askFields, "Answer in words…", "3 and 1", `They chose [\"rain\" \"wind\"]`},
	} {
		scripted.Play(c.question, model.Say("Noted."))
		thread := m.Say("@scribe show the wind")
		choose(t, m, m.AwaitCard("has a question"), c.label, c.typed)
		if turns := m.AwaitIdle(thread); len(turns) != 1 {
			t.Errorf("after %q the turns are %+v", c.label, turns)
		}
		if !strings.Contains(scripted.Newest(), c.want) {
			t.Errorf("after %q the model was not told %s: %s", c.label, c.want, scripted.Newest())
		}
	}
}

func TestANumberIsRefusedOnceItsQuestionHasClosed(t *testing.T) {
	m := harness.New(t)
	m.AddProject().Model.Play(askUnit)
	thread := m.Say("@scribe show the wind")
	card := m.AwaitCard("has a question")
	m.Run("stop " + thread)
	m.AwaitIdle(thread)
	if cards := m.Overview().Cards; slices.ContainsFunc(cards, func(other room.Card) bool { return other.ID == card.ID }) {
		t.Errorf("the card is still there: %+v", cards)
	}
	m.Refuse("say --thread "+card.ID+" 2", "is no longer open")
}

func TestAPlanIsRevisedAndApprovedOnItsCard(t *testing.T) {
	m := harness.New(t)
	scripted := m.AddProject().Model
	writeGusts := model.Use("write", map[string]string{"path": "gust.txt", "content": "gusts\n"})
	m.Refuse("say --plan hello", "name the agent")

	scripted.Play(writeGusts, model.Say("1. Add a type."))
	thread := harness.Call(m, api.Say, api.SayInput{Text: "@scribe show gusts", RequestFlags: api.RequestFlags{Plan: true}}).ID.String()
	first := m.AwaitCard("has a plan")
	m.AwaitIdle(thread)
	scripted.Play(model.Say("1. Add a field.").If("no new type"))
	choose(t, m, first, "Ask for changes…", "no new type")
	m.AwaitIdle(thread)
	m.Refuse("approve "+first.ID, "has already been approved")
	if changes, err := m.Try("diff " + thread); err == nil {
		t.Fatalf("before the approval the work is %s", changes)
	}

	revised := m.AwaitCard("has a plan")
	if revised.Markdown != "1. Add a field." {
		t.Errorf("the card shows %q", revised.Markdown)
	}
	scripted.Play(writeGusts, model.Say("Built."))
	choose(t, m, revised, "Approve", "")
	m.AwaitIdle(thread)
	m.Expect("diff "+thread, "+gusts")
	m.Run("land " + thread)
	m.Refuse("approve "+thread, "has landed already")
}

func TestTheWordApproveAloneApprovesAPlan(t *testing.T) {
	m := harness.New(t)
	scripted := m.AddProject().Model
	scripted.Play(model.Say("1. Add a type."), model.Say("1. Add a field."))
	thread := harness.Call(m, api.Say, api.SayInput{Text: "@scribe show gusts", RequestFlags: api.RequestFlags{Plan: true}}).ID.String()
	m.AwaitIdle(thread)
	m.Run("say --thread " + thread + " I would approve a field")
	m.AwaitIdle(thread)
	m.AwaitCard("has a plan")

	scripted.Play(model.Use("write", map[string]string{"path": "gust.txt", "content": "gusts\n"}), model.Say("Built."))
	m.Run("say --thread " + thread + " Approved!")
	m.AwaitIdle(thread)
	m.Expect("diff "+thread, "+gusts")
}

func TestAReplyInterruptsItsTurn(t *testing.T) {
	m := harness.New(t)
	scripted := m.AddProject().Model
	scripted.Play(model.Say("Slowly.").Until(t.Context().Done()), model.Say("Renamed.").If("call it Choice"))
	thread := m.Say("@scribe add a type")
	await.That(t, "the turn", func() bool { return len(scripted.Requests()) > 0 })

	m.Run("say --interrupt --thread " + thread + " 'call it Choice'")
	turns := m.AwaitIdle(thread)
	if len(turns) != 2 || turns[0].Outcome != "stopped" || turns[1].Outcome != "answered" {
		t.Errorf("the turns are %+v", turns)
	}
	m.Expect("read --thread "+thread, "call it Choice", "Renamed.")
}
