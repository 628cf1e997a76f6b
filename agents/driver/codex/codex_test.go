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
	lab.Write(".codex/config.toml", config+"\nmodel_provider = 'scripted'\n[model_providers.scripted]\nname = 'scripted'\n"+
		"stream_max_retries = 1\nrequires_openai_auth = true\nbase_url = '"+lab.Model.URL+"/v1'\n")
	lab.Model.Play(steps...)
	return bench{lab, t, &replay.Host{}}
}

func (b bench) try(kind driver.Kind, prompt string) error {
	return b.Run(codex.New(b.Env, b.Home+"/state"), b.Turn(kind, prompt), b.host)
}

// ask takes a turn that must succeed and tell its host just some events.
func (b bench) ask(kind driver.Kind, prompt string, want ...string) {
	b.t.Helper()
	if err := b.try(kind, prompt); err != nil {
		b.t.Fatalf("%v\n%s", err, b.host.Log())
	}
	b.Expect(b.host, want...)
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
		model.Raw("functions.request_user_input_async", `{"questions":[{"title":"Which unit?","options":["km/h","knots"]}]}`),
		model.Say("I took km/h."),
	)
	b.ask(driver.Yours, "go", "said: The build is broken.", "posted", "said: Which unit?\n- km/h\n- knots", "posted", "said: I took km/h.")
}

func TestAQuestionIsPosted(t *testing.T) {
	b := newBench(t, "model = 'gpt-5.5'\nfeatures.default_mode_request_user_input = true",
		model.Raw("request_user_input", `{"questions":[{"id":"unit","header":"Unit","question":"Which unit?","options":[{"label":"km/h","description":"metric"},{"label":"knots","description":"nautical"}]}]}`),
		model.Say("I will wait.").If("No answer yet"),
	)
	b.ask(driver.Yours, "go", "said: Which unit?\n- km/h: metric\n- knots: nautical", "posted", "said: I will wait.")
}

func TestASubagentThatOutlivesTheTurn(t *testing.T) {
	patch := model.Freeform("functions.exec", `await tools.apply_patch("*** Begin Patch\n*** Add File: found.txt\n+it\n*** End Patch")`)
	b := newBench(t, "",
		model.Raw("collaboration.spawn_agent", `{"task_name":"look","message":"SUBTASK","fork_turns":"none"}`),
		model.Say("I will report when it is done.").If("REQUEST"),
		patch.Unless("REQUEST").Delayed(time.Second),
		run("cat found.txt").Unless("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST"),
		model.Say("It is in the parser.").If("The subagent's report."),
	)
	b.ask(driver.Lent, "REQUEST", "said: I will report when it is done.", "posted",
		"asked: Edit files", "asked: Run a command", "began: cat found.txt", "exit 0: cat found.txt", "said: It is in the parser.")
}

func TestAnOlderModelsSubagentIsAwaited(t *testing.T) {
	b := newBench(t, "model = 'gpt-5.5'",
		model.Raw("multi_agent_v1.spawn_agent", `{"message":"SUBTASK"}`),
		model.Say("I will report when it is done.").If("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST").Delayed(time.Second),
		model.Say("It is in the parser.").If("The subagent's report."),
	)
	b.ask(driver.Yours, "REQUEST", "said: I will report when it is done.", "posted", "said: It is in the parser.")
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
	b.ask(driver.Yours, "again", "asked: Use notes's tool burn", "said: Burnt.")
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
