package model

import (
	"strings"
	"time"
)

// Step is the model's answer to one request: some words, a tool's call, or both.
type Step struct {
	text, tool, raw string
	input           map[string]string
	// freeform marks a call whose raw input is a text, and no JSON.
	freeform bool
	// partial is a first part of the answer, which OpenAI's Responses API sends as a message of its own.
	partial string
	cutOff  bool
	status  int
	// body, if set, is the whole of a failure's response.
	body string
	// tokens, if set, is how many the request is said to have had.
	tokens  int
	broken  bool
	headers map[string]string

	needs, excludes string
	delay           time.Duration
	until           <-chan struct{}
	drip            <-chan time.Time
}

// Say ends the turn with a text.
func Say(text string) Step { return Step{text: text} }

// Use calls a tool.
func Use(tool string, input map[string]string) Step { return Step{tool: tool, input: input} }

// Raw calls a tool with arguments in JSON. A tool in a namespace is written NAMESPACE.TOOL.
func Raw(tool, arguments string) Step { return Step{tool: tool, raw: arguments} }

// Freeform calls a tool that takes a text, such as Codex's exec.
func Freeform(tool, input string) Step { return Step{tool: tool, raw: input, freeform: true} }

const toolPrefix = "mcp__teamroom__"

// Tool calls one of teamroom's, with arguments in JSON.
func Tool(name, arguments string) Step { return Raw(toolPrefix+name, arguments) }

// Run calls the shell tool.
func Run(command string) Step { return Use("Bash", map[string]string{"command": command}) }

// Fail answers with an HTTP status.
func Fail(status int) Step { return Step{status: status} }

// FailWith is Fail with a body in the provider's own form.
func FailWith(status int, body string) Step { return Step{status: status, body: body} }

// Refuse is Fail with the server's own words.
func Refuse(status int, words string) Step { return Step{status: status, text: words} }

// Saying has the model say something before it calls the step's tool.
func (s Step) Saying(text string) Step {
	s.text = text
	return s
}

// AfterPartial has the model give a partial answer before the step's own words, as OpenAI's models can.
func (s Step) AfterPartial(text string) Step {
	s.partial = text
	return s
}

// CutOff ends the step's words as if the model had reached its limit of tokens.
func (s Step) CutOff() Step {
	s.cutOff = true
	return s
}

// Filling has the provider report that the request had some tokens, as when the context is nearly full.
func (s Step) Filling(tokens int) Step {
	s.tokens = tokens
	return s
}

// WithHeaders has the provider's response carry some HTTP headers, as those that tell of a usage limit.
func (s Step) WithHeaders(headers map[string]string) Step {
	s.headers = headers
	return s
}

// Broken has the connection drop after the step's words.
func (s Step) Broken() Step {
	s.broken = true
	return s
}

// If keeps the step for a request that holds a text. Other requests pass over it.
func (s Step) If(text string) Step {
	s.needs = text
	return s
}

// Unless keeps the step from a request that holds a text.
func (s Step) Unless(text string) Step {
	s.excludes = text
	return s
}

// Delayed has the model think for a time before it begins to answer.
func (s Step) Delayed(delay time.Duration) Step {
	s.delay = delay
	return s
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

// answers reports whether the step's conditions let it answer a request.
func (s Step) answers(request string) bool {
	return strings.Contains(request, s.needs) && (s.excludes == "" || !strings.Contains(request, s.excludes))
}

// speaks reports whether the step has a message, which may be empty if it calls no tool.
func (s Step) speaks() bool { return s.text != "" || s.tool == "" }

// byTeamroomsTools returns the step for a model that is offered those in place of its agent's own.
func (s Step) byTeamroomsTools() Step {
	path := quoted(s.input["file_path"])
	switch s.tool {
	case "Read":
		s.tool, s.raw = toolPrefix+"project_read", `{"path":`+path+`}`
	case "Write":
		s.tool, s.raw = toolPrefix+"project_write", `{"path":`+path+`,"content":`+quoted(s.input["content"])+`}`
	case "Bash":
		s.tool, s.raw = toolPrefix+"project_run", `{"command":`+quoted(s.input["command"])+`}`
	case "Grep":
		s.tool, s.raw = toolPrefix+"project_search", `{"pattern":`+quoted(s.input["pattern"])+`}`
	}
	return s
}
