package codex_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/agents/driver"
	"teamroom/agents/driver/codex"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

const serverArgument = "serve-notes"

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == serverArgument {
		serveNotes()
		return
	}
	replay.Main(m)
}

// serveNotes is an MCP server whose one tool has no annotations, so that Codex asks before each call.
func serveNotes() {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	server.AddTool(&mcp.Tool{Name: "burn", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "BURNT"}}}, nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// bench is Codex with its default model, signed in with a made-up key to the scripted one.
type bench struct {
	*replay.Lab
	t    *testing.T
	host *replay.Host
}

// newBench takes lines for the top of config.toml.
func newBench(t *testing.T, config string, steps ...model.Step) bench {
	lab := replay.New(t, "codex")
	lab.Write(".codex/auth.json", `{"OPENAI_API_KEY":"sk-made-up"}`)
	lab.Model.Play(steps...)
	b := bench{lab, t, &replay.Host{}}
	b.useProvider(config, lab.Model.URL)
	return b
}

func (b bench) useProvider(config, address string) {
	b.Write(".codex/config.toml", config+"\nmodel_provider = 'scripted'\n[model_providers.scripted]\nname = 'scripted'\n"+
		"stream_max_retries = 1\nrequires_openai_auth = true\nbase_url = '"+address+"/v1'\n")
}

func (b bench) driver() codex.Driver { return codex.New(b.Env, b.Home+"/state") }

func (b bench) try(kind driver.Kind, prompt string) error {
	return b.Run(b.driver(), b.Turn(kind, prompt), b.host)
}

func (b bench) attended(kind driver.Kind, prompt string) driver.Turn {
	turn := b.Turn(kind, prompt)
	turn.Attended = true
	return turn
}

// ask takes a turn that must succeed and tell its host just some events.
func (b bench) ask(kind driver.Kind, prompt string, want ...string) {
	b.t.Helper()
	b.take(b.Turn(kind, prompt), want...)
}

// take is ask for a whole turn.
func (b bench) take(turn driver.Turn, want ...string) {
	b.t.Helper()
	if err := b.Run(b.driver(), turn, b.host); err != nil {
		b.t.Fatalf("%v\n%s", err, b.host.Log())
	}
	b.Expect(b.host, want...)
}

// hookedHost lets a test act at points of a turn where a replay.Host only listens.
type hookedHost struct {
	*replay.Host
	onWriting, onAsk, onPost func()
	printed                  string
	usage                    driver.Usage
}

func callIfSet(hook func()) {
	if hook != nil {
		hook()
	}
}

func (h *hookedHost) Writing(string)           { callIfSet(h.onWriting) }
func (h *hookedHost) Printed(_, output string) { h.printed = output }
func (h *hookedHost) Used(usage driver.Usage)  { h.usage = usage }

func (h *hookedHost) PostSaid() {
	h.Host.PostSaid()
	callIfSet(h.onPost)
}

func (h *hookedHost) Ask(ctx context.Context, questions []driver.Question) ([]driver.Answer, error) {
	callIfSet(h.onAsk)
	return h.Host.Ask(ctx, questions)
}

// runHooked takes a turn that resumes the bench's conversation.
func (b bench) runHooked(ctx context.Context, turn driver.Turn, host *hookedHost) error {
	ctx, cancel := context.WithTimeout(ctx, 90*time.Second) // this only turns a hang into a failure
	defer cancel()
	host.Host = b.host
	turn.Session = b.host.SessionID()
	return b.driver().Run(ctx, turn, host)
}

// mustRunHooked is runHooked for a turn that must succeed.
func (b bench) mustRunHooked(turn driver.Turn, host *hookedHost) {
	b.t.Helper()
	if err := b.runHooked(b.t.Context(), turn, host); err != nil {
		b.t.Fatalf("%v\n%s", err, b.host.Log())
	}
}

// modelHeard checks, if Codex really runs, how often the model's newest request has a text.
func (b bench) modelHeard(text string, times int) {
	b.t.Helper()
	if got := strings.Count(b.Model.Newest(), text); replay.Live() && got != times {
		b.t.Errorf("the model was sent %q %d times, want %d", text, got, times)
	}
}

// addSkill gives the owner a skill, whose instructions are SKILL-BODY.
func (b bench) addSkill(name string) {
	b.Write(".codex/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: Tidies up\n---\nSKILL-BODY")
}

// forBothKinds runs a test with the owner's own turn and with a lent one.
func forBothKinds(t *testing.T, test func(*testing.T, driver.Kind)) {
	for _, kind := range []driver.Kind{driver.Yours, driver.Lent} {
		t.Run(string(kind), func(t *testing.T) { test(t, kind) })
	}
}

// addFile has the default model make a file by a patch.
func addFile(name string) model.Step {
	patch := "*** Begin Patch\n*** Add File: " + name + "\n+it\n*** End Patch"
	return model.Freeform("functions.exec", fmt.Sprintf("await tools.apply_patch(%q)", patch))
}

// run calls the shell from JavaScript, as the default model does.
func run(command string) model.Step {
	return model.Freeform("functions.exec", fmt.Sprintf("text(await tools.exec_command({cmd: %q, yield_time_ms: 2000}))", command))
}

func TestAllPartsOfAnAnswer(t *testing.T) {
	b := newBench(t, "", run("ls").Saying("Let me look."), model.Say("And the rest.").AfterPartial("The first part."))
	b.ask(driver.Yours, "explain", "said: Let me look.", "began: ls", "asked: Run a command", "exit 0: ls", "said: The first part.\n\nAnd the rest.")
}

func TestAnAnswerCutByTheTokenLimit(t *testing.T) {
	b := newBench(t, "", model.Say("The first half,").CutOff(), model.Say("and the second."))
	b.ask(driver.AnswersOnly, "explain", "said: The first half,\n\nand the second.")
}

func TestAsyncMessagesArePostedAtOnce(t *testing.T) {
	b := newBench(t, "",
		model.Raw("functions.send_message_to_user_async", `{"message":"The build is broken."}`),
		model.Say("I took km/h."),
	)
	b.ask(driver.Yours, "go", "said: The build is broken.", "posted", "said: I took km/h.")
}

func TestASubagentThatOutlivesTheTurn(t *testing.T) {
	b := newBench(t, "",
		model.Raw("collaboration.spawn_agent", `{"task_name":"look","message":"SUBTASK","fork_turns":"none"}`),
		model.Say("I will report when it is done.").If("REQUEST"),
		addFile("found.txt").Unless("REQUEST").Delayed(time.Second),
		run("cat found.txt").Unless("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST"),
		model.Say("It is in the parser.").If("The subagent's report."),
	)
	b.ask(driver.Lent, "REQUEST", "said: I will report when it is done.", "posted",
		"asked: Edit files", "asked: Run a command", "began: cat found.txt", "exit 0: cat found.txt", "said: It is in the parser.")
	found := b.Tree + "/found.txt"
	b.did(driver.Action{Kind: driver.Subagent, Subject: "look"}, driver.Action{Kind: driver.Edited, Subject: found},
		driver.Action{Kind: driver.Read, Subject: found})
}

func TestAnOlderModelsSubagentIsAwaited(t *testing.T) {
	b := newBench(t, "model = 'gpt-5.5'",
		model.Raw("multi_agent_v1.spawn_agent", `{"message":"SUBTASK"}`),
		model.Say("I will report when it is done.").If("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST").Delayed(time.Second),
		model.Say("It is in the parser.").If("The subagent's report."),
	)
	b.ask(driver.Yours, "REQUEST", "said: I will report when it is done.", "posted", "said: It is in the parser.")
	b.did(driver.Action{Kind: driver.Subagent, Subject: "SUBTASK"})
}

func TestAServerIsLeftForTheHostToEnd(t *testing.T) {
	b := newBench(t, "", run("sleep 600"), model.Say("It is up."), model.Say("Renamed.").If("rename it"))
	b.ask(driver.Yours, "serve it", "began: sleep 600", "asked: Run a command", "said: It is up.")
	b.ask(driver.Yours, "rename it", "said: Renamed.")
}

func TestTheOwnerIsAskedForAnMCPTool(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	b := newBench(t, fmt.Sprintf("model = 'gpt-5.5'\nmcp_servers.notes = {command = %q, args = [%q]}", self, serverArgument),
		model.Raw("mcp__notes.burn", `{}`), model.Say("Refused.").If("keep the notes").Unless("BURNT"),
		model.Raw("mcp__notes.burn", `{}`), model.Say("Burnt.").If("BURNT"),
	)
	b.host.Decide = func(driver.Permission) error { return errors.New("keep the notes") }
	b.ask(driver.Yours, "go", "asked: Use notes's tool burn", "said: Refused.")
	b.host.Decide = nil
	b.host.TakeWatched()
	b.ask(driver.Yours, "again", "asked: Use notes's tool burn", "said: Burnt.")
	b.did(driver.Action{Kind: driver.UsedTool, Subject: "notes's burn"})
}

func TestTheOwnerIsAskedToWidenTheSandbox(t *testing.T) {
	b := newBench(t, "model = 'gpt-5.5'\nfeatures.request_permissions_tool = true",
		model.Raw("request_permissions", `{"reason":"To fetch a module","permissions":{"network":{"enabled":true}}}`),
		model.Say("Granted.").If(`\"network\":{\"enabled\":true}`),
	)
	b.ask(driver.Yours, "go", "asked: Widen its sandbox for this turn", "said: Granted.")
}

func TestAProvidersErrorIsForTheOwner(t *testing.T) {
	b := newBench(t, "")
	b.Model.Improvise(func(string) model.Step { return model.Refuse(403, "rin@example.com may not use this model") })
	err := b.try(driver.AnswersOnly, "hello")
	forRoom, _ := errors.AsType[driver.Failure](err)
	if forRoom != "its owner's account may not use that model (403)" || !strings.Contains(err.Error(), "rin@example.com") {
		t.Errorf("the room is told %q of %v", forRoom, err)
	}
}

func TestAFailureToStartIsWorded(t *testing.T) {
	b := newBench(t, "approval_policy = 'sometimes'")
	forRoom, _ := errors.AsType[driver.Failure](b.try(driver.Yours, "hello"))
	if forRoom != "Codex did not start, as it cannot use its owner's config.toml" {
		t.Errorf("the room is told %q\n%s", forRoom, b.host.Log())
	}
}
