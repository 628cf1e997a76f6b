package api

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about agents' working together.
var (
	Goals = Command[None, TeamGoal]{Spec{
		Name: "goals", Slash: "goals", Help: "List the team's newest goals, and how their steps stand",
		Example:    "teamroom goals --json",
		Repeatable: true,
		Lists:      true,
	}}
	Retry = Command[StepInput, None]{Spec{
		Name: "retry", Slash: "retry", Help: "Start a step of a goal again, by its id, or its number if that is plain",
		Example: "teamroom retry 3fa91c02.2\nteamroom retry 2",
	}}
	Pick = Command[PickInput, None]{Spec{
		Name: "pick", Slash: "pick", Help: "Settle or overrule a decision that you asked for",
		Example: "teamroom pick sam.codex 3fa9",
	}}
	Promote = Command[PromoteInput, None]{Spec{
		Name: "promote", Slash: "promote", Help: "Make a request of yours a goal in a project's space",
		Example: "teamroom promote 3fa9 weather",
	}}
	SpaceAgents = Command[CrewInput, Setting]{Spec{
		Name: "space agents", Slash: "space agents", Help: "Show or choose the agents that @agents and @team mean in a space",
		Example: "teamroom space agents --space weather rin.claude, sam.codex\nteamroom space agents --space weather all",
	}}
	SpaceLead = Command[LeadInput, Setting]{Spec{
		Name: "space lead", Slash: "space lead", Help: "Show or choose the agent that leads them",
		Example: "teamroom space lead --space weather rin.claude",
	}}
	SpacePlan = Command[InSpace, Sent]{Spec{
		Name: "space plan", Slash: "space plan", Help: "Have the agents plan and build a round towards the space's goal",
		Example: "teamroom space plan --space weather",
	}}
	SpaceAsk = Command[InSpace, Sent]{Spec{
		Name: "space ask", Slash: "space ask", Help: "Ask the agents how the space's goal stands",
		Example: "teamroom space ask --space weather",
	}}
	SpaceMet = Command[InSpace, None]{Spec{
		Name: "space met", Slash: "space met", Help: "Mark the space's goal met",
		Example: "teamroom space met --space weather",
	}}
	KeepGoing = Command[GoingInput, None]{Spec{
		Name: "space keep-going", Slash: "space keep-going", Help: "Have each landing begin another round, up to six",
		Example: "teamroom space keep-going --space weather on",
	}}
	SpaceShare = Command[InSpace, Text]{Spec{
		Name: "space share", Slash: "space share", Help: "Give a code with the text of the space's goal, for another team",
		Example: "teamroom space share --space weather",
	}}.WithEffect(offerToCopy)
	SpaceAdopt = Command[AdoptInput, None]{Spec{
		Name: "space adopt", Slash: "space adopt", Help: "Take the goal of such a code as a space's",
		Example: "teamroom space adopt --space weather CODE",
	}}
)

// GoalInput is a space's goal.
type GoalInput struct {
	TextSetting
	DoneWhen string `flag:"done-when" value:"TEXT" help:"the TEXT of how to tell that it is met"`
}

// StepInput names a step.
type StepInput struct {
	Step string `arg:"STEP"`
}

// PickInput is the proposer that is to win a thread's decision.
type PickInput struct {
	Name string `arg:"NAME" of:"agent"`
	ThreadInput
}

// PromoteInput is a request, and where it is to be a goal.
type PromoteInput struct {
	ID    string `arg:"ID"`
	Space string `arg:"SPACE|none" of:"space"`
}

// CrewInput is a space's agents.
type CrewInput struct {
	InSpace
	Agents string `arg:"[all|AGENT...]" of:"agent"`
}

// LeadInput is a space's lead.
type LeadInput struct {
	InSpace
	Agent string `arg:"[AGENT|none]" of:"agent"`
}

// GoingInput is whether a space keeps going.
type GoingInput struct {
	InSpace
	Value string `arg:"on|off" of:"on|off"`
}

// AdoptInput is a goal's code.
type AdoptInput struct {
	InSpace
	Code string `arg:"CODE..."`
}

// TeamGoal is a piece of work that the team's agents deliver together.
type TeamGoal struct {
	ID    room.ID `json:"id"`
	Space string  `json:"space"`
	Asker string  `json:"asker"`
	Title string  `json:"title"`
	// State is planning, asking, building, stuck, ready, landed, met, failed or stopped.
	State  string     `json:"state"`
	Note   string     `json:"note,omitempty"`
	Branch string     `json:"branch"`
	Steps  []GoalStep `json:"steps"`
}

// GoalStep is one of its steps.
type GoalStep struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// State is waiting, ready, building, built, reviewing, approved, merged or stuck.
	State    string `json:"state"`
	Doing    string `json:"doing"`
	Needs    []int  `json:"needs"`
	Attempts int    `json:"attempts"`
}

func (g TeamGoal) String() string {
	lines := []string{fmt.Sprintf("%s  %s  %s  %s: %s%s", g.ID.Short(), g.State, Label(g.Space), g.Asker, g.Title, text.When(g.Note != "", "\n  "+g.Note))}
	for _, s := range g.Steps {
		doing := text.When(s.Doing != "", " ("+s.Doing+")")
		lines = append(lines, fmt.Sprintf("  %s  %-9s  %s%s", s.ID, s.State, text.Clip(s.Title, 60), doing))
	}
	return strings.Join(lines, "\n")
}
