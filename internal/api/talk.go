package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"teamroom/internal/text"
	"teamroom/room"
)

// The commands for talking.
var (
	Say = Command[SayInput, Sent]{Spec{
		Name: "say", Help: "Send a message, and print its id",
		Example: "teamroom say --space weather 'deploy is done'\ngit log -3 | teamroom say -",
	}}
	Read = Command[ReadInput, Message]{Spec{
		Name: "read", Help: "Print a conversation, oldest first",
		Example: "teamroom read --space weather -n 20\nteamroom read --all --follow --json",
	}}
	Edit = Command[EditInput, None]{Spec{
		Name: "edit", Slash: "edit", Help: "Replace the text of a message of yours",
		Example: "teamroom edit 3fa9 'deploy is done, really'",
	}}
	Delete = Command[MessageInput, None]{Spec{
		Name: "delete", Slash: "delete", Help: "Erase a message of yours on every machine",
		Example: "teamroom delete 3fa9",
	}}
	React = Command[ReactInput, None]{Spec{
		Name: "react", Slash: "react", Help: "React to a message with an emoji or its name",
		Example: "teamroom react 3fa9 :tada:",
	}}
	Pin = Command[MarkInput, None]{Spec{
		Name: "pin", Slash: "pin", Help: "Pin a message in its conversation",
		Example: "teamroom pin 3fa9",
	}}
	Pins = Command[Where, Message]{Spec{
		Name: "pins", Slash: "pins", Help: "Print a conversation's pinned messages",
		Example: "teamroom pins --space weather",
	}}
	Save = Command[MarkInput, None]{Spec{
		Name: "save", Slash: "save", Help: "Save a message for later, on all your machines",
		Example: "teamroom save 3fa9",
	}}
	Saved = Command[None, Message]{Spec{
		Name: "saved", Slash: "saved", Help: "Print the messages that you have saved",
		Example: "teamroom saved",
	}}
	MarkUnread = Command[MessageInput, None]{Spec{
		Name: "mark-unread", Slash: "mark-unread", Help: "Mark a conversation unread, from a message on",
		Example: "teamroom mark-unread 3fa9",
	}}
	MarkRead = Command[Where, None]{Spec{
		Name: "mark-read", Slash: "mark-read", Help: "Mark a conversation read",
		Example: "teamroom mark-read --space weather",
	}}
)

// Where names a conversation. With nothing set it is the open one, else the
// space of the caller's folder, else general.
type Where struct {
	Space  string `flag:"space" value:"NAME" of:"space" help:"the space with this NAME"`
	To     string `flag:"to" value:"PERSON,..." of:"person" help:"your direct conversation with PERSON,..."`
	Thread string `flag:"thread" value:"ID" help:"the thread of the message with this ID"`
}

// SayInput is a message to send.
type SayInput struct {
	Where
	Text string `arg:"TEXT..."`
}

// ReadInput picks messages.
type ReadInput struct {
	Where
	Last   *int `flag:"last" short:"n" value:"N" help:"the newest N messages (default 50)"`
	All    bool `flag:"all" help:"every message, thread replies included"`
	Follow bool `flag:"follow" short:"f" help:"go on printing new messages"`
}

// MessageInput names a message by its id or a prefix of it.
type MessageInput struct {
	ID string `arg:"ID"`
}

// EditInput is a message's new text.
type EditInput struct {
	MessageInput
	Text string `arg:"TEXT..."`
}

// ReactInput is a reaction to add or take back.
type ReactInput struct {
	MessageInput
	Emoji  string `arg:"EMOJI"`
	Remove bool   `flag:"remove" help:"take your reaction back"`
}

// MarkInput is a message to pin or save.
type MarkInput struct {
	MessageInput
	Remove bool `flag:"remove" help:"undo it"`
}

// Sent says that a message is on disk.
type Sent struct {
	ID     room.ID `json:"id"`
	Space  string  `json:"space"`
	Thread room.ID `json:"thread"`
	// Asked names the agents that it wakes.
	Asked []string `json:"asked,omitempty"`
}

func (s Sent) String() string { return s.ID.String() }

// MessageKind tells people's and agents' words from the daemon's.
type MessageKind string

// The kinds of message.
const (
	Spoken MessageKind = "message"
	Notice MessageKind = "notice"
)

// File is a message's attachment.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Message is a message as it now stands. Its text is exactly what was sent, and
// must be cleaned on its way to a screen.
type Message struct {
	ID        room.ID             `json:"id"`
	Kind      MessageKind         `json:"kind"`
	Space     string              `json:"space"`
	Thread    room.ID             `json:"thread"`
	Author    string              `json:"author"`
	Text      string              `json:"text"`
	Time      time.Time           `json:"time"`
	Edited    bool                `json:"edited"`
	Reactions map[string][]string `json:"reactions"`
	Files     []File              `json:"files"`
	Replies   int                 `json:"replies"`
	Pinned    bool                `json:"pinned"`
	Saved     bool                `json:"saved"`
	Unread    bool                `json:"unread"`
	// Delivered says that another machine than its writer's has it.
	Delivered bool `json:"delivered"`
	// Waiting is set where that is not so, though there is one that may.
	Waiting bool `json:"waiting,omitempty"`
	// Held is why others do not see this message of yours.
	Held    string `json:"held,omitempty"`
	Deleted bool   `json:"deleted,omitempty"` // only its thread is left
	// Clock, then ID, is the room's order. Arrival is this machine's.
	Clock   room.Clock `json:"clock"`
	Arrival uint64     `json:"arrival"`
}

// ByAgent reports whether an agent wrote the message.
func (m Message) ByAgent() bool { return strings.Contains(m.Author, room.AgentMark) }

// Emojis lists the reactions in a steady order.
func (m Message) Emojis() []string { return slices.Sorted(maps.Keys(m.Reactions)) }

// String indents all lines but the first, so no text can pass for a message.
func (m Message) String() string {
	var notes []string
	for _, note := range []string{
		when(m.Edited, "edited"), when(m.Pinned, "pinned"), when(m.Held != "", "held back: "+m.Held),
		when(m.Waiting, "only on this machine so far"), when(m.Replies > 0, text.Count(m.Replies, "reply", "replies")),
	} {
		if note != "" {
			notes = append(notes, "("+note+")")
		}
	}
	for _, emoji := range m.Emojis() {
		notes = append(notes, fmt.Sprint(text.Line(emoji), " ", len(m.Reactions[emoji])))
	}
	body := strings.Join(append([]string{strings.TrimRight(m.Text, "\r\n")}, notes...), "  ")
	return fmt.Sprintf("%s  %s  %s%s: %s", m.ID.Short(), stamp(m.Time),
		when(!m.Thread.IsZero(), "↳ "), m.Author, strings.ReplaceAll(body, "\n", "\n    "))
}
