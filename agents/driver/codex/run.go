package codex

import (
	"context"
	"fmt"
	"io"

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
	// Lines are read after ctx has ended too, to learn which replies Codex has taken.
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReading()
	c := newConversation(t, host, &client{child: child, lines: child.Receive(reading)}, thread)
	begun := make(chan struct{})
	talk := func() error {
		defer stopReading()
		return c.converse(ctx, begun)
	}
	// Its thread is saved as it goes, and its commands end with its process tree.
	return child.Converse(ctx, "Codex", talk, func() {
		select {
		case <-begun:
			<-reading.Done()
		default:
		}
	})
}

// conversation is one turn's exchange of lines. It can span several of Codex's own turns.
type conversation struct {
	driver.Turn
	server *client
	host   driver.Host
	thread params
	// mode is what each turn/start says of the thread's mode.
	mode   params
	skills skillSet

	// turnID is that of the thread's running turn, and replied says that its newest turn has ended.
	turnID        string
	replied       bool
	continuations int
	// plan is the newest that the model has proposed.
	plan  string
	usage driver.Usage
	// heldRequest waits while advice is added to the thread.
	heldRequest *received

	speech    speech
	steps     steps
	subagents subagents
	approver  approver
	inbox     inbox
	open      openQuestions
	account   accountState
}

func newConversation(t driver.Turn, host driver.Host, server *client, thread params) *conversation {
	c := &conversation{
		Turn: t, host: host, server: server, thread: thread,
		speech:    speech{host: host},
		steps:     steps{turn: t, host: host, items: map[string]item{}},
		subagents: subagents{working: map[string]bool{}},
		open:      openQuestions{host: host, ended: make(chan message)},
		account:   accountState{host: host},
	}
	c.approver = approver{turn: t, host: host, server: server, steps: &c.steps, cancels: map[string]context.CancelFunc{}}
	return c
}

// converse takes the turn. It closes begun once there may be replies to account for, until when Codex can be ended at once.
func (c *conversation) converse(ctx context.Context, begun chan<- struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer c.approver.goroutines.Wait()
	defer c.open.goroutines.Wait()
	defer cancel()
	defer func() { c.host.Used(c.usage) }()
	defer c.speech.endAnswer()
	c.server.onRequest = func(line received) { c.approver.handle(ctx, line) }
	if err := c.begin(ctx); err != nil {
		return err
	}
	close(begun)
	if err := c.follow(ctx); err != nil {
		c.settleMessages()
		return err
	}
	if plans(c.Turn) {
		return c.finishPlan(ctx)
	}
	return nil
}

// begin opens the thread, and gives it the prompt.
func (c *conversation) begin(ctx context.Context) error {
	if err := c.server.initialize(ctx); err != nil {
		return err
	}
	skills, err := listSkills(ctx, c.server, c.Dir)
	if err != nil {
		return err
	}
	c.skills = skills
	c.approver.skills = skills
	prompt := c.skills.inputOf(c.Prompt, c.Pictures...)
	if c.Command.Name != "" {
		command, err := invoke(c.Command, skills)
		if err != nil {
			return err
		}
		prompt = append(prompt, command...)
	}
	if err := c.openThread(ctx); err != nil {
		return err
	}
	c.startTurn("", prompt)
	return nil
}

// follow reads until Codex has nothing left to do for the turn.
func (c *conversation) follow(ctx context.Context) error {
	var replies <-chan driver.Reply
	if c.Attended {
		replies = c.host.Replies()
	}
	for ctx.Err() == nil {
		c.deliver()
		if c.replied && !c.subagents.atWork() && !c.inbox.hasAnswer() {
			if c.open.withdraw == nil {
				return nil
			}
			// Finished work does not wait for an answer. A later one is a reply, which starts the next turn.
			c.withdrawQuestion(ctx)
			continue
		}
		if err := c.handleNext(ctx, replies); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// handleNext waits for one event. A reply goes before Codex's lines, of which there can be many.
func (c *conversation) handleNext(ctx context.Context, replies <-chan driver.Reply) error {
	select {
	case reply := <-replies:
		c.replyCame(reply)
		return nil
	default:
	}
	select {
	case <-ctx.Done():
	case reply := <-replies:
		c.replyCame(reply)
	case answer := <-c.open.ended:
		c.questionEnded(ctx, answer)
	case raw, open := <-c.server.lines:
		if !open {
			return io.EOF
		}
		return c.handleLine(ctx, decode(raw))
	}
	return nil
}

func (c *conversation) handleLine(ctx context.Context, line received) error {
	switch id := line.respondsTo(); {
	case line.isRequest():
		c.adviseThenHandle(ctx, line)
	case line.Method != "":
		return c.handleNotification(ctx, line)
	case id == injectItems:
		c.advised(ctx)
	case id == steerMessage:
		c.inbox.steerAnswered(line.Error != nil)
	case id == "turn/start" && line.Error != nil:
		return requestFailure(id, *line.Error)
	}
	return nil
}

// ask starts a further turn of Codex's with a prompt of teamroom's.
func (c *conversation) ask(prompt string) { c.startTurn("", c.skills.inputOf(prompt)) }

// startTurn takes the id of its message, if that is one of the inbox.
func (c *conversation) startTurn(messageID string, in []input) {
	c.replied = false
	turn := c.mode
	turn.Thread = c.thread.Thread
	turn.Environments = c.thread.Environments
	turn.MessageID = messageID
	turn.Input = in
	c.server.call("turn/start", turn)
}

func (c *conversation) turnEnded(turn turnEnd) error {
	c.turnID = ""
	c.inbox.turnEnded()
	if turn.cutOff() && c.continuations < maxContinuations {
		c.continuations++
		c.ask(answerCutOff)
		return nil
	}
	if turn.Status != "completed" {
		return turnFailure(turn, c.account.limitResets)
	}
	if c.inbox.unanswered {
		c.inbox.unanswered = false
		c.ask(lateMessage)
		return nil
	}
	if len(c.steps.advice) > 0 {
		c.speech.endAnswer()
		c.ask(c.steps.takeAdvice() + afterAdvice)
		return nil
	}
	c.replied = true
	if c.subagents.atWork() {
		c.speech.endAnswer()
		c.host.PostSaid()
		c.host.Step("Waiting for a subagent")
	}
	return nil
}

func (c *conversation) subagentEnded(thread string) {
	c.subagents.working[thread] = false
	if c.replied && !c.subagents.atWork() {
		c.ask(fmt.Sprintf(subagentsDone, c.subagents.takeReports()))
	}
}
