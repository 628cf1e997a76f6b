package api

import (
	"fmt"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about agents.
var (
	Agents = Command[None, Agent]{Spec{
		Name: "agents", Slash: "agents", Help: "List the team's agents and what they are doing",
		Example: "teamroom agents --json", Table: true,
		Repeatable: true,
	}}
	Ask = Command[AskInput, Answer]{Spec{
		Name: "ask", Slash: "ask", Help: "Ask an agent, wait, and print its answer",
		Example:    "teamroom ask --space weather @rin.claude 'add a test for the parser'",
		Repeatable: true, Slow: true,
	}}
	Approve = Command[ThreadInput, Sent]{Spec{
		Name: "approve", Slash: "approve", Help: "Approve a thread's plan or changes",
		Example:    "teamroom approve 3fa9",
		Repeatable: true,
	}}
	AgentMove = Command[MoveInput, None]{Spec{
		Name: "agent move", Slash: "agent move", Help: "Move your agent to this machine, or another of yours",
		Example: "teamroom agent move claude home-server",
	}}
	Approvals = Command[None, Approval]{Spec{
		Name: "approvals", Slash: "approvals", Help: "List the requests that wait for your approval",
		Example:    "teamroom approvals --json",
		Repeatable: true,
		Lists:      true,
	}}
	Allow = Command[AllowInput, None]{Spec{
		Name: "allow", Slash: "allow", Help: "Approve an agent's request for permission",
		Example: "teamroom allow 7c01\nteamroom allow 7c01 --turn",
		InField: InField{ThreadFlag: "--turn"},
	}}
	Deny = Command[DenyInput, None]{Spec{
		Name: "deny", Slash: "deny", Help: "Deny an agent's request for permission, with an optional reason",
		Example: "teamroom deny 7c01 'run only the unit tests'",
	}}
	Stop = Command[ThreadInput, None]{Spec{
		Name: "stop", Slash: "stop", Help: "Stop the agents that are working in a thread",
		Example: "teamroom stop 3fa9",
	}}
)

// AskInput is a request to one agent.
type AskInput struct {
	Where
	RequestFlags
	Agent string `arg:"AGENT" of:"agent"`
	Text  string `arg:"TEXT..."`
}

// RequestFlags is how an agent is to take a message.
type RequestFlags struct {
	Plan   bool   `flag:"plan" help:"have the agent post a plan, and wait for approval before it edits"`
	Model  string `flag:"model" value:"NAME" of:"model" help:"use the model NAME for this request"`
	Effort string `flag:"effort" value:"LEVEL" of:"effort" help:"use this LEVEL of reasoning effort for this request"`
}

// Request returns the flags as a message carries them.
func (f RequestFlags) Request() room.Request {
	return room.Request{Plan: f.Plan, Model: f.Model, Effort: f.Effort}
}

// MoveInput is one of your agents, and the machine to answer for it.
type MoveInput struct {
	Agent   string `arg:"AGENT" of:"agent"`
	Machine string `arg:"[MACHINE]" of:"machine"`
}

// ApprovalInput names an approval by its id or a prefix of it.
type ApprovalInput struct {
	ID string `arg:"ID" of:"approval"`
}

// AllowInput is a yes, and how far it goes.
type AllowInput struct {
	ApprovalInput
	Turn   bool `flag:"turn" help:"allow all edits and sandboxed commands of this turn or team goal; ID may be any message in the thread"`
	Trust  bool `flag:"trust" help:"like --turn, for all of this person's requests in this space, until you run untrust"`
	Always bool `flag:"always" help:"always allow this host in this space, or this exact command for this person (it lets them run code)"`
	Prefix bool `flag:"prefix" help:"always allow commands that start like this one, for your own requests in this space"`
	Edits  bool `flag:"edits" help:"allow all edits in the worktree for the rest of this turn"`
}

// DenyInput is a refusal.
type DenyInput struct {
	ApprovalInput
	Reason string `arg:"[REASON...]" empty:"ok"`
	Turn   bool   `flag:"turn" help:"also stop the turn; a team goal's steps then go to other machines"`
}

// ThreadInput names any message of a thread. In the TUI it may be left out.
type ThreadInput struct {
	ID string `arg:"[ID]"`
}

// Answer is a message of an agent's answer.
type Answer struct {
	Message
}

func (a Answer) String() string { return a.Text }

// AgentState is what an agent is about.
type AgentState string

// The states that a client tells apart.
const (
	AgentOffline AgentState = "offline"
	AgentIdle    AgentState = "idle"
	AgentWorking AgentState = "working"
	AgentWaiting AgentState = "waiting"
	AgentPaused  AgentState = "paused"
)

// Agent is one of the team's agents.
type Agent struct {
	Name  string     `json:"name"`
	Owner string     `json:"owner"`
	State AgentState `json:"state"`
	Step  string     `json:"step"`
	Turns []Turn     `json:"turns,omitempty"`
	// A specialist has a badge.
	Badge
	// Terms is how it may be asked. Messages and Tokens are today's, in your spaces.
	Terms    string `json:"terms"`
	Messages int    `json:"messages"`
	Tokens   int    `json:"tokens"`
	// LimitedUntil is set while it is at its usage limit. It is then passed over, unless it is asked by name.
	LimitedUntil *time.Time `json:"limited_until,omitempty"`
	// Quota is set only on the machine that runs it.
	Quota *Quota `json:"quota,omitempty"`
}

// Today says what it has said and used today.
func (a Agent) Today() string {
	return text.Count(a.Messages, "message", "messages") + ", " + text.Count(a.Tokens, "token", "tokens")
}

func (a Agent) String() string {
	now := time.Now()
	row := columns(a.Name, string(a.State), a.Terms, a.Today()+" today", a.Doing(now))
	left := a.Quota.Newest(now)
	if len(left) > 0 {
		row += "\t" + text.Line(strings.Join(left, " · "))
	}
	return row
}

// Turn is a request that an agent has not finished.
type Turn struct {
	Place
	State AgentState `json:"state"`
	Step  string     `json:"step"`
	// Draft is the end of what it is saying.
	Draft string `json:"draft,omitempty"`
	// Ran is a line for each of its last commands, and Output the end of what the running one has printed.
	Ran    string `json:"ran,omitempty"`
	Output string `json:"output,omitempty"`
	// Asks says that it waits for the answer to a question, and not for its owner's approval.
	Asks bool `json:"asks,omitempty"`
	// Since is when it began, by this machine's clock. It is zero while the turn is queued.
	Since time.Time `json:"since,omitzero"`
	ToDo  ToDo      `json:"todo,omitzero"`
	// Steerable says that it has started, and that your reply in its thread is for it with no mention.
	Steerable bool `json:"steerable,omitempty"`
}

// Approval is something that one of your agents waits to be allowed.
type Approval struct {
	ID     string  `json:"id"`
	Agent  string  `json:"agent"`
	Asker  string  `json:"asker"`
	Space  string  `json:"space"`
	Thread room.ID `json:"thread"`
	Tool   string  `json:"tool"`
	Detail string  `json:"detail"`
	// Risk says what allowing it comes to.
	Risk string `json:"risk,omitempty"`
	// Request is the start of what the agent was asked.
	Request string `json:"request,omitempty"`
	// Host is set if it is to connect to a host.
	Host string `json:"host,omitempty"`
	// Notice is something that the owner is told only once.
	Notice  string   `json:"notice,omitempty"`
	Choices []Choice `json:"choices,omitempty"`
}

// Choice is an answer to an approval, and the command that gives it.
type Choice struct {
	Label   string `json:"label"`
	Command string `json:"command"`
}

func (a Approval) String() string {
	lines := []string{a.ID + "  " + a.Agent + ", asked by " + a.Asker + " in " + Label(a.Space) + ", asks for " + a.Tool + ":"}
	for line := range strings.SplitSeq(a.Detail, "\n") {
		lines = append(lines, "    "+line)
	}
	for _, sentence := range []string{text.When(a.Request != "", "Request: "+a.Request), a.Risk, a.Notice} {
		if sentence != "" {
			lines = append(lines, "  "+sentence)
		}
	}
	for _, choice := range a.Choices {
		lines = append(lines, fmt.Sprintf("  %-34s%s", choice.Command, choice.Label))
	}
	return strings.Join(lines, "\n")
}
