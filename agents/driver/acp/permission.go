package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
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
	known := c.callByID(k.ID)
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
	if err := c.host.Permit(ctx, c.permissionOf(k, raw)); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginCall(k)
	return nil
}

// deny logs a refusal of the driver's own, and returns its reason.
func (c *conversation) deny(k *call, reason error) error {
	c.host.Did(driver.Action{Kind: driver.Denied, Subject: k.command(), Failure: reason.Error()})
	return reason
}

// permissionOf shows the owner all that a call would do.
func (c *conversation) permissionOf(k *call, raw json.RawMessage) driver.Permission {
	if k.runs() {
		return driver.Permission{Tool: "Shell", Title: driver.RunCommand, Detail: k.command()}
	}
	var details, writes []string
	for _, content := range k.Content {
		change := content.Diff
		if change == nil {
			continue
		}
		var before string
		if change.OldText != nil {
			before = *change.OldText
		}
		path := c.absolute(change.Path)
		details = append(details, strings.TrimPrefix(path, c.Dir+"/")+driver.Replaced(path, before, change.NewText))
		writes = append(writes, path)
	}
	if len(writes) == 0 {
		return c.toolPermission(k, raw)
	}
	for _, at := range k.Locations {
		path := c.absolute(at.Path)
		if !slices.Contains(writes, path) {
			details = append(details, "It also changes "+path)
			writes = append(writes, path)
		}
	}
	return driver.Permission{Tool: "Edit", Title: "Edit files", Detail: strings.Join(details, "\n"), Writes: writes}
}

// kindTitles words the kinds of call that are neither a command nor an edit with a diff.
var kindTitles = map[sdk.ToolKind]string{
	sdk.ToolKindRead:       "Read a file",
	sdk.ToolKindSearch:     "Search",
	sdk.ToolKindFetch:      "Fetch from the web",
	sdk.ToolKindEdit:       "Edit a file",
	sdk.ToolKindDelete:     "Delete a file",
	sdk.ToolKindMove:       "Move a file",
	sdk.ToolKindSwitchMode: "Change its mode",
}

// toolPermission shows such a call by its title, its files, its own words and its arguments.
func (c *conversation) toolPermission(k *call, raw json.RawMessage) driver.Permission {
	lines := []string{k.Title}
	for _, at := range k.Locations {
		lines = append(lines, c.absolute(at.Path))
	}
	for _, content := range k.Content {
		if content.Content != nil && content.Content.Content.Text != nil {
			lines = append(lines, content.Content.Content.Text.Text)
		}
	}
	var given struct{ RawInput json.RawMessage }
	if err := json.Unmarshal(raw, &given); err == nil && len(given.RawInput) > 0 {
		lines = append(lines, driver.Arguments(given.RawInput))
	}
	detail := strings.TrimSpace(strings.Join(slices.Compact(lines), "\n"))
	return driver.Permission{Tool: "a tool", Title: cmp.Or(kindTitles[k.Kind], "Use a tool"), Detail: detail}
}

// readsInside reports whether a call reads only in the worktree. OpenCode may ask
// before it has told what it would read.
func (c *conversation) readsInside(ctx context.Context, id sdk.ToolCallId) bool {
	ctx, cancel := context.WithTimeout(ctx, locationTime)
	defer cancel()
	for {
		c.mu.Lock()
		k := *c.callByID(id)
		locations := slices.Clone(k.Locations)
		c.mu.Unlock()
		if k.Status == sdk.ToolCallStatusInProgress {
			leaves := slices.ContainsFunc(locations, func(at sdk.ToolCallLocation) bool { return c.outside(c.absolute(at.Path)) })
			return !leaves && k.reads() && (k.Kind == sdk.ToolKindSearch || len(locations) > 0)
		}
		if !wake.Sleep(ctx, 10*time.Millisecond) {
			return false
		}
	}
}

func (c *conversation) outside(path string) bool { return !driver.Inside(c.Dir, path) }

// absolute returns a path as it is without the link from a review's working directory to the worktree.
func (c *conversation) absolute(path string) string {
	path = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.cwd(), path)
	}
	if c.workdir == "" {
		return path
	}
	if rest, ok := strings.CutPrefix(path+"/", c.workdir+"/tree/"); ok {
		return filepath.Join(c.Dir, rest)
	}
	return path
}
