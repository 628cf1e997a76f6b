//go:build e2e && linux

package e2e

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// modelChoice is a model that an agent lists besides its default, and how a request to the provider names it.
type modelChoice struct {
	agent, model, sent string
	install            func(*story.Machine) *model.Model
}

// sentChoice returns the model and the effort of the newest request, from Claude Code or from Codex.
func sentChoice(t *testing.T, scripted *model.Model) (name, effort string) {
	t.Helper()
	var request struct {
		Model     string
		Output    struct{ Effort string } `json:"output_config"`
		Reasoning struct{ Effort string }
	}
	if err := json.Unmarshal([]byte(scripted.Newest()), &request); err != nil {
		t.Fatal(err)
	}
	return request.Model, cmp.Or(request.Output.Effort, request.Reasoning.Effort)
}

func TestAModelAndAnEffortReachTheProvider(t *testing.T) {
	for _, c := range []modelChoice{
		{"claude", "sonnet", "claude-sonnet", (*story.Machine).InstallClaude},
		{"codex", codexDialect.otherModel, codexDialect.onTheWire, (*story.Machine).InstallCodex},
	} {
		t.Run(c.agent, func(t *testing.T) { c.check(t, lendWith(t, tailnet.TUN, c.install, nil)) })
	}
}

func (c modelChoice) check(t *testing.T, l lending) {
	rin, sam, agent := l.rin, l.sam, "@rin."+c.agent
	l.model.Improvise(func(string) model.Step { return model.Say("Done.") })
	if listed := rin.Run("model", "use", agent); !strings.Contains(listed, c.model) {
		t.Errorf("the models are %q", listed)
	}
	expectSent := func(why string, chosen bool) {
		t.Helper()
		name, effort := sentChoice(t, l.model)
		if strings.HasPrefix(name, c.sent) != chosen || (effort == "low") != chosen {
			t.Errorf("%s: the choice should be sent: %v; the provider got %s at %s", why, chosen, name, effort)
		}
	}
	if completed := rin.Run("__complete", "ask", "--model", ""); !strings.Contains(completed, c.model) {
		t.Errorf("the shell completes %q", completed)
	}
	rin.Refused(c.model, "say", "--space", "weather", "--model", "nonsense", agent+" go")

	answer := story.Rows[api.Answer](rin.Machine, "ask", "--space", "weather",
		"--model", strings.ToUpper(c.model), "--effort", "low", agent, "go")
	thread := answer[0].Thread.String()
	expectSent("with flags", true)
	rin.Run("ask", "--thread", thread, agent, "again")
	expectSent("after a request with flags", false)

	rin.Run("model", "use", c.model, "--thread", thread)
	rin.Run("effort", "low", "--thread", thread)
	rin.Stop()
	rin.Start()
	rin.Run("ask", "--thread", thread, agent, "again")
	expectSent("with the thread's setting, after a restart", true)

	sam.AwaitText("weather", "to the effort low")
	sam.Refused("lends only the default", "ask", "--thread", thread, "--model", c.model, agent, "go")
	if said := sam.Run("ask", "--thread", thread, agent, "go"); !strings.Contains(said, "was not used") {
		t.Errorf("the teammate is told %q", said)
	}
	expectSent("for a teammate, with nothing lent", false)

	rin.Run("config", "lent_models", c.agent+"="+c.model+" medium")
	sam.AwaitOutput(c.model, "model", "use", agent)
	sam.Run("ask", "--space", "weather", "--model", c.model, "--effort", "low", agent, "go")
	expectSent("for a teammate, once it is lent", true)
}

func TestAModelIsChosenInTheMessageBox(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	l.model.Improvise(func(string) model.Step { return model.Say("Done.") })
	l.rin.Dir = l.rin.Home + "/weather"
	screen := l.rin.Open(45, 20)
	screen.See("#weather")
	screen.Type("/model opsu", term.Enter)
	screen.See("has no model")
	screen.Type(term.CtrlC, "/model son")
	screen.See("sonnet")
	screen.Type(term.Tab, term.Enter)
	screen.See("Your next thread")
	screen.Type("@claude go", term.Enter)
	screen.See("2 replies")
	screen.Type(term.Tab, "t")
	screen.See("Set rin·claude to", "Done.")

	screen.Type("/model", term.Enter)
	screen.See("Model for this thread", "current")
	screen.Type(term.Esc)
	screen.Gone("Model for this thread")
	screen.Type("/effort", term.Enter)
	screen.See("Effort for this thread")
	screen.Type("low", term.Enter)
	screen.See("effort low", "Your requests to rin·claude here")
	screen.Type("once more", term.Enter)
	story.Await(l.rin.Machine, func(m api.Message) bool {
		return m.Text == "Done." && strings.Contains(l.model.Newest(), "once more")
	}, "read", "--all")
	if name, effort := sentChoice(t, l.model); !strings.HasPrefix(name, "claude-sonnet") || effort != "low" {
		t.Errorf("the provider got %s at %s", name, effort)
	}
}

func TestTheAgentsScreenAndATurnTakeTurns(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rin := l.rin
	rin.Dir = rin.Home + "/weather"
	answered := make(chan struct{})
	l.model.Play(model.Say("First.").Until(answered))
	thread := rin.Run("say", "@claude go")
	rin.AwaitRefusal("steer it", "shell", "--agent", thread)
	tui := rin.Open(45, 20)
	tui.See("@claude go")
	tui.Type(term.Tab, "t", term.Bytes("ctrl+x c"))
	tui.See("/stop it")
	close(answered)
	rin.AwaitText("weather", "First.")

	// Off a terminal it opens nothing, and so holds nothing up.
	rin.Run("shell", "--agent", thread)
	l.model.Play(model.Say("Second."))
	rin.Run("ask", "--thread", thread, "@claude", "again")

	// At its first start, Claude Code's screen would end for want of the internet.
	rin.Write(".claude.json", `{"hasCompletedOnboarding":true}`)
	screen := rin.Terminal(rin.Command("shell", "--agent", thread), 100, 30)
	screen.See("Trust this repository?")
	rin.Refused("already open", "shell", "--agent", thread)
	rin.Run("say", "--thread", thread, "@claude never mind")
	awaitStep(rin.Machine, "own screen is open")
	tui.See("own screen is open")
	rin.Run("stop", thread)
	rin.AwaitText("weather", "Stopped by rin")
	rin.Stop()
	rin.Start()
	rin.Run("say", "--thread", thread, "@claude third")
	awaitStep(rin.Machine, "own screen is open")
	l.model.Play(model.Say("Third."))
	screen.Kill()
	rin.AwaitText("weather", "Third.")

	tui.See("Third.")
	tui.Type(term.Bytes("ctrl+x c"))
	tui.See("Trust this repository?")
	rin.Refused("already open", "shell", "--agent", thread)
}

func TestAGoalsPlanIsApprovedFromAnotherMachineThanItsKeepers(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rin, sam := l.rin, l.sam
	l.model.Improvise(func(request string) model.Step {
		switch {
		case strings.Contains(request, "Review another turn's work"):
			return model.Say("Verdict: approve")
		case strings.Contains(request, "Build only"):
			return model.Say("Built.")
		case strings.Contains(request, "An earlier plan"):
			return model.Say(`{"steps":[{"title":"Show knots","done_when":"they show"}]}`)
		}
		return model.Say(`{"steps":[{"title":"Show gusts","do":"Add them to card.go","done_when":"they show","check":"go test ./..."},` +
			`{"title":"Say so","needs":[1],"done_when":"the README does"}]}`)
	})
	sam.AwaitOutput("claude", "agents")
	screen := sam.Open(45, 20)
	screen.Type(term.CtrlK, "wea", term.Enter, "@team show gusts", term.Enter)
	thread := awaitGoal(sam, "proposed").ID.String()
	sam.AwaitText("weather", "Show gusts")
	screen.Type(term.Tab, "t")
	screen.See("The plan:", "1 waiting")

	rin.Stop()
	sam.Run("say", "--thread", thread, "in knots")
	rin.Start()
	revised := sam.AwaitText("weather", "Show knots")
	rin.Kill()
	sam.Stop()
	sam.Start()
	if strings.Contains(l.model.Heard(), "Build only") {
		t.Fatal("a step was built before the approval")
	}
	sam.Run("approve", revised.ID.String())
	rin.Start()
	if built := awaitGoal(sam, "ready"); built.Steps[0].Title != "Show knots" {
		t.Errorf("the goal is %+v", built)
	}
}
