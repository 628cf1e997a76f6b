package api

import (
	"teamroom/keymap"
	"teamroom/room"
)

// Effect is something that a client does on its own side, such as opening a conversation or copying a text.
// A row of a command's result has one, and so has every action. No effect crosses the socket: the client works it out.
type Effect interface {
	isEffect()
}

// GoEffect opens a conversation. If Message is set, that is brought into view.
type GoEffect struct {
	Place   Place
	Message room.ID
}

// TeamEffect shows one of your teams, or the current one if Team is zero.
type TeamEffect struct {
	Team room.ID
}

// CallEffect opens the thread of a call.
type CallEffect struct {
	Call Call
}

// SheetEffect opens one of the daemon's sheets.
type SheetEffect struct {
	Name SheetName
	Of   string
}

// CardEffect opens the card with an id.
type CardEffect struct {
	ID string
}

// PictureEffect opens the viewer at one of a message's pictures, counted from 0.
type PictureEffect struct {
	Message room.ID
	Index   int
}

// LinkEffect goes where one of teamroom's own links leads.
type LinkEffect struct {
	Link string
}

// BrowseEffect opens a web address.
type BrowseEffect struct {
	Address string
}

// KeyEffect does what a key does.
type KeyEffect struct {
	Action keymap.Action
}

// TypeEffect adds a text to the field.
type TypeEffect struct {
	Text string
}

// AttachEffect attaches a file to the draft.
type AttachEffect struct {
	Path string
}

// CopyEffect puts a text on the clipboard.
type CopyEffect struct {
	Text string
	// What names the text in the notice, as "3 messages" does. It may be empty.
	What string
}

// LaunchEffect runs a program on the client's terminal.
type LaunchEffect struct {
	Launch Launch
}

// RunEffect runs the daemon's command that an action names, once any question of the action is answered.
type RunEffect struct {
	Action room.Action
}

// SlashEffect runs a line that begins with a slash, as if it had been typed in the field.
type SlashEffect struct {
	Line string
}

// FileEffect shows a file, drawn as Markdown or else exactly.
type FileEffect struct {
	Title, Text string
	Markdown    bool
}

// ReviewEffect opens the review pane for the work in a message's thread, or with no ID in the open thread.
type ReviewEffect struct {
	ID string
	// Last begins with only what the newest turn changed.
	Last bool
}

// SentEffect shows the end of the conversation, where a command has just said something.
type SentEffect struct{}

// OutputEffect shows the plain form of a command's rows. A row has it unless its type or its command says otherwise.
type OutputEffect struct {
	// Title heads the output, if that is a single row.
	Title string
	// Notice, if set, is what a TUI says in place of a single row.
	Notice string
	// ToCopy offers the output to be copied however short it is, with the command's hints.
	ToCopy bool
	// KeepsHints says that the command's hints are remarks on the output, and not its progress.
	KeepsHints bool
}

func (GoEffect) isEffect()      {}
func (TeamEffect) isEffect()    {}
func (CallEffect) isEffect()    {}
func (SheetEffect) isEffect()   {}
func (CardEffect) isEffect()    {}
func (PictureEffect) isEffect() {}
func (LinkEffect) isEffect()    {}
func (BrowseEffect) isEffect()  {}
func (KeyEffect) isEffect()     {}
func (TypeEffect) isEffect()    {}
func (AttachEffect) isEffect()  {}
func (CopyEffect) isEffect()    {}
func (LaunchEffect) isEffect()  {}
func (RunEffect) isEffect()     {}
func (SlashEffect) isEffect()   {}
func (FileEffect) isEffect()    {}
func (ReviewEffect) isEffect()  {}
func (SentEffect) isEffect()    {}
func (OutputEffect) isEffect()  {}

// Visit returns the effect that opens a link, whether it is one of teamroom's or a web address.
func Visit(link string) Effect {
	if room.IsLink(link) {
		return LinkEffect{Link: link}
	}
	return BrowseEffect{Address: link}
}
