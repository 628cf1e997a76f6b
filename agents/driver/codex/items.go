package codex

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
)

// An item is one step of a turn: a message, a command, an edit or the call of a tool.

// maxOutput is how much of a command's output is kept, from its end.
const maxOutput = 4 << 10

func (c *conversation) itemStarted(it item) {
	c.items[it.ID] = it
	// In a lent turn, a command or an edit starts only once it is allowed.
	if c.Kind == driver.Yours {
		c.show(it)
	}
}

// show says what an item does, for everyone in the space.
func (c *conversation) show(it item) {
	switch {
	case it.Command != "":
		c.host.Began(it.ID, withoutShell(it.Command))
	case len(it.Changes) > 0:
		c.host.Step(driver.Editing(it.Changes[0].Path))
	case it.Type == "mcpToolCall":
		c.host.Step("Using " + it.Tool)
	}
}

func (c *conversation) printed(id, more string) {
	it := c.items[id]
	it.AggregatedOutput = it.AggregatedOutput[max(0, len(it.AggregatedOutput)-maxOutput):] + more
	c.items[id] = it
	c.host.Printed(id, it.AggregatedOutput)
}

// itemEnded takes an item of the thread's own or of a subagent's.
func (c *conversation) itemEnded(it item) {
	started := c.items[it.ID]
	delete(c.items, it.ID)
	if it.isWords() {
		return
	}
	it.asked = started.asked
	switch it.Type {
	case "commandExecution":
		c.commandEnded(it, cmp.Or(it.AggregatedOutput, started.AggregatedOutput))
	case "imageGeneration":
		c.host.Note("Codex made a picture outside the worktree. It is attached only if the agent copied it there.")
	}
	// A new subagent counts as at work, since its own first notification can come after the turn's last.
	for _, thread := range it.startedSubagents() {
		if _, known := c.subagents[thread]; !known {
			c.subagents[thread] = true
		}
	}
	for _, action := range actionsOf(it) {
		c.host.Did(action)
	}
	c.host.Step(driver.Thinking)
}

func (c *conversation) commandEnded(command item, output string) {
	exit := driver.UnknownExit
	switch {
	case command.Status == "declined":
		exit = driver.NotRun
	case command.ExitCode != nil:
		exit = *command.ExitCode
	}
	c.host.Printed(command.ID, output)
	c.host.Ended(command.ID, exit)
	if advice := c.ExplainBlocked(c.host, output); advice != "" {
		c.advice = append(c.advice, advice)
	}
}

func (it item) isWords() bool { return it.Type == "agentMessage" || it.Type == "plan" }

// startedSubagents returns the threads that an item has started, by either of Codex's sets of tools for that.
func (it item) startedSubagents() []string {
	switch {
	case it.Type == "subAgentActivity" && it.Kind == "started":
		return []string{it.AgentThreadID}
	case it.Type == "collabAgentToolCall" && it.Tool == "spawnAgent" && it.Status == "completed":
		return it.ReceiverThreadIDs
	}
	return nil
}

// ownItemEnded takes what is said in the thread itself, by either side.
func (c *conversation) ownItemEnded(ctx context.Context, it item) {
	if it.isWords() {
		c.inbox.unanswered = false
	}
	switch {
	case it.Type == "userMessage" && it.ClientID != "":
		c.endAnswer()
		c.messageAdded(it.ClientID)
	case it.Type == "plan" && plans(c.Turn):
		c.plan = it.Text
	case len(it.Questions) > 0 && asksQuestions(c.Turn):
		c.askMeanwhile(ctx, it)
	case it.isWords():
		c.said(it)
	}
}

func (c *conversation) said(words item) {
	switch {
	case words.Delivery == "async":
		c.host.Said(words.Text)
		c.host.PostSaid()
	case words.Phase == "partial_answer" || words.Phase == "final_answer":
		c.answer = append(c.answer, words.Text)
	default:
		c.endAnswer()
		c.host.Said(words.Text)
	}
}

// endAnswer gives the host the parts of the answer, as one passage.
func (c *conversation) endAnswer() {
	c.host.Said(strings.Join(c.answer, "\n\n"))
	c.answer = nil
}

var shellPath = regexp.MustCompile(`^/(usr/|usr/local/|opt/homebrew/)?bin/(ba|z)?sh -l?c `)

// withoutShell is a command without the system's shell that Codex gives it to.
func withoutShell(command string) string {
	words, err := shellquote.Split(command)
	if err == nil && len(words) == 3 && shellPath.MatchString(command) {
		return words[2]
	}
	return command
}
