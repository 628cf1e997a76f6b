package acp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

// A session has a model, an effort and a mode. An agent offers them as options of
// the session or, as Gemini CLI does, in older fields that have methods of their own.

// category is what the protocol calls the purpose of an option.
type category string

const (
	modelCategory  category = "model"
	effortCategory category = "thought_level"
	modeCategory   category = "mode"

	// setModel is the older method for the model, which the library lacks.
	setModel = "session/set_model"
	// defaultEffort is OpenCode's value for a model's own effort.
	defaultEffort = "default"
	maxValueWidth = 80
)

// option is one setting of a session. Its ID is empty if the agent has it in an older field, or not at all.
type option struct {
	ID       string
	Category category
	Current  textValue `json:"currentValue"`
	Options  []choice
}

// textValue is empty for an option whose value is no text, such as a switch.
type textValue string

func (v *textValue) UnmarshalJSON(raw []byte) error {
	if raw[0] != '"' {
		return nil
	}
	return json.Unmarshal(raw, (*string)(v))
}

// choice is a value of an option, or a group of them.
type choice struct {
	Value, Description string
	Options            []choice
}

func (o option) choices() []choice {
	var all []choice
	for _, entry := range o.Options {
		if entry.Value != "" {
			all = append(all, entry)
		}
		all = append(all, entry.Options...)
	}
	return all
}

func (o option) offers(value string) bool {
	return slices.ContainsFunc(o.choices(), func(offered choice) bool { return offered.Value == value })
}

// sessionState is an agent's answer when a session is begun, resumed or changed.
type sessionState struct {
	ID            sdk.SessionId `json:"sessionId"`
	ConfigOptions []option
	Models        struct {
		CurrentModelID  textValue
		AvailableModels []struct{ ModelID, Description string }
	}
	Modes struct {
		CurrentModeID  textValue
		AvailableModes []struct{ ID string }
	}
}

func (s *sessionState) option(purpose category) option {
	for _, offered := range s.ConfigOptions {
		if cmp.Or(offered.Category, category(offered.ID)) == purpose {
			return offered
		}
	}
	var older option
	switch purpose {
	case modelCategory:
		older.Current = s.Models.CurrentModelID
		for _, model := range s.Models.AvailableModels {
			older.Options = append(older.Options, choice{Value: model.ModelID, Description: model.Description})
		}
	case modeCategory:
		older.Current = s.Modes.CurrentModeID
		for _, mode := range s.Modes.AvailableModes {
			older.Options = append(older.Options, choice{Value: mode.ID})
		}
	case effortCategory:
	}
	return older
}

func (s *sessionState) value(purpose category) string { return string(s.option(purpose).Current) }

// optionChange is the parameters of each of the three methods that change a session.
type optionChange struct {
	Session sdk.SessionId `json:"sessionId"`
	Option  string        `json:"configId,omitempty"`
	Value   string        `json:"value,omitempty"`
	Model   string        `json:"modelId,omitempty"`
	Mode    string        `json:"modeId,omitempty"`
}

// set gives a session's option a value, unless that is empty or is already its value.
func (s *sessionState) set(ctx context.Context, conn *sdk.Connection, purpose category, value string) error {
	if value == "" || value == s.value(purpose) {
		return nil
	}
	method := sdk.AgentMethodSessionSetConfigOption
	change := optionChange{Session: s.ID, Option: s.option(purpose).ID}
	switch {
	case change.Option != "":
		change.Value = value
	case purpose == modelCategory:
		method = setModel
		change.Model = value
	case purpose == modeCategory:
		method = sdk.AgentMethodSessionSetMode
		change.Mode = value
	default:
		return errors.New("the session has no such option")
	}
	changed, err := request[sessionState](ctx, conn, method, change)
	if err != nil {
		return err
	}
	if changed.ConfigOptions != nil {
		s.ConfigOptions = changed.ConfigOptions
	}
	s.Models.CurrentModelID = cmp.Or(textValue(change.Model), s.Models.CurrentModelID)
	s.Modes.CurrentModeID = cmp.Or(textValue(change.Mode), s.Modes.CurrentModeID)
	return nil
}

// defaults is what a session had before a turn chose otherwise. A resumed session may keep
// a turn's choice, and the protocol has no way to undo one, so they are kept in a file until they are set again.
type defaults struct {
	Model, Effort, Mode string
}

// configure gives the session the turn's model, effort and mode, and the owner's where it has none.
func (c *conversation) configure(ctx context.Context, state *sessionState) error {
	mode, err := c.modeOfPlan(state)
	if err != nil {
		return err
	}
	file := filepath.Join(c.folder, "defaults", fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(state.ID))))
	var saved defaults
	if err := readSettings(file, &saved); err != nil {
		return err
	}
	chooses := c.Model != "" || c.Effort != "" || mode != ""
	if chooses && saved == (defaults{}) {
		if err := saveDefaults(file, state); err != nil {
			return err
		}
	}
	if err := c.setOptions(ctx, state, mode, saved); err != nil {
		return err
	}
	if chooses || saved == (defaults{}) {
		return nil
	}
	return os.Remove(file)
}

func saveDefaults(file string, state *sessionState) error {
	content, err := json.Marshal(defaults{state.value(modelCategory), state.value(effortCategory), state.value(modeCategory)})
	if err != nil {
		return err
	}
	return writeFiles(map[string]string{file: string(content)})
}

// setOptions sets the mode first and the effort last, as a mode may have a model of its own, and each model has its own efforts.
func (c *conversation) setOptions(ctx context.Context, state *sessionState, mode string, saved defaults) error {
	mode = cmp.Or(mode, offeredOf(state.option(modeCategory), saved.Mode))
	if err := state.set(ctx, c.conn, modeCategory, mode); err != nil {
		return c.notSet("cannot change its mode", mode, err)
	}
	// The owner's model is always named, as OpenCode silently takes another provider's when it cannot reach that one.
	model := cmp.Or(c.Model, c.ownersModel, offeredOf(state.option(modelCategory), saved.Model))
	if err := state.set(ctx, c.conn, modelCategory, model); err != nil {
		if c.Model != "" {
			return c.notSet("cannot use the model "+text.Clip(model, maxValueWidth), model, err)
		}
		return c.notSet("cannot reach the model that its owner has set", model, err)
	}
	effort := c.Effort
	if effort == "" && saved != (defaults{}) {
		effort = offeredOf(state.option(effortCategory), saved.Effort, defaultEffort)
	}
	if err := state.set(ctx, c.conn, effortCategory, effort); err != nil {
		return c.notSet("cannot give its model the effort "+text.Clip(effort, maxValueWidth), effort, err)
	}
	return nil
}

// offeredOf returns the first of some values that an option offers, or "".
func offeredOf(o option, values ...string) string {
	at := slices.IndexFunc(values, o.offers)
	if at < 0 {
		return ""
	}
	return values[at]
}

func (c *conversation) notSet(cause, value string, err error) error {
	if errors.Is(err, io.EOF) {
		return err
	}
	return driver.DetailedFailure{Cause: driver.Failure(c.agent + " " + cause), Details: fmt.Sprintf("%s: %v", value, err)}
}
