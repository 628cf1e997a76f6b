package codex

import (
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

// itemEnded takes an item of the thread's own, or else of a subagent's, whose words are for the agent that started it.
func (c *conversation) itemEnded(it item, own bool) {
	delete(c.items, it.ID)
	switch it.Type {
	case "agentMessage", "plan":
		if own {
			c.said(it)
		} else if c.replied && it.Phase != "commentary" {
			c.reports = append(c.reports, it.Text)
		}
		return
	case "commandExecution":
		exit := driver.UnknownExit
		if it.ExitCode != nil {
			exit = *it.ExitCode
		}
		c.host.Printed(it.ID, it.AggregatedOutput)
		c.host.Ended(it.ID, exit)
		if advice := c.ExplainBlocked(c.host, it.AggregatedOutput); advice != "" {
			c.advice = append(c.advice, advice)
		}
	case "subAgentActivity", "collabAgentToolCall":
		c.noteSubagents(it)
	case "imageGeneration":
		c.host.Note("Codex made a picture outside the worktree. It is attached only if the agent copied it there.")
	}
	c.host.Step(driver.Thinking)
}

// noteSubagents counts a new subagent as at work, since its own first notification can come after the turn's last.
func (c *conversation) noteSubagents(it item) {
	var started []string
	switch {
	case it.Kind == "started":
		started = []string{it.AgentThreadID}
	case it.Tool == "spawnAgent" && it.Status == "completed":
		started = it.ReceiverThreadIDs
	}
	for _, thread := range started {
		if _, known := c.subagents[thread]; !known {
			c.subagents[thread] = true
		}
	}
}

func (c *conversation) said(message item) {
	switch {
	case message.Delivery == "async":
		c.host.Said(message.Text)
		c.host.PostSaid()
	case message.Phase == "partial_answer" || message.Phase == "final_answer":
		c.answer = append(c.answer, message.Text)
	default:
		c.endAnswer()
		c.host.Said(message.Text)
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
