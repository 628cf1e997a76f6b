package endpoint_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
)

// needsResponses is how OpenAI refuses Chat Completions.
const needsResponses = `400 {"error":{"message":"Function tools with reasoning_effort are not supported for m in /v1/chat/completions. Please use /v1/responses instead."}}`

// provider answers each request with the next of some files in testdata, or with "400 " and a body.
type provider struct {
	t *testing.T
	// context is what it tells of the model, as Ollama would.
	context int

	mu       sync.Mutex
	answers  []string
	requests []string
}

// useProvider makes one the bench's endpoint.
func (b *bench) useProvider(notes endpoint.Notes, answers ...string) *provider {
	p := &provider{t: b.t, context: 64000, answers: answers}
	server := httptest.NewServer(p)
	b.t.Cleanup(server.Close)
	b.Enabled = endpoint.Models{}
	b.Enabled.Put("local", endpoint.Endpoint{URL: server.URL + "/v1", Models: map[string]endpoint.Notes{"m": notes}})
	return p
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.URL.Path == "/api/ps" {
		fmt.Fprintf(w, `{"models":[{"name":"unused:latest","context_length":1},{"name":"m:latest","context_length":%d}]}`, p.context)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || len(p.answers) == 0 {
		p.t.Errorf("one request too many: %s, %v", body, err)
		http.NotFound(w, r)
		return
	}
	p.requests = append(p.requests, r.URL.Path+" "+string(body))
	answer := p.answers[0]
	p.answers = p.answers[1:]
	if said, refused := strings.CutPrefix(answer, "400 "); refused {
		http.Error(w, said, http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	http.ServeFile(w, r, "testdata/"+answer+".sse")
}

// wantSent fails the test unless the newest request has each text, or lacks it if it begins with "!".
func (p *provider) wantSent(texts ...string) {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	newest := p.requests[len(p.requests)-1]
	for _, text := range texts {
		bare, unwanted := strings.CutPrefix(text, "!")
		if strings.Contains(newest, bare) == unwanted {
			p.t.Errorf("want %s in\n%s", text, newest)
		}
	}
}

// expect takes a turn, which must succeed and tell the host just some events.
func (b *bench) expect(prompt string, events ...string) {
	b.t.Helper()
	_, err := b.turn(driver.Yours, prompt)
	if got := b.TakeEvents(); err != nil || !slices.Equal(got, events) {
		b.t.Errorf("got %v after %q, want %q", err, got, events)
	}
}

func TestReasoningIsSentBack(t *testing.T) {
	for name, want := range map[string][]string{
		"ollama": {`"reasoning":"Read first."`, "!reasoning_"},
		"vllm":   {`"reasoning":"Read first."`, "!reasoning_"},
		"openrouter": {`"reasoning_details":[{"format":"anthropic-claude-v1","index":0,"signature":"SIGNED","text":"Read first.","type":"reasoning.text"},` +
			`{"data":"SEALED","index":1,"type":"reasoning.encrypted"}]`},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			p := b.useProvider(endpoint.Notes{}, name+"-call", name+"-answer", name+"-answer", name+"-answer")
			b.expect("go", "said: Let me look.", "said: It is the cache.")
			p.wantSent(append(want, "/v1/chat/completions", `"arguments":"{\"path\":\"a.txt\"}"`, `"tool_call_id":"call_1"`)...)

			b.expect("again", "said: It is the cache.")
			p.wantSent(want...)

			b.Enabled.Endpoints["local"].Models["other"] = endpoint.Notes{}
			b.Only = "local/other"
			b.expect("with another model", "said: It is the cache.")
			p.wantSent("Let me look.", "!Read first.", "!SEALED")
		})
	}
}

func TestAModelThatNeedsTheResponsesAPI(t *testing.T) {
	b := newBench(t)
	p := b.useProvider(endpoint.Notes{Reasoning: []string{"high"}}, needsResponses, "openai-call", "openai-answer",
		"openai-answer", `400 {"error":{"code":"invalid_encrypted_content"}}`, "openai-answer", "openai-too-long", "openai-answer")
	b.expect("go", "said: Let me look.", "said: It is the cache.")
	p.wantSent("/v1/responses", `"store":false`, `"reasoning":{"effort":"high"}`, `"include":["reasoning.encrypted_content"]`,
		`{"type":"function","name":"read",`, `"strict":false`, `{"type":"message","role":"user","content":[{"type":"input_text","text":"go"}]}`,
		`{"id":"rs_1","type":"reasoning","summary":[],"encrypted_content":"SEALED"},{"id":"msg_1"`, `"phase":"commentary"`,
		`"arguments":"{\"path\":\"a.txt\"}"},{"type":"function_call_output","call_id":"call_1","output":"`)

	b.expect("the next turn is not refused first", "said: It is the cache.")
	p.wantSent("/v1/responses", "SEALED")

	// Under another account's key the reasoning cannot be read. An item with an id would be refused without it.
	b.expect("go on", "said: It is the cache.")
	p.wantSent(`{"type":"function_call","call_id":"call_1","name":"read"`, "Let me look.", "!SEALED", `!"id":`)

	b.expect("and on", "note: Parts of the conversation were left out, to fit the model's context.", "said: It is the cache.")
}

func TestAConversationOfTheFirstReleaseGoesOn(t *testing.T) {
	stored, err := os.ReadFile("testdata/conversation-v0.1.0.json")
	if err != nil {
		t.Fatal(err)
	}
	for want, answers := range map[string][]string{
		`"reasoning_content":"Old thought."},{"role":"tool","content":"old result","tool_call_id":"call_0"}`: {"vllm-answer"},
		`{"type":"function_call_output","call_id":"call_0","output":"old result"}`:                           {needsResponses, "openai-answer"},
	} {
		b := newBench(t)
		b.Folder, b.session = b.home, "old"
		if err := os.WriteFile(b.home+"/old", stored, 0o600); err != nil {
			t.Fatal(err)
		}
		p := b.useProvider(endpoint.Notes{}, answers...)
		b.expect("go", "said: It is the cache.")
		p.wantSent(want, "In a.txt.")
	}
}

func TestOllamasSilentCutIsTold(t *testing.T) {
	b := newBench(t)
	p := b.useProvider(endpoint.Notes{}, "ollama-call", "ollama-answer")
	p.context = 1024
	_, err := b.turn(driver.Yours, "FIRST "+strings.Repeat("word ", 2000)+"LAST")
	events := strings.Join(b.TakeEvents(), "\n")
	for _, want := range []string{"context of 1024 tokens is too small", "OLLAMA_CONTEXT_LENGTH", "Parts of the conversation were left out", "said: It is the cache."} {
		if err != nil || !strings.Contains(events, want) {
			t.Errorf("got %v, and no %q in\n%s", err, want, events)
		}
	}
	// The reply to the request that Ollama cut is not acted on.
	p.wantSent("FIRST", "left out here", "LAST", "!Let me look.")
}
