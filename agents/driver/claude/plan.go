package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
)

// Claude Code's plan mode only tells the model to change nothing: a command that the owner's rules allow still runs.
// So a hook sees each tool's call while the agent plans, and ends the turn when it has its plan.
//
// In the owner's own turn the model writes the plan to a file in their plans folder. A lent turn writes
// nothing there, and is told nothing of plan mode by Claude Code, so it is asked to say the plan.

const (
	enterPlanTool = "EnterPlanMode"
	exitPlanTool  = "ExitPlanMode"
)

// What the model is told.
const (
	onlyPlan   = "Change nothing: the work comes in a later turn, once the plan is approved. "
	sayPlan    = "You have no plan file. Write the whole plan as your reply, and in that same reply call " + exitPlanTool + " with no input."
	noEdits    = "Nothing may be changed until the plan is approved."
	reportPlan = "Give your plan in your report, to the agent that started you."
)

// harmlessTools change no file of the worktree. What a subagent does comes to the hook call by call.
var harmlessTools = []string{
	"Read", "Grep", "Glob", "LSP", "WebFetch", "WebSearch", "ToolSearch", "Skill", "ListMcpResourcesTool", "ReadMcpResourceTool",
	"Agent", "ListAgents", "SendMessage", "TaskStop", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate",
	toDoTool, questionTool, enterPlanTool,
}

// canConverse reports whether a turn has the tools by which the model asks questions and plans.
func canConverse(turn driver.Turn) bool { return turn.Attended && canChange(turn) }

func canChange(turn driver.Turn) bool { return turn.Kind == driver.Yours || turn.Kind == driver.Lent }

// planningNote is what follows the prompt of a lent turn that is to plan.
func planningNote(turn driver.Turn) string {
	if turn.Plan && turn.Attended && turn.Kind == driver.Lent {
		return "\n\n" + sayPlan
	}
	return ""
}

// noteMode follows Claude Code into plan mode. The mode that it reports before the prompt is an earlier turn's.
func (c *conversation) noteMode(mode string) {
	if mode != planMode || !c.prompted || !canConverse(c.turn) {
		return
	}
	if wasPlanning := c.planning.Swap(true); !wasPlanning {
		c.host.Planning()
	}
}

// guardPlan decides on a tool's call. It returns nil to leave it to Claude Code's own rules.
func (c *conversation) guardPlan(tool string, input toolInput) *hookDecision {
	switch {
	case tool == enterPlanTool && c.turn.Kind == driver.Lent:
		return &hookDecision{Event: beforeTool, Context: onlyPlan + sayPlan}
	case !c.planning.Load() || slices.Contains(harmlessTools, tool) || isTeamrooms(c.turn, tool):
		return nil
	case tool == "Bash":
		if c.turn.TreeIsReadOnly() || approval.OnlyReads(input.Command) {
			return nil
		}
		return denial(approval.OnlyReadsAdvice)
	case !isEdit(tool):
		// Nothing tells whether the tool of an MCP server writes.
		return &hookDecision{Event: beforeTool, Decision: "ask"}
	case c.launch.isPlanFile(input.Path):
		return nil
	case c.turn.Kind == driver.Lent && c.turn.Attended:
		return denial(noEdits + " " + sayPlan)
	}
	return denial(noEdits)
}

func (l launch) isPlanFile(path string) bool { return l.plans != "" && filepath.Dir(path) == l.plans }

// takePlan gives the host the plan with which the model asks to go ahead, or else returns why it cannot.
// That call is never answered: the turn ends with an interrupt, so nothing of the plan is begun.
func (c *conversation) takePlan(call hookInput) *hookDecision {
	if call.Subagent != "" {
		return denial(reportPlan)
	}
	inFile := strings.TrimSpace(call.Input.Plan)
	plan := cmp.Or(inFile, strings.TrimSpace(c.passage))
	if plan == "" {
		return denial("Nobody was shown a plan. " + sayPlan)
	}
	if inFile == "" {
		c.passage = ""
	}
	c.endPassage()
	c.host.Planned(plan)
	c.planned = true
	return nil
}
