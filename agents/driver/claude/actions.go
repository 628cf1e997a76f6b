package claude

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"

	"teamroom/agents/driver"
)

const toDoTool = "TodoWrite"

// toDoStates has the states of toDoTool's items.
var toDoStates = map[string]driver.ToDoState{"pending": driver.Pending, "in_progress": driver.InProgress, "completed": driver.Done}

// toolCall is one that has no result yet.
type toolCall struct {
	tool       string
	input      toolInput
	ofSubagent bool
}

// refuser is who kept a tool's call from running.
type refuser int

const (
	byNobody refuser = iota
	// byHost is a refusal of Permit's, which the host logs itself.
	byHost
	// byRule is one of Claude Code's own, or of a hook's.
	byRule
)

// refusals has who refused a tool's call, by its id.
type refusals struct {
	mu     sync.Mutex
	byCall map[string]refuser
}

// add keeps the first refusal of a call.
func (r *refusals) add(call string, by refuser) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byCall[call] = cmp.Or(r.byCall[call], by)
}

func (r *refusals) take(call string) refuser {
	r.mu.Lock()
	defer r.mu.Unlock()
	by := r.byCall[call]
	delete(r.byCall, call)
	return by
}

// handleToolResults tells the host how the calls ended whose results are in a line.
func (c *conversation) handleToolResults(line received) {
	for _, outcome := range line.Outcomes {
		if outcome.Permission.Decision == "reject" {
			c.refusals.add(outcome.Call, byRule)
		}
	}
	for _, block := range line.Message.Content {
		if block.Type == "tool_result" {
			c.toolEnded(block, line.ToolResult)
		}
	}
	c.host.Step(driver.Thinking)
}

func (c *conversation) toolEnded(result content, details toolResult) {
	call, known := c.calls[result.Call]
	delete(c.calls, result.Call)
	refused := c.refusals.take(result.Call)
	if refused != byNobody {
		c.host.Ended(result.Call, driver.NotRun)
	}
	switch {
	case !known || refused == byHost:
	case refused == byRule:
		c.host.Did(driver.Action{Kind: driver.Denied, Subject: call.action().Subject, Failure: result.failure()})
	case call.tool == "Bash":
		c.commandEnded(result, details)
	case call.tool == toDoTool:
		if !result.IsError && !call.ofSubagent {
			c.host.ToDo(call.toDoList())
		}
	case !call.isBookkeeping() && !c.launch.isPlanFile(call.input.Path):
		action := call.action()
		action.Failure = result.failure()
		c.host.Did(action)
	}
}

// isBookkeeping reports whether a call is no step of the work, or one that the thread shows in another way.
func (call toolCall) isBookkeeping() bool {
	return call.tool == "ToolSearch" || call.tool == questionTool || call.tool == enterPlanTool || call.tool == exitPlanTool
}

func (call toolCall) action() driver.Action {
	action := driver.Action{Kind: driver.UsedTool}
	switch input := call.input; {
	case call.tool == "Read":
		action = driver.Action{Kind: driver.Read, Subject: input.Path}
	case call.tool == "Grep" || call.tool == "Glob":
		action = driver.Action{Kind: driver.Searched, Subject: input.Pattern}
	case isEdit(call.tool):
		action = driver.Action{Kind: driver.Edited, Subject: cmp.Or(input.Path, input.Notebook)}
	case call.tool == "Agent":
		action = driver.Action{Kind: driver.Subagent, Subject: input.Description}
	case call.tool == "Bash":
		action.Subject = input.Command
	}
	action.Subject = cmp.Or(action.Subject, strings.ReplaceAll(strings.TrimPrefix(call.tool, "mcp__"), "__", " "))
	return action
}

func (call toolCall) toDoList() []driver.ToDoItem {
	var list []driver.ToDoItem
	for _, item := range call.input.ToDo {
		list = append(list, driver.ToDoItem{Text: item.Text, State: cmp.Or(toDoStates[item.Status], driver.Pending)})
	}
	return list
}

// text returns the words of a tool's result, which is a text or a list of blocks.
func (result content) text() string {
	var whole string
	if json.Unmarshal(result.Content, &whole) == nil {
		return whole
	}
	var blocks []content
	if json.Unmarshal(result.Content, &blocks) != nil {
		return ""
	}
	var parts []string
	for _, block := range blocks {
		parts = append(parts, block.Text)
	}
	return strings.Join(parts, "\n")
}

// failure returns why a tool's call failed, or "" if it did not.
func (result content) failure() string {
	if !result.IsError {
		return ""
	}
	reason := strings.TrimSuffix(strings.TrimPrefix(result.text(), "<tool_use_error>"), "</tool_use_error>")
	return cmp.Or(strings.TrimSpace(reason), "it gave no reason")
}
