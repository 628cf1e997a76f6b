package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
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
	c := newConversation(t, start, host, child)
	return child.Converse(ctx, "Claude Code", func() error { return c.follow(ctx) }, c.outbox.interrupt)
}

// conversation is one turn's exchange of lines.
type conversation struct {
	turn   driver.Turn
	launch launch
	host   driver.Host
	child  *driver.Child
	outbox outbox
	meter  meter
	// initial is how Claude Code stood as it started.
	initial catalog

	// requestID marks our request, and contextID the prompt that goes before a command.
	requestID, contextID string
	// prompted says that the prompt is sent, begun that Claude Code has taken up the request, and answered that its result has come.
	prompted, begun, answered bool
	// replying is set from the start of one of Claude Code's own turns to its result.
	// One request can have several: each background task that ends starts another, and so can a reply.
	replying bool
	// busy is set while Claude Code says that it is at work, as it is while a subagent runs.
	busy       bool
	background background
	steering   steering
	// planning is set while nothing may be changed, and planned once the host has the plan.
	planning atomic.Bool
	planned  bool

	// passage is what the model is saying, and cutOff says that it reached its limit of tokens and will go on.
	passage       string
	cutOff, spoke bool
	compacted     bool

	calls    map[string]toolCall
	refusals refusals
	// cancels ends what goes on for a request of Claude Code's, or for a tool's call, by its id.
	cancels       map[string]context.CancelFunc
	goroutines    sync.WaitGroup
	refusedLogins int
}

func newConversation(t driver.Turn, start launch, host driver.Host, child *driver.Child) *conversation {
	c := &conversation{
		turn: t, launch: start, host: host, child: child, requestID: uuid.NewString(), contextID: uuid.NewString(),
		meter:      meter{host: host},
		background: background{commands: map[string]string{}},
		steering:   steering{queued: map[string]string{}},
		calls:      map[string]toolCall{},
		refusals:   refusals{byCall: map[string]refuser{}},
		cancels:    map[string]context.CancelFunc{},
	}
	c.outbox = outbox{child: child, goroutines: &c.goroutines}
	c.planning.Store(t.Plan)
	return c
}

// follow sends the request, and reads until Claude Code has nothing left to do for it.
func (c *conversation) follow(ctx context.Context) error {
	// After a stop, the lines still tell which replies were taken.
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	lines := c.child.Receive(reading)
	ctx, cancel := context.WithCancel(ctx)
	c.outbox.post(control(hooksRequest, request{Subtype: "initialize", Hooks: hooksFor(c.turn)}))
	err := c.read(ctx, lines)
	cancel()
	c.endPassage()
	c.settle(lines)
	stopReading()
	c.goroutines.Wait()
	return err
}

func (c *conversation) read(ctx context.Context, lines <-chan []byte) error {
	for ctx.Err() == nil && !c.planned {
		c.steerIfReplied()
		if c.finished(ctx) {
			return nil
		}
		select {
		case raw, open := <-lines:
			if !open {
				return io.EOF
			}
			if err := c.handle(ctx, decode(raw)); err != nil {
				return err
			}
		case reply := <-c.steering.replies:
			c.steer(reply)
		case <-c.background.waitOver:
			c.noteUnfinished()
			return nil
		case <-ctx.Done():
		}
	}
	return ctx.Err()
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
		c.handleToolResults(line)
	case "result":
		return c.handleResult(line)
	case "command_lifecycle":
		c.handleLifecycle(line)
	case "rate_limit_event":
		c.meter.handleLimits(line.Limit)
	case "control_request":
		c.handleRequest(ctx, line)
	case "control_cancel_request":
		c.cancel(line.RequestID)
	case "control_response":
		return c.handleResponse(line.Response)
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
		if c.meter.chosen == "" {
			fmt.Fprintln(c.host, "Its tools:", strings.Join(line.Tools, " "))
			c.host.Session(line.Session)
		}
		c.meter.chosen = line.Model
		c.replying = true
		c.background.unreported = false
		c.noteMode(line.Mode)
		c.beginSteering(line.Capabilities)
	case "status":
		c.noteMode(line.Mode)
	case "compact_boundary":
		c.compacted = true
		c.meter.setContext(line.Compaction.Tokens)
	case "permission_denied":
		c.refusals.add(line.Call, byRule)
	case "session_state_changed":
		c.busy = line.State != "idle"
	case "background_tasks_changed":
		c.background.replace(line.Tasks)
	case "task_started":
		if line.TaskType == shellTask {
			c.background.commands[line.Call] = line.Task
			c.cancels[line.Call] = c.tail(ctx, line)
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

func (c *conversation) handleResult(line received) error {
	c.endPassage()
	c.replying = false
	if slices.Contains(line.Answers, c.contextID) && !line.IsError {
		c.outbox.post(commandLine(c.requestID, c.turn.Command))
		return nil
	}
	c.meter.handleResult(line)
	// A resumed conversation first closes the tasks of an earlier turn, with a result
	// of its own. A failure to start has neither our mark nor such an origin.
	if slices.Contains(line.Answers, c.requestID) || line.Origin.Kind == "" {
		c.answered = true
	}
	if !c.answered {
		return nil
	}
	if err := failureOf(line, c.meter.resets); err != nil {
		return err
	}
	if !c.spoke && c.turn.Command.Name != "" {
		// Some commands are Claude Code's own work, with no words from the model.
		c.passage = cmp.Or(line.Result, text.When(c.compacted, "Compacted the conversation."))
		c.endPassage()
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
