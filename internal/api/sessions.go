package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"teamroom/internal/base/text"
)

// The commands about the agents that you start by hand.
var (
	Connect = Command[ConnectInput, None]{Spec{
		Name: "connect", AtMachine: true, Slash: "connect", Environ: true,
		Help:           "Give teamroom's tools to the agent CLIs that you start yourself",
		Example:        "teamroom connect\nteamroom connect --undo",
		QuestionFormat: AsDiff,
	}}
	RunJob = Command[JobInput, Job]{Spec{
		Name: "run", AtMachine: true, TakesKeys: true, Slash: "run", Tool: "run", Right: OwnAgents, Environ: true, Table: true,
		Help:     "Run a long command in the background, and tell an agent when it ends",
		ToolHelp: "Have the daemon run a long command, and tell the agent that asked when it ends",
		Example:  "teamroom run --wake 'fix any failures' -- npm test\nteamroom run --list",
		Slow:     true,
	}}
	Recall = Command[RecallInput, Memory]{Spec{
		Name: "recall", Slash: "recall", Tool: "recall", Reads: true, Right: OwnAgents,
		Help:       "Search the project's messages and coding sessions of the last 14 days",
		ToolHelp:   "Search your last 14 days of messages and of coding sessions in the project, or open an entry",
		Example:    "teamroom recall cache eviction\nteamroom recall --open 3f2a91c0",
		Repeatable: true,
	}}
	Sessions = Command[None, Session]{Spec{
		Name: "sessions", Slash: "sessions", Help: "List your coding sessions from the last day, and shared ones",
		Example: "teamroom sessions --json", Table: true, Sheet: SessionsSheet,
		Repeatable: true,
	}}
	ShowSession = Command[SessionInput, SessionTurn]{Spec{
		Name: "session show", Slash: "session show", Help: "Show a coding session's last twenty turns",
		Example: "teamroom session show 9c3f1fcd", Sheet: SessionSheet,
		Repeatable: true,
	}}
	SteerSession = Command[SteerInput, Steered]{Spec{
		Name: "session steer", Slash: "session steer", Help: "Suggest a prompt for a teammate's coding session",
		Example: "teamroom session steer 9c3f1fcd try the other parser",
		Slow:    true,
	}}
	SendSession = Command[SendSessionInput, Sent]{Spec{
		Name: "session send", Slash: "session send", Help: "Post a coding session's last ten turns in a conversation",
		Example:        "teamroom session send 9c3f1fcd --space weather",
		QuestionFormat: AsProse,
	}}
	Share = Command[ShareInput, Text]{Spec{
		Name: "share", Slash: "share", Help: "Choose who can watch and steer your coding sessions",
		Example: "teamroom share\nteamroom share sessions with sam and theo\nteamroom share steer with sam\nteamroom share off",
	}}
)

// ConnectInput says which way.
type ConnectInput struct {
	Undo bool `flag:"undo" help:"remove teamroom's tools and hooks again"`
}

// JobInput is a command to run.
type JobInput struct {
	Command []string `arg:"[COMMAND...]" help:"a line for the shell. Your owner is asked first. End your turn afterwards: you are woken when it ends"`
	Wake    string   `flag:"wake" value:"TEXT" help:"the TEXT that says what to do when it ends"`
	To      string   `flag:"to" value:"WHOM" of:"session" help:"WHOM to tell: self, a coding session, or none for a notification"`
	Dir     string   `flag:"cwd" value:"FOLDER" of:"folder" help:"the FOLDER to run in"`
	List    bool     `flag:"list" help:"list the commands that run or ran"`
	Stop    string   `flag:"stop" value:"ID" help:"stop the command with this ID"`
}

// Job is a command that the daemon runs or ran.
type Job struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	Began   time.Time `json:"began"`
	// State is running, ended or stopped. Only one that ended has an Exit.
	State   string  `json:"state"`
	Exit    *int    `json:"exit,omitempty"`
	Seconds float64 `json:"seconds"`
	Output  string  `json:"output"`
}

func (j Job) String() string {
	if j.Exit != nil {
		j.State = fmt.Sprint("exit ", *j.Exit)
	}
	return columns(j.ID, j.State, text.Clip(j.Command, 50), j.Output)
}

// RecallInput is words to find, or an entry.
type RecallInput struct {
	Query      string `arg:"[WORDS...]" empty:"ok" help:"words that an entry must all have"`
	Open       string `flag:"open" value:"ID" help:"show all of the entry with this ID"`
	Everywhere bool   `flag:"everywhere" help:"also the coding sessions in folders that are not this team's; not for agents"`
}

// Memory is a message, or a turn of a coding session.
type Memory struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Where string    `json:"where"`
	Text  string    `json:"text"`
}

func (m Memory) String() string {
	return fmt.Sprintf("%s  %s  %s\n  %s", m.ID, m.Time.Local().Format("2 Jan 15:04"), text.Line(m.Where), strings.ReplaceAll(m.Text, "\n", "\n  "))
}

// Session is a coding session's card.
type Session struct {
	ID    string `json:"id"`
	Short string `json:"short"`
	Owner string `json:"owner"`
	Agent string `json:"agent"`
	Title string `json:"title"`
	// State is working, asking, idle, ended or away.
	State  string `json:"state"`
	Step   string `json:"step"`
	Branch string `json:"branch"`
	Folder string `json:"folder"`
}

// About is all of it but its title.
func (s Session) About() string {
	return s.Owner + "·" + s.Agent + " · " + s.Folder + text.When(s.Branch != "", " on "+s.Branch) + " · " + cmp.Or(s.Step, s.State)
}

func (s Session) String() string { return columns(s.Short, text.Clip(s.Title, 40), s.About()) }

// SessionInput names one.
type SessionInput struct {
	ID string `arg:"SESSION" of:"session"`
}

// SessionTurn is an ask, with its steps and its answer.
type SessionTurn struct {
	Time   time.Time `json:"time"`
	Ask    string    `json:"ask"`
	Steps  []string  `json:"steps"`
	Answer string    `json:"answer"`
}

// String is Markdown.
func (t SessionTurn) String() string {
	out := "> " + strings.ReplaceAll(t.Ask, "\n", "\n> ") + "\n"
	for _, step := range t.Steps {
		out += "\n- `" + strings.ReplaceAll(text.Line(step), "`", "'") + "`"
	}
	return strings.TrimSpace(out) + text.When(t.Answer != "", "\n\n"+t.Answer) + "\n"
}

// SteerInput is a line for one.
type SteerInput struct {
	SessionInput
	Text string `arg:"TEXT..."`
	Wait bool   `flag:"wait" help:"wait until the prompt is sent or declined"`
}

// Steered is how a line stands: waiting, queued, sent or declined.
type Steered struct {
	State string `json:"state"`
	Why   string `json:"why,omitempty"`
}

func (s Steered) String() string { return s.State + text.When(s.Why != "", ": "+text.Line(s.Why)) }

// SendSessionInput is one, and where it is to go.
type SendSessionInput struct {
	Where
	SessionInput
}

// ShareInput is what to share with whom, in words.
type ShareInput struct {
	Words string `arg:"[sessions|steer WITH...]" empty:"no word"`
}
