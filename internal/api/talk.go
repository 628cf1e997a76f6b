package api

import (
	"teamroom/room"
)

// The commands for talking.
var (
	Say = Command[SayInput, Sent]{Spec{
		Name: "say", Help: "Send a message",
		Example: "teamroom say --space weather 'deploy is done'\ngit log -3 | teamroom say -\nteamroom say --to sam --file report.pdf", Attends: true,
		Repeatable: true,
	}}
	Read = Command[ReadInput, Message]{Spec{
		Name: "read", Help: "Print a conversation, oldest first",
		Example:    "teamroom read --space weather -n 20\nteamroom read --everywhere --since 2h\nteamroom read --all --follow -n 0 --json",
		Repeatable: true, Slow: true,
	}}
	// FindDate leads to the open conversation's first message on or after a date.
	FindDate = Command[DateInput, GoEffect]{Spec{
		Name: "find date", Hidden: true, Repeatable: true,
	}}.WithEffect(func(target GoEffect) Effect { return target })
	Edit = Command[EditInput, None]{Spec{
		Name: "edit", Slash: "edit", Help: "Edit one of your messages",
		Example:    "teamroom edit 3fa9 'deploy is done, really'",
		Repeatable: true,
		InField:    InField{OwnMessage: true},
	}}
	Delete = Command[MessageInput, None]{Spec{
		Name: "delete", Slash: "delete", Help: "Delete one of your messages for everyone",
		Example:    "teamroom delete 3fa9",
		Repeatable: true,
		InField:    InField{AsKey: true},
	}}
	React = Command[ReactInput, None]{Spec{
		Name: "react", Slash: "react", Help: "React to a message with an emoji",
		Example:    "teamroom react 3fa9 :tada:",
		Repeatable: true,
	}}
	Forward = Command[ForwardInput, Sent]{Spec{
		Name: "forward", Slash: "forward", Help: "Forward a message to another conversation",
		Example:    "teamroom forward 3fa9 '#ship' have a look",
		Repeatable: true, Slow: true,
	}}
	NewPoll = Command[PollInput, Sent]{Spec{
		Name: "poll", Slash: "poll", Help: "Start a poll; end with \"| multi\" to allow several answers",
		Example:    "teamroom poll 'Ship Friday? | yes | no'",
		Repeatable: true,
	}}
	Vote = Command[VoteInput, None]{Spec{
		Name: "vote", Slash: "vote", Help: "Vote in a poll by number or answer; repeat to take the vote back",
		Example:    "teamroom vote 3fa9 yes",
		Repeatable: true,
	}}
	Search = Command[SearchInput, Hit]{Spec{
		Name: "search", TakesKeys: true, Sheet: SearchSheet, Slash: "search", Help: "Search messages, newest first",
		Example:    "teamroom search deploy from:rin in:ship after:2031-01-31\nteamroom search deploy OR release -staging",
		Repeatable: true,
		InField:    InField{Start: StartAtOnce},
	}}
	Pin = Command[MarkInput, None]{Spec{
		Name: "pin", Slash: "pin", Help: "Pin a message in its conversation",
		Example: "teamroom pin 3fa9",
	}}
	Pins = Command[Where, Message]{Spec{
		Name: "pins", Slash: "pins", Help: "List a conversation's pinned messages",
		Example:    "teamroom pins --space weather",
		Repeatable: true,
		Lists:      true,
	}}
	Save = Command[MarkInput, None]{Spec{
		Name: "save", Slash: "save", Help: "Save a message for later, on all your machines",
		Example: "teamroom save 3fa9",
	}}
	Saved = Command[None, Message]{Spec{
		Name: "saved", Sheet: LaterSheet, Slash: "saved", Help: "List your saved messages",
		Example:    "teamroom saved",
		Repeatable: true,
	}}
	MarkUnread = Command[MessageInput, None]{Spec{
		Name: "mark-unread", Slash: "mark-unread", Help: "Mark a conversation as unread, starting at a message",
		Example: "teamroom mark-unread 3fa9",
	}}
	MarkRead = Command[MarkReadInput, None]{Spec{
		Name: "mark-read", Slash: "mark-read", Help: "Mark a conversation as read",
		Example: "teamroom mark-read --space weather",
	}}
)

// Where names a conversation. With nothing set it is the open one, else the
// space of the caller's folder, else general.
type Where struct {
	Space  string `flag:"space" value:"NAME" of:"space" help:"the NAME of the space"`
	To     string `flag:"to" value:"PERSON,..." of:"person" help:"your direct conversation with PERSON,..."`
	Thread string `flag:"thread" value:"ID" help:"the ID of any message in the thread"`
}

// MarkReadInput is a conversation, or all.
type MarkReadInput struct {
	Where
	All bool `flag:"all" help:"mark every conversation and thread as read"`
}

// SayInput is a message to send.
type SayInput struct {
	Where
	RequestFlags
	Interrupt bool     `flag:"interrupt" help:"first stop the agent's running turn in the thread"`
	Broadcast bool     `flag:"broadcast" help:"also show this reply in the thread's space"`
	Quote     string   `flag:"quote" value:"ID" help:"quote the message with this ID, by default in its own conversation"`
	Files     []string `flag:"file" value:"PATH" of:"file" help:"attach the file at PATH (repeatable)"`
	Text      string   `arg:"[TEXT...]" empty:"ok"`
	// Long is a text too long for a message, to go as a file.
	Long string
	// Command says that the text is one of your agent's own commands. It is no flag, as a script may pass on anyone's text.
	Command bool
}

func (in SayInput) check() error {
	if in.Text == "" && len(in.Files) == 0 {
		return UsageError("missing TEXT")
	}
	return nil
}

// ReadInput picks messages.
type ReadInput struct {
	Where
	Last       *int   `flag:"last" short:"n" value:"N" help:"print the newest N messages (default 50)"`
	All        bool   `flag:"all" help:"print every message, including thread replies"`
	Follow     bool   `flag:"follow" short:"f" help:"keep printing new messages as they arrive; with -n 0, only those"`
	Since      string `flag:"since" value:"TIME" help:"print all that was said since TIME, such as 2h, 09:00, yesterday or 2031-01-31"`
	Everywhere bool   `flag:"everywhere" help:"read all your spaces, direct conversations and threads as one"`
}

// plain names a message's conversation if several are read.
func (in ReadInput) plain(message Message) string {
	if in.Everywhere {
		return Hit{Message: message}.String()
	}
	return message.String()
}

// DateInput is a day, or a time gone by.
type DateInput struct {
	Date string `arg:"DATE..."`
}

// MessageInput names a message by its id or a prefix of it.
type MessageInput struct {
	ID string `arg:"ID" of:"message"`
}

// EditInput is a message's new text.
type EditInput struct {
	MessageInput
	Text string `arg:"TEXT..."`
}

// ReactInput is a reaction to add or take back.
type ReactInput struct {
	MessageInput
	Emoji  string `arg:"EMOJI" of:"emoji"`
	Remove bool   `flag:"remove" help:"remove your reaction"`
}

// MarkInput is a message to pin or save.
type MarkInput struct {
	MessageInput
	Remove bool `flag:"remove" help:"unpin or unsave the message"`
}

// ForwardInput is a message, where it goes, and a word to go with it.
type ForwardInput struct {
	MessageInput
	To   string `arg:"#SPACE|@PERSON" of:"space"`
	Text string `arg:"[TEXT...]" empty:"ok"`
}

// PollInput is a question and its answers, parted by |.
type PollInput struct {
	Where
	Text string `arg:"QUESTION|ANSWER|ANSWER..."`
}

// VoteInput is an answer to a poll.
type VoteInput struct {
	MessageInput
	Answer string `arg:"ANSWER..."`
}

// SearchInput is a query.
type SearchInput struct {
	Query string `arg:"QUERY..."`
	Last  *int   `flag:"last" short:"n" value:"N" help:"print the newest N matches (default 20)"`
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
