package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
	"teamroom/internal/text"
)

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	path, ok := d.env.Find("claude")
	if !ok {
		return driver.ErrNotInstalled
	}
	box, env := d.sandboxFor(ctx, t), d.environment(t.Kind).With(t.Env...)
	args, err := arguments(t, box)
	if err != nil {
		return err
	}
	child, err := driver.Spawn(path, args, t.Dir, env, host)
	if err != nil {
		return err
	}
	c := &conversation{host: host, dir: t.Dir, env: env, lent: t.Kind == driver.Lent, boxed: box != nil, child: child, asking: map[string]context.CancelFunc{}}
	return child.Converse(ctx, "Claude Code", func() error {
		answer, err := c.follow(ctx, t)
		host.Said(answer)
		return err
	}, func() {
		// An interrupt ends the running command, and keeps the conversation resumable.
		c.send(sent{Type: "control_request", RequestID: "stop", Request: &request{Subtype: "interrupt"}})
	})
}

// conversation is one turn's exchange of lines.
type conversation struct {
	host        driver.Host
	dir         string
	env         proc.Env
	lent, boxed bool

	child *driver.Child
	model string

	asking   map[string]context.CancelFunc
	asks     sync.WaitGroup
	refusals int
}

func (c *conversation) send(line sent) { driver.Send(c.child, line) }

// follow sends the prompt and reads until the result.
func (c *conversation) follow(ctx context.Context, t driver.Turn) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer c.asks.Wait()
	defer cancel()
	message := &userMessage{Role: "user", Content: []block{{Type: "text", Text: t.Prompt}}}
	for _, picture := range t.Pictures {
		message.Content = append(message.Content, block{Type: "image", Source: &source{"base64", "image/png", picture}})
	}
	c.asks.Go(func() { c.send(sent{Type: "user", ClientComposed: true, Message: message}) })
	for lines := c.child.Lines; lines.Scan(); {
		var line received
		_ = json.Unmarshal(lines.Bytes(), &line) // other types of line use these names otherwise
		if line.Type == "result" {
			u := line.Usage
			c.host.Used(driver.Usage{Model: c.model, Tokens: u.Input + u.Cached + u.Caching + u.Output, SessionCost: line.Cost})
			return resultOf(line)
		}
		if err := c.handle(ctx, line); err != nil {
			return "", err
		}
	}
	return "", io.EOF
}

func (c *conversation) handle(ctx context.Context, line received) error {
	switch {
	case line.Type == "system" && line.Subtype == "init":
		c.model = line.Model
		c.host.Session(line.Session)
	case line.Type == "stream_event" && line.Parent == "" && line.Event.Delta.Text != "":
		c.host.Writing(line.Event.Delta.Text)
	case line.Type == "system" && line.Subtype == "api_retry":
		// A refused login is retried for minutes. Once may be a token's renewal.
		if line.Status == http.StatusUnauthorized {
			if c.refusals++; c.refusals > 1 {
				return driver.ErrSignedOut
			}
		}
		if line.Status == 0 {
			c.host.Step("Cannot reach the model, and trying again")
		} else {
			c.host.Step(fmt.Sprintf("The model answered %d, so trying again", line.Status))
		}
	case line.Type == "assistant":
		for _, block := range line.Message.Content {
			if block.Type == "tool_use" && (!c.lent || !slices.Contains(askedFor, block.Name)) {
				c.using(block.ID, block.Name, block.Input)
			}
		}
	case line.Type == "system" && line.Subtype == "task_started":
		ctx, c.asking[line.Call] = context.WithCancel(ctx)
		c.asks.Go(func() { c.tail(ctx, line) })
	case line.Type == "user":
		for _, block := range line.Message.Content {
			c.ended(block)
		}
		c.host.Step(driver.Thinking)
	case line.Type == "control_request":
		ctx, c.asking[line.RequestID] = context.WithCancel(ctx)
		c.asks.Go(func() { c.send(sent{Type: "control_response", Response: c.decide(ctx, line)}) })
	case line.Type == "control_cancel_request" && c.asking[line.RequestID] != nil:
		c.asking[line.RequestID]()
	}
	return nil
}

func (c *conversation) decide(ctx context.Context, line received) *response {
	r := line.Request
	if r.Subtype != "can_use_tool" {
		return &response{Subtype: "error", RequestID: line.RequestID, Error: "teamroom does not handle " + r.Subtype}
	}
	verdict := decision{Behavior: "allow", Input: r.Input}
	if err := c.host.Permit(ctx, c.permissionOf(r.Tool, r.Input)); err != nil {
		verdict = decision{Behavior: "deny", Message: err.Error()}
		c.host.Step(driver.Thinking)
	} else {
		c.using(r.Call, r.Tool, r.Input)
	}
	return &response{Subtype: "success", RequestID: line.RequestID, Response: &verdict}
}

// resultOf goes by is_error, as a failed turn may have the subtype "success".
func resultOf(line received) (string, error) {
	switch {
	case line.StartupFailure == "resume_target_not_found":
		return "", driver.ErrNoSession
	case line.APIError == "no_credential":
		return "", driver.ErrSignedOut
	case line.IsError && line.Result != "":
		return "", driver.Failure("Claude Code failed: " + text.Clip(strings.TrimRight(line.Result, "."), 200))
	case line.IsError:
		return "", driver.Failure("Claude Code failed: " + line.Subtype)
	}
	return line.Result, nil
}
