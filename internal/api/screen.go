package api

import (
	"fmt"
	"time"

	"teamroom/keymap"
	"teamroom/room"
)

// The commands that serve the TUI, completion and the daemon's own life.
var (
	// WatchOverview sends an Overview now and whenever it changes.
	WatchOverview = Command[OverviewInput, Overview]{Spec{Name: "watch overview", Hidden: true, Repeatable: true, Slow: true}}
	// WatchConversation sends a window of messages, and then what changes in it.
	WatchConversation = Command[Window, Update]{Spec{Name: "watch conversation", Hidden: true, Repeatable: true, Slow: true}}
	// WatchSheet sends a Sheet now and whenever it changes.
	WatchSheet = Command[SheetInput, Sheet]{Spec{Name: "watch sheet", Hidden: true, Repeatable: true, Slow: true}}
	// WatchAlerts sends the notifications that are for a terminal.
	WatchAlerts = Command[None, Alert]{Spec{Name: "watch alerts", Hidden: true, Repeatable: true, Slow: true}}
	// Attend says that the owner is there, and where they are typing if they are.
	Attend = Command[Place, None]{Spec{Name: "attend", Hidden: true, Attends: true, Repeatable: true}}
	// Seen marks messages of a conversation read.
	Seen      = Command[SeenInput, None]{Spec{Name: "seen", Hidden: true, Repeatable: true}}
	Drafts    = Command[None, Draft]{Spec{Name: "drafts", Hidden: true, Repeatable: true}}
	KeepDraft = Command[Draft, None]{Spec{Name: "keep draft", Hidden: true, Repeatable: true}}
	// KeepSearch adds a query to those that an empty search offers.
	KeepSearch = Command[KeepSearchInput, None]{Spec{Name: "keep search", Hidden: true, Repeatable: true, TakesKeys: true}}
	// MarkEach marks some messages read, or unread, and no others.
	MarkEach = Command[MarkEachInput, None]{Spec{Name: "mark each", Hidden: true, Repeatable: true}}
	// ClearActivity marks items of Activity done, or takes that back.
	ClearActivity = Command[ClearActivityInput, None]{Spec{Name: "clear activity", Hidden: true, Repeatable: true}}
	// SeeActivity says that the reactions and reminders so far were seen.
	SeeActivity = Command[None, None]{Spec{Name: "see activity", Hidden: true, Repeatable: true}}
	// Dismiss puts a card of advice away for good.
	Dismiss  = Command[DismissInput, None]{Spec{Name: "dismiss", Hidden: true}}
	Complete = Command[CompleteInput, string]{Spec{Name: "complete", Hidden: true, Repeatable: true}}
	Ping     = Command[None, Daemon]{Spec{Name: "ping", Hidden: true, Always: true, Right: Anyone, Repeatable: true}}
	Shutdown = Command[None, None]{Spec{Name: "shutdown", Hidden: true, Always: true, Repeatable: true}}
)

// Overview is all on the screen but the messages.
type Overview struct {
	Team    Team
	Teams   []Team
	Spaces  []Space
	Directs []Space
	Threads []Thread
	People  []Member
	// JoiningOrder is their handles, from the first to have joined.
	JoiningOrder []string
	Agents       []Agent
	// Sessions is those that are shared with you.
	Sessions []Session
	Cards    []room.Card
	Typing   []Typist
	// ForYou counts what was aimed at you and not seen, and Later what you put off.
	ForYou, Later int
	// Work counts the pieces of work that need you.
	Work int
	// Home is the space of the caller's folder, else general.
	Home room.SpaceID
	// Call is the one that this machine is in, of whichever team, and Calling the spaces that have one.
	Call    *Call
	Calling []room.SpaceID
	// Farewell says why the last one ended by itself.
	Farewell string
	// Problem is what keeps this machine from the others, if anything does.
	Problem string
	// History is the per cent that has arrived of a long one.
	History  *int
	Groups   []string
	Snippets []Snippet
	Extras   []Extra
	// Newest is the conversation of the specialist that was made for you last.
	Newest room.SpaceID
	Look   Look
	// Arrangement is how the sidebar was last arranged on this machine.
	Arrangement Arrangement
	// FirstRun says that the owner is new, and has not seen the welcome. Dismissing WelcomeCard ends it.
	FirstRun bool
	// Streamed, if set, is all that the row has. It amends the overview before it.
	Streamed []Streamed `json:",omitempty"`
}

// WelcomeCard stands for the welcome in a DismissInput.
const WelcomeCard = "welcome"

// Look is the settings that a TUI goes by.
type Look struct {
	Theme, Glyphs string
	Mouse         bool
	Keys          []keymap.Rule
	// Problems says what is wrong with the files that they come from.
	Problems []string
}

// Typist is someone who is typing.
type Typist struct {
	Place
	Name string
}

// Thread is one that you are in.
type Thread struct {
	Place
	Title  string
	Unread int
	// Broadcasts is how many of those are among its space's unread messages too.
	Broadcasts int `json:",omitempty"`
	ListState
}

// Window is the messages of a conversation around one. With none it is those
// around the first that is unread, if Unread is set and any is, else the newest.
type Window struct {
	Place
	Around room.ID
	Unread bool
}

// Update brings a window up to date.
type Update struct {
	// Reset says that Messages replaces all that was sent before.
	Reset    bool
	Messages []Message // new or changed; a thread's root is among them
	Gone     []room.ID
	// Older and Newer say, with Reset, that there is more on that side.
	Older, Newer bool
	// Newest is the newest arrival.
	Newest  uint64
	Backlog Backlog
	// Work is how a thread's work stands, if it has any.
	Work *WorkStatus `json:",omitempty"`
	// Changes, unless nil, replaces all those that were sent before.
	Changes []SpaceChange
}

// AltersMessages reports whether the update changes the window's messages, or the lines between them.
func (u Update) AltersMessages() bool {
	return u.Reset || len(u.Messages) > 0 || len(u.Gone) > 0 || u.Changes != nil
}

// MaxCounted is where the counting of messages stops.
const MaxCounted = 999

// Counted writes a count of messages, which may have stopped at MaxCounted.
func Counted(count int) string {
	if count >= MaxCounted {
		return fmt.Sprint(MaxCounted, "+")
	}
	return fmt.Sprint(count)
}

// Backlog is what is still to be read in a window and beyond it.
type Backlog struct {
	// Unread is the arrivals of the window's unread messages.
	Unread []uint64
	// UnreadOlder and UnreadNewer count those on each side of it.
	UnreadOlder, UnreadNewer int
	// Newer counts all messages after it, up to MaxCounted.
	Newer int
}

// SpaceChange is a quiet line between a space's messages: that someone joined or left, or set the topic.
type SpaceChange struct {
	Clock room.Clock
	Time  time.Time
	Text  string
}

// Alert is a notification.
type Alert struct {
	Title, Body string
}

// SeenInput says what was read of a conversation: the messages with some arrivals, or with none all up to one.
type SeenInput struct {
	Place
	Each []uint64
	UpTo uint64
}

// Draft is what was typed in a conversation and not sent.
type Draft struct {
	Place
	Text  string
	Files []SavedFile
	// Open marks the conversation that was open last.
	Open bool
	// Broadcast says that a reply is for its space too. It is not kept.
	Broadcast bool `json:"-"`
}

// KeepSearchInput is a query as it was typed.
type KeepSearchInput struct {
	Query string
}

// MarkEachInput names messages of any conversations, as PackArrivals does.
type MarkEachInput struct {
	Unread   bool   `flag:"unread" help:"mark them unread"`
	Messages string `arg:"ARRIVALS"`
}

// ClearActivityInput names items, as PackArrivals does.
type ClearActivityInput struct {
	Undo  bool   `flag:"undo" help:"list the items again"`
	Items string `arg:"ARRIVALS"`
}

// DismissInput names a card.
type DismissInput struct {
	Card string `arg:"CARD"`
}

// CompleteInput asks for the names of a subject.
type CompleteInput struct {
	Of Subject
	// Typed is the start of a path.
	Typed string
}

// Daemon is the running daemon.
type Daemon struct {
	PID        int    `json:"pid"`
	Version    string `json:"version"`
	Goroutines int    `json:"goroutines"`
}
