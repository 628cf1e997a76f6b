package api

import (
	"time"
)

// The commands that are only tools of the MCP server, and those that hooks run.
var (
	ToolRead = Command[ToolReadInput, Quote]{Spec{
		Name: "tool read", Hidden: true, Tool: "read", Reads: true, Right: OwnAgents, Help: "Read the newest messages of the project's space, or of a thread",
		Repeatable: true,
	}}
	ToolSearch = Command[ToolSearchInput, Quote]{Spec{
		Name: "tool search", Hidden: true, Tool: "search", Reads: true, Right: OwnAgents, Help: "Search the messages that you may see, newest first",
		Repeatable: true,
	}}
	ToolPost = Command[ToolPostInput, Quote]{Spec{
		Name: "tool post", Hidden: true, Tool: "post", Right: OwnAgents, Help: "Post in the project's space. For any other, your owner is asked first",
		Slow: true,
	}}
	ToolAsk = Command[ToolAskInput, Task]{Spec{
		Name: "tool ask", Hidden: true, Tool: "ask", Right: OwnAgents,
		Help:       "Ask a person or an agent in the project's space, and wait for the answer. An agent starts only once a person has agreed",
		Repeatable: true, Slow: true,
	}}
	ToolTask = Command[ToolTaskInput, Task]{Spec{
		Name: "tool task", Hidden: true, Tool: "task", Reads: true, Right: OwnAgents, Help: "See how something that you asked stands, or wait for it further",
		Repeatable: true, Slow: true,
	}}
	ToolList = Command[None, Available]{Spec{
		Name: "tool list", Hidden: true, Tool: "list", Reads: true, Right: OwnAgents, Help: "List the spaces that you may see, and the people and agents that you can ask",
		Repeatable: true,
	}}
	// PreEdit gives why an edit is denied, if it is.
	PreEdit = Command[EditHook, string]{Spec{Name: "hook edit", Hidden: true, Right: OwnAgents}}
	// SessionEvent gives what an agent is to be told, if anything.
	SessionEvent = Command[SessionHook, string]{Spec{Name: "hook session", Hidden: true, Always: true}}
)

// ToolWhere is a conversation, as an agent may name one.
type ToolWhere struct {
	Space  string `flag:"space" help:"its name, if not the project's"`
	Thread string `flag:"thread" help:"the id of a message in it"`
}

// ToolReadInput is how much of one.
type ToolReadInput struct {
	ToolWhere
	Last *int `flag:"last" help:"how many messages, up to 200"`
}

// ToolSearchInput is a query.
type ToolSearchInput struct {
	Query string `arg:"QUERY..." help:"words or \"phrases\", with OR, -WORD, from:PERSON, after:DATE or before:DATE if you like"`
}

// ToolPostInput is a message.
type ToolPostInput struct {
	ToolWhere
	Text string `arg:"TEXT..." help:"Markdown"`
}

// Patience is how long to wait.
type Patience struct {
	Wait *int `flag:"wait" help:"how many seconds to wait: 120 unless given, and at most 3000"`
}

// ToolAskInput is a question.
type ToolAskInput struct {
	Patience
	Whom string `arg:"WHOM" help:"a person's handle, or an agent as owner.agent"`
	Text string `arg:"TEXT..." help:"the question or request"`
}

// ToolTaskInput names one.
type ToolTaskInput struct {
	Patience
	ID string `arg:"ID" help:"what ask returned"`
}

// Quote is a message for an agent.
type Quote struct {
	ID      string    `json:"id"`
	Space   string    `json:"space"`
	Thread  string    `json:"thread,omitempty"`
	From    string    `json:"from"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
	Files   []string  `json:"files,omitempty"`
	Replies int       `json:"replies,omitempty"`
}

// Task is how a question stands.
type Task struct {
	ID string `json:"id"`
	// State is waiting, working, answered or failed.
	State   string  `json:"state"`
	Note    string  `json:"note,omitempty"`
	Replies []Quote `json:"replies,omitempty"`
}

// Available is a space, a person, an agent, or a session that is at work.
type Available struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	About string `json:"about,omitempty"`
}

// EditHook is an edit that is about to be made.
type EditHook struct {
	Paths []string
	Text  string
}

// SessionHook is an event of a coding session, with its agent's pid and pane.
type SessionHook struct {
	Event      string
	PID        int
	Tmux, Pane string
}
