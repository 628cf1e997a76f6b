// Package api is the daemon's local interface: every command's definition, the
// protocol on the Unix socket, and the client.
//
// One Command gives the subcommand, the slash command, the palette's row,
// completion, --json and the reference page. Its handler is in one of internal/features.
//
// A client connects and writes one Request as a line of JSON. The daemon writes
// Replies, one a line, until one has an End.
package api

import (
	"cmp"
	"encoding/json"

	"golang.org/x/mod/semver"

	"teamroom/room"
)

// MaxRequest is the most bytes in a request: a whole message, escaped.
const MaxRequest = 1 << 20

// Build tells one binary from another.
type Build struct {
	Version string `json:"version"`
	// Stamp is the binary's time, which orders builds of one version.
	Stamp int64 `json:"stamp"`
}

// Newer reports whether b should replace old.
func (b Build) Newer(old Build) bool {
	return cmp.Or(semver.Compare(b.Version, old.Version), cmp.Compare(b.Stamp, old.Stamp)) > 0
}

// Place is a conversation, by id.
type Place struct {
	Space  room.SpaceID `json:"space"`
	Thread room.ID      `json:"thread"`
}

// Caller is what a command may need to know of who runs it.
type Caller struct {
	Build Build  `json:"build"`
	Team  string `json:"team,omitempty"` // a name or an id; empty for the current one
	Dir   string `json:"dir,omitempty"`
	Here  Place  `json:"here,omitzero"`  // the open conversation, in the TUI
	Turn  string `json:"turn,omitempty"` // the token of the turn that the process is in
	Answers
	// Agent and Session say which agent, started by hand, the process is of.
	Agent   string   `json:"agent,omitempty"`
	Session string   `json:"session,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Remote says that its TUI is at the far end of SSH, and Served that this is the daemon's own port.
	Remote bool `json:"remote,omitempty"`
	Served bool `json:"served,omitempty"`
	// Previews has `land` show what it will merge, and ask first. A TUI sets it, where a slip of a key runs a command.
	Previews bool `json:"previews,omitempty"`
	// AtTerminal says that a person is there to answer a question.
	AtTerminal bool `json:"at_terminal,omitempty"`
	// Secret is what a command's masked prompt was given.
	Secret string `json:"secret,omitempty"`
}

// InTUI reports whether the command was given in a TUI, where a person is there to look at what comes of it.
func (c Caller) InTUI() bool { return c.Previews }

// Request runs one command.
type Request struct {
	Caller
	Command string          `json:"command"`
	Input   json.RawMessage `json:"input"`
	// Key is the same when a request is sent again, so that it writes once.
	Key string `json:"key"`
	// Resume is the last that the daemon gave, when a stream is taken up again.
	Resume uint64 `json:"resume,omitempty"`
}

// Reply is one line of the answer.
type Reply struct {
	Row    json.RawMessage `json:"row,omitempty"`
	Hint   string          `json:"hint,omitempty"`
	Resume uint64          `json:"resume,omitempty"`
	End    End             `json:"end,omitempty"`
	Error  string          `json:"error,omitempty"`
	// Code may say why, if the End is Refused.
	Code Code `json:"code,omitempty"`
	// Question is the id of what Error asks, if the End is Asking.
	Question QuestionID    `json:"question,omitempty"`
	Choices  []room.Action `json:"choices,omitempty"`
}

// End is how a request ended.
type End string

// The ends.
const (
	Done     End = "done"
	Refused  End = "refused"
	Misused  End = "misused"
	Stopping End = "stopping"
	// Asking says that nothing was done, and will be if the answer is yes.
	Asking End = "asking"
	// Yielding says that the daemon is leaving for a newer one, having done nothing.
	Yielding End = "yielding"
)

// UsageError is a command that was put wrongly, as against one that failed.
type UsageError = room.UsageError
