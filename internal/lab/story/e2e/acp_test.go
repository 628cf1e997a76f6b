//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

func TestGeminisServerHoldsUpNoRequest(t *testing.T) {
	rin := story.Alone(t, "rin")
	scripted := rin.InstallGemini()
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	scripted.Play(model.Raw("run_shell_command", `{"command":"sleep 600","is_background":true}`), model.Say("The server is up."), model.Say("On port 8080."))
	thread := rin.Run("say", "--space", "weather", "@gemini start the server")
	rin.Run("allow", awaitApproval(rin, "sleep 600").ID)
	rin.AwaitText("weather", "The server is up.")

	if got := rin.Run("ask", "--thread", thread, "@gemini", "on which port?"); got != "On port 8080." {
		t.Errorf("the next request got %q", got)
	}
	rin.AwaitText("weather", "Ended `sleep 600`, which was still running")
	if trace := rin.Run("trace", thread); !strings.Contains(trace, "sleep 600 · ended early") {
		t.Errorf("the trace is %s", trace)
	}
}

func eachACPAgent(t *testing.T, test func(t *testing.T, name string, install func(*story.Machine) *model.Model)) {
	t.Run("opencode", func(t *testing.T) { test(t, "opencode", (*story.Machine).InstallOpenCode) })
	t.Run("gemini", func(t *testing.T) { test(t, "gemini", (*story.Machine).InstallGemini) })
}

var askUnitByTool = model.Tool("ask_question", `{"question":"Which unit?","options":["km/h","knots"]}`)

func TestAnACPAgentAsksItsOwner(t *testing.T) {
	eachACPAgent(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		rin := story.Alone(t, "rin")
		scripted := install(rin)
		checkout := rin.Repo("weather")
		// Gemini CLI starts teamroom's server only in a folder that it trusts.
		rin.Write(".gemini/trustedFolders.json", `{"`+checkout+`":"TRUST_FOLDER"}`)
		rin.Run("space", "add", "weather", checkout)
		scripted.Play(askUnitByTool, model.Say("Knots it is.").If("They chose"))
		thread := rin.Run("say", "--space", "weather", "@"+name+" show the wind")
		rin.AwaitText("weather", "2. knots")
		rin.Run("say", "--thread", thread, "2")
		rin.AwaitText("weather", "Knots it is.")
	})
}

func TestALentACPAgentAsksAndPlans(t *testing.T) {
	eachACPAgent(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, withSandbox)
		writeEarly := model.Tool("project_run", `{"command":"echo early >early.txt"}`)
		l.model.Play(askUnitByTool, writeEarly, model.Say("The plan: add knots.").If("They chose"))
		thread := l.sam.Run("say", "--space", "weather", "--plan", "@rin·"+name+" show the wind")
		l.sam.AwaitText("weather", "2. knots")
		l.sam.Run("say", "--thread", thread, "2")
		plan := allowUntilAnswered(t, l.rin.Machine, thread, "The plan: add knots.")
		if strings.Contains(plan.Text, "changed") || !strings.Contains(l.model.Newest(), "Read-only file system") {
			t.Errorf("the tree was not read-only for the plan %q", plan.Text)
		}

		l.model.Play(write("knots.txt", "knots\n"), model.Say("Added."))
		l.sam.AwaitText("weather", "The plan: add knots.")
		l.sam.Run("approve", thread)
		if work := allowUntilAnswered(t, l.rin.Machine, thread, "Added."); !strings.Contains(work.Text, "1 file changed") {
			t.Errorf("the work is %q", work.Text)
		}
	})
}
