// Package model plays a script as a language model, over the APIs of
// Anthropic, OpenAI and Google, so that the real agent CLIs can be tested with no account.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Step is the model's answer to one request.
type Step struct {
	text, tool, raw string
	input           map[string]string
	status          int
	broken          bool
	until           <-chan struct{}
	drip            <-chan time.Time
}

// Until has the model stop after its words, and end only once a channel is closed.
func (s Step) Until(closed <-chan struct{}) Step {
	s.until = closed
	return s
}

// Dripping has a model that waits, over Chat Completions, stream a word at each tick.
func (s Step) Dripping(ticks <-chan time.Time) Step {
	s.drip = ticks
	return s
}

// Say ends the turn with a text.
func Say(text string) Step { return Step{text: text} }

// Use calls a tool.
func Use(tool string, input map[string]string) Step { return Step{tool: tool, input: input} }

// Raw calls a tool with arguments in JSON.
func Raw(tool, arguments string) Step { return Step{tool: tool, raw: arguments} }

const toolPrefix = "mcp__teamroom__"

// Tool calls one of teamroom's, with arguments in JSON.
func Tool(name, arguments string) Step { return Raw(toolPrefix+name, arguments) }

// Run calls the shell tool.
func Run(command string) Step { return Use("Bash", map[string]string{"command": command}) }

// Fail answers with an HTTP status.
func Fail(status int) Step { return Step{status: status} }

// Refuse is Fail with the server's own words.
func Refuse(status int, words string) Step { return Step{status: status, text: words} }

// Broken has the connection drop after the step's words.
func (s Step) Broken() Step {
	s.broken = true
	return s
}

// Model is a running server. When its script runs out it improvises, or says "done".
type Model struct {
	URL string

	mu        sync.Mutex
	script    []Step
	requests  []string
	key       string
	improvise func(request string) Step
}

// Serve plays a model on a listener until the test ends.
func Serve(t testing.TB, ln net.Listener) *Model {
	m := &Model{URL: "http://" + ln.Addr().String()}
	server := &http.Server{Handler: m}
	go func() { _ = server.Serve(ln) }()
	t.Cleanup(func() { _ = server.Close() })
	return m
}

// Play adds steps to the script.
func (m *Model) Play(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, steps...)
}

// Improvise has each step past the script be chosen by its request.
func (m *Model) Improvise(choose func(request string) Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.improvise = choose
}

// Requests returns the body of each request for an answer so far.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Key returns the bearer token of the last request.
func (m *Model) Key() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.key
}

// Newest returns the last request for an answer.
func (m *Model) Newest() string {
	all := append([]string{""}, m.Requests()...)
	return all[len(all)-1]
}

// Heard returns all that the model has been sent.
func (m *Model) Heard() string { return strings.Join(m.Requests(), "\n") }

func (m *Model) next(request string) (step Step, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests, step = append(m.requests, request), Say("done")
	if len(m.script) > 0 {
		step, m.script = m.script[0], m.script[1:]
	} else if m.improvise != nil {
		step = m.improvise(request)
	}
	return step, len(m.requests)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	play := map[string]func(func(kind, fields string), func(), Step, int){
		"/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": chat, "/v1beta/models/gemini-2.5-pro:streamGenerateContent": gemini,
	}[r.URL.Path]
	m.mu.Lock()
	m.key = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	m.mu.Unlock()
	if play == nil {
		http.NotFound(w, r)
		return
	}
	step, n := m.next(string(body))
	// As a model would, it heeds where it is told that the project is.
	if strings.Contains(string(body), "the folder `tree`") {
		step.input = maps.Clone(step.input)
		for name, path := range step.input {
			if strings.HasSuffix(name, "path") && !filepath.IsAbs(path) {
				step.input[name] = "tree/" + path
			}
		}
	}
	if step.status != 0 {
		http.Error(w, fmt.Sprintf(`{"type":"error","error":{"type":"scripted","code":%d,"message":%q}}`, step.status, cmp.Or(step.text, http.StatusText(step.status))), step.status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, fields string) {
		if kind != "" {
			fmt.Fprintf(w, "event: %s\n", kind)
			fields = `"type":` + quoted(kind) + fields
		}
		fmt.Fprintf(w, "data: {%s}\n\n", fields)
	}
	play(send, func() {
		if step.broken {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		for step.until != nil {
			_ = http.NewResponseController(w).Flush()
			select {
			case <-step.drip:
				send("", `"choices":[{"index":0,"delta":{"content":" and so on"}}]`)
			case <-step.until:
				return
			case <-r.Context().Done():
				return
			}
		}
	}, step, n)
}

func messages(send func(kind, fields string), wait func(), step Step, n int) {
	text, _ := json.Marshal(step.text)
	block, delta, stop := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, text), "end_turn"
	if step.tool != "" {
		_, input := step.call(nil)
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, n, step.tool)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quoted(input)), "tool_use"
	}
	send("message_start", fmt.Sprintf(`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted",`+
		`"content":[],"usage":{"input_tokens":1000,"output_tokens":1}}`, n))
	send("content_block_start", `,"index":0,"content_block":`+block)
	send("content_block_delta", `,"index":0,"delta":`+delta)
	wait()
	send("content_block_stop", `,"index":0`)
	send("message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":50}`)
	send("message_stop", "")
}
