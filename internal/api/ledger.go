package api

import (
	"time"

	"teamroom/room"
)

// The commands about the ledger.
var (
	StartWork = Command[StartInput, None]{Spec{
		Name: "start", Slash: "start", Help: "Start a named piece of work in a space",
		Example: "teamroom start the new home page",
	}}
	PlanWork = Command[PlanInput, None]{Spec{
		Name: "plan", Slash: "plan", Help: "Split a piece of work among people, and propose shared conventions",
		Example: "teamroom plan --assign sam=home,about --files sam='src/left/**' --contract CONTRACT.md",
	}}
	Ratify = Command[RatifyInput, None]{Spec{
		Name: "ratify", Slash: "ratify", Help: "Adopt a plan's conventions for this work, the space or the team",
		Example: "teamroom ratify\nteamroom ratify team --contract STYLE.md",
	}}
	FinishWork = Command[WorkInput, None]{Spec{
		Name: "finish", Slash: "finish", Help: "Mark a piece of work as finished",
		Example: "teamroom finish",
	}}
	Brief = Command[InSpace, Text]{Spec{
		Name: "brief", Slash: "brief", Tool: "brief", Reads: true, Right: OwnAgents,
		Help:     "Show the open work, its conventions and decisions, and your part",
		ToolHelp: "Show the open work, its contract, what is decided, and your own slice", Example: "teamroom brief",
	}}
	Assignment = Command[InSpace, Text]{Spec{
		Name: "tool assignment", Hidden: true, Tool: "my_assignment", Reads: true, Right: OwnAgents, Help: "Show your own units and files in the open work",
		Repeatable: true,
	}}
	Announce = Command[AnnounceInput, Entry]{Spec{
		Name: "announce", Slash: "announce", Tool: "announce", Right: OwnAgents,
		Help:       "Announce a decision, an intent or finished work to teammates' agents",
		ToolHelp:   "Record a decision, an intent or a finished unit, for teammates' agents to hear before they edit",
		Example:    "teamroom announce 'Dates are UTC' --key dates --path 'src/**'\nteamroom announce --done home 'It is on main'",
		Repeatable: true,
	}}
	CatchUp = Command[InSpace, Entry]{Spec{
		Name: "catch-up", Slash: "catch-up", Tool: "changes_since", Reads: true, Right: OwnAgents,
		Help: "Print what teammates have announced since you last looked", Example: "teamroom catch-up",
	}}
	Ledger = Command[LedgerInput, Entry]{Spec{
		Name: "ledger", Slash: "ledger", Help: "List a space's announcements, or mirror them into its folder",
		Example: "teamroom ledger --json\nteamroom ledger --mirror on",
	}}
	Heartbeat = Command[HeartbeatInput, Text]{Spec{
		Name: "tool heartbeat", Hidden: true, Tool: "heartbeat", Right: OwnAgents,
		Help: "Show the team for ten minutes what you are working on, and learn whether there is news",
	}}
)

// WorkInput names a piece of work.
type WorkInput struct {
	InSpace
	Work string `flag:"work" value:"NAME" help:"part of the work's NAME, if several are open"`
}

// StartInput is a new piece of work.
type StartInput struct {
	InSpace
	Task string `arg:"TASK..."`
}

// PlanInput changes a plan. Whoever it does not name keeps their slice.
type PlanInput struct {
	WorkInput
	Assign   []string `flag:"assign" value:"PERSON=UNITS" help:"assign PERSON=UNITS, separated by commas; none unassigns them"`
	Files    []string `flag:"files" value:"PERSON=GLOBS" help:"assign files as PERSON=GLOBS, relative to the repository's root"`
	Contract string   `flag:"contract" value:"FILE" of:"file" help:"a FILE of names and conventions to agree on (the contract)"`
}

// RatifyInput is a level, and a contract if not the plan's.
type RatifyInput struct {
	WorkInput
	Level    string `arg:"[work|space|team]" of:"work|space|team"`
	Contract string `flag:"contract" value:"FILE" of:"file" help:"adopt this FILE instead of the plan's contract"`
}

// AnnounceInput is an entry.
type AnnounceInput struct {
	InSpace
	Text   string   `arg:"TEXT..." help:"what is decided, intended or finished"`
	Key    string   `flag:"key" value:"KEY" help:"the KEY of the question that it settles; the first write to one wins"`
	Expect *int     `flag:"expect" value:"VERSION" help:"the key's VERSION now, to change what it holds"`
	Paths  []string `flag:"path" value:"GLOB" help:"a GLOB of the files that it concerns, from the repository's root"`
	Tokens []string `flag:"token" value:"NAME" help:"a NAME in the code that it concerns"`
	Intent bool     `flag:"intent" help:"it is what you are about to do, and no decision"`
	Done   string   `flag:"done" value:"UNIT" help:"it says that this UNIT is finished"`
}

// LedgerInput is a space, and whether to mirror its ledger.
type LedgerInput struct {
	InSpace
	Mirror string `flag:"mirror" value:"on|off" of:"on|off" help:"turn on|off a copy in your folder's .teamroom/ledger.jsonl"`
}

// HeartbeatInput is what an agent is doing.
type HeartbeatInput struct {
	Doing string `arg:"DOING..." help:"a few words"`
}

// Entry is an announcement, by the id of its message.
type Entry struct {
	ID     room.ID   `json:"id"`
	Time   time.Time `json:"time"`
	Space  string    `json:"space"`
	Author string    `json:"author"`
	// Kind is decision, intent, done or lost, and Standing holds, replaced or lost.
	Kind     string   `json:"kind"`
	Text     string   `json:"text"`
	Key      string   `json:"key,omitempty"`
	Version  int      `json:"version,omitempty"`
	Standing string   `json:"standing"`
	Paths    []string `json:"paths,omitempty"`
	Tokens   []string `json:"tokens,omitempty"`
	Unit     string   `json:"unit,omitempty"`
	Line     string   `json:"line"`
}

func (e Entry) String() string { return e.Line }
