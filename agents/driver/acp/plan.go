package acp

import (
	"errors"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
)

// The protocol has no message for a plan to approve, so a planning turn's answer is its plan. In the owner's own turn,
// OpenCode and Gemini CLI are launched without their tools that write. Their own plan modes would not do:
// OpenCode's leaves it the shell, and Gemini CLI's puts the plan in a file. Any other agent must have a mode for it.

// agentsPlanMode is the id by which agents offer their own plan mode.
const agentsPlanMode = "plan"

var errPlanning = errors.New("nothing may be changed until your plan is approved; give the plan as your answer")

func cannotPlan(agent, why string) error {
	return driver.Failure(agent + " cannot be held to planning, as " + why)
}

// modeOfPlan returns the mode that the session must have while the turn plans, or "" if it needs none.
func (c *conversation) modeOfPlan(state *sessionState) (string, error) {
	if !c.Plan || c.planMode == "" {
		return "", nil
	}
	if c.Command.Name != "" {
		return "", cannotPlan(c.agent, "a command can choose another mode")
	}
	if !state.option(modeCategory).offers(c.planMode) {
		return "", cannotPlan(c.agent, "it has no plan mode")
	}
	return c.planMode, nil
}

// changes reports whether a call could change a file, or leave plan mode.
func (k *call) changes() bool {
	return k.runs() || k.edits() || k.Kind == sdk.ToolKindSwitchMode
}
