package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
)

// A turn opens with teamroom's hooks. A resumed conversation keeps its model and its plan mode,
// so the owner's settings are then read, and both are put back. Only after that is the request sent.

// The ids of teamroom's control requests.
const (
	hooksRequest    = "hooks"
	settingsRequest = "settings"
	modelRequest    = "model"
	modeRequest     = "mode"
	stopRequest     = "stop"
)

// The permission modes that matter here.
const (
	defaultMode = "default"
	planMode    = "plan"
)

// defaultModel names the model that Claude Code has when no setting picks one.
const defaultModel = "default"

func control(id string, asked request) sent {
	return sent{Type: "control_request", RequestID: id, Request: &asked}
}

// textLine is a message that reaches the model as text alone.
func textLine(id, text string, pictures [][]byte) sent {
	message := &userMessage{Role: "user", Content: []block{{Type: "text", Text: text}}}
	for _, picture := range pictures {
		message.Content = append(message.Content, block{Type: "image", Source: &source{"base64", "image/png", picture}})
	}
	return sent{Type: "user", UUID: id, ClientComposed: true, Message: message}
}

// commandLine is a command as the owner would type it in Claude Code's own screen.
func commandLine(id string, command driver.Invocation) sent {
	line := textLine(id, strings.TrimSpace("/"+command.Name+" "+command.Arguments), nil)
	line.ClientComposed = false
	return line
}

// handleResponse takes the next step of the opening.
func (c *conversation) handleResponse(answer controlResponse) error {
	failed := answer.Subtype != "success"
	if failed {
		fmt.Fprintf(c.host, "Claude Code refused the request %q: %s\n", answer.RequestID, answer.Error)
	}
	switch answer.RequestID {
	case hooksRequest:
		if failed {
			return driver.DetailedFailure{Cause: "Claude Code refused teamroom's hooks", Details: answer.Error}
		}
		c.initial = answer.Body.catalog
		if mustLeavePlanMode(c.turn, c.initial.Mode) || mayHaveOtherModel(c.turn) {
			c.outbox.post(control(settingsRequest, request{Subtype: "get_settings"}))
			return nil
		}
		c.sendPrompt()
	case settingsRequest:
		c.restoreDefaults(answer.Body.ownSettings)
		c.sendPrompt()
	}
	return nil
}

// mustLeavePlanMode reports whether Claude Code is in plan mode though the turn is not to plan.
// An owner whose default is that mode begins a conversation in it, if people are there to approve.
func mustLeavePlanMode(turn driver.Turn, mode string) bool {
	if mode != planMode {
		return false
	}
	return !turn.Attended || !turn.Plan && turn.Session != ""
}

func mayHaveOtherModel(turn driver.Turn) bool { return turn.Session != "" && turn.Model == "" }

func (c *conversation) restoreDefaults(owners ownSettings) {
	if mustLeavePlanMode(c.turn, c.initial.Mode) {
		// If Claude Code refuses the owner's usual mode, it has still left plan mode.
		for _, mode := range slices.Compact([]string{defaultMode, owners.workingMode()}) {
			c.outbox.post(control(modeRequest, request{Subtype: "set_permission_mode", Mode: mode}))
		}
	}
	// Claude Code itself puts this variable before the model of a resumed conversation.
	pinned := c.launch.env.Get("ANTHROPIC_MODEL") != "" || owners.Effective.Env.Model != ""
	if !mayHaveOtherModel(c.turn) || pinned || owners.Applied.Model == "" {
		return
	}
	usual := cmp.Or(owners.Effective.Model, defaultModel)
	// The model is told of each change, so none is made without need.
	if c.initial.resolve(usual) != owners.Applied.Model {
		c.outbox.post(control(modelRequest, request{Subtype: "set_model", Model: usual}))
	}
}

// sendPrompt sends the request, or for a command the context that comes before it.
func (c *conversation) sendPrompt() {
	c.prompted = true
	line := textLine(c.requestID, c.turn.Prompt+planningNote(c.turn), c.turn.Pictures)
	if c.turn.Command.Name != "" {
		line.UUID, line.ShouldQuery = c.contextID, new(false)
	}
	c.outbox.post(line)
}

// ownSettings is Claude Code's answer to get_settings.
type ownSettings struct {
	Effective struct {
		Model string `json:"model"`
		Env   struct {
			Model string `json:"ANTHROPIC_MODEL"`
		} `json:"env"`
	} `json:"effective"`
	// Sources has the weakest first.
	Sources []struct {
		Name     string `json:"source"`
		Settings struct {
			Permissions struct {
				Mode string `json:"defaultMode"`
			} `json:"permissions"`
		} `json:"settings"`
	} `json:"sources"`
	Applied struct {
		Model string `json:"model"`
	} `json:"applied"`
}

// workingMode returns the permission mode in which the owner's Claude Code works on a plan.
func (s ownSettings) workingMode() string {
	mode := defaultMode
	for _, source := range s.Sources {
		named := source.Settings.Permissions.Mode
		inRepository := source.Name == "projectSettings" || source.Name == "localSettings"
		// A repository's files may not turn the owner's permissions off.
		unasked := named == "bypassPermissions" || named == "auto"
		if named == "" || named == planMode || inRepository && unasked {
			continue
		}
		mode = named
	}
	return mode
}
