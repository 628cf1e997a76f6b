package api

import (
	"fmt"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands that show agents' work, and take it.
var (
	Trace = Command[ThreadInput, Traced]{Spec{
		Name: "trace", Slash: "trace", Help: "Show who asked which agent in a thread, with models, files and cost",
		Example: "teamroom trace 3fa9", Sheet: TraceSheet,
		Repeatable: true,
	}}
	Debug = Command[AgentInput, Text]{Spec{
		Name: "debug", Slash: "debug", Help: "Show the debug log of your agent's last turn",
		Example:    "teamroom debug claude",
		Repeatable: true,
	}}
	Review = Command[ReviewInput, Sent]{Spec{
		Name: "review", Slash: "review", Help: "Ask an agent to review a thread's changes",
		Example: "teamroom review @sam.codex 3fa9",
		Slow:    true,
	}}
	Touched = Command[TouchedInput, Change]{Spec{
		Name: "files", Slash: "files", Help: "List the files that your agent changed in a thread",
		Example: "teamroom files 3fa9\nteamroom files 3fa9 --release testdata/key.pem", Table: true, Sheet: TouchedSheet,
		Slow: true,
	}}
	// ShowFile gives one of those to be drawn.
	ShowFile = Command[ShowInput, Text]{Spec{Name: "show file", Hidden: true, Slow: true}}.WithEffect(func(file Text) Effect {
		return FileEffect{Title: file.Title, Text: file.Text, Markdown: file.Markdown}
	})
	Shell = Command[ShellInput, Launch]{Spec{
		Name: "shell", AtMachine: true, Slash: "shell", Help: "Open a shell, the agent's CLI or your editor in a thread's worktree",
		Example: "teamroom shell 3fa9\nteamroom shell 3fa9 --agent\ncd \"$(teamroom shell 3fa9)\"",
	}}
	Undo = Command[ThreadInput, None]{Spec{
		Name: "undo", Slash: "undo", Help: "Undo a thread's last turn, update, undo or discard",
		Example: "teamroom undo 3fa9",
		Slow:    true,
	}}
	UpdateWork = Command[ThreadInput, None]{Spec{
		Name: "update", Slash: "update", Help: "Merge the default branch into a thread's branch",
		Example: "teamroom update 3fa9",
		Slow:    true,
	}}
	Checkout = Command[ThreadInput, Text]{Spec{
		Name: "checkout", AtMachine: true, Slash: "checkout", Help: "Check out a thread's branch in your own worktree, and print its folder",
		Example: "cd \"$(teamroom checkout 3fa9)\"",
		Slow:    true,
	}}.WithEffect(func(Text) Effect { return OutputEffect{Title: "Your worktree", ToCopy: true} })
	HandBack = Command[TakeInput, None]{Spec{
		Name: "handback", Slash: "handback", Help: "Add the commits of your checkout to the thread's work",
		Example: "teamroom handback 3fa9",
		Slow:    true,
	}}
	Land = Command[LandInput, None]{Spec{
		Name: "land", Slash: "land", Help: "Merge a thread's branch into your checkout",
		Example: "teamroom land 3fa9\nteamroom land 3fa9 --squash --message 'Show gusts beside the wind'",
		Slow:    true,
	}}
	PullRequest = Command[PullRequestInput, Text]{Spec{
		Name: "pr", Slash: "pr", Help: "Push a thread's branch, and open or update its pull request",
		Example: "teamroom pr 3fa9\nteamroom pr 3fa9 --draft --title 'Show gusts beside the wind'",
		Slow:    true,
	}}
)

// TakeInput is a thread, and whether the new files of its worktree are part of the work.
type TakeInput struct {
	ThreadInput
	Add bool `flag:"add" help:"first commit new files that were added by hand in the worktree"`
}

// LandInput is a thread, and how its branch is to be committed.
type LandInput struct {
	ThreadInput
	Add     bool   `flag:"add" help:"first commit new files that were added by hand in the worktree"`
	Squash  bool   `flag:"squash" help:"squash the branch into one commit"`
	Message string `flag:"message" value:"TEXT" help:"use TEXT as the message of the squash or merge commit"`
}

// PullRequestInput is a thread, and what its pull request is to say.
type PullRequestInput struct {
	ThreadInput
	Add     bool   `flag:"add" help:"first commit new files that were added by hand in the worktree"`
	Draft   bool   `flag:"draft" help:"open the pull request as a draft"`
	Title   string `flag:"title" value:"TEXT" help:"use TEXT as the pull request's title"`
	Body    string `flag:"body" value:"TEXT" help:"use TEXT as the pull request's description"`
	Message string `flag:"message" value:"TEXT" help:"use the first line of TEXT as the title, and the rest as the description"`
}

// ReviewInput is who is to judge a thread's branch.
type ReviewInput struct {
	AgentInput
	ThreadInput
}

// TouchedInput is a thread, and perhaps a file of its worktree to release.
type TouchedInput struct {
	ThreadInput
	Release string `flag:"release" value:"PATH" help:"commit and share the file PATH, which was held back because it may have secrets"`
}

// ShowInput is a file of a thread's branch.
type ShowInput struct {
	ThreadInput
	Path   string `arg:"PATH"`
	Source bool   `flag:"source"`
}

// ShellInput is what to open in a thread's worktree.
type ShellInput struct {
	ThreadInput
	Agent bool   `flag:"agent" help:"open the agent's own CLI"`
	Edit  string `flag:"edit" value:"PATH" help:"open the file PATH in your editor"`
}

// Launch is a program for the client to run on its terminal: a command, its
// editor on a file, or else its shell.
type Launch struct {
	Dir     string   `json:"folder"`
	Command []string `json:"command,omitempty"`
	File    string   `json:"file,omitempty"`
}

func (l Launch) String() string { return l.Dir }

// Change is a file that a branch changes.
type Change struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// RenamedFrom is the path that a renamed file had.
	RenamedFrom string `json:"renamed_from,omitempty"`
	// Held marks a change that is not on the branch, as it may have secrets.
	Held bool `json:"held,omitempty"`
}

func (c Change) String() string {
	if c.Held {
		return columns(c.Path, "held, as it may have secrets")
	}
	name := text.When(c.RenamedFrom != "", c.RenamedFrom+" → ") + c.Path
	return columns(name, fmt.Sprintf("+%d −%d", c.Added, c.Removed))
}

// Text is some text.
type Text struct {
	Text string `json:"text"`
	// Title and Markdown are set for a file that a TUI is to draw.
	Title    string `json:"title,omitempty"`
	Markdown bool   `json:"markdown,omitempty"`
}

func (t Text) String() string { return strings.TrimSuffix(t.Text, "\n") }

// Traced is one turn of a thread.
type Traced struct {
	ID    room.ID   `json:"id"`
	Time  time.Time `json:"time"`
	Agent string    `json:"agent"`
	Asker string    `json:"asker"`
	// From is the agent that handed over, and Depth how many did in a row.
	From    string  `json:"from,omitempty"`
	Depth   int     `json:"depth"`
	Task    string  `json:"task,omitempty"`
	Outcome string  `json:"outcome"`
	Answer  room.ID `json:"answer"`
	Model   string  `json:"model"`
	// Why is the reason for the model, if that was picked.
	Why    string  `json:"why,omitempty"`
	Files  int     `json:"files"`
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost"`
	// Commands is its last ones, each with its exit code and time.
	Commands []string `json:"commands,omitempty"`
}

// Woke says who woke whom.
func (t Traced) Woke() string {
	if t.From != "" {
		return "↳ " + t.From + " woke " + t.Agent + ", with " + t.Asker + "'s yes"
	}
	return t.Asker + " woke " + t.Agent + text.When(t.Task != "", ": "+text.Clip(t.Task, 60))
}

// Took says how it ended, and what it took.
func (t Traced) Took() string {
	return t.Outcome + text.When(t.Model != "", " · "+text.Line(t.Model)) + " · " + text.Count(t.Files, "file", "files") + " · " +
		text.Count(t.Tokens, "token", "tokens") + text.When(t.Cost > 0, strings.Replace(fmt.Sprintf(" · $%.2f", t.Cost), "$0.00", "under 1¢", 1))
}

// Details is why its model was picked, and its commands.
func (t Traced) Details() []string {
	if t.Why == "" {
		return t.Commands
	}
	return append([]string{"Why that model: " + text.Clip(t.Why, 200)}, t.Commands...)
}

func (t Traced) String() string {
	indent := strings.Repeat("  ", min(t.Depth, 6))
	return indent + strings.Join(append([]string{t.Woke(), t.Took()}, t.Details()...), "\n  "+indent)
}
