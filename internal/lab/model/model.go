// Package model plays a script as a language model, over the APIs of
// Anthropic, OpenAI and Google, so that the real agent CLIs can be tested with no account.
package model

import (
	"cmp"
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

// Play adds steps to the script. Each request takes the first step whose conditions it meets.
func (m *Model) Play(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, steps...)
}

// Unplayed counts the steps of the script that no request has taken.
func (m *Model) Unplayed() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.script)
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

// Key returns the bearer token or API key of the last request.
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
	if i := slices.IndexFunc(m.script, func(s Step) bool { return s.answers(request) }); i >= 0 {
		step = m.script[i]
		m.script = slices.Delete(m.script, i, i+1)
	} else if m.improvise != nil {
		step = m.improvise(request)
	}
	return step, len(m.requests)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	play := map[string]dialect{
		"/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": chat, "/v1beta/models/gemini-2.5-pro:streamGenerateContent": gemini,
	}[r.URL.Path]
	m.mu.Lock()
	m.key = cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"))
	m.mu.Unlock()
	if play == nil {
		http.NotFound(w, r)
		return
	}
	// Codex tries a WebSocket first, and takes this status as the word to use plain HTTP.
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusUpgradeRequired)
		return
	}
	step, n := m.next(string(body))
	select {
	case <-time.After(step.delay):
	case <-r.Context().Done():
		return
	}
	// As a model would, it heeds where it is told that the project is.
	if strings.Contains(string(body), "the folder `tree`") {
		step.input = maps.Clone(step.input)
		for name, path := range step.input {
			if strings.HasSuffix(name, "path") && !filepath.IsAbs(path) {
				step.input[name] = "tree/" + path
			}
		}
	}
	if slices.ContainsFunc(OfferedTools(string(body)), func(name string) bool { return strings.HasSuffix(name, "teamroom_project_write") }) {
		step = step.byTeamroomsTools()
	}
	for name, value := range step.headers {
		w.Header().Set(name, value)
	}
	if step.status != 0 {
		words := cmp.Or(step.text, http.StatusText(step.status))
		usual := fmt.Sprintf(`{"type":"error","error":{"type":"scripted","code":%d,"message":%q}}`, step.status, words)
		http.Error(w, cmp.Or(step.body, usual), step.status)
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
