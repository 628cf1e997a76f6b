package api

import "teamroom/internal/base/text"

// The commands that choose a thread's model and effort.
var (
	UseModel = Command[UseModelInput, Choosable]{Spec{
		Name: "model use", Slash: "model", Help: "Choose a thread's model, or list the choices",
		Example: "teamroom model use opus --thread 3fa9\nteamroom model use default @rin.codex --thread 3fa9", Table: true,
		Repeatable: true, Slow: true,
	}}.WithEffect(func(first Choosable) Effect { return SheetEffect{Name: ModelSheet, Of: first.Agent} })
	UseEffort = Command[UseEffortInput, Choosable]{Spec{
		Name: "effort", Slash: "effort", Help: "Choose a thread's reasoning effort, or list the levels",
		Example: "teamroom effort high --thread 3fa9", Table: true,
		Repeatable: true, Slow: true,
	}}.WithEffect(func(first Choosable) Effect { return SheetEffect{Name: EffortSheet, Of: first.Agent} })
)

// What completes a model and an effort, and the sheets that list them for the open conversation. A sheet is of the first agent on it.
const (
	OfModel  Subject = "model"
	OfEffort Subject = "effort"

	ModelSheet  SheetName = "model"
	EffortSheet SheetName = "effort"
)

// UseModelInput is a model, and the agent that it is for if not all of the thread's that have it.
type UseModelInput struct {
	Thread string `flag:"thread" value:"ID" help:"the ID of any message in the thread"`
	Name   string `arg:"[NAME]" of:"model"`
	Agent  string `arg:"[AGENT]" of:"agent"`
}

// UseEffortInput is the same for an effort.
type UseEffortInput struct {
	Thread string `flag:"thread" value:"ID" help:"the ID of any message in the thread"`
	Name   string `arg:"[LEVEL]" of:"effort"`
	Agent  string `arg:"[AGENT]" of:"agent"`
}

// Choosable is a model or an effort that you may choose for an agent.
type Choosable struct {
	Agent       string `json:"agent"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Current marks the one that your next request has.
	Current bool `json:"current"`
}

func (c Choosable) String() string {
	return columns(c.Agent, c.Name, text.When(c.Current, "current"), c.Description)
}
