package api

import "teamroom/room"

// The commands that serve the TUI, completion and the daemon's own life.
var (
	// WatchOverview sends an Overview now and whenever it changes.
	WatchOverview = Command[None, Overview]{Spec{Name: "watch overview", Hidden: true}}
	// WatchConversation sends the newest messages, and then what changes.
	WatchConversation = Command[Place, Update]{Spec{Name: "watch conversation", Hidden: true}}
	// Older gives the page of messages before one.
	Older = Command[OlderInput, Update]{Spec{Name: "older", Hidden: true}}
	// Seen marks a conversation read, up to an arrival.
	Seen      = Command[SeenInput, None]{Spec{Name: "seen", Hidden: true}}
	Drafts    = Command[None, Draft]{Spec{Name: "drafts", Hidden: true}}
	KeepDraft = Command[Draft, None]{Spec{Name: "keep draft", Hidden: true}}
	// Dismiss puts a card of advice away for good.
	Dismiss  = Command[DismissInput, None]{Spec{Name: "dismiss", Hidden: true}}
	Complete = Command[CompleteInput, string]{Spec{Name: "complete", Hidden: true}}
	Ping     = Command[None, Daemon]{Spec{Name: "ping", Hidden: true, Always: true, Right: Anyone}}
	Shutdown = Command[None, None]{Spec{Name: "shutdown", Hidden: true, Always: true}}
)

// Overview is all on the screen but the messages.
type Overview struct {
	Team    Team
	Teams   []Team
	Spaces  []Space
	Directs []Space
	Threads []Thread
	People  []Member
	Agents  []Agent
	Cards   []room.Card
	// Home is the space of the caller's folder, else general.
	Home room.SpaceID
	// Problem is what keeps this machine from the others, if anything does.
	Problem string
}

// Thread is one that you are in.
type Thread struct {
	Place
	Title  string
	Unread int
}

// Update brings a conversation up to date.
type Update struct {
	// Reset says that Messages replaces all that was sent before.
	Reset    bool
	Messages []Message // new or changed; a thread's root is among them
	Gone     []room.ID
	// More says, with Reset or in a page, that there are older messages.
	More bool
	// Newest is the newest arrival.
	Newest uint64
}

// OlderInput asks for the messages before one.
type OlderInput struct {
	Place
	Before room.ID
}

// SeenInput says how far a conversation was read.
type SeenInput struct {
	Place
	UpTo uint64
}

// Draft is what was typed in a conversation and not sent.
type Draft struct {
	Place
	Text string
}

// DismissInput names a card.
type DismissInput struct {
	Card string `arg:"CARD"`
}

// CompleteInput asks for the names of a subject.
type CompleteInput struct {
	Of Subject
}

// Daemon is the running daemon.
type Daemon struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
}
