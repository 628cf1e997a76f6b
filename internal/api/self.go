package api

import (
	"strings"
	"time"

	"teamroom/internal/base/text"
)

// The commands about your own files.
var (
	Self = Command[None, OwnFile]{Spec{
		Name: "self", Slash: "self", Help: "List your personal files: notes for your agents, snippets and routines",
		Example: "teamroom self", Table: true, Sheet: SelfSheet,
		Repeatable: true,
	}}
	SelfShow = Command[OwnFileInput, Text]{Spec{
		Name: "self show", Slash: "self show",
		Help: "Print one of your personal files", ToolHelp: "Print one of the owner's own files",
		Tool: "notes", Reads: true, Right: OwnAgents,
		Example:    "teamroom self show MEMORY.md",
		Repeatable: true,
	}}
	SelfSet = Command[OwnTextInput, None]{Spec{
		Name: "self set", TakesKeys: true, Slash: "self set",
		Help: "Replace or append to one of your personal files", ToolHelp: "Replace one of the owner's own files, or add to its end",
		Tool: "note", Right: OwnAgents,
		Example: "teamroom self set USER.md --append 'I write Go, and think in UTC.'",
		Slow:    true,
	}}
	SelfEdit = Command[OwnFileInput, Launch]{Spec{
		Name: "self edit", AtMachine: true, Slash: "self edit", Help: "Open one of your personal files in your editor",
		Example: "teamroom self edit RULES.md",
	}}
	Snippets = Command[None, Snippet]{Spec{
		Name: "snippets", Slash: "snippets", Help: "List your snippets and quick links; type ;NAME and Tab to insert one",
		Example: "teamroom snippets", Table: true, Sheet: SnippetsSheet,
		Repeatable: true,
	}}
	SetSnippet = Command[SnippetInput, None]{Spec{
		Name: "snippet", TakesKeys: true, Slash: "snippet", Help: "Save a text snippet for the message box",
		Example: "teamroom snippet thanks 'Thanks! I will look today.'",
	}}
	SetLink = Command[SnippetInput, None]{Spec{
		Name: "quicklink", TakesKeys: true, Slash: "quicklink", Help: "Save a quick link for the message box",
		Example: "teamroom quicklink board https://example.com/board",
	}}
	Routines = Command[None, Routine]{Spec{
		Name: "routines", Slash: "routines", Help: "List your routines, and when each runs next",
		Example: "teamroom routines", Table: true,
		Repeatable: true,
	}}
	RunRoutine = Command[RoutineInput, Text]{Spec{
		Name: "routine", Slash: "routine", Help: "Run a routine's commands, stopping at the first failure",
		Example: "teamroom routine morning",
		Slow:    true,
	}}
)

// OwnFileInput names one.
type OwnFileInput struct {
	File string `arg:"FILE" of:"SOUL.md|RULES.md|USER.md|MEMORY.md|SNIPPETS.md|LINKS.md|ROUTINES.md" help:"USER.md, MEMORY.md, SNIPPETS.md, LINKS.md or ROUTINES.md"`
}

// OwnTextInput is its new text.
type OwnTextInput struct {
	OwnFileInput
	Text   string `arg:"[TEXT...]" help:"Markdown"`
	Append bool   `flag:"append" help:"add the text at its end"`
	Clear  bool   `flag:"clear" help:"empty the file, in place of giving a text"`
}

func (in OwnTextInput) check() error {
	if in.Clear == (in.Text != "") {
		return UsageError("give either TEXT or --clear")
	}
	if in.Clear && in.Append {
		return UsageError("give either --append or --clear")
	}
	return nil
}

// OwnFile is one of your own.
type OwnFile struct {
	Name  string `json:"name"`
	About string `json:"about"`
	Path  string `json:"path"`
}

func (f OwnFile) String() string { return columns(f.Name, f.About) }

// SnippetInput is a snippet or a link to keep or to remove.
type SnippetInput struct {
	NameInput
	Text   string `arg:"[TEXT...]"`
	Remove bool   `flag:"remove" help:"remove the snippet or link"`
}

func (in SnippetInput) check() error {
	if in.Remove == (in.Text != "") {
		return UsageError("give either TEXT or --remove")
	}
	return nil
}

// Snippet is a text or a link for the field.
type Snippet struct {
	Name string `json:"name"`
	Text string `json:"text"`
	Link bool   `json:"link"`
}

func (s Snippet) String() string { return columns(s.Name, text.Clip(s.Text, 70)) }

// RoutineInput names a routine.
type RoutineInput struct {
	Name string `arg:"NAME" of:"routine"`
}

// Routine is a list of commands.
type Routine struct {
	Name     string    `json:"name"`
	Schedule string    `json:"schedule"`
	Next     time.Time `json:"next,omitzero"`
	Commands []string  `json:"commands"`
}

func (r Routine) String() string {
	return columns(r.Name, text.When(!r.Next.IsZero(), "next "+stamp(r.Next)), text.Clip(strings.Join(r.Commands, "; "), 70))
}
