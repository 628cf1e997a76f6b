package api

import (
	"cmp"
	"fmt"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about spaces.
var (
	SpaceCreate = Command[NewSpace, Space]{Spec{
		Name: "space create", Slash: "space create", Help: "Create a space, optionally for a project's folder",
		Example: "teamroom space create weather ~/code/weather\nteamroom space create plans --with sam,theo", Table: true,
	}}.WithEffect(openSpace)
	SpaceAdd = Command[NewSpace, Space]{Spec{
		Name: "space add", Slash: "space add", Help: "Link a project's folder to a space, creating the space if needed",
		Example: "teamroom space add weather .", Table: true,
	}}.WithEffect(openSpace)
	SpaceList = Command[None, Space]{Spec{
		Name: "space list", Slash: "space list", Help: "List the spaces",
		Example: "teamroom space list --json", Table: true,
		Repeatable: true,
	}}
	SpaceBrowse = Command[None, Listing]{Spec{
		Name: "space browse", Sheet: SpacesSheet, Slash: "browse", Help: "List the spaces with their purposes and people",
		Example: "teamroom space browse", Table: true,
		Repeatable: true,
	}}
	SpaceJoin = Command[SpaceName, Space]{Spec{
		Name: "space join", Slash: "join", Help: "Join or rejoin a space",
		Example: "teamroom space join weather", Table: true,
	}}.WithEffect(openSpace)
	SpaceLeave = Command[SomeSpace, None]{Spec{
		Name: "space leave", Slash: "leave", Help: "Leave a space",
		Example: "teamroom space leave weather",
	}}
	SpaceInvite = Command[SeatInput, None]{Spec{
		Name: "space invite", Slash: "invite", Help: "Add people to a space",
		Example: "teamroom space invite --space plans sam, theo",
	}}
	SpaceRemove = Command[SeatInput, None]{Spec{
		Name: "space remove", Slash: "remove", Help: "Remove people from a space",
		Example: "teamroom space remove --space plans theo",
	}}
	SpaceRename = Command[RenameInput, None]{Spec{
		Name: "space rename", Slash: "rename", Help: "Rename a space",
		Example: "teamroom space rename --space weather forecast",
	}}
	SpaceClose = Command[SomeSpace, None]{Spec{
		Name: "space close", Slash: "space close", Help: "Close a space permanently, for everyone (admins)",
		Example: "teamroom space close old-plans",
	}}
	Purpose = Command[TextSetting, Setting]{Spec{
		Name: "purpose", Slash: "purpose", Help: "Show or set a space's purpose",
		Example: "teamroom purpose --space weather 'Forecast cards'",
	}}
	Topic = Command[TextSetting, Setting]{Spec{
		Name: "topic", Slash: "topic", Help: "Show or set a space's topic",
		Example: "teamroom topic --space weather 'Release on Friday'",
	}}
	Goal = Command[GoalInput, Setting]{Spec{
		Name: "goal", Slash: "goal", Help: "Show or set a space's goal, which its agents are told",
		Example: "teamroom goal --space weather --done-when 'The card test passes' 'Cards show gusts'",
	}}
	Slow = Command[SlowInput, Setting]{Spec{
		Name: "slow", Slash: "slow", Help: "Show or set slow mode: the wait between one person's messages",
		Example: "teamroom slow --space general 30s\nteamroom slow --space general off",
	}}
	Posting = Command[PostingInput, Setting]{Spec{
		Name: "posting", Slash: "posting", Help: "Show or set who may post; everyone can reply in threads",
		Example: "teamroom posting --space news admins",
	}}
	Archive = Command[SomeSpace, None]{Spec{
		Name: "archive", Slash: "archive", Help: "Archive a space, making it read-only",
		Example: "teamroom archive weather",
	}}
	Unarchive = Command[SomeSpace, None]{Spec{
		Name: "unarchive", Slash: "unarchive", Help: "Reopen an archived space",
		Example: "teamroom unarchive weather",
	}}
	Direct = Command[DirectInput, Space]{Spec{
		Name: "dm", Slash: "dm", Aliases: []string{"msg"},
		Help:    "Open a direct conversation, and optionally send a message",
		Example: "teamroom dm sam,theo 'lunch?'", Table: true,
	}}.WithEffect(openSpace)
	CloseDirect = Command[PersonInput, None]{Spec{
		Name: "dms close", Slash: "dms close", Help: "Hide a direct conversation until it has a new message",
		Example: "teamroom dms close sam",
	}}
	Meet = Command[MeetInput, Space]{Spec{
		Name: "meeting", Slash: "meeting", Help: "Start a private conversation for some people and their agents",
		Example: "teamroom meeting release-review sam, theo.claude --call", Table: true,
	}}.WithEffect(openSpace)
	Directs = Command[None, Space]{Spec{
		Name: "dms", Sheet: DirectsSheet, Slash: "dms", Help: "List your direct conversations, newest first",
		Example: "teamroom dms", Table: true,
		Repeatable: true,
	}}
)

// NewSpace names a space, and the git checkout where your agents work for it.
type NewSpace struct {
	Name    string `arg:"NAME" of:"space"`
	Folder  string `arg:"[FOLDER]" of:"folder"`
	With    string `flag:"with" value:"PERSON,..." of:"person" help:"make the space private, for you and PERSON,..."`
	Private bool   `flag:"private" help:"make the space private, with only you in it for now"`
}

// SpaceName names a space.
type SpaceName struct {
	Name string `arg:"NAME" of:"space"`
}

// InSpace names a space. With none it is the open one, else that of the
// caller's folder, else general.
type InSpace struct {
	Space string `flag:"space" value:"NAME" of:"space" help:"the NAME of the space"`
}

// SomeSpace is InSpace for a command that has no other argument.
type SomeSpace struct {
	InSpace
	Name string `arg:"[NAME]" of:"space"`
}

// SeatInput is people to add or take out.
type SeatInput struct {
	InSpace
	People string `arg:"PERSON..." of:"person"`
}

// RenameInput is a space's new name.
type RenameInput struct {
	InSpace
	Name string `arg:"NEW-NAME"`
}

// TextSetting is a topic, purpose or goal. With no text it is only shown.
type TextSetting struct {
	InSpace
	Text  string `arg:"[TEXT...]"`
	Clear bool   `flag:"clear" help:"remove the text"`
}

// SlowInput is a length of time, or "off".
type SlowInput struct {
	InSpace
	Gap string `arg:"[DURATION...]" of:"10s|30s|1m|5m|off"`
}

// PostingInput says who may post.
type PostingInput struct {
	InSpace
	Who string `arg:"[admins|everyone]" of:"admins|everyone"`
}

// DirectInput is the other people of a direct conversation.
type DirectInput struct {
	People string `arg:"PERSON,..." of:"person"`
	Text   string `arg:"[TEXT...]"`
}

// MeetInput is a meeting's name and people and agents. An agent brings its owner.
type MeetInput struct {
	Name   string `arg:"NAME"`
	People string `arg:"[PERSON...]" of:"person"`
	Call   bool   `flag:"call" help:"also start a call"`
}

// Setting is one of a space's.
type Setting struct {
	Value string `json:"value"`
}

func (s Setting) String() string { return s.Value }

// Space is a space or a direct conversation, as this machine has it.
type Space struct {
	ID room.SpaceID `json:"id"`
	// Name is "@sam,theo" for a direct conversation.
	Name     string `json:"name"`
	Private  bool   `json:"private"`
	Folder   string `json:"folder"`
	Unread   int    `json:"unread"`
	Joined   bool   `json:"joined"`
	Archived bool   `json:"archived"`
	Purpose  string `json:"purpose"`
	Topic    string `json:"topic"`
	Goal     string `json:"goal"`
	DoneWhen string `json:"done_when"`
	Met      bool   `json:"met"`
	// Crew counts the agents that @agents would wake there, and Specialists those of @everyone. Answering says who takes
	// a message that names nobody, if anyone does. Only a TUI is told these.
	Specialists int      `json:"specialists,omitempty"`
	Answering   string   `json:"answering,omitempty"`
	Crew        int      `json:"crew,omitempty"`
	Meeting     bool     `json:"meeting"`
	Muted       bool     `json:"muted"`
	Slow        string   `json:"slow"`
	Posting     string   `json:"posting"`
	People      []string `json:"people"`
	// Barred is why you cannot begin a message there, if you cannot.
	Barred  string `json:"barred,omitempty"`
	Starred bool   `json:"starred,omitempty"`
	ListState
}

// Direct reports whether this is a direct conversation.
func (s Space) Direct() bool { return strings.HasPrefix(s.Name, "@") }

// Label is the name with its mark.
func (s Space) Label() string { return Label(s.Name) }

// Label is the name of a space or a direct conversation with its mark.
func Label(name string) string { return text.When(!strings.HasPrefix(name, "@"), "#") + name }

func (s Space) marks() string {
	return listed(text.When(s.Private && !s.Direct(), "private"), text.When(s.Archived, "archived"), text.When(!s.Joined, "left"))
}

func (s Space) String() string {
	return columns(s.Label(), cmp.Or(s.Folder, text.When(!s.Direct(), "chat only here")), listed(s.marks(), text.When(s.Unread > 0, fmt.Sprint(s.Unread, " unread"))))
}

// Listing is a Space as it is browsed.
type Listing struct {
	Space
}

func (l Listing) String() string {
	return columns(l.Label(), text.Count(len(l.People), "person", "people"), l.marks(), cmp.Or(l.Purpose, l.Topic))
}
