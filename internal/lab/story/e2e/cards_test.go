//go:build e2e && linux

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

func numberedLines(word string, count int) string {
	var lines strings.Builder
	for n := range count {
		fmt.Fprintf(&lines, "%s %d.\n", word, n+1)
	}
	return lines.String()
}

func expectMisuse(t *testing.T, m story.Hosted, want string, args ...string) {
	t.Helper()
	if got := m.Try(args...); got.Code != 2 || !strings.Contains(got.Err, want) {
		t.Errorf("teamroom %q: got %+v, want exit 2 and %q", args, got, want)
	}
}

func TestOneCardForATask(t *testing.T) {
	l := lend(t, tailnet.TUN, func(rin *story.Machine) {
		withSandbox(rin)
		rin.Write("weather/wind.txt", numberedLines("wind", 60))
	})
	rin, sam := l.rin, l.sam
	edit := model.Use("Edit", map[string]string{"file_path": "wind.txt", "old_string": "wind 42.\n", "new_string": numberedLines("gust", 200)})
	l.model.Play(read("wind.txt"), edit, model.Run("ls"), write("b.txt", "b"), model.Run("echo c >c.txt"), model.Say("Gusts are in."))
	screen := rin.Open(45, 30)
	screen.Type(term.CtrlK, "general", term.Enter, "half a ")
	id := sam.Run("say", "--space", "weather", "@rin·claude show gusts")
	if asked := awaitApproval(rin.Machine, "@@ -39,7 +39,206 @@\n wind 39."); !strings.Contains(asked.Notice, "lent_keys") {
		t.Errorf("the first lent card is %+v", asked)
	}
	screen.See("1 waiting")
	screen.Type(term.CtrlX, "y")
	screen.See("show gusts", "41  wind 41.", "more lines", "1 Allow this task", "2 Allow only this step", "3 Trust sam in #weather", "4 Deny")
	screen.Type("1", term.Enter)
	if got := sam.AwaitText("weather", "Gusts are in.").Text; !strings.Contains(got, "3 files changed") {
		t.Errorf("got %q", got)
	}
	screen.Type("thought", term.Enter)
	if said := sam.AwaitText("general", "half a thought"); !said.Thread.IsZero() {
		t.Error("the next message went into a thread")
	}

	// The yes ended with its turn. Any message of the thread names the next, and so does the open thread.
	l.model.Play(model.Run("echo one"), model.Run("echo two"), model.Say("Again."), model.Run("echo three"), model.Run("echo four"), model.Say("Once more."))
	sam.Run("say", "--thread", id, "again")
	if asked := awaitApproval(rin.Machine, "echo one"); asked.Notice != "" || !strings.Contains(asked.Risk, "reach no host unless you allow it") {
		t.Errorf("the second lent card is %+v", asked)
	}
	expectMisuse(t, rin, "only one of", "allow", id, "--turn", "--always")
	rin.Run("allow", id, "--turn")
	sam.AwaitText("weather", "Again.")
	rin.Refused("no approval is waiting in that thread", "allow", id, "--turn")
	sam.Run("say", "--thread", id, "once more")
	awaitApproval(rin.Machine, "echo three")
	screen.See("1 waiting")
	screen.Type(term.CtrlX, "y", "6", term.Enter)
	screen.See("Reply to steer")
	screen.Type("/allow --turn", term.Enter)
	sam.AwaitText("weather", "Once more.")
}

func TestTrustIsGivenAndEndedFromEitherMachine(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "rin-laptop", "sam")
	server, laptop, sam := hosts[0], hosts[1], hosts[2]
	scripted := server.InstallClaude()
	withSandbox(server.Machine)
	server.Run("space", "add", "weather", server.Repo("weather"))
	story.Team(server.Machine, sam.Machine)
	expectMisuse(t, server, "missing --space", "trust", "sam")
	server.Refused("not a duration", "trust", "sam", "--space", "weather", "--for", "soon")
	server.Refused("is not trusted", "untrust", "sam", "--space", "weather")
	laptop.Run("join", server.Run("invite", "--device"))

	ended := make(chan struct{})
	scripted.Play(write("long.txt", numberedLines("a long line", 2000)), model.Run("echo trusted"), model.Run("echo asked").Until(ended), model.Run("echo again"), model.Say("Through."))
	sam.Run("say", "--space", "weather", "@rin·claude go")
	laptop.Run("allow", awaitApproval(laptop.Machine, "long.txt").ID, "--trust")
	server.AwaitOutput("✓ echo trusted", "debug", "claude")
	if got := story.Rows[api.Trusted](server.Machine, "trust"); len(got) != 1 || got[0] != (api.Trusted{Person: "sam", Space: "weather"}) || sam.Run("trust") != "" {
		t.Errorf("the owner trusts %+v", got)
	}

	laptop.Run("untrust", "sam", "--space", "weather")
	await.That(t, "the trust to end", func() bool { return server.Run("trust") == "" })
	close(ended)
	awaitApproval(server.Machine, "echo asked")
	server.Run("trust", "sam", "--space", "weather", "--for", "8h")
	sam.AwaitText("weather", "Through.")

	screen := server.Open(120, 50)
	screen.Type(term.CtrlK, "wea", term.Enter)
	screen.See("Message #weather")
	screen.Type(term.Bytes("ctrl+x e"))
	screen.See("rin·claude")
	screen.Type("claude", term.Enter)
	screen.See("Untrust sam in #weather", "Trust someone in #weather")
	screen.Type("untrust", term.Enter)
	screen.Gone("Untrust sam")
	if got := server.Run("trust"); got != "" {
		t.Errorf("the owner trusts %s", got)
	}
}

func TestCardsOfYourOwnTurn(t *testing.T) {
	l := lend(t, tailnet.TUN, func(rin *story.Machine) {
		rin.Write(".claude/settings.json", `{"permissions":{"defaultMode":"default","ask":["Bash","Agent","WebSearch","Workflow"]}}`)
		rin.Write("weather/wind.ipynb", `{"cells":[{"id":"c1","cell_type":"code","metadata":{},"outputs":[],"source":["a = 1\n","b = 2"]}],"metadata":{},"nbformat":4,"nbformat_minor":5}`)
	})
	rin := l.rin
	l.model.Play(
		read("wind.ipynb"),
		model.Use("NotebookEdit", map[string]string{"notebook_path": "wind.ipynb", "cell_id": "c1", "new_source": "a = 1\nb = 3"}),
		model.Use("WebFetch", map[string]string{"url": "https://weather.invalid/gusts", "prompt": "What is a gust?"}),
		model.Use("WebSearch", map[string]string{"query": "gust speeds"}),
		model.Use("Workflow", map[string]string{"script": "export const meta = {name: 'w', description: 'd'}\nreturn 1"}),
		model.Run("git tag one"), model.Run("git tag two 2>&1"), model.Run("git tag three && git branch other"), model.Say("Tagged."),
	)
	rin.Run("say", "--space", "weather", "@claude go")
	for _, want := range []string{
		"wind.ipynb, cell c1\n@@ -1,2 +1,2 @@\n a = 1\n-b = 2\n+b = 3",
		"url: https://weather.invalid/gusts\nprompt: What is a gust?",
		"query: gust speeds",
		"script:\n  export const meta",
	} {
		rin.Run("deny", awaitApproval(rin.Machine, want).ID)
	}
	rin.Run("allow", awaitApproval(rin.Machine, "git tag one").ID, "--prefix")
	rin.Run("deny", awaitApproval(rin.Machine, "git branch other").ID)
	rin.AwaitText("weather", "Tagged.")
	rin.AwaitOutput("rin  git tag …", "always")
	if got := rin.Git("weather", "tag"); got != "one\ntwo" {
		t.Errorf("the tags are %q", got)
	}
}

func TestEachAgentsEditHasItsLineNumbers(t *testing.T) {
	edits := map[string]model.Step{
		"claude":   model.Use("Edit", map[string]string{"file_path": "wind.txt", "old_string": "wind 42.", "new_string": "gust."}),
		"codex":    model.Freeform("apply_patch", "*** Begin Patch\n*** Update File: wind.txt\n@@\n-wind 42.\n+gust.\n*** End Patch"),
		"opencode": model.Tool("project_edit", `{"path":"wind.txt","old":"wind 42.","new":"gust."}`),
		"gemini":   model.Tool("project_edit", `{"path":"wind.txt","old":"wind 42.","new":"gust."}`),
	}
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, func(rin *story.Machine) {
			withSandbox(rin)
			rin.Write("weather/wind.txt", numberedLines("wind", 60))
		})
		l.model.Play(read("wind.txt"), edits[name])
		l.sam.Run("say", "--space", "weather", "@rin·"+name+" go")
		asked := story.Await(l.rin.Machine, func(a api.Approval) bool {
			if strings.HasPrefix(a.Detail, "cat ") { // Codex reads by a command
				l.rin.Run("allow", a.ID)
			}
			return strings.Contains(a.Detail, "+gust.")
		}, "approvals")
		if !regexp.MustCompile(`^wind.txt\n@@ -(39,7|41,3) (?s:.*) wind 41.\n-wind 42.\n\+gust.\n wind 43.`).MatchString(asked.Detail) {
			t.Errorf("the card shows\n%s", asked.Detail)
		}
		l.rin.Run("allow", asked.ID, "--turn")
		l.sam.AwaitText("weather", "1 file changed")
	})
}

// threeSteps is the model of a goal whose steps each write a file.
func threeSteps(request string) model.Step {
	switch step := part.FindStringSubmatch(request); {
	case step == nil:
		return model.Say(`{"steps":[{"title":"One","done_when":"d"},{"title":"Two","done_when":"d","needs":[1],"check":"test -s 1.txt"},{"title":"Three","done_when":"d","needs":[2]}]}`)
	case step[1] != "Build only":
		return model.Say("Verdict: approve")
	case strings.Contains(request, ": DID"):
		return model.Say("Built.")
	default:
		return model.Run("echo built >" + step[2] + ".txt; : DID")
	}
}

func TestAGoalCostsOneCardAndPassesOverWhoIsAway(t *testing.T) {
	l := lend(t, tailnet.TUN, withSandbox)
	rin, sam := l.rin, l.sam
	l.model.Improvise(threeSteps)
	story.Await(sam.Machine, func(a api.Agent) bool { return a.Owner == "rin" }, "agents")
	rin.Run("away")
	sam.Run("say", "--space", "weather", "@team show gusts")
	sam.AwaitOutput("whose owner is here or trusts the asker", "goals")
	if queue := sam.Run("queue"); queue != "" {
		t.Errorf("a step went to an owner who is away: %s", queue)
	}
	rin.Run("back")
	asked := awaitApproval(rin.Machine, "1.txt")
	if !strings.Contains(asked.Request, "show gusts") || asked.Choices[0].Label != "Allow this goal" {
		t.Errorf("the card is %+v", asked)
	}
	rin.Run("away")
	rin.Run("allow", asked.ID, "--turn")
	first := awaitGoal(sam, "ready")

	// That yes was to one goal. With trust, the next needs none.
	sam.Run("say", "--space", "weather", "@team show pollen")
	sam.AwaitOutput("whose owner is here or trusts the asker", "goals")
	rin.Run("trust", "sam", "--space", "weather")
	story.Await(sam.Machine, func(g api.TeamGoal) bool { return g.State == "ready" && g.ID != first.ID }, "goals")
}

func TestOneNoSendsAGoalElsewhere(t *testing.T) {
	c := newTrio(t, threeSteps)
	rin, sam := c.rin, c.sam
	allow(t, sam, c.theo)
	sam.Run("away")
	c.theo.Run("away")
	sam.AwaitPresence("theo", api.Away)
	sam.Run("say", "--space", "weather", "@team show gusts")
	asked := awaitApproval(rin.Machine, ".txt")
	if last := asked.Choices[len(asked.Choices)-1]; last.Label != "Deny this goal" {
		t.Errorf("the last choice is %+v", last)
	}
	if got := rin.Try("deny", asked.ID, "--turn", "not today"); got.Code != 2 {
		t.Errorf("a reason that nobody would hear gave %+v", got)
	}
	rin.Run("deny", asked.ID, "--turn")
	sam.AwaitText("weather", "declined this goal")
	awaitGoal(sam, "ready")
	if waiting := rin.Run("approvals"); waiting != "" {
		t.Errorf("rin is asked again: %s", waiting)
	}
}

func TestAGoalOrATaskThatIsDeclinedEnds(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rin, sam := l.rin, l.sam
	story.Await(sam.Machine, func(a api.Agent) bool { return a.Owner == "rin" }, "agents")
	l.model.Play(model.Run("touch never"))
	task := sam.Run("say", "--space", "weather", "@rin·claude go")
	awaitApproval(rin.Machine, "touch never")
	rin.Run("deny", task, "--turn")
	sam.AwaitText("weather", "declined this request")

	l.model.Improvise(threeSteps)
	sam.Run("say", "--space", "weather", "@team show gusts")
	rin.Run("deny", awaitApproval(rin.Machine, "1.txt").ID, "--turn")
	sam.AwaitText("weather", "everyone whose agent could build it has declined")
}
