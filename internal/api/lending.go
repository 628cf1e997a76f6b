package api

import (
	"fmt"
	"strings"
	"time"

	"teamroom/internal/text"
	"teamroom/room"
)

// The commands that set the terms on which an agent works, and take its work.
var (
	AgentPause = Command[AgentInput, None]{Spec{
		Name: "agent pause", Slash: "agent pause", Help: "Have an agent take no requests, and hold back what it still says",
		Example: "teamroom agent pause claude",
	}}
	AgentResume = Command[AgentInput, None]{Spec{
		Name: "agent resume", Slash: "agent resume", Help: "End an agent's pause",
		Example: "teamroom agent resume @sam.claude",
	}}
	AgentOnly = Command[OnlyInput, None]{Spec{
		Name: "agent only", Slash: "agent only", Help: "Let only its owner, some people and groups, or anyone ask an agent",
		Example: "teamroom agent only claude owner\nteamroom agent only claude sam, reviewers\nteamroom agent only claude anyone",
	}}
	AgentTools = Command[ToolsInput, None]{Spec{
		Name: "agent tools", Slash: "agent tools", Help: "Hold an agent to answers only, or give it its tools back",
		Example: "teamroom agent tools claude off",
	}}
	AgentRate = Command[RateInput, None]{Spec{
		Name: "agent rate", Slash: "agent rate", Help: "Limit an agent's turns in an hour for other people",
		Example: "teamroom agent rate claude 10",
	}}
	Always = Command[None, Standing]{Spec{
		Name: "always", Slash: "always", Help: "List the commands that you allow always",
		Example: "teamroom always", Table: true,
	}}
	Unalways = Command[StandingInput, None]{Spec{
		Name: "always revoke", Slash: "always revoke", Help: "Have one of those asked for again",
		Example: "teamroom always revoke 7c01",
	}}
	HandOff = Command[HandOffInput, None]{Spec{
		Name: "handoff", Slash: "handoff", Help: "Let an agent that you asked hand over to another",
		Example: "teamroom handoff 7c01 always",
	}}
	Queue = Command[None, Queued]{Spec{
		Name: "queue", Slash: "queue", Aliases: []string{"qu"}, Help: "List the requests that agents have not finished",
		Example: "teamroom queue", Table: true,
	}}
	Cancel = Command[CancelInput, None]{Spec{
		Name: "cancel", Slash: "cancel", Help: "Stop one request, by its number in the queue",
		Example: "teamroom cancel 2",
	}}
	Trace = Command[StopInput, Traced]{Spec{
		Name: "trace", Slash: "trace", Help: "Show who woke whom in a thread, with each turn's model, files and cost",
		Example: "teamroom trace 3fa9",
	}}
	Debug = Command[AgentInput, Text]{Spec{
		Name: "debug", Slash: "debug", Help: "Show the log of your agent's last turn",
		Example: "teamroom debug claude",
	}}
	Diff = Command[StopInput, Text]{Spec{
		Name: "diff", Slash: "diff", Help: "Show all that the agent's branch in a thread changes",
		Example: "teamroom diff 3fa9",
	}}
	Land = Command[StopInput, None]{Spec{
		Name: "land", Slash: "land", Help: "Merge your agent's branch in a thread into your checkout",
		Example: "teamroom land 3fa9",
	}}
	PullRequest = Command[StopInput, Text]{Spec{
		Name: "pr", Slash: "pr", Help: "Push your agent's branch in a thread, and open a pull request with gh",
		Example: "teamroom pr 3fa9",
	}}
	SpaceSetup = Command[LocalInput, Text]{Spec{
		Name: "space setup", Slash: "space setup", Help: "Show or set the command that makes a space's new worktrees ready on this machine",
		Example: "teamroom space setup --space weather 'npm ci'",
	}}
	SpaceLend = Command[LocalInput, Text]{Spec{
		Name: "space lend", Slash: "space lend", Help: "Show or set which files of .worktreeinclude lent turns get",
		Example: "teamroom space lend --space weather .env.test 'fixtures/*'",
	}}
)

// AgentInput names an agent.
type AgentInput struct {
	Agent string `arg:"AGENT" of:"agent"`
}

// OnlyInput is who may ask an agent.
type OnlyInput struct {
	AgentInput
	People string `arg:"owner|anyone|PERSON..." of:"person"`
}

// ToolsInput is whether an agent has its tools.
type ToolsInput struct {
	AgentInput
	Value string `arg:"on|off" of:"on|off"`
}

// RateInput is an agent's turns in an hour.
type RateInput struct {
	AgentInput
	Value string `arg:"N|off"`
}

// StandingInput names something that is always allowed.
type StandingInput struct {
	ID string `arg:"ID"`
}

// HandOffInput answers a hand-off.
type HandOffInput struct {
	ApprovalInput
	How string `arg:"[once|always|no]" of:"once|always|no"`
}

// CancelInput is a place in the queue.
type CancelInput struct {
	Number string `arg:"NUMBER"`
}

// LocalInput is a setting of this machine's for a space.
type LocalInput struct {
	InSpace
	Value string `arg:"[VALUE...]"`
	Clear bool   `flag:"clear" help:"unset it"`
}

// Text is some text.
type Text struct {
	Text string `json:"text"`
}

func (t Text) String() string { return strings.TrimSuffix(t.Text, "\n") }

// Standing is a command that is always allowed.
type Standing struct {
	ID      room.ID `json:"id"`
	Space   string  `json:"space"`
	Asker   string  `json:"asker"`
	Command string  `json:"command"`
}

func (s Standing) String() string { return columns(s.ID.Short(), Label(s.Space), s.Asker, s.Command) }

// Queued is a request that an agent has not finished.
type Queued struct {
	Number  int     `json:"number"`
	ID      room.ID `json:"id"`
	Agent   string  `json:"agent"`
	Asker   string  `json:"asker"`
	Space   string  `json:"space"`
	Started bool    `json:"started"`
	Text    string  `json:"text"`
}

func (q Queued) String() string {
	return columns(fmt.Sprint(q.Number), q.Agent, map[bool]string{true: "at work", false: "waits"}[q.Started], Label(q.Space), q.Asker+": "+text.Clip(q.Text, 60))
}

// Traced is one turn of a thread.
type Traced struct {
	ID    room.ID   `json:"id"`
	Time  time.Time `json:"time"`
	Agent string    `json:"agent"`
	Asker string    `json:"asker"`
	// From is the agent that handed over, and Depth how many did in a row.
	From    string  `json:"from,omitempty"`
	Depth   int     `json:"depth"`
	Outcome string  `json:"outcome"`
	Model   string  `json:"model"`
	Files   int     `json:"files"`
	Tokens  int     `json:"tokens"`
	Cost    float64 `json:"cost"`
}

func (t Traced) String() string {
	indent, who := strings.Repeat("  ", min(t.Depth, 6)), t.Asker
	if t.From != "" {
		who = "↳ " + t.From + ", with " + t.Asker + "'s yes,"
	}
	return fmt.Sprintf("%s%s woke %s\n%[1]s  %[4]s%s · %s · %s%s", indent, who, t.Agent, t.Outcome, when(t.Model != "", " · "+text.Line(t.Model)),
		text.Count(t.Files, "file", "files"), text.Count(t.Tokens, "token", "tokens"), when(t.Cost > 0, fmt.Sprintf(" · $%.2f", t.Cost)))
}
