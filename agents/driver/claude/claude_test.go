package claude_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/driver/claude"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

func TestMain(m *testing.M) { replay.Main(m) }

// bench is Claude Code, signed in with a made-up key to the scripted model.
type bench struct {
	*replay.Lab
	t    *testing.T
	host *replay.Host
}

func newBench(t *testing.T, steps ...model.Step) bench {
	lab := replay.New(t, "claude")
	lab.Env = lab.Env.With("ANTHROPIC_API_KEY=sk-made-up", "ANTHROPIC_BASE_URL="+lab.Model.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	lab.Write(".claude/settings.json", `{"permissions":{"allow":["Bash"]}}`)
	lab.Model.Play(steps...)
	return bench{lab, t, &replay.Host{}}
}

func (b bench) driver() claude.Driver { return claude.New(b.Env, b.Home+"/state") }

func (b bench) try(kind driver.Kind, prompt string) error {
	return b.Run(b.driver(), b.Turn(kind, prompt), b.host)
}

// attended returns a turn that people can steer and answer.
func (b bench) attended(kind driver.Kind, prompt string) driver.Turn {
	turn := b.Turn(kind, prompt)
	turn.Attended = true
	return turn
}

func (b bench) ask(kind driver.Kind, prompt string, want ...string) {
	b.t.Helper()
	b.take(b.Turn(kind, prompt), want...)
}

// take takes a turn that must succeed and tell its host just some events.
func (b bench) take(turn driver.Turn, want ...string) {
	b.t.Helper()
	if err := b.Run(b.driver(), turn, b.host); err != nil {
		b.t.Fatalf("%v\n%s", err, b.host.Log())
	}
	b.Expect(b.host, want...)
}

// on runs an action whenever the host is told an event.
func (b bench) on(event string, action func()) {
	b.host.Observe = func(told string) {
		if told == event {
			action()
		}
	}
}

// expectSent checks how often the model's newest request has a text. Only the real program makes requests.
func (b bench) expectSent(text string, times int) {
	b.t.Helper()
	if got := strings.Count(b.Model.Newest(), text); replay.Live() && got != times {
		b.t.Errorf("the model's last request has %q %d times, want %d", text, got, times)
	}
}

func forKinds(t *testing.T, test func(*testing.T, driver.Kind), kinds ...driver.Kind) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) { test(t, kind) })
	}
}

func TestWordsBeforeALastToolCall(t *testing.T) {
	b := newBench(t, model.Run("ls").Saying("The cache is stale."), model.Say(""), model.Say(""))
	b.ask(driver.Yours, "why?", "said: The cache is stale.", "began: ls", "exit 0: ls")
}

func TestAnAnswerCutByTheTokenLimit(t *testing.T) {
	b := newBench(t, model.Say("The first half,").CutOff(), model.Say("and the second."))
	b.ask(driver.AnswersOnly, "explain", "said: The first half,\nand the second.")
}

func TestASlowCommandThatFails(t *testing.T) {
	const command = "echo testing; sleep 4; exit 3"
	b := newBench(t,
		model.Raw("Bash", `{"command":"`+command+`","timeout":1000}`),
		model.Say("I will report when it is done."),
		model.Say("The test fails.").If("exit code 3"),
	)
	b.ask(driver.Yours, "test it", "began: "+command, "said: I will report when it is done.", "posted", "exit 3: "+command, "said: The test fails.")
}

func TestASubagentInTheBackground(t *testing.T) {
	b := newBench(t,
		model.Raw("Agent", `{"description":"Look","prompt":"SUBTASK"}`),
		model.Say("I will report when it is done.").If("REQUEST"),
		model.Run("touch found").Unless("REQUEST").Delayed(time.Second),
		model.Say("The subagent's report.").Unless("REQUEST"),
		model.Say("It is in the parser.").If("The subagent's report."),
	)
	b.ask(driver.Lent, "REQUEST", "said: I will report when it is done.", "posted",
		"asked: Run a command", "began: touch found", "exit 0: touch found", "said: It is in the parser.")
}

func TestASubagentsSlowCommandAndServer(t *testing.T) {
	const slow = "echo testing; sleep 3; exit 4"
	b := newBench(t,
		model.Raw("Agent", `{"description":"Test","prompt":"SUBTASK"}`),
		model.Say("I will report.").If("REQUEST"),
		model.Raw("Bash", `{"command":"`+slow+`","timeout":1000}`).Unless("REQUEST").Delayed(time.Second),
		model.Run("sleep 2").Unless("REQUEST"),
		model.Raw("Bash", `{"command":"sleep 600","run_in_background":true}`).Unless("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST"),
	)
	b.host.Impatient = true
	if err := b.try(driver.Yours, "REQUEST"); err != nil {
		t.Fatal(err)
	}
	events := b.host.TakeEvents()
	ended := slices.DeleteFunc(slices.Clone(events), func(event string) bool { return !strings.HasPrefix(event, "exit") })
	if !slices.Equal(ended, []string{"exit 4: " + slow, "exit 0: sleep 2"}) || !slices.Contains(events, "began: sleep 600") {
		t.Errorf("the host was told %q", events)
	}
}

func TestTheRequestAfterAServerReachesTheModel(t *testing.T) {
	b := newBench(t, model.Raw("Bash", `{"command":"sleep 600","run_in_background":true}`), model.Say("It is up."), model.Say("Renamed.").If("rename it"))
	b.host.Impatient = true
	b.ask(driver.Yours, "serve it", "began: sleep 600", "said: It is up.", "posted", "gave up waiting")
	b.ask(driver.Yours, "rename it", "said: Renamed.")
}

func TestACommandThatEndsBetweenTwoToolCalls(t *testing.T) {
	b := newBench(t, model.Raw("Bash", `{"command":"sleep 1","run_in_background":true}`), model.Run("sleep 2"), model.Say("Both are done."))
	b.ask(driver.Yours, "go", "began: sleep 1", "began: sleep 2", "exit 0: sleep 1", "exit 0: sleep 2", "said: Both are done.")
}

func TestAProvidersErrorIsForTheOwner(t *testing.T) {
	b := newBench(t)
	b.Model.Improvise(func(string) model.Step { return model.Refuse(403, "rin@example.com may not use this model") })
	err := b.try(driver.AnswersOnly, "hello")
	forRoom, _ := errors.AsType[driver.Failure](err)
	if forRoom != "its owner's account may not use that model (403)" || !strings.Contains(err.Error(), "rin@example.com") {
		t.Errorf("the room is told %q of %v", forRoom, err)
	}
	b.Expect(b.host)
}

func TestAFailureToStartIsWorded(t *testing.T) {
	b := newBench(t)
	b.Env = b.Env.With("HTTPS_PROXY=http://")
	forRoom, _ := errors.AsType[driver.Failure](b.try(driver.Yours, "hello"))
	if forRoom != "Claude Code did not start, as its proxy setting is no complete address" {
		t.Errorf("the room is told %q\n%s", forRoom, b.host.Log())
	}
}

func TestAConversationThatIsGone(t *testing.T) {
	b := newBench(t)
	b.host.Session("00000000-0000-4000-8000-000000000000")
	if err := b.try(driver.Yours, "hello"); !errors.Is(err, driver.ErrNoSession) {
		t.Errorf("got %v", err)
	}
}

func TestASubagentGetsNoWorktreeOfItsOwn(t *testing.T) {
	b := newBench(t,
		model.Raw("Agent", `{"description":"Edit","prompt":"SUBTASK","isolation":"worktree"}`),
		model.Say("I will do it here.").If("again without isolation"),
	)
	b.ask(driver.Yours, "go", "said: I will do it here.")
}

func TestItIsFoundBehindAShellAlias(t *testing.T) {
	home := t.TempDir()
	d := claude.New([]string{"HOME=" + home, "PATH=" + home + "/bin"}, home+"/state")
	if err := d.Check(t.Context()); !errors.Is(err, driver.ErrNotInstalled) {
		t.Fatalf("with no program: %v", err)
	}
	if err := errors.Join(os.MkdirAll(home+"/.claude/local", 0o700), os.WriteFile(home+"/.claude/local/claude", []byte("#!/bin/sh\n"), 0o700)); err != nil {
		t.Fatal(err)
	}
	if err := d.Check(t.Context()); err != nil {
		t.Errorf("with one in ~/.claude/local: %v", err)
	}
}
