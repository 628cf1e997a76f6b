package api

import (
	"slices"

	"teamroom/keymap"
)

// InField is how a command is treated in a TUI's field, where that differs from the usual.
type InField struct {
	// Start says what choosing the command in the palette does.
	Start Start
	// SheetNeedsText runs the command, and does not show its Sheet, if nothing is typed after its name.
	SheetNeedsText bool
	// Asks, if set, is the question for its first argument, when nothing is typed after its name.
	Asks string
	// NoFiles, if set, is why the command is refused while the draft has files.
	NoFiles string
	// ThreadFlag is a flag that is given the open thread's id, if it is all that is typed after the name.
	ThreadFlag string
	// OwnMessage says that a message which is left out is your own newest, and not the conversation's.
	OwnMessage bool
	// AsKey says that, unless it is given a message's id, the command does what the key of the same name does.
	AsKey bool
	// Key, if set, is the action that is done in its place when nothing is typed after its name.
	Key keymap.Action
	// Effect, if set, returns what a TUI does in its place, for what is typed after its name.
	Effect func(typed string) Effect
}

// Start is what happens when a command is chosen in the palette.
type Start int

// The ways to start.
const (
	// StartByArgs runs the command at once, unless it needs an argument.
	StartByArgs Start = iota
	// StartAtOnce runs it even so.
	StartAtOnce
	// StartTyping always has the rest of its line typed first.
	StartTyping
)

// Format is how a text is to be drawn.
type Format int

// The formats.
const (
	// AsExact keeps the text's spacing.
	AsExact Format = iota
	// AsProse may break a line between words.
	AsProse
	// AsDiff colours each line by its first character.
	AsDiff
)

// HasBody reports whether the sheet is a text that grows, and not a list of rows.
func (n SheetName) HasBody() bool { return n == SessionSheet }

// IsPane reports whether the sheet stays open beside the conversation. Any other lies over the screen.
func (n SheetName) IsPane() bool {
	return slices.Contains([]SheetName{UnreadsSheet, ThreadsSheet, ActivitySheet, DirectsSheet, LaterSheet, SearchSheet}, n)
}

// Replaces reports whether the sheet takes the place of one from which it is opened. Any other goes on top of that.
func (n SheetName) Replaces() bool { return n == FolderSheet }
