package codex

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"teamroom/agents/driver"
)

// Codex's turn can end before the request is answered. Nothing would start it again but these prompts.
const (
	subagentsDone = "Your subagents have finished. Finish the request, and give your answer. Their last words, quoted: %q"
	answerCutOff  = "Your answer reached the limit of tokens. Go on from where it stopped."
	// maxContinuations is how often an answer that was cut off is asked to go on.
	maxContinuations = 3
)

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	program, found := driver.Locate(d.env, "codex")
	if !found {
		return driver.ErrNotInstalled
	}
	own, err := d.settings()
	if err != nil {
		return err
	}
	env, err := d.environment(t, own, program)
	if err != nil {
		return err
	}
	thread, err := d.threadOf(t, own)
	if err != nil {
		return err
	}
	child, err := driver.Spawn(program, []string{"app-server"}, t.Dir, env.With(t.Env...), host)
	if err != nil {
		return err
	}
	c := &conversation{
		Turn: t, host: host, child: child, thread: thread,
		subagents: map[string]bool{}, items: map[string]item{}, cancels: map[string]context.CancelFunc{},
	}
	// Its thread is saved as it goes, and its commands end with its process tree.
	return child.Converse(ctx, "Codex", func() error { return c.follow(ctx) }, func() {})
}

// conversation is one turn's exchange of lines. Each request's id is its method.
type conversation struct {
	driver.Turn
	host   driver.Host
	child  *driver.Child
	thread params

	// replied says that the thread's newest turn has ended.
	replied bool
	// subagents says for the thread of each whether it is at work.
	subagents map[string]bool
	// reports is the answers of the subagents that outlived that turn.
	reports       []string
	continuations int
	// answer is the parts of the answer so far.
	answer []string
	usage  driver.Usage
	// items is the commands and edits under way, by id.
	items map[string]item
	// advice is what the model has yet to hear, and heldRequest waits while that is added to the thread.
	advice      []string
	heldRequest *received

	// cancels ends the wait for an answer to a request of Codex's, by its id.
	cancels       map[string]context.CancelFunc
	goroutines    sync.WaitGroup
	refusedLogins int
}

// send does not wait, as Codex may not read while its own output waits to be read.
func (c *conversation) send(line sent) {
	c.goroutines.Go(func() { driver.Send(c.child, line) })
}

func (c *conversation) call(method string, p params) {
	c.send(sent{ID: []byte(strconv.Quote(method)), Method: method, Params: &p})
}

// follow begins the turn, and reads until Codex has nothing left to do for it.
func (c *conversation) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer c.goroutines.Wait()
	defer cancel()
	defer func() { c.host.Used(c.usage) }()
	defer c.endAnswer()
	c.call("initialize", params{Client: map[string]string{"name": "teamroom", "version": "1"}, Capabilities: map[string]bool{"experimentalApi": true}})
	for raw := range c.child.Receive(ctx) {
		var line received
		_ = json.Unmarshal(raw, &line) // other messages use these names otherwise
		var err error
		switch {
		case line.Method == "" && string(line.ID) == strconv.Quote(injectItems) && c.heldRequest != nil:
			c.advised(ctx)
		case line.Method == "":
			err = c.handleResponse(line)
		case line.ID != nil:
			c.adviseThenHandle(ctx, line)
		default:
			err = c.handleNotification(line)
		}
		if err != nil {
			return err
		}
		if c.replied && !c.subagentsAtWork() {
			return nil
		}
	}
	return io.EOF
}

// handleResponse sends the request that follows the one that was answered.
func (c *conversation) handleResponse(line received) error {
	method := strings.Trim(string(line.ID), `"`)
	if line.Error != nil {
		return requestFailure(method, *line.Error)
	}
	switch method {
	case "initialize":
		driver.Send(c.child, sent{Method: "initialized"})
		if c.Session == "" {
			c.call("thread/start", c.thread)
		} else {
			c.call("thread/resume", c.thread)
		}
	case "thread/start", "thread/resume":
		c.thread.Thread, c.usage.Model = line.Result.Thread.ID, line.Result.Model
		c.host.Session(c.thread.Thread)
		c.ask(c.Prompt)
	case "skills/list":
		c.startTurn(withoutSkillMentions(c.Prompt, line.Result.Data))
	}
	return nil
}

// ask starts a turn. If its prompt may name one of the owner's skills, those are listed first.
func (c *conversation) ask(prompt string) {
	c.Prompt, c.replied = prompt, false
	if c.Kind == driver.Yours && strings.Contains(prompt, "$") {
		c.call("skills/list", params{})
		return
	}
	c.startTurn(prompt)
}

func (c *conversation) startTurn(prompt string) {
	in := []input{{Type: "text", Text: prompt}}
	for _, picture := range c.Pictures {
		in = append(in, input{Type: "image", URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture)})
	}
	c.Pictures = nil // they go with the first turn only
	c.call("turn/start", params{Thread: c.thread.Thread, Input: in, Environments: c.thread.Environments})
}

// handleNotification takes those of the thread and of its subagents.
func (c *conversation) handleNotification(line received) error {
	p := line.Params
	own := p.ThreadID == c.thread.Thread
	switch line.Method {
	case "turn/started":
		if own {
			c.replied = false
		} else {
			c.subagents[p.ThreadID] = true
		}
	case "turn/completed":
		if own {
			return c.turnEnded(p.Turn)
		}
		c.subagentEnded(p.ThreadID)
	case "item/agentMessage/delta":
		if own {
			c.host.Writing(p.Delta)
		}
	case "item/started":
		c.itemStarted(p.Item)
	case "item/commandExecution/outputDelta":
		c.printed(p.ItemID, p.Delta)
	case "item/completed":
		c.itemEnded(p.Item, own)
	case "thread/tokenUsage/updated":
		c.usage.Tokens += p.TokenUsage.Last.TotalTokens
	case "serverRequest/resolved":
		if cancel := c.cancels[string(p.RequestID)]; cancel != nil {
			cancel()
		}
	case "error":
		// A refused login is retried for long. Once may be a token's renewal.
		if p.Error.unauthorized() {
			c.refusedLogins++
		}
		if c.refusedLogins > 1 {
			return driver.ErrSignedOut
		}
		if p.WillRetry {
			c.host.Step("The model failed, so trying again")
		}
	}
	return nil
}

func (c *conversation) turnEnded(turn turnEnd) error {
	if turn.cutOff() && c.continuations < maxContinuations {
		c.continuations++
		c.ask(answerCutOff)
		return nil
	}
	c.endAnswer()
	if turn.Status != "completed" {
		return turnFailure(turn)
	}
	if len(c.advice) > 0 {
		c.ask(c.takeAdvice() + afterAdvice)
		return nil
	}
	c.replied = true
	if c.subagentsAtWork() {
		c.host.PostSaid()
		c.host.Step("Waiting for a subagent")
	}
	return nil
}

func (c *conversation) subagentEnded(thread string) {
	c.subagents[thread] = false
	if c.replied && !c.subagentsAtWork() {
		c.ask(fmt.Sprintf(subagentsDone, c.reports))
		c.reports = nil
	}
}

func (c *conversation) subagentsAtWork() bool {
	for _, atWork := range c.subagents {
		if atWork {
			return true
		}
	}
	return false
}
