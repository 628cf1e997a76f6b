package api

import (
	"fmt"

	"teamroom/internal/base/text"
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
	AgentOwnerOnly = Command[AgentInput, None]{Spec{
		Name: "agent owner-only", Slash: "agent owner-only", Help: "Let only its owner ask an agent",
		Example: "teamroom agent owner-only claude",
	}}
	AgentAnswerOnly = Command[AgentInput, None]{Spec{
		Name: "agent answer-only", Slash: "agent answer-only", Help: "Hold an agent to answers, with no tools or files",
		Example: "teamroom agent answer-only claude",
	}}
	AgentWork = Command[AgentInput, None]{Spec{
		Name: "agent work", Slash: "agent work", Help: "Undo answer-only, or else owner-only",
		Example: "teamroom agent work claude",
	}}
	AgentRate = Command[RateInput, None]{Spec{
		Name: "agent rate", Slash: "agent rate", Help: "Set the most messages that an agent writes in a minute",
		Example: "teamroom agent rate 10 claude",
	}}
	AgentFolder = Command[FolderInput, None]{Spec{
		Name: "agent folder", Slash: "agent folder", Help: "Name the checkout that your agent works on in its own conversation",
		Example: "teamroom agent folder claude ~/code/weather\nteamroom agent folder claude ~/code/weather --with sam",
	}}
	Always = Command[None, Standing]{Spec{
		Name: "always", Slash: "always", Help: "List the commands and hosts that you allow always",
		Example: "teamroom always", Table: true,
		Repeatable: true,
	}}
	Unalways = Command[StandingInput, None]{Spec{
		Name: "always revoke", Slash: "always revoke", Help: "Revoke a standing approval",
		Example: "teamroom always revoke 7c01",
	}}
	HandOff = Command[HandOffInput, None]{Spec{
		Name: "handoff", Slash: "handoff", Help: "Let an agent that you asked hand over to another",
		Example: "teamroom handoff 7c01 always",
	}}
	Queue = Command[None, Queued]{Spec{
		Name: "queue", Help: "List the requests that agents have not finished",
		Example: "teamroom queue", Table: true,
		Repeatable: true,
	}}
	Cancel = Command[CancelInput, None]{Spec{
		Name: "cancel", Slash: "cancel", Help: "Stop one request, by its number in the queue",
		Example: "teamroom cancel 2",
	}}
	SpaceSetup = Command[LocalInput, Text]{Spec{
		Name: "space setup", AtMachine: true, Slash: "space setup", Help: "Show or set the command that makes a space's new worktrees ready on this machine",
		Example: "teamroom space setup --space weather 'npm ci'",
	}}
	SpaceLend = Command[LendInput, Text]{Spec{
		Name: "space lend", Slash: "space lend", Help: "Show or set what lent turns get besides the project: files of .worktreeinclude, and other paths",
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
	With   string `flag:"with" value:"PERSON" of:"person" help:"in its conversation with PERSON, not with you"`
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

// LendInput is what a space's lent turns get on this machine.
type LendInput struct {
	LocalInput
	Paths       []string `flag:"path" value:"PATH" help:"also let their commands read PATH; may be given again"`
	Unsandboxed bool     `flag:"unsandboxed" help:"where no sandbox can start, let their commands run as you, each with a card"`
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
