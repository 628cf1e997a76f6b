package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
)

// call is all that has been told of a tool's call. An update has only what
// changed, so it is decoded over this.
type call struct {
	ID        sdk.ToolCallId `json:"toolCallId"`
	Title     string
	Kind      sdk.ToolKind
	Status    sdk.ToolCallStatus
	Locations []sdk.ToolCallLocation
	Content   []sdk.ToolCallContent
	RawInput  struct {
		Command, Pattern string
		Todos            []toDoEntry
	}
	RawOutput struct{ Metadata struct{ Exit *int } }

	begun bool
	// refused says that its permission was refused, which is logged by whoever refused it.
	refused bool
}

// decode adds what an update tells. Each tool has input and output of its own shape, so a field of another type is passed over.
func (k *call) decode(update json.RawMessage) error {
	err := json.Unmarshal(update, k)
	if _, otherShape := errors.AsType[*json.UnmarshalTypeError](err); otherShape {
		return nil
	}
	return err
}

func (k *call) reads() bool { return k.Kind == sdk.ToolKindRead || k.Kind == sdk.ToolKindSearch }

func (k *call) edits() bool {
	return k.Kind == sdk.ToolKindEdit || k.Kind == sdk.ToolKindDelete || k.Kind == sdk.ToolKindMove
}

func (k *call) runs() bool { return k.Kind == sdk.ToolKindExecute }

func (k *call) command() string { return cmp.Or(k.RawInput.Command, k.Title) }

// output is what a command has printed so far.
func (k *call) output() string {
	if len(k.Content) == 0 || k.Content[0].Content == nil || k.Content[0].Content.Content.Text == nil {
		return ""
	}
	return k.Content[0].Content.Content.Text.Text
}

var (
	// timedOut matches what OpenCode and Gemini CLI add to the output of a command that they ended.
	timedOut = lazyregexp.New(`shell tool terminated command after exceeding timeout|` +
		`Command was automatically cancelled because it exceeded the timeout`)
	// detaches matches a shell's & that starts a job, but not && or 2>&1.
	detaches = lazyregexp.New(`[^&>|]&(\s|\)|$)`)
)

// exit returns the code to log for a command that has ended.
func (k *call) exit() int {
	code := k.RawOutput.Metadata.Exit
	switch {
	case code == nil && timedOut.MatchString(k.output()):
		return driver.Killed
	case code == nil:
		return driver.UnknownExit
	case *code == 0 && detaches.MatchString(k.command()):
		// The shell's success says nothing of the job that it left.
		return driver.UnknownExit
	}
	return *code
}

// callLog is the calls of a turn, of which it tells the host. The conversation's mu guards it.
type callLog struct {
	host       driver.Host
	turnKind   driver.Kind
	tree       tree
	background *background
	// stopped ends when the turn is stopped.
	stopped context.Context
	calls   map[sdk.ToolCallId]*call
}

// update tells the host how a tool's call goes.
func (l *callLog) update(update json.RawMessage) error {
	var named call
	if err := named.decode(update); err != nil {
		return err
	}
	k := l.byID(named.ID)
	if err := k.decode(update); err != nil {
		return err
	}
	ended := k.Status == sdk.ToolCallStatusCompleted || k.Status == sdk.ToolCallStatusFailed
	// In a lent turn, teamroom's tools say what they do themselves.
	running := k.Status == sdk.ToolCallStatusInProgress && l.turnKind != driver.Lent
	if !k.begun && (running || k.Status == sdk.ToolCallStatusCompleted) {
		l.begin(k)
	}
	if k.runs() && k.Status != sdk.ToolCallStatusPending && k.output() != "" {
		l.host.Printed(string(k.ID), k.output())
	}
	// After a stop, the turn itself says which commands it ended.
	if ended && l.stopped.Err() == nil {
		l.end(k)
	}
	return nil
}

// end logs a call, unless its command goes on in the background.
func (l *callLog) end(k *call) {
	if !l.background.adopt(k) {
		l.host.Ended(string(k.ID), k.exit())
	}
	l.log(k)
	l.host.Step(driver.Thinking)
}

// byID returns what is known of a call, which may be nothing yet.
func (l *callLog) byID(id sdk.ToolCallId) *call {
	if l.calls[id] == nil {
		l.calls[id] = &call{ID: id}
	}
	return l.calls[id]
}

// begin shows a call as the turn's step.
func (l *callLog) begin(k *call) {
	l.byID(k.ID).begun = true
	switch {
	case k.runs():
		l.host.Began(string(k.ID), k.command())
	case k.Kind == sdk.ToolKindEdit && len(k.Locations) > 0:
		l.host.Step(driver.Editing(k.Locations[0].Path))
	case k.Kind == sdk.ToolKindRead && len(k.Locations) > 0:
		l.host.Step("Reading " + filepath.Base(k.Locations[0].Path))
	case k.Kind == sdk.ToolKindSearch:
		l.host.Step("Searching")
	default:
		l.host.Step("Using a tool")
	}
}

// log adds a call that has ended to the turn's log.
func (l *callLog) log(k *call) {
	// In a lent turn, teamroom's tools log themselves.
	if l.turnKind == driver.Lent || k.runs() || k.refused {
		return
	}
	action := driver.Action{Kind: driver.UsedTool, Subject: k.Title}
	if k.Status == sdk.ToolCallStatusFailed {
		action.Failure = cmp.Or(k.output(), "it failed")
	}
	switch {
	case k.RawInput.Todos != nil && action.Failure == "":
		l.host.ToDo(toDoList(k.RawInput.Todos))
		return
	case k.Kind == sdk.ToolKindSearch:
		action.Kind = driver.Searched
		action.Subject = cmp.Or(k.RawInput.Pattern, k.Title)
	case k.Kind == sdk.ToolKindRead:
		action.Kind = driver.Read
	case k.edits():
		action.Kind = driver.Edited
	}
	if action.Kind == driver.UsedTool || action.Kind == driver.Searched || len(k.Locations) == 0 {
		l.host.Did(action)
		return
	}
	for _, at := range k.Locations {
		action.Subject = l.tree.absolute(at.Path)
		l.host.Did(action)
	}
}
