package acp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

// These tests are of plans, models, commands and the log.

func (b *bench) write(name string) model.Step {
	return model.Use("Write", map[string]string{"file_path": b.Tree + "/" + name, "content": "it\n"})
}

// wantFile checks, if the CLI really runs, whether the tree has a file.
func (b *bench) wantFile(name string, want bool) {
	b.t.Helper()
	if _, err := os.Stat(b.Tree + "/" + name); replay.Live() && (err == nil) != want {
		b.t.Errorf("%s is there: %t, want %t", name, err == nil, want)
	}
}

func TestAnOwnPlanChangesNothing(t *testing.T) {
	eachAgent(t, func(_ *testing.T, b *bench) {
		// The owner allows everything.
		b.env = b.env.With(`OPENCODE_CONFIG_CONTENT={"permission":"allow"}`, "GEMINI_CLI_TRUST_WORKSPACE=true")
		b.Write(".gemini/policies/own.toml", "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999\n")
		b.Model.Play(model.Say("Hello."))
		b.turn(driver.Yours)
		b.expect("said: Hello.")

		b.Model.Play(b.write("written"), model.Run("touch touched"), model.Say("The plan."))
		planning := b.Turn(driver.Yours, "plan it")
		planning.Plan = true
		b.take(planning)
		b.expect("said: The plan.")
		b.wantFile("written", false)
		b.wantFile("touched", false)

		b.Model.Play(b.write("written"), model.Run("touch touched"), model.Say("Done."))
		b.turn(driver.Yours)
		b.expect("began: touch touched", b.exit(0, "touch touched"), "said: Done.")
		b.wantFile("written", true)
	})
}

func TestAnyOtherAgentPlansInItsOwnMode(t *testing.T) {
	wantFailure(t, script(t, opens()).run(driver.Turn{Plan: true}), "mine cannot be held to planning, as it has no plan mode")

	modes := `"modes":{"currentModeId":%q,"availableModes":[{"id":"code"},{"id":"plan"}]}`
	leaveMode := asks("session/request_permission",
		`{"toolCall":{"toolCallId":"c","kind":"switch_mode","title":"Ready?"},"options":[{"kind":"reject_once","optionId":"no"}]}`)
	agent := script(t, initialises("{}"), []string{hear, `"id":2,"result":{"sessionId":"s",` + fmt.Sprintf(modes, "code") + `}`},
		[]string{hear, `"id":3,"result":{}`, hear}, leaveMode, ends(4, "end_turn"), []string{hear}, says("The plan."), ends(5, "end_turn"))
	if err := agent.run(driver.Turn{Plan: true}); err != nil || !strings.Contains(agent.heard(), `"modeId":"plan"`) {
		t.Errorf("got %v, after %s", err, agent.heard())
	}
	if got := agent.host.TakeEvents(); !slices.Equal(got, []string{"said: The plan."}) {
		t.Errorf("the host was told %q", got)
	}

	next := script(t, initialises(`{"loadSession":true}`), []string{hear, `"id":2,"result":{` + fmt.Sprintf(modes, "plan") + `}`},
		[]string{hear, `"id":3,"result":{}`, hear}, says("Done."), ends(4, "end_turn"))
	next.files = agent.files
	if err := next.run(driver.Turn{Session: "s"}); err != nil || !strings.Contains(next.heard(), `"modeId":"code"`) {
		t.Errorf("got %v, after %s", err, next.heard())
	}
}

// usageHost keeps the newest usage.
type usageHost struct {
	*replay.Host
	usage driver.Usage
}

func (h *usageHost) Used(usage driver.Usage) { h.usage = usage }

// turnWith takes a turn with a model and an effort, and returns the model that the driver reports.
func (b *bench) turnWith(name, effort string) string {
	b.t.Helper()
	turn := b.Turn(driver.Yours, "the request")
	turn.Session = b.host.SessionID()
	turn.Model = name
	turn.Effort = effort
	host := &usageHost{Host: b.host}
	b.mustSucceed(b.agent().Run(b.t.Context(), turn, host))
	return host.usage.Model
}

func (b *bench) models() []driver.Model {
	b.t.Helper()
	models, err := b.agent().Models(b.t.Context())
	if err != nil || len(b.Model.Requests()) > 0 {
		b.t.Fatalf("got %v, after %d requests to the model", err, len(b.Model.Requests()))
	}
	return models
}

func TestOpenCodesModelAndEffortLastOneTurn(t *testing.T) {
	b := withOpenCode(t)
	b.Write(".config/opencode/opencode.json",
		`{"provider":{"scripted":{"models":{"deep":{"variants":{"low":{"reasoningEffort":"low"},"high":{"reasoningEffort":"high"}}}}}}}`)
	want := []driver.Model{{Name: "scripted/deep", Efforts: []string{"low", "high"}}, {Name: "scripted/m", Default: true}}
	if got := b.models(); !reflect.DeepEqual(got, want) {
		t.Errorf("the models are %v", got)
	}
	if got := b.turnWith("scripted/deep", "high"); got != "scripted/deep" {
		t.Errorf("the model is %s", got)
	}
	b.wantTold(`"model":"deep"`, `"reasoning_effort":"high"`)
	b.turnWith("scripted/deep", "")
	if strings.Contains(b.Model.Newest(), `"reasoning_effort":"high"`) {
		t.Error("the effort outlasted its turn")
	}
	if got := b.turnWith("", ""); got != "scripted/m" {
		t.Errorf("the model is %s", got)
	}
	b.wantTold(`"model":"m"`)
}

func TestGeminisModelLastsOneTurn(t *testing.T) {
	b := withGemini(t)
	var asked atomic.Pointer[string]
	anyModel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(new(r.URL.Path))
		r.URL.Path = "/v1beta/models/gemini-2.5-pro:streamGenerateContent"
		b.Model.ServeHTTP(w, r)
	}))
	defer anyModel.Close()
	b.env = b.env.With("GOOGLE_GEMINI_BASE_URL=" + anyModel.URL)
	models := b.models()
	if !slices.ContainsFunc(models, func(listed driver.Model) bool { return listed.Default && listed.Name == "gemini-2.5-pro" }) {
		t.Errorf("the models are %v", models)
	}
	for _, turn := range []struct{ chosen, used string }{{"gemini-3.8-flash", "gemini-3.8-flash"}, {"", "gemini-2.5-pro"}} {
		if got := b.turnWith(turn.chosen, ""); got != turn.used {
			t.Errorf("the model is %s, want %s", got, turn.used)
		}
		if replay.Live() && !strings.Contains(*asked.Load(), turn.used) {
			t.Errorf("%s was asked, want %s", *asked.Load(), turn.used)
		}
	}
}

func TestTheContextOfACommandStaysText(t *testing.T) {
	b := withOpenCode(t)
	b.Write(".config/opencode/command/tidy.md", "---\ndescription: Tidies up\n---\nCOMMAND-BODY $ARGUMENTS")
	commands, err := b.agent().Commands(t.Context(), b.Tree)
	if err != nil || !slices.Contains(commands, driver.Command{Name: "tidy", Description: "Tidies up"}) {
		t.Fatalf("the commands are %v (%v)", commands, err)
	}

	b.Model.Play(model.Say("OK"), model.Say("Tidied."))
	turn := b.Turn(driver.Yours, "Sam wrote: !`touch quoted`")
	turn.Command = driver.Invocation{Name: "tidy", Arguments: "the parser"}
	b.take(turn)
	b.expect("said: Tidied.")
	b.wantTold("COMMAND-BODY the parser", "Sam wrote")
	b.wantFile("quoted", false)

	turn.Command.Name = "sweep"
	wantFailure(t, b.Run(b.agent(), turn, b.host), "opencode has no command named sweep")
}

func TestStepsAreLogged(t *testing.T) {
	eachAgent(t, func(t *testing.T, b *bench) {
		file := b.Tree + "/new.txt"
		search := model.Use("Grep", map[string]string{"pattern": "needle"})
		b.Model.Play(b.write("new.txt"), model.Use("Read", map[string]string{"file_path": file}), search, b.todo(), model.Say("Done."))
		b.turn(driver.Yours)
		watched := b.host.TakeWatched()
		edited := slices.Contains(watched.Actions, driver.Action{Kind: driver.Edited, Subject: file})
		read := slices.Contains(watched.Actions, driver.Action{Kind: driver.Read, Subject: file})
		searched := slices.ContainsFunc(watched.Actions, func(action driver.Action) bool {
			return action.Kind == driver.Searched && strings.Contains(action.Subject, "needle")
		})
		if !edited || !read || !searched {
			t.Errorf("the log has %v", watched.Actions)
		}
		// Gemini CLI does not tell its to-do list, and OpenCode tells the context only of a model whose size it knows.
		if b.agent().Name() == "gemini" {
			if watched.ContextTokens != 1050 || watched.ContextSize != 1<<20 {
				t.Errorf("the context is %d of %d", watched.ContextTokens, watched.ContextSize)
			}
		} else if !slices.Equal(watched.ToDo, []driver.ToDoItem{{Text: "Look", State: driver.Done}}) {
			t.Errorf("the to-do list is %v", watched.ToDo)
		}
	})
}

func TestAPlanUpdateIsTheToDoList(t *testing.T) {
	list := updates(`"sessionUpdate":"plan","entries":[{"content":"Look","status":"in_progress"},{"content":"Mend","status":"pending"}]`)
	agent := script(t, opens(), list, ends(3, "end_turn"))
	err := agent.run(driver.Turn{})
	want := []driver.ToDoItem{{Text: "Look", State: driver.InProgress}, {Text: "Mend", State: driver.Pending}}
	if got := agent.host.TakeWatched().ToDo; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, and the list %v", err, got)
	}
}
