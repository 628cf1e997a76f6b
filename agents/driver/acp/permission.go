package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/base/wake"
)

// locationTime is how long a request to read waits for the update that says what would be read.
const locationTime = 2 * time.Second

// decide answers a request for permission.
func (c *conversation) decide(ctx context.Context, params json.RawMessage) (sdk.RequestPermissionOutcome, error) {
	cancelled := sdk.NewRequestPermissionOutcomeCancelled()
	var asked struct {
		ToolCall json.RawMessage
		Options  []sdk.PermissionOption
	}
	if err := json.Unmarshal(params, &asked); err != nil {
		return cancelled, err
	}
	k := &call{}
	if err := k.decode(asked.ToolCall); err != nil {
		return cancelled, err
	}
	c.mu.Lock()
	c.speech.beginCall()
	known := c.calls.byID(k.ID)
	// OpenCode calls a command "in progress" before it asks for it.
	c.host.Ended(string(k.ID), driver.NotRun)
	known.begun = true // so that only a yes begins it
	k.Kind = cmp.Or(k.Kind, known.Kind)
	k.Title = cmp.Or(k.Title, known.Title)
	// Gemini CLI tells of a call that it asks for only in its request.
	known.Kind = cmp.Or(known.Kind, k.Kind)
	known.Title = cmp.Or(known.Title, k.Title)
	givenUp := c.refusals >= maxRefusals
	c.mu.Unlock()
	if givenUp {
		return cancelled, nil
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.stopped, cancel)()
	refusal := c.permit(ctx, k, asked.ToolCall)
	select {
	case <-c.stopped.Done():
		return cancelled, nil
	default:
	}
	want := sdk.PermissionOptionKindAllowOnce
	if refusal != nil {
		c.mu.Lock()
		known.refused = true
		c.mu.Unlock()
		c.refuse(k.Title, refusal.Error())
		want = sdk.PermissionOptionKindRejectOnce
	}
	for _, option := range asked.Options {
		if option.Kind == want {
			return sdk.NewRequestPermissionOutcomeSelected(option.OptionId), nil
		}
	}
	if refusal == nil {
		c.refuse(k.Title, "you offered no way to allow it just once")
	}
	return cancelled, nil
}

// refuse keeps the reason for a refusal for the next prompt. After too many it has the agent stop.
func (c *conversation) refuse(what, why string) {
	c.mu.Lock()
	c.refusals++
	c.reasons = append(c.reasons, what+": "+why)
	tooMany := c.refusals >= maxRefusals
	c.mu.Unlock()
	if tooMany {
		c.cancelPrompt()
	}
}

// permit returns nil to allow a call, and otherwise the reason for the agent.
func (c *conversation) permit(ctx context.Context, k *call, raw json.RawMessage) error {
	switch {
	case c.Plan && k.changes():
		return c.deny(k, errPlanning)
	case c.Kind == driver.Yours:
	case c.Kind == driver.Review && k.reads() && c.readsInside(ctx, k.ID):
		return nil
	default:
		return c.deny(k, errors.New("that is outside the project, or beyond what this turn may do"))
	}
	if err := c.host.Permit(ctx, c.tree.permissionOf(k, raw)); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls.begin(k)
	return nil
}

// deny logs a refusal of the driver's own, and returns its reason.
func (c *conversation) deny(k *call, reason error) error {
	c.host.Did(driver.Action{Kind: driver.Denied, Subject: k.command(), Failure: reason.Error()})
	return reason
}

// readsInside reports whether a call reads only in the worktree. OpenCode may ask
// before it has told what it would read.
func (c *conversation) readsInside(ctx context.Context, id sdk.ToolCallId) bool {
	ctx, cancel := context.WithTimeout(ctx, locationTime)
	defer cancel()
	for {
		c.mu.Lock()
		k := *c.calls.byID(id)
		locations := slices.Clone(k.Locations)
		c.mu.Unlock()
		if k.Status == sdk.ToolCallStatusInProgress {
			leaves := slices.ContainsFunc(locations, func(at sdk.ToolCallLocation) bool { return c.tree.outside(c.tree.absolute(at.Path)) })
			return !leaves && k.reads() && (k.Kind == sdk.ToolKindSearch || len(locations) > 0)
		}
		if !wake.Sleep(ctx, 10*time.Millisecond) {
			return false
		}
	}
}
