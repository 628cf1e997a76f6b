package claude

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
	"teamroom/internal/text"
)

const (
	maxLine = 64 << 20
	// exitTime is how long Claude Code gets to save its conversation and leave.
	exitTime = 3 * time.Second
)

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) (string, error) {
	path, ok := d.env.Find("claude")
	if !ok {
		return "", driver.ErrNotInstalled
	}
	args, err := arguments(t)
	if err != nil {
		return "", err
	}
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = t.Dir, d.environment(t.Kind).With(t.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	process, _ := proc.Of(cmd.Process.Pid)
	host.Spawned(process)
	exited := make(chan struct{})
	var state error
	go func() {
		defer close(exited)
		// Unlike cmd.Wait, this leaves the last lines in the pipe to be read.
		exit, err := cmd.Process.Wait()
		if state = err; err == nil {
			state = errors.New(exit.String())
		}
		// A process that it left behind may hold the pipe open.
		time.AfterFunc(exitTime, func() { _ = stdout.Close() })
	}()

	c := &conversation{host: host, dir: t.Dir, lent: t.Kind == driver.Lent, stdin: json.NewEncoder(stdin), asking: map[string]context.CancelFunc{}}
	var leaving sync.Once
	leave := func() {
		leaving.Do(func() {
			tree := process.Tree()
			deadline := time.AfterFunc(exitTime, func() { proc.Kill(process) })
			defer deadline.Stop()
			// An interrupt ends the running command, and keeps the conversation resumable.
			c.send(sent{Type: "control_request", RequestID: "stop", Request: &request{Subtype: "interrupt"}})
			_ = stdin.Close()
			<-exited
			proc.Kill(tree...)
		})
	}
	defer context.AfterFunc(ctx, leave)()
	answer, err := c.follow(ctx, t.Prompt, stdout)
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	leave()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, io.EOF):
		return "", driver.Failure(fmt.Sprintf("Claude Code ended without an answer (%v)", state))
	}
	return answer, err
}

// conversation is one turn's exchange of lines.
type conversation struct {
	host driver.Host
	dir  string
	lent bool

	writing sync.Mutex
	stdin   *json.Encoder

	asking   map[string]context.CancelFunc
	asks     sync.WaitGroup
	refusals int
}

// send ignores a failure: the process has gone, and its output will say so.
func (c *conversation) send(line sent) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.stdin.Encode(line)
}

// follow sends the prompt and reads until the result.
func (c *conversation) follow(ctx context.Context, prompt string, stdout io.Reader) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer c.asks.Wait()
	defer cancel()
	c.asks.Go(func() {
		c.send(sent{Type: "user", ClientComposed: true, Message: &userMessage{Role: "user", Content: prompt}})
	})
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var line received
		_ = json.Unmarshal(lines.Bytes(), &line) // other types of line use these names otherwise
		if line.Type == "result" {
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
		c.host.Session(line.Session)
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
				c.host.Step(stepOf(block.Name, block.Input, c.dir))
			}
		}
	case line.Type == "user":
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
	if err := c.host.Permit(ctx, permissionOf(r.Tool, r.Input, c.dir)); err != nil {
		verdict = decision{Behavior: "deny", Message: err.Error()}
		c.host.Step(driver.Thinking)
	} else {
		c.host.Step(stepOf(r.Tool, r.Input, c.dir))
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
