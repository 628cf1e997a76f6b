//go:build e2e && linux

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// installDefaultCodex is InstallCodex with Codex's default model, which calls most tools from JavaScript.
func installDefaultCodex(m *story.Machine) *model.Model {
	scripted := m.InstallCodex()
	m.Write(".codex/config.toml", strings.Replace(m.Read(".codex/config.toml"), "model = 'gpt-5.5'\n", "", 1))
	return scripted
}

// script has Codex's default model run some JavaScript.
func script(format string, args ...any) model.Step {
	return model.Freeform("functions.exec", fmt.Sprintf(format, args...))
}

// withSandbox gives a machine what the CLIs' sandboxes need.
func withSandbox(m *story.Machine) {
	m.Install("bwrap")
	m.Install("socat")
}

func awaitStep(m *story.Machine, step string) {
	story.Await(m, func(a api.Agent) bool {
		return slices.ContainsFunc(a.Turns, func(turn api.Turn) bool { return strings.Contains(turn.Step, step) })
	}, "agents")
}

func TestBackgroundWorkIsAwaited(t *testing.T) {
	l := lendWith(t, tailnet.TUN, (*story.Machine).InstallClaude, withSandbox)
	rin, sam := l.rin, l.sam
	allow(t, rin)

	const slowTest = "echo made >made.txt; until [ -e ../.cache/go-on ]; do sleep 0.1; done; exit 3"
	l.model.Play(
		model.Raw("Bash", fmt.Sprintf(`{"command":%q,"timeout":1000}`, slowTest)),
		model.Say("I will report when it is done."),
		model.Say("The test fails.").If("exit code 3"),
	)
	asking := sam.Begin(sam.Command("ask", "--space", "weather", "@rin·claude", "test it"))
	thread := sam.AwaitText("weather", "I will report").Thread.String()
	awaitStep(sam.Machine, "Running in the background: echo made")
	rin.Write(strings.TrimPrefix(rin.Run("shell", "--yes", thread), rin.Home)+"/../.cache/go-on", "")
	if got := asking(); got.Code != 0 || !strings.HasPrefix(got.Out, "The test fails.") || !strings.Contains(got.Out, "made.txt") || !strings.Contains(got.Err, "I will report") {
		t.Fatalf("ask gave %+v", got)
	}
	if log := sam.AwaitText("weather", "The test fails.").Log; len(log) != 1 || !strings.HasPrefix(log[0], "✗") || !strings.Contains(log[0], "exit 3 ·") {
		t.Errorf("the command is logged as %q", log)
	}

	// A plain reply to the interim words steers the turn, and another request ends it.
	serve := model.Raw("Bash", `{"command":"export SERVES=1; sleep 600","run_in_background":true}`)
	l.model.Play(serve, model.Say("It is up."), model.Say("On 8080.").If("which port"), model.Say("Renamed.").If("rename it"))
	asking = sam.Begin(sam.Command("ask", "--thread", thread, "@rin·claude", "serve it"))
	sam.AwaitText("weather", "It is up.")
	await.That(t, "the server", func() bool { return len(proc.Marked("SERVES=1")) > 0 })
	server := proc.Marked("SERVES=1")
	sam.Run("say", "--thread", thread, "which port?")
	sam.AwaitText("weather", "On 8080.")
	if !server[0].Alive() {
		t.Error("a reply ended the server")
	}
	sam.Run("ask", "--thread", thread, "@rin·claude", "rename it")
	const ended = "Ended `export SERVES=1; sleep 600`, which was still running, as the agent has another request."
	if got := asking(); got.Code != 0 || !strings.HasPrefix(got.Out, "On 8080.") || !strings.Contains(got.Out, ended) {
		t.Errorf("ask gave %+v", got)
	}
	awaitEnd(t, server...)

	// A stop names the server too.
	l.model.Play(serve, model.Say("Up again."))
	sam.Run("say", "--thread", thread, "serve it again")
	sam.AwaitText("weather", "Up again.")
	awaitStep(rin.Machine, "Running in the background")
	sam.AwaitText("weather", "Still running: `export SERVES=1")
	if got := sam.Try("diff", thread); !strings.Contains(got.Err, "An agent is at work in that thread") {
		t.Errorf("diff gave %+v", got)
	}
	sam.Run("stop", thread)
	if got := sam.AwaitText("weather", "Stopped by sam").Text; !strings.Contains(got, "sleep 600`, which was still running.") {
		t.Errorf("the thread says %q", got)
	}
}

func TestNoAgentsWordsAreLostOrMadeUp(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, nil)
		allow(t, l.rin)
		l.model.Play(model.Run("ls").Saying("Let me look."), model.Run("ls -a").Saying("The cache is stale."), model.Say("That is all."))
		if got := l.sam.Run("ask", "--space", "weather", "@rin·"+name, "why?"); got != "The cache is stale.\n\nThat is all." {
			t.Errorf("the answer is %q", got)
		}
		l.sam.AwaitText("weather", "Let me look.")

		l.model.Improvise(func(string) model.Step { return model.Say("") })
		if got := l.sam.Try("ask", "--space", "weather", "@rin·"+name, "say nothing"); got.Code != 1 || !strings.Contains(got.Err, "Could not finish") {
			t.Errorf("an empty answer gave %+v", got)
		}

		l.model.Improvise(func(string) model.Step { return model.Refuse(400, "the account CANARY-ACCOUNT is closed") })
		if got := l.sam.Try("ask", "--space", "weather", "@rin·"+name, "fail"); got.Code != 1 || !strings.Contains(got.Err, "teamroom debug "+name) {
			t.Errorf("a provider's error gave %+v", got)
		}
		if strings.Contains(l.sam.Run("read", "--all", "--space", "weather"), "CANARY") || !strings.Contains(l.rin.Run("debug", name), "CANARY-ACCOUNT") {
			t.Error("the provider's own words are in the room, or not in the owner's log")
		}
	})
}

func TestADetachedProcessIsNamedWhenItIsEnded(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	allow(t, l.rin)
	l.model.Play(model.Run("(sleep 600 >/dev/null 2>&1 &)"), model.Say("It runs."))
	if got := l.rin.Run("ask", "--space", "weather", "claude", "start it"); got != "It runs.\n\nEnded what the turn left running: `sleep`." {
		t.Errorf("the answer is %q", got)
	}
}

func TestEveryTurnHasTheProjectsInstructions(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) {
			m.Write("weather/CLAUDE.md", "ROOT-RULE @docs/style.md")
			m.Write("weather/AGENTS.md", "AGENTS-RULE")
			m.Write("weather/docs/style.md", "IMPORTED-RULE")
			m.Write("weather/.claude/CLAUDE.md", "FOLDER-RULE")
			m.Write("weather/web/CLAUDE.md", "NESTED-RULE")
		})
		expect := func(turn string, rules ...string) {
			t.Helper()
			for _, rule := range rules {
				if !strings.Contains(l.model.Newest(), rule) {
					t.Errorf("%s lacks %s", turn, rule)
				}
			}
		}
		allow(t, l.rin)
		all := []string{"ROOT-RULE", "AGENTS-RULE", "IMPORTED-RULE", "FOLDER-RULE", "NESTED-RULE"}
		thread := l.sam.Run("say", "--space", "weather", "a thread")
		l.sam.Run("ask", "--thread", thread, "@rin·"+name, "FIRST-REQUEST")
		expect("a lent turn", all...)
		if name != "claude" && name != "codex" {
			return
		}

		l.model.Play(model.Run("ls").Filling(990_000), model.Say("<summary>THE-SUMMARY</summary>"))
		l.sam.Run("ask", "--thread", thread, "@rin·"+name, "go on")
		expect("a compacted conversation", append(all, "THE-SUMMARY")...)
		if strings.Contains(l.model.Newest(), `"text":"done"`) {
			t.Error("the conversation was not compacted")
		}
		if name == "claude" {
			return
		}

		l.rin.Run("ask", "--space", "weather", "codex", "go")
		expect("an own turn in a folder that Codex does not trust", "AGENTS-RULE")
		l.rin.Write(".codex/config.toml", l.rin.Read(".codex/config.toml")+fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", l.rin.Home+"/weather"))
		l.rin.Run("ask", "--space", "weather", "codex", "go")
		if n := strings.Count(l.model.Newest(), "AGENTS-RULE"); n != 1 {
			t.Errorf("an own turn in a trusted folder has AGENTS.md %d times", n)
		}
	})
}
