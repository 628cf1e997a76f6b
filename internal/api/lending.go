package api

import (
	"fmt"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands that set the terms on which an agent works, and take its work.
var (
	AgentPause = Command[AgentInput, None]{Spec{
		Name: "agent pause", Slash: "agent pause", Help: "Pause an agent: it takes no requests and posts nothing",
		Example: "teamroom agent pause claude",
	}}
	AgentResume = Command[AgentInput, None]{Spec{
		Name: "agent resume", Slash: "agent resume", Help: "Resume a paused agent",
		Example: "teamroom agent resume @sam.claude",
	}}
	AgentOnly = Command[OnlyInput, None]{Spec{
		Name: "agent only", Slash: "agent only", Help: "Choose who can ask an agent",
		Example: "teamroom agent only claude owner\nteamroom agent only claude sam, reviewers\nteamroom agent only claude anyone",
	}}
	AgentOwnerOnly = Command[AgentInput, None]{Spec{
		Name: "agent owner-only", Slash: "agent owner-only", Help: "Let only its owner ask an agent",
		Example: "teamroom agent owner-only claude",
	}}
	AgentAnswerOnly = Command[AgentInput, None]{Spec{
		Name: "agent answer-only", Slash: "agent answer-only", Help: "Limit an agent to answers, with no tools or files",
		Example: "teamroom agent answer-only claude",
	}}
	AgentWork = Command[AgentInput, None]{Spec{
		Name: "agent work", Slash: "agent work", Help: "Remove an agent's limit: answer-only first, then owner-only",
		Example: "teamroom agent work claude",
	}}
	AgentRate = Command[RateInput, None]{Spec{
		Name: "agent rate", Slash: "agent rate", Help: "Limit how many messages an agent sends a minute",
		Example: "teamroom agent rate 10 claude",
	}}
	AgentFolder = Command[FolderInput, None]{Spec{
		Name: "agent folder", Slash: "agent folder", Help: "Set the folder that your agent works in for direct messages",
		Example: "teamroom agent folder claude ~/code/weather\nteamroom agent folder claude ~/code/weather --with sam",
	}}
	Always = Command[None, Standing]{Spec{
		Name: "always", Slash: "always", Help: "List your standing approvals of commands and hosts",
		Example: "teamroom always", Table: true,
		Repeatable: true,
	}}
	Unalways = Command[StandingInput, None]{Spec{
		Name: "always revoke", Slash: "always revoke", Help: "Revoke a standing approval",
		Example: "teamroom always revoke 7c01",
	}}
	HandOff = Command[HandOffInput, None]{Spec{
		Name: "handoff", Slash: "handoff", Help: "Accept an agent's hand-off of your request to another agent",
		Example: "teamroom handoff 7c01 always",
	}}
	Queue = Command[None, Queued]{Spec{
		Name: "queue", Help: "List running and queued requests to agents",
		Example: "teamroom queue", Table: true,
		Repeatable: true,
	}}
	Cancel = Command[CancelInput, None]{Spec{
		Name: "cancel", Slash: "cancel", Help: "Cancel a request by its number in the queue",
		Example: "teamroom cancel 2",
	}}
	SpaceSetup = Command[LocalInput, Text]{Spec{
		Name: "space setup", AtMachine: true, Slash: "space setup", Help: "Show or set the setup command for a space's new worktrees",
		Example: "teamroom space setup --space weather 'npm ci'",
	}}
	SpaceLend = Command[LendInput, Text]{Spec{
		Name: "space lend", Slash: "space lend", Help: "Show or set the extra files that teammates' requests can read",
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

// RateInput is an agent's messages in a minute.
type RateInput struct {
	Value string `arg:"N|off"`
	AgentInput
}

// FolderInput is the folder of one of an agent's own conversations.
type FolderInput struct {
	AgentInput
	Folder string `arg:"FOLDER|none" of:"folder"`
	With   string `flag:"with" value:"PERSON" of:"person" help:"set the folder for the agent's conversation with PERSON instead"`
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
	Clear bool   `flag:"clear" help:"remove the setting"`
}

// LendInput is what a space's lent turns get on this machine.
type LendInput struct {
	LocalInput
	Paths       []string `flag:"path" value:"PATH" help:"also let teammates' commands read PATH (repeatable)"`
	Unsandboxed bool     `flag:"unsandboxed" help:"if no sandbox can start, let teammates' commands run as you, each with your approval"`
	Localhost   bool     `flag:"localhost" json:",omitempty" help:"on macOS, let teammates' commands reach every server on your localhost"`
}

// Standing is a command, a prefix of commands or a host that is always allowed.
type Standing struct {
	ID    room.ID `json:"id"`
	Space string  `json:"space"`
	// Asker is "anyone" for a host.
	Asker   string `json:"asker"`
	Command string `json:"command"`
	Prefix  string `json:"prefix,omitempty"`
	Host    string `json:"host,omitempty"`
}

// What says what it allows.
func (s Standing) What() string {
	switch {
	case s.Host != "":
		return "connect to " + s.Host
	case s.Prefix != "":
		return s.Prefix + " …"
	}
	return s.Command
}

func (s Standing) String() string { return columns(s.ID.Short(), Label(s.Space), s.Asker, s.What()) }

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
	return columns(fmt.Sprint(q.Number), q.Agent, map[bool]string{true: "begun", false: "waits"}[q.Started], Label(q.Space), q.Asker+": "+text.Clip(q.Text, 60))
}
