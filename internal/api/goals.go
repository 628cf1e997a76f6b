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
		Name: "goals", Slash: "goals", Help: "List the team's latest goals and their progress",
		Example:    "teamroom goals --json",
		Repeatable: true,
		Lists:      true,
	}}
	Retry = Command[StepInput, None]{Spec{
		Name: "retry", Slash: "retry", Help: "Retry a step of a goal, by its id or number",
		Example: "teamroom retry 3fa91c02.2\nteamroom retry 2",
	}}
	Pick = Command[PickInput, None]{Spec{
		Name: "pick", Slash: "pick", Help: "Pick the winning proposal in a decision that you asked for",
		Example: "teamroom pick sam.codex 3fa9",
	}}
	Promote = Command[PromoteInput, None]{Spec{
		Name: "promote", Slash: "promote", Help: "Turn a request of yours into a goal in a project's space",
		Example: "teamroom promote 3fa9 weather",
	}}
	SpaceAgents = Command[CrewInput, Setting]{Spec{
		Name: "space agents", Slash: "space agents", Help: "Show or choose the agents in a space, for @agents and @team",
		Example: "teamroom space agents --space weather rin.claude, sam.codex\nteamroom space agents --space weather all",
	}}
	SpaceLead = Command[LeadInput, Setting]{Spec{
		Name: "space lead", Slash: "space lead", Help: "Show or choose a space's lead agent",
		Example: "teamroom space lead --space weather rin.claude",
	}}
	SpacePlan = Command[InSpace, Sent]{Spec{
		Name: "space plan", Slash: "space plan", Help: "Have agents plan and build the next round of a space's goal",
		Example: "teamroom space plan --space weather",
	}}
	SpaceAsk = Command[InSpace, Sent]{Spec{
		Name: "space ask", Slash: "space ask", Help: "Ask agents for progress on a space's goal",
		Example: "teamroom space ask --space weather",
	}}
	SpaceMet = Command[InSpace, None]{Spec{
		Name: "space met", Slash: "space met", Help: "Mark a space's goal as met",
		Example: "teamroom space met --space weather",
	}}
	KeepGoing = Command[GoingInput, None]{Spec{
		Name: "space keep-going", Slash: "space keep-going", Help: "Let agents keep working on the goal, for up to six rounds",
		Example: "teamroom space keep-going --space weather on",
	}}
	SpaceShare = Command[InSpace, Text]{Spec{
		Name: "space share", Slash: "space share", Help: "Make a code that shares a space's goal with another team",
		Example: "teamroom space share --space weather",
	}}.WithEffect(offerToCopy)
	SpaceAdopt = Command[AdoptInput, None]{Spec{
		Name: "space adopt", Slash: "space adopt", Help: "Set a space's goal from a shared code",
		Example: "teamroom space adopt --space weather CODE",
	}}
)

// GoalInput is a space's goal.
type GoalInput struct {
	TextSetting
	DoneWhen string `flag:"done-when" value:"TEXT" help:"TEXT that says how to tell that the goal is met"`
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
