package api

import (
	"encoding/json"
	"strings"

	"teamroom/room"
)

// The commands about apps and script commands.
var (
	AppNew = Command[FolderOfInput, None]{Spec{
		Name: "app new", Slash: "app new", Help: "Create a starter app in a new folder", AtMachine: true,
		Example: "teamroom app new ~/apps/hello",
	}}
	AppInstall = Command[FolderOfInput, App]{Spec{
		Name: "app install", Slash: "app install", Help: "Approve the app in a folder and start it", AtMachine: true, Table: true,
		Example: "teamroom app install ~/apps/hello",
		Slow:    true,
	}}
	AppList = Command[None, App]{Spec{
		Name: "app list", Slash: "apps", Help: "List your apps, and what each adds", Table: true, Sheet: AppsSheet,
		Example:    "teamroom app list",
		Repeatable: true,
	}}
	AppEnable = Command[NameInput, App]{Spec{
		Name: "app enable", Slash: "app enable", Help: "Turn an app on", AtMachine: true, Table: true,
		Example: "teamroom app enable hello",
		Slow:    true,
	}}
	AppDisable = Command[NameInput, None]{Spec{
		Name: "app disable", Slash: "app disable", Help: "Turn an app off",
		Example: "teamroom app disable hello",
	}}
	AppReload = Command[NameInput, App]{Spec{
		Name: "app reload", Slash: "app reload", Help: "Restart an app, after you approve any changes to it", AtMachine: true, Table: true,
		Example: "teamroom app reload hello",
		Slow:    true,
	}}
	AppRemove = Command[NameInput, None]{Spec{
		Name: "app remove", Slash: "app remove", Help: "Remove an app, but keep its folder and data",
		Example: "teamroom app remove hello",
	}}
	AppRun = Command[AppRunInput, Output]{Spec{
		Name: "app run", Help: "Run an app's command, list or action",
		Example: "teamroom app run standup-form --space weather\nteamroom app run standup-collect --message 3fa9",
		Slow:    true,
	}}
	// AppTools lists those for agents, and AppTool calls one.
	AppTools = Command[None, AgentTool]{Spec{Name: "app tools", Hidden: true, Right: OwnAgents, Repeatable: true}}
	AppTool  = Command[AgentCall, string]{Spec{Name: "app tool", Hidden: true, Right: OwnAgents, Slow: true}}

	ScriptAdd = Command[FolderOfInput, Script]{Spec{
		Name: "script add", Slash: "script add", Help: "Add a folder of Raycast scripts as commands", AtMachine: true, Table: true,
		Example: "teamroom script add ~/scripts",
	}}.WithEffect(func(script Script) Effect { return OutputEffect{Title: script.Title, KeepsHints: true} })
	ScriptList = Command[None, Script]{Spec{
		Name: "script list", Slash: "script list", Aliases: []string{"scripts"}, Table: true, Sheet: ScriptsSheet,
		Help:       "List your script commands, and why any file was skipped",
		Example:    "teamroom script list --json",
		Repeatable: true,
	}}
	ScriptRemove = Command[FolderOfInput, None]{Spec{
		Name: "script remove", Slash: "script remove", Help: "Remove a folder of script commands",
		Example: "teamroom script remove ~/scripts",
	}}
	ScriptRun = Command[ScriptRunInput, Output]{Spec{
		Name: "script run", Help: "Run a script by its title or file name", Environ: true, TakesKeys: true,
		Example: "teamroom script run greet sam",
		Slow:    true,
	}}
)

// FolderOfInput is a folder.
type FolderOfInput struct {
	Folder string `arg:"FOLDER" of:"folder"`
}

// App is one of yours.
type App struct {
	ID          string `json:"id"`
	Version     string `json:"version"`
	Description string `json:"description"`
	Folder      string `json:"folder"`
	// State is on, off, or changed until it is approved again.
	State string   `json:"state"`
	Adds  []string `json:"adds"`
}

func (a App) String() string { return columns(a.ID, a.Version, a.State, strings.Join(a.Adds, ", ")) }

// AppRunInput is what an app is to do, and where.
type AppRunInput struct {
	Where
	Message string `flag:"message" value:"ID" help:"the ID of the message to run an action on"`
	NameInput
	Text string `arg:"[TEXT...]" empty:"ok"`
}

// Output is what an app or a script says to you alone.
type Output struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

func (o Output) String() string { return o.Text }

// AgentTool is one that an app adds for agents.
type AgentTool struct {
	Name, Description string
	Schema            json.RawMessage
	Reads             bool
}

// AgentCall calls one.
type AgentCall struct {
	Name      string
	Arguments json.RawMessage
}

// Script is a script command.
type Script struct {
	Name  string `json:"name"`
	Usage string `json:"usage"`
	Title string `json:"title"`
	Mode  string `json:"mode"`
	Path  string `json:"path"`
}

func (s Script) String() string { return columns(s.Name, s.Usage, s.Title, s.Mode, s.Path) }

// ScriptRunInput is a script, and its arguments.
type ScriptRunInput struct {
	NameInput
	Arguments []string `arg:"[ARGUMENT...]" empty:"ok"`
	Line      string   `flag:"line" value:"TEXT" help:"read the arguments from TEXT, as if typed in the message box"`
}

// Extra is a command for the field, or a row for a message's menu, that an app or a script adds.
type Extra struct {
	Name, Usage, Help string
	OnMessage         bool
	// Do has Asked where what is typed after it goes, or the message's id.
	Do room.Action
}
