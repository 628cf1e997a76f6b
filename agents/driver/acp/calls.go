package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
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
	timedOut = regexp.MustCompile(`shell tool terminated command after exceeding timeout|Command was automatically cancelled because it exceeded the timeout`)
	// detaches matches a shell's & that starts a job, but not && or 2>&1.
	detaches = regexp.MustCompile(`[^&>|]&(\s|\)|$)`)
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

// updateCall tells the host how a tool's call goes. The caller holds mu.
func (c *conversation) updateCall(update json.RawMessage) error {
	var named call
	if err := named.decode(update); err != nil {
		return err
	}
	k := c.callByID(named.ID)
	if err := k.decode(update); err != nil {
		return err
	}
	ended := k.Status == sdk.ToolCallStatusCompleted || k.Status == sdk.ToolCallStatusFailed
	// In a lent turn, teamroom's tools say what they do themselves.
	running := k.Status == sdk.ToolCallStatusInProgress && c.Kind != driver.Lent
	if !k.begun && (running || k.Status == sdk.ToolCallStatusCompleted) {
		c.beginCall(k)
	}
	if k.runs() && k.Status != sdk.ToolCallStatusPending && k.output() != "" {
		c.host.Printed(string(k.ID), k.output())
	}
	// After a stop, the turn itself says which commands it ended.
	if ended && c.stopped.Err() == nil {
		c.endCall(k)
	}
	return nil
}

// endCall logs a call, unless its command goes on in the background. The caller holds mu.
func (c *conversation) endCall(k *call) {
	if !c.movedToBackground(k) {
		c.host.Ended(string(k.ID), k.exit())
	}
	c.logCall(k)
	c.host.Step(driver.Thinking)
}

// callByID returns what is known of a call, which may be nothing yet. The caller holds mu.
func (c *conversation) callByID(id sdk.ToolCallId) *call {
	if c.calls[id] == nil {
		c.calls[id] = &call{ID: id}
	}
	return c.calls[id]
}

// beginCall shows a call as the turn's step. The caller holds mu.
func (c *conversation) beginCall(k *call) {
	c.callByID(k.ID).begun = true
	switch {
	case k.runs():
		c.host.Began(string(k.ID), k.command())
	case k.Kind == sdk.ToolKindEdit && len(k.Locations) > 0:
		c.host.Step(driver.Editing(k.Locations[0].Path))
	case k.Kind == sdk.ToolKindRead && len(k.Locations) > 0:
		c.host.Step("Reading " + filepath.Base(k.Locations[0].Path))
	case k.Kind == sdk.ToolKindSearch:
		c.host.Step("Searching")
	default:
		c.host.Step("Using a tool")
	}
}
