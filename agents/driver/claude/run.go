package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"teamroom/agents/driver"
)

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	err := d.run(ctx, t, host)
	if errors.Is(err, errNoServers) && t.Self.Program != "" {
		host.Note("The agent worked without teamroom's tools, as its owner's organisation lets Claude Code load no added MCP server.")
		t.Self = driver.Self{}
		return d.run(ctx, t, host)
	}
	return err
}

func (d Driver) run(ctx context.Context, t driver.Turn, host driver.Host) error {
	program, found := d.locate()
	if !found {
		return driver.ErrNotInstalled
	}
	if err := os.MkdirAll(d.folder, 0o700); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(d.folder, "turn")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	start, err := d.prepare(t, folder)
	if err != nil {
		return err
	}
	child, err := driver.Spawn(program, start.args, t.Dir, start.env, host)
	if err != nil {
		return err
	}
	c := &conversation{
		turn: t, launch: start, host: host, child: child, requestID: uuid.NewString(),
		background: background{commands: map[string]string{}}, cancels: map[string]context.CancelFunc{},
	}
	return child.Converse(ctx, "Claude Code", func() error { return c.follow(ctx) }, func() {
		// An interrupt ends the running command, and keeps the conversation resumable.
		c.send(sent{Type: "control_request", RequestID: "stop", Request: &request{Subtype: "interrupt"}})
	})
}

// conversation is one turn's exchange of lines.
type conversation struct {
	turn   driver.Turn
	launch launch
	host   driver.Host
	child  *driver.Child
	model  string

	// requestID marks our request, and answered says that its result has come.
	requestID string
	answered  bool
	// replying is set from the start of one of Claude Code's own turns to its result.
	// One request can have several: each background task that ends starts another.
	replying bool
	// busy is set while Claude Code says that it is at work, as it is while a subagent runs.
	busy       bool
	background background

	// passage is what the model is saying, and cutOff says that it reached its limit of tokens and will go on.
	passage       string
	cutOff, spoke bool

	// cancels ends what goes on for a request of Claude Code's, or for a tool's call, by its id.
	cancels       map[string]context.CancelFunc
	goroutines    sync.WaitGroup
	refusedLogins int
}

func (c *conversation) send(line sent) { driver.Send(c.child, line) }

// follow sends the request, and reads until Claude Code has nothing left to do for it.
func (c *conversation) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer c.goroutines.Wait()
	defer cancel()
	defer c.endPassage()
	// It may not read while its own output waits to be read.
	c.goroutines.Go(c.sendRequest)
	lines := c.child.Receive(ctx)
	for {
		select {
		case raw, open := <-lines:
			if !open {
				return io.EOF
			}
			var line received
			_ = json.Unmarshal(raw, &line) // other types of line use these names otherwise
			if err := c.handle(ctx, line); err != nil {
				return err
			}
			if c.finished(ctx) {
				return nil
			}
		case <-c.background.waitOver:
			c.noteUnfinished()
			return nil
		}
	}
}

func (c *conversation) sendRequest() {
	c.send(sent{Type: "control_request", RequestID: "hooks", Request: &request{Subtype: "initialize", Hooks: hooksFor(c.turn)}})
	message := &userMessage{Role: "user", Content: []block{{Type: "text", Text: c.turn.Prompt}}}
	for _, picture := range c.turn.Pictures {
		message.Content = append(message.Content, block{Type: "image", Source: &source{"base64", "image/png", picture}})
	}
	c.send(sent{Type: "user", UUID: c.requestID, ClientComposed: true, Message: message})
}

func (c *conversation) handle(ctx context.Context, line received) error {
	switch line.Type {
	case "system":
		return c.handleSystem(ctx, line)
	case "stream_event":
		c.handleStream(line)
	case "assistant":
		c.handleAssistant(line)
	case "user":
		for _, block := range line.Message.Content {
			if block.Type == "tool_result" {
				c.toolEnded(block, line.ToolResult)
			}
		}
		c.host.Step(driver.Thinking)
	case "result":
		return c.handleResult(line)
	case "control_request":
		ctx, c.cancels[line.RequestID] = context.WithCancel(ctx)
		c.goroutines.Go(func() { c.respond(ctx, line) })
	case "control_cancel_request":
		c.cancel(line.RequestID)
	case "control_response":
		if line.Response.RequestID == "hooks" && line.Response.Subtype != "success" {
			return driver.DetailedFailure{Cause: "Claude Code refused teamroom's hooks", Details: line.Response.Error}
		}
	}
	return nil
}

func (c *conversation) cancel(id string) {
	if cancel := c.cancels[id]; cancel != nil {
		cancel()
	}
}

func (c *conversation) handleSystem(ctx context.Context, line received) error {
	switch line.Subtype {
	case "init":
		if c.model == "" {
			fmt.Fprintln(c.host, "Its tools:", strings.Join(line.Tools, " "))
			c.host.Session(line.Session)
		}
		c.model, c.replying = line.Model, true
		c.background.unreported = false
	case "session_state_changed":
		c.busy = line.State != "idle"
	case "background_tasks_changed":
		c.background.replace(line.Tasks)
	case "task_started":
		if line.TaskType == shellTask {
			c.background.commands[line.Call] = line.Task
			ctx, c.cancels[line.Call] = context.WithCancel(ctx)
			c.goroutines.Go(func() { c.tail(ctx, line) })
		}
	case "task_notification":
		c.taskEnded(line)
	case "api_retry":
		return c.retrying(line.Status)
	}
	return nil
}

func (c *conversation) retrying(status int) error {
	// A refused login is retried for minutes. Once may be a token's renewal.
	if status == http.StatusUnauthorized {
		c.refusedLogins++
	}
	switch {
	case c.refusedLogins > 1:
		return driver.ErrSignedOut
	case status == 0:
		c.host.Step("Cannot reach the model, and trying again")
	default:
		c.host.Step(fmt.Sprintf("The model answered %d, so trying again", status))
	}
	return nil
}

func (c *conversation) handleStream(line received) {
	if line.Parent != "" {
		return
	}
	switch event := line.Event; {
	case event.Type == "message_start" && !c.cutOff:
		c.endPassage()
	case event.Type == "message_delta":
		c.cutOff = event.Delta.StopReason == "max_tokens"
	case event.Delta.Text != "":
		c.host.Writing(event.Delta.Text)
	}
}

func (c *conversation) handleAssistant(line received) {
	// A subagent's words are for the agent that started it. Claude Code's own
	// messages are mostly a provider's errors, which the result repeats.
	forThread := line.Parent == "" && line.Message.Model != "<synthetic>"
	for _, block := range line.Message.Content {
		switch {
		case block.Type == "text" && forThread:
			c.passage += "\n" + block.Text
		case block.Type == "tool_use":
			if forThread {
				c.endPassage()
			}
			if c.turn.Kind != driver.Lent || !slices.Contains(askedFor, block.Name) {
				c.started(block.ID, block.Name, block.Input)
			}
		}
	}
}

func (c *conversation) endPassage() {
	if strings.TrimSpace(c.passage) != "" {
		c.host.Said(c.passage)
		c.spoke = true
	}
	c.passage, c.cutOff = "", false
}

func (c *conversation) handleResult(line received) error {
	c.endPassage()
	c.replying = false
	u := line.Usage
	c.host.Used(driver.Usage{Model: c.model, Tokens: u.Input + u.Cached + u.Caching + u.Output, SessionCost: line.Cost})
	// A resumed conversation first closes the tasks of an earlier turn, with a result
	// of its own. A failure to start has neither our mark nor such an origin.
	if slices.Contains(line.Answers, c.requestID) || line.Origin.Kind == "" {
		c.answered = true
	}
	if !c.answered {
		return nil
	}
	if err := failureOf(line); err != nil {
		return err
	}
	if !c.spoke && line.Result != "" {
		// The model said nothing, so these are Claude Code's words, as when one of the owner's hooks blocks the request.
		return driver.DetailedFailure{Cause: "Claude Code did not give the request to the model", Details: line.Result}
	}
	if len(c.background.tasks) > 0 {
		c.host.PostSaid()
	}
	return nil
}
