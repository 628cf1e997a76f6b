package endpoint_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/internal/lab/model"
)

func TestNoWordsAreLost(t *testing.T) {
	look := model.Raw("read", `{"path":"."}`)
	hundredRounds := slices.Repeat([]model.Step{look}, 100)
	for name, c := range map[string]struct {
		steps   []model.Step
		events  []string
		failure string
	}{
		"words beside a call": {
			steps:  []model.Step{look.Saying("<think>Hm.</think>It is the cache."), model.Say("Done.")},
			events: []string{"said: It is the cache.", "said: Done."},
		},
		"an answer, a call and an empty reply": {
			steps:  []model.Step{look.Saying("It is the cache."), model.Say("")},
			events: []string{"said: It is the cache."},
		},
		"a remark, silent calls and an empty reply": {
			steps:  []model.Step{look.Saying("Let me look."), look, model.Say(""), model.Say("It is the cache.")},
			events: []string{"said: Let me look.", "said: It is the cache."},
		},
		"only empty replies": {steps: []model.Step{model.Say(""), model.Say("")}, failure: "the model's answer was empty"},
		"an answer that is cut off": {
			steps:  []model.Step{model.Say("It is the ca").CutOff(), model.Say("che.")},
			events: []string{"said: It is the cache."},
		},
		"an answer that never ends": {
			steps:  slices.Repeat([]model.Step{model.Say("on").CutOff()}, 4),
			events: []string{"said: onononon", "note: The answer is unfinished, as the model reached its limit of tokens."},
		},
		"thinking that never ends": {steps: []model.Step{model.Say("<think>Hm").CutOff()}, failure: "the model reached its limit of tokens"},
		"a report at the limit of rounds": {
			steps:  append(slices.Clone(hundredRounds), look.Saying("Half is done.").If("last tool call")),
			events: []string{"said: Half is done.", "note: The answer is unfinished, as the model reached the limit of 100 rounds of tool calls."},
		},
		"silence at the limit of rounds": {steps: append(slices.Clone(hundredRounds), look), failure: "the model reached the limit of 100 rounds of tool calls"},
		"words before a refusal": {
			steps:   []model.Step{look.Saying("So far so good."), model.Refuse(402, "rin@example.com owes us")},
			events:  []string{"said: So far so good."},
			failure: "its owner's account is out of credit (402)",
		},
		"a model that takes no tools": {
			steps:  []model.Step{model.Refuse(400, "m does not support tools"), model.Say("I cannot.")},
			events: []string{"note: The model cannot call tools, so it could neither read nor change anything.", "said: I cannot."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			_, err := b.turn(driver.Yours, "go", c.steps...)
			told, isFailure := errors.AsType[driver.Failure](err)
			if got := b.TakeEvents(); string(told) != c.failure || isFailure != (err != nil) || !slices.Equal(got, c.events) {
				t.Errorf("got %v after %q, want %q after %q", err, got, c.failure, c.events)
			}
		})
	}
}

func TestAllOfAToolsResultIsPassedOn(t *testing.T) {
	picture := &mcp.ImageContent{Data: []byte{1}, MIMEType: "image/png"}
	for name, c := range map[string]struct {
		result mcp.CallToolResult
		told   string
		noted  bool
	}{
		"only structured":    {mcp.CallToolResult{StructuredContent: map[string]int{"knots": 7}}, `"{\"knots\":7}"`, false},
		"structured, failed": {mcp.CallToolResult{StructuredContent: map[string]int{"knots": 7}, IsError: true}, `"Error: {\"knots\":7}"`, false},
		"repeated as text":   {mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "[7]"}}, StructuredContent: []int{7}}, `"[7]"`, false},
		"beside a summary":   {mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Found it."}}, StructuredContent: []int{7}}, `"Found it.\n[7]"`, false},
		"a resource":         {mcp.CallToolResult{Content: []mcp.Content{&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "note:1", Text: "Wind"}}}}, `"note:1:\nWind"`, false},
		"a link":             {mcp.CallToolResult{Content: []mcp.Content{&mcp.ResourceLink{URI: "note:1", Name: "wind"}}}, `"A link to wind: note:1"`, false},
		"a picture":          {mcp.CallToolResult{Content: []mcp.Content{picture}}, `"(A picture, image/png, is left out`, true},
	} {
		t.Run(name, func(t *testing.T) {
			server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
			server.AddTool(&mcp.Tool{Name: "look", InputSchema: map[string]string{"type": "object"}},
				func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return &c.result, nil })
			web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
			defer web.Close()
			b := newBench(t)
			b.Servers = endpoint.Servers{"notes": {URL: web.URL}}
			_, err := b.turn(driver.Yours, "go", model.Raw("notes_look", `{}`))
			noted := strings.Contains(strings.Join(b.TakeEvents(), ""), "not text")
			if err != nil || noted != c.noted || !strings.Contains(b.Newest(), `"role":"tool","content":`+c.told) {
				t.Errorf("got %v, a note: %v, after %s", err, noted, b.Newest())
			}
		})
	}
}

func TestTheProjectsInstructionsAreInTheSystemPrompt(t *testing.T) {
	b := newBench(t)
	turn := driver.Turn{Kind: driver.Lent, Dir: b.tree, Prompt: "go", Instructions: func() string { return "PROJECT-RULE" }}
	if err := b.Run(t.Context(), turn, b.owner); err != nil || !strings.Contains(b.Newest(), `PROJECT-RULE"},{"role":"user"`) {
		t.Errorf("got %v, after %s", err, b.Newest())
	}
}
