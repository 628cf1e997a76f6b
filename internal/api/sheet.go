package api

import (
	"teamroom/keymap"
	"teamroom/room"
)

// Sheet is a list of things to see and do. The daemon makes it, and a TUI draws
// all sheets alike, so a feature adds a row without the TUI's knowing it.
type Sheet struct {
	Title, Note string
	// Body, if set, is Markdown that grows at its end, and the rows are its choices.
	Body string
	Rows []SheetRow
}

// SheetRow is a heading, a fact or a choice.
type SheetRow struct {
	Label, Value string
	// Text is a second line, of which Marks is the bytes that matched.
	Text           string
	Marks          [][2]int
	Heading, Fresh bool
	Do             room.Action
	// Stay keeps the sheet open after its command, to show what that changed.
	Stay bool
}

// SheetName names a sheet.
type SheetName string

// The sheets. Some are of something: a space's id, a handle, an agent's name, a
// message's id or a folder.
const (
	TeamSheet        SheetName = "team"
	YouSheet         SheetName = "you"
	SpaceSheet       SheetName = "space"
	SeatsSheet       SheetName = "seats"
	PersonSheet      SheetName = "person"
	AgentSheet       SheetName = "agent"
	MembersSheet     SheetName = "members"
	SwitchesSheet    SheetName = "switches"
	AuditSheet       SheetName = "audit"
	SettingsSheet    SheetName = "settings"
	SpacesSheet      SheetName = "spaces"
	PeopleSheet      SheetName = "people"
	DirectsSheet     SheetName = "dms"
	UnreadsSheet     SheetName = "unreads"
	ThreadsSheet     SheetName = "threads"
	ActivitySheet    SheetName = "activity"
	LaterSheet       SheetName = "later"
	TimerSheet       SheetName = "timer"
	SearchSheet      SheetName = "search"
	FoundSheet       SheetName = "found"
	OpenSheet        SheetName = "open"
	FileSheet        SheetName = "file"
	ForwardSheet     SheetName = "forward"
	FolderSheet      SheetName = "folder"
	GoalSheet        SheetName = "goal"
	CallSheet        SheetName = "call"
	DevicesSheet     SheetName = "devices"
	NotesSheet       SheetName = "notes"
	SessionsSheet    SheetName = "sessions"
	SessionSheet     SheetName = "session"
	TraceSheet       SheetName = "trace"
	TouchedSheet     SheetName = "touched"
	TouchedFileSheet SheetName = "touched file"
	SelfSheet        SheetName = "self"
	SnippetsSheet    SheetName = "snippets"
	AppsSheet        SheetName = "apps"
	AppListSheet     SheetName = "app list"
	ScriptsSheet     SheetName = "scripts"
	GIFSheet         SheetName = "gif"
)

// SheetInput asks for a sheet. Only search has a query; the others are filtered.
type SheetInput struct {
	Name      SheetName
	Of, Query string
}

// Besides a command, an action may be one of these, which the TUI itself does.
const (
	GoCommand     = "tui go"     // space, thread, message
	ShowCommand   = "tui sheet"  // name, of
	KeyCommand    = "tui key"    // action
	TypeCommand   = "tui type"   // text for the field
	LinkCommand   = "tui link"   // a web address or one of teamroom's links, to open
	ViewCommand   = "tui view"   // message, and which of its pictures
	CardCommand   = "tui card"   // id
	AttachCommand = "tui attach" // path
)

// Asked stands among an action's arguments for what it asks, if that is not the last.
const Asked = "{}"

// Do is the action of a command with its arguments.
func Do(command string, args ...string) room.Action { return room.Action{Command: command, Args: args} }

// Go is the action that opens a conversation, at a message if one is given.
func Go(place Place, message room.ID) room.Action {
	return Do(GoCommand, place.Space.String(), place.Thread.String(), message.String())
}

// Show is the action that opens a sheet.
func Show(name SheetName, of string) room.Action { return Do(ShowCommand, string(name), of) }

// Press is the action of a key.
func Press(action keymap.Action) room.Action { return Do(KeyCommand, string(action)) }
