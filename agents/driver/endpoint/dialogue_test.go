package endpoint_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/internal/lab/model"
)

// attended returns a turn that people can steer and answer.
func (b *bench) attended(kind driver.Kind) driver.Turn {
	return driver.Turn{Kind: kind, Dir: b.tree, Prompt: "go", Request: "go", Session: b.session, Attended: true}
}

// take takes a turn that must succeed and tell its host just some events.
func (b *bench) take(turn driver.Turn, want ...string) {
	b.t.Helper()
	if err := b.Run(b.t.Context(), turn, b.owner); err != nil {
		b.t.Fatal(err)
	}
	if got := b.TakeEvents(); !slices.Equal(got, want) {
		b.t.Errorf("the host was told\n%q\nwant\n%q", got, want)
	}
}

func TestRepliesJoinBetweenToolCallsAndBeforeTheEnd(t *testing.T) {
	b := newBench(t)
	b.Play(model.Raw("read", `{"path":"."}`), model.Say("First.").If("EARLY"), model.Say("Second.").If("LATE"))
	b.Reply(driver.Reply{ID: "one", Text: "EARLY", Pictures: [][]byte{[]byte("PNG")}})
	b.Observe = func(event string) {
		if event == "said: First." {
			b.Reply(driver.Reply{ID: "two", Text: "LATE"})
		}
	}
	b.take(b.attended(driver.Lent), "taken: one", "said: First.", "posted", "taken: two", "said: Second.")
	for _, once := range []string{"EARLY", "LATE", "data:image/png"} {
		if strings.Count(b.Newest(), once) != 1 {
			t.Errorf("%s is not once in %s", once, b.Newest())
		}
	}
	if strings.Contains(b.Newest(), "steers") {
		t.Errorf("the server was sent a field of teamroom's: %s", b.Newest())
	}
}

func TestAStopInMidQuestionTakesNoReply(t *testing.T) {
	b := newBench(t)
	b.Play(model.Raw("ask_question", `{"question":"Which name?"}`), model.Say("Resumed.").If("Which name?"))
	b.Reply(driver.Reply{ID: "one", Text: "REPLY"})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	b.Observe = func(string) { stop() }
	if err := b.Run(ctx, b.attended(driver.Yours), b.owner); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	next := b.attended(driver.Yours)
	next.Attended = false
	b.take(next, "question: Which name?", "said: Resumed.")
	if strings.Contains(b.Heard(), "REPLY") || slices.Contains(model.OfferedTools(b.Newest()), "ask_question") {
		t.Errorf("the model was sent %s", b.Newest())
	}
}

func TestAQuestionIsAnswered(t *testing.T) {
	b := newBench(t)
	b.Play(
		model.Raw("ask_question", `{"options":"a"}`),
		model.Raw("ask_question", `{"question":"Which?","options":["a","b"],"multiple":true}`).If("this tool takes"),
		model.Say("Both.").If("They chose"),
	)
	b.Answer = func(question driver.Question) driver.Answer {
		want := driver.Question{Text: "Which?", Options: []driver.Option{{Label: "a"}, {Label: "b"}}, Multiple: true}
		if !reflect.DeepEqual(question, want) {
			t.Errorf("the question is %+v", question)
		}
		return driver.Answer{Chosen: []string{"a", "b"}}
	}
	b.take(b.attended(driver.Lent), "question: Which?", "said: Both.")
}

func TestAPlanChangesNothing(t *testing.T) {
	b := newBench(t)
	write := model.Raw("write", `{"path":"made","content":"x"}`)
	b.Play(write, model.Raw("run", `{"command":"echo x >made"}`), model.Raw("run", `{"command":"pwd"}`), model.Say("1. Make it."))
	turn := b.attended(driver.Yours)
	turn.Plan = true
	b.take(turn, "began: pwd", "exit 0: pwd", "plan: 1. Make it.")
	if _, err := os.Stat(b.tree + "/made"); err == nil {
		t.Error("a file was made before the approval")
	}
	b.Play(write, model.Say("Made.").If("1. Make it."))
	b.take(b.attended(driver.Yours), "said: Made.")
	if _, err := os.Stat(b.tree + "/made"); err != nil {
		t.Error(err)
	}
}

func TestAChosenModelTakesThePlaceOfThePick(t *testing.T) {
	b := newBench(t)
	b.Enabled.Endpoints["local"].Models["big"] = endpoint.Notes{Reasoning: []string{"low", "high"}}
	turn := b.attended(driver.AnswersOnly)
	turn.Model, turn.Effort = "local/big", "high"
	b.take(turn, "said: done")
	sent := b.Heard()
	if len(b.Requests()) != 1 || !strings.Contains(sent, `"model":"big"`) || !strings.Contains(sent, `"reasoning_effort":"high"`) {
		t.Errorf("the server was sent %s", sent)
	}
	if used := b.TakeWatched().Usage; used.Model != "local/big" {
		t.Errorf("the turn used %+v", used)
	}

	b.Only = "local/m"
	if models, err := b.Models(t.Context()); err != nil || len(models) != 1 || !models[0].Default {
		t.Errorf("a soul that names one model has %+v, %v", models, err)
	}
	for _, refused := range []driver.Turn{{Model: "local/big"}, {Model: "nonesuch"}, {Effort: "high"}} {
		if _, ok := errors.AsType[driver.Failure](b.Run(t.Context(), refused, b.owner)); !ok || len(b.Requests()) != 1 {
			t.Errorf("the model %q with the effort %q was not refused", refused.Model, refused.Effort)
		}
	}
}

func TestWhatTheModelDoesIsTold(t *testing.T) {
	b := newBench(t)
	b.Enabled.Endpoints["local"].Models["m"] = endpoint.Notes{Context: 32_000}
	b.denial = errors.New("the owner said no")
	b.Play(
		model.Raw("todo", `{"list":"- [x] Read\n[>] Fix\n\nTest"}`), model.Raw("write", `{"path":"a","content":"x"}`),
		model.Raw("read", `{"path":"a"}`), model.Raw("search", `{"pattern":"x"}`), model.Raw("edit", `{"path":"a","old":"y","new":"z"}`),
		model.Raw("read", `{"path":"../secret"}`), model.Raw("run", `{"command":"ls"}`), model.Raw("fetch", `{"url":"`+b.URL+`"}`),
	)
	b.take(b.attended(driver.Lent), "said: done")
	watched := b.TakeWatched()
	actions := []driver.Action{
		{Kind: driver.Edited, Subject: "a"}, {Kind: driver.Read, Subject: "a"}, {Kind: driver.Searched, Subject: "x"},
		{Kind: driver.Edited, Subject: "a", Failure: "the file has that text 0 times, and must have it once"},
		{Kind: driver.Denied, Subject: "../secret", Failure: "that leads out of your worktree"},
	}
	list := []driver.ToDoItem{
		{Text: "Read", State: driver.Done}, {Text: "Fix", State: driver.InProgress}, {Text: "Test", State: driver.Pending},
	}
	if !slices.Equal(watched.Actions, actions) || !slices.Equal(watched.ToDo, list) {
		t.Errorf("the host was told %+v", watched)
	}
	if watched.ContextTokens != 1050 || watched.ContextSize != 32_000 {
		t.Errorf("the context has %d of %d tokens", watched.ContextTokens, watched.ContextSize)
	}
}

func TestALongWaitIsAUsageLimit(t *testing.T) {
	resets := time.Now().Add(time.Hour)
	for _, wait := range []string{"3600", resets.UTC().Format(http.TimeFormat)} {
		limited := model.Fail(http.StatusTooManyRequests).WithHeaders(map[string]string{"Retry-After": wait})
		_, err := newBench(t).turn(driver.AnswersOnly, "go", limited)
		if reached, ok := errors.AsType[driver.LimitReached](err); !ok || reached.Resets.Sub(resets).Abs() > 10*time.Minute {
			t.Errorf("a wait of %s gave %#v", wait, err)
		}
	}
}
