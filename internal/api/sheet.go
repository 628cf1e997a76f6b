package api

import "teamroom/room"

// Sheet is a list of things to see and do. The daemon makes it, and a TUI draws
// all sheets alike, so a feature adds a row without the TUI's knowing it.
type Sheet struct {
	Title, Note string
	// Body, if set, is Markdown that grows at its end, and the rows are its choices.
	Body string
	Rows []SheetRow
	// HasMore says that a pane may have more rows than it was asked for, and UnreadBeyond counts those of them that are unread.
	HasMore      bool `json:",omitempty"`
	UnreadBeyond int  `json:",omitempty"`
	// Filters is what a pane can be of. The first is its default.
	Filters []string `json:",omitempty"`
	// OnClose is what a pane runs when it is closed.
	OnClose room.Action `json:",omitzero"`
}

// SheetRow is a heading, a fact or a choice.
type SheetRow struct {
	Label, Value string
	// Help is shown under the list while the cursor is on the row.
	Help string `json:",omitempty"`
	// Text is a second line, of which Marks is the bytes that matched.
	Text  string
	Marks [][2]int
	// More is lines after that, which a pane shows if it has room.
	More           []string `json:",omitempty"`
	Heading, Fresh bool
	Do             room.Action
	// Stay keeps the sheet open after its command, to show what that changed.
	Stay bool
	// Key tells a row from the others while its sheet changes. Without one, Do does.
	Key string `json:",omitempty"`
	// Done is what a pane runs to mark the row done, and Undo what takes back all of that but its reading.
	Done, Undo room.Action `json:",omitzero"`
	// Reads is the messages that Done marks read, from PackArrivals.
	Reads string `json:",omitempty"`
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
	TitlesSheet      SheetName = "titles"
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

// OneToOneMenu is the rows above a person's or an agent's sheet, when that stands for a conversation with them.
const OneToOneMenu SheetName = "one to one"

// SheetInput asks for a sheet. Only search and titles have a query; the others are filtered.
type SheetInput struct {
	Name      SheetName
	Of, Query string
	// MorePages asks a pane for that many pages of rows after the first.
	MorePages int `json:",omitempty"`
}
