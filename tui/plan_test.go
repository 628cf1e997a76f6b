package tui_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func TestSlashPlanAsksForAPlanFirst(t *testing.T) {
	rin, scripted := withScout(t)
	screen := inShip(rin, 45, 20)
	screen.Type("/plan ")
	screen.See("/plan @AGENT TEXT", "/plan [--assign")
	screen.Type("@sc", term.Tab, term.Enter)
	screen.See("say what to plan", "│ /plan @rin·scout")
	screen.Type(term.CtrlU, "/plan show gusts", term.Enter)
	screen.See("name the agent", "│ /plan show gusts")
	screen.Type(term.CtrlU, "/plan --asign x", term.Enter)
	screen.See("there is no flag --asign")

	scripted.Play(model.Say("1. Add a Gust type."))
	screen.Type(term.CtrlU, "/plan @scout show gusts", term.Enter)
	request := rin.AwaitText("ship", "show gusts")
	if request.Text != "@scout show gusts" {
		t.Errorf("the request is %q", request.Text)
	}
	isPlan := func(message api.Message) bool { return message.Question != nil && message.Question.Plan }
	story.Await(rin, isPlan, "read", "--thread", request.ID.String())
}

func TestThePaletteHasOneRowForPlan(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 100, 30)
	screen.Type("/plan")
	screen.See("Search plan", "Ask an agent for a plan")
	screen.Gone(api.PlanWork.Help)
}

func TestSlashPlanWithAFlagIsStillTheLedgers(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 100, 30)
	screen.Type("/plan --assign rin=home", term.Enter)
	screen.See("no piece of work is open")
}
