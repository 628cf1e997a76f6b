package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/wake"
)

// conversation is one turn, and the client that its agent calls.
type conversation struct {
	driver.Turn
	host driver.Host
	cell

	mu sync.Mutex
	// listening is unset while an agent tells a resumed conversation again.
	listening bool
	answer    string
	denials   []string
	cost      float64
	calls     map[sdk.ToolCallId]*call
}

// call is all that has been told of a tool's call. An update has only what
// changed, so it is decoded over this.
type call struct {
	ID        sdk.ToolCallId `json:"toolCallId"`
	Title     string
	Kind      sdk.ToolKind
	Status    sdk.ToolCallStatus
	Locations []sdk.ToolCallLocation
	Content   []sdk.ToolCallContent
	RawInput  struct{ Command string }
	RawOutput struct{ Metadata struct{ Exit *int } }

	begun bool
}

func (c *conversation) listen() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listening, c.answer, c.denials = true, "", nil
}

func (c *conversation) heard() (answer string, denials []string, cost float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answer, c.denials, c.cost
}

func (c *conversation) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	var raw struct{ Update, ToolCall json.RawMessage }
	var asked sdk.RequestPermissionRequest
	var told sdk.SessionNotification
	switch {
	case json.Unmarshal(params, &raw) != nil:
	case method == sdk.ClientMethodSessionUpdate && json.Unmarshal(params, &told) == nil:
		c.note(told.Update, raw.Update)
		return nil, nil
	case method == sdk.ClientMethodSessionRequestPermission && json.Unmarshal(params, &asked) == nil:
		return sdk.RequestPermissionResponse{Outcome: c.decide(ctx, asked, raw.ToolCall)}, nil
	case method == sdk.ClientMethodFsWriteTextFile:
		return struct{}{}, nil // OpenCode tells an editor of what it writes itself
	}
	return nil, sdk.NewMethodNotFound(method)
}

func (c *conversation) note(u sdk.SessionUpdate, raw json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !c.listening:
	case u.UserMessageChunk != nil:
		c.answer = ""
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		c.answer += u.AgentMessageChunk.Content.Text.Text
		c.host.Writing(u.AgentMessageChunk.Content.Text.Text)
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil && u.UsageUpdate.Cost.Currency == "USD":
		c.cost = u.UsageUpdate.Cost.Amount
	case u.ToolCall != nil:
		c.answer = ""
		c.update(u.ToolCall.ToolCallId, raw)
	case u.ToolCallUpdate != nil:
		c.update(u.ToolCallUpdate.ToolCallId, raw)
	}
}

func (c *conversation) update(id sdk.ToolCallId, raw json.RawMessage) {
	k := cmp.Or(c.calls[id], &call{})
	c.calls[id] = k
	_ = json.Unmarshal(raw, k) // each tool has arguments of its own
	if k.Status == sdk.ToolCallStatusInProgress && !k.begun && (c.Kind != driver.Lent || k.reads()) {
		k.begun = true
		c.doing(*k)
	}
	if k.Kind == sdk.ToolKindExecute && len(k.Content) > 0 && k.Content[0].Content != nil && k.Content[0].Content.Content.Text != nil && k.Status != sdk.ToolCallStatusPending {
		c.host.Printed(string(id), k.Content[0].Content.Content.Text.Text)
	}
	if k.Status == sdk.ToolCallStatusCompleted || k.Status == sdk.ToolCallStatusFailed {
		c.host.Ended(string(id), *cmp.Or(k.RawOutput.Metadata.Exit, new(driver.UnknownExit)))
		c.host.Step(driver.Thinking)
	}
}

func (k call) reads() bool { return k.Kind == sdk.ToolKindRead || k.Kind == sdk.ToolKindSearch }

func (k call) command() string { return cmp.Or(k.RawInput.Command, k.Title) }

func (c *conversation) doing(k call) {
	switch {
	case k.Kind == sdk.ToolKindExecute:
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

// absolute returns a path as it is without the link from the seat.
func (c *conversation) absolute(path string) string {
	if path = filepath.Clean(path); !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(c.seat, c.Dir), path)
	}
	if rest, ok := strings.CutPrefix(path+"/", c.seat+"/tree/"); ok && c.seat != "" {
		return filepath.Join(c.Dir, rest)
	}
	return path
}

// permissionOf shows the owner all that a call would do.
func (c *conversation) permissionOf(k call, raw json.RawMessage) driver.Permission {
	if k.Kind == sdk.ToolKindExecute {
		return driver.Permission{Tool: "Shell", Title: driver.RunCommand, Detail: k.command()}
	}
	p := driver.Permission{Tool: "Edit", Title: "Edit files"}
	for _, content := range k.Content {
		if change := content.Diff; change != nil {
			name := strings.TrimPrefix(c.absolute(change.Path), c.Dir+"/")
			p.Detail, p.Writes = p.Detail+name+driver.Changed(*cmp.Or(change.OldText, new("")), change.NewText)+"\n", append(p.Writes, c.absolute(change.Path))
		}
	}
	for _, at := range k.Locations {
		if path := c.absolute(at.Path); len(p.Writes) > 0 && !slices.Contains(p.Writes, path) {
			p.Detail, p.Writes = p.Detail+"It also changes "+path+"\n", append(p.Writes, path)
		}
	}
	if p.Detail = strings.TrimSuffix(p.Detail, "\n"); len(p.Writes) == 0 {
		return driver.Permission{Tool: "a tool", Title: "Use a tool", Detail: string(raw)}
	}
	return p
}

// readsInside reports whether a call reads only in the tree. OpenCode may ask
// before it has told what it would read.
func (c *conversation) readsInside(ctx context.Context, id sdk.ToolCallId) bool {
	for range 200 {
		c.mu.Lock()
		k := *cmp.Or(c.calls[id], &call{})
		inside := !slices.ContainsFunc(k.Locations, func(at sdk.ToolCallLocation) bool { return !driver.Inside(c.Dir, c.absolute(at.Path)) })
		c.mu.Unlock()
		if k.Status == sdk.ToolCallStatusInProgress || !wake.Sleep(ctx, 10*time.Millisecond) {
			return inside && k.reads() && (k.Kind == sdk.ToolKindSearch || len(k.Locations) > 0)
		}
	}
	return false
}

func (c *conversation) permit(ctx context.Context, k call, raw json.RawMessage) error {
	switch {
	case c.Kind == driver.Yours:
	case c.Kind != driver.AnswersOnly && k.reads() && c.readsInside(ctx, k.ID):
		return nil
	case c.Kind != driver.Lent || k.reads():
		return errors.New("that is outside the project, or beyond what this turn may do")
	}
	p := c.permissionOf(k, raw)
	if c.seat != "" && k.Kind != sdk.ToolKindExecute && (len(p.Writes) == 0 || slices.ContainsFunc(p.Writes, func(path string) bool { return !driver.Inside(c.Dir, path) })) {
		return errors.New("only files in the folder `tree` can be changed")
	}
	if err := c.host.Permit(ctx, p); err != nil {
		return err
	}
	if c.doing(k); c.gate != "" && k.Kind == sdk.ToolKindExecute {
		// The full stop keeps line breaks at its end, which a shell would drop.
		return os.WriteFile(filepath.Join(c.gate, rand.Text()+".allowed"), []byte(k.command()+"."), 0o600)
	}
	return nil
}

func (c *conversation) decide(ctx context.Context, asked sdk.RequestPermissionRequest, raw json.RawMessage) sdk.RequestPermissionOutcome {
	var k call
	_ = json.Unmarshal(raw, &k)
	c.mu.Lock()
	if known := c.calls[k.ID]; known != nil {
		k.Kind, k.Title = cmp.Or(k.Kind, known.Kind), cmp.Or(k.Title, known.Title)
	}
	c.mu.Unlock()
	want := sdk.PermissionOptionKindAllowOnce
	if why := c.permit(ctx, k, raw); why != nil {
		c.mu.Lock()
		want, c.denials = sdk.PermissionOptionKindRejectOnce, append(c.denials, k.Title+": "+why.Error())
		c.mu.Unlock()
	}
	for _, option := range asked.Options {
		if option.Kind == want {
			return sdk.NewRequestPermissionOutcomeSelected(option.OptionId)
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}
