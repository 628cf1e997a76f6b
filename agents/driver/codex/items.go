package codex

import (
	"cmp"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
)

// An item is one step of a turn: a message, a command, an edit or the call of a tool.

// maxOutput is how much of a command's output is kept, from its end.
const maxOutput = 4 << 10

// steps follows the commands and edits of a thread and its subagents, and tells the host of each.
type steps struct {
	turn driver.Turn
	host driver.Host
	// items is those under way, by id.
	items map[string]item
	// advice is what the model has yet to hear of them.
	advice []string
}

func (s *steps) started(it item) {
	s.items[it.ID] = it
	// In a lent turn, a command or an edit starts only once it is allowed.
	if s.turn.Kind == driver.Yours {
		s.show(it)
	}
}

// show says what an item does, for everyone in the space.
func (s *steps) show(it item) {
	switch {
	case it.Command != "":
		s.host.Began(it.ID, withoutShell(it.Command))
	case len(it.Changes) > 0:
		s.host.Step(driver.Editing(it.Changes[0].Path))
	case it.Type == "mcpToolCall":
		s.host.Step("Using " + it.Tool)
	}
}

// markAsked returns the item that a request of Codex's concerns, which is empty if none is under way.
func (s *steps) markAsked(id string) item {
	it, underWay := s.items[id]
	if underWay {
		it.asked = true
		s.items[id] = it
	}
	return it
}

func (s *steps) printed(id, more string) {
	it := s.items[id]
	it.AggregatedOutput = it.AggregatedOutput[max(0, len(it.AggregatedOutput)-maxOutput):] + more
	s.items[id] = it
	s.host.Printed(id, it.AggregatedOutput)
}

// ended takes an item of the thread's own or of a subagent's.
func (s *steps) ended(it item) {
	earlier := s.items[it.ID]
	delete(s.items, it.ID)
	if it.isWords() {
		return
	}
	it.asked = earlier.asked
	switch it.Type {
	case "commandExecution":
		s.commandEnded(it, cmp.Or(it.AggregatedOutput, earlier.AggregatedOutput))
	case "imageGeneration":
		s.host.Note("Codex made a picture outside the worktree. It is attached only if the agent copied it there.")
	}
	for _, action := range actionsOf(it) {
		s.host.Did(action)
	}
	s.host.Step(driver.Thinking)
}

func (s *steps) commandEnded(command item, output string) {
	exit := driver.UnknownExit
	switch {
	case command.Status == "declined":
		exit = driver.NotRun
	case command.ExitCode != nil:
		exit = *command.ExitCode
	}
	s.host.Printed(command.ID, output)
	s.host.Ended(command.ID, exit)
	if advice := s.turn.ExplainBlocked(s.host, output); advice != "" {
		s.advice = append(s.advice, advice)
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

var shellPath = lazyregexp.New(`^/(usr/|usr/local/|opt/homebrew/)?bin/(ba|z)?sh -l?c `)

// withoutShell is a command without the system's shell that Codex gives it to.
func withoutShell(command string) string {
	words, err := shellquote.Split(command)
	if err == nil && len(words) == 3 && shellPath.MatchString(command) {
		return words[2]
	}
	return command
}
