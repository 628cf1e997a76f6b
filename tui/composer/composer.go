// Package composer is the field at the foot of the active conversation, and all that goes with it.
//
// Composer owns what is being written: the text, its attachments, the message that is being edited, and
// the draft of every conversation. It sends the text, or passes it on as a command. Nothing that was
// typed is lost: what the daemon does not take is given back to its conversation's draft. Suggestions
// offers what the word before the cursor may become.
package composer

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/field"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/route"
	"teamroom/tui/slash"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Conversations is what the composer asks of the open conversations.
type Conversations interface {
	FocusField()
	SelectNewest()
	ToNewest()
}

// Deps is what a Composer uses.
type Deps struct {
	State         *state.State
	Loop          *loop.Loop
	Link          *link.Link
	Router        *route.Router
	Notice        *status.Notice
	Overlays      *overlay.Stack
	Catalog       *slash.Catalog
	Conversations Conversations
	// Editor is nil where no program may be run.
	Editor Editor
	// Clipboard is nil where the person is not at this machine.
	Clipboard Clipboard
}

// Composer is the field and what is written in it.
type Composer struct {
	Deps
	field    *field.Model
	attached []api.SavedFile
	// notFile is the last text that looked like a path and was no file.
	notFile string
	// editing is the message that the field holds, if any.
	editing api.Message

	broadcast *broadcastBox

	outbox *outbox
	drafts *draftStore
	// savePending says that a save of the draft is due.
	savePending bool
	// leftEdits is the edit that each conversation was left in.
	leftEdits map[api.Place]unfinishedEdit

	lastTyped time.Time
	announced announcement
}

// New returns an empty composer.
func New(deps Deps) *Composer {
	c := &Composer{Deps: deps, field: field.New(), leftEdits: map[api.Place]unfinishedEdit{}}
	c.drafts = &draftStore{link: c.Link, notice: c.Notice, saved: map[api.Place]api.Draft{}}
	c.outbox = &outbox{state: c.State, link: c.Link, router: c.Router, notice: c.Notice, overlays: c.Overlays, writer: c}
	c.broadcast = &broadcastBox{state: c.State, notice: c.Notice, checked: map[api.Place]bool{}}
	editor := &externalEditor{loop: c.Loop, link: c.Link, notice: c.Notice, start: c.Editor, use: func(edited string) {
		c.field.SetText(edited)
		c.noteTyping()
	}}

	c.Catalog.Add(c.planCommand())
	c.Router.Bind(keymap.Send, func() { c.submit(api.SayInput{}) })
	c.Router.Bind(keymap.Interrupt, c.interrupt)
	c.Router.Bind(keymap.Broadcast, c.broadcast.toggle)
	c.Router.Bind(keymap.Paste, c.pasteClipboard)
	c.Router.Bind(keymap.Editor, func() { editor.open(c.field.Text()) })
	c.Router.Bind(keymap.NewLine, func() { c.insert("\n") })
	for action, marks := range surroundingMarks {
		c.Router.Bind(action, func() { c.write(func() { c.field.Surround(marks.open, marks.shut) }) })
	}
	for action, mark := range lineMarks {
		c.Router.Bind(action, func() { c.write(func() { c.field.Begin(mark) }) })
	}
	route.Handle(c.Router, func(effect api.TypeEffect) {
		c.insert(effect.Text)
		c.keepAsText()
	})
	route.Handle(c.Router, func(effect api.AttachEffect) { c.attach([][]string{{effect.Path}}, "") })
	return c
}

// The marks of Markdown that keys add: around a word, and at the start of a line.
var (
	surroundingMarks = map[keymap.Action]struct{ open, shut string }{
		keymap.Bold:      {"**", "**"},
		keymap.Italic:    {"_", "_"},
		keymap.Strike:    {"~~", "~~"},
		keymap.Code:      {"`", "`"},
		keymap.CodeBlock: {"```\n", "\n```"},
		keymap.Link:      {"[", "]()"},
	}
	lineMarks = map[keymap.Action]string{keymap.Quote: "> ", keymap.Bullets: "- ", keymap.Numbers: "1. "}
)

// Empty reports whether the field has no text.
func (c *Composer) Empty() bool { return c.field.Text() == "" }

// InCode reports whether the cursor is within a fenced block of code.
func (c *Composer) InCode() bool { return c.field.InCode() }

// write gives the field the focus and changes it.
func (c *Composer) write(change func()) {
	c.Conversations.FocusField()
	change()
	c.noteTyping()
}

func (c *Composer) insert(text string) { c.write(func() { c.field.Insert(text) }) }

func (c *Composer) replace(text string) { c.write(func() { c.field.SetText(text) }) }

// Press takes a key that is bound to no action. Out of the field, only one that types something counts.
func (c *Composer) Press(key tea.KeyPressMsg) {
	focused := c.State.Focus == state.OnField
	switch {
	case key.String() == "up" && c.Editing() && c.field.Text() == c.editing.Text:
		c.StopEditing()
		c.Conversations.SelectNewest()
	case key.String() == "backspace" && focused && c.Empty() && c.HasFiles():
		c.detachLast()
	case focused || key.Text != "":
		c.write(func() { c.field.Update(key) })
	}
}

// Paste attaches the files that a pasted text names, or else puts the text in the field.
func (c *Composer) Paste(pasted string) {
	// A path after a command or a backtick, or in an edit, is meant as text.
	before := c.field.BeforeCursor()
	meantAsText := c.Editing() || strings.HasPrefix(before, "/") || strings.HasSuffix(before, "`")
	readings := field.Paths(pasted)
	if readings != nil && !meantAsText {
		c.attach(readings, pasted)
		return
	}
	c.write(func() { c.Notice.Fail(c.field.Paste(pasted)) })
}

// InsertInert adds a text from outside, such that what Enter then sends is never a command or a file.
func (c *Composer) InsertInert(text string) {
	c.insert(text)
	whole := c.field.Text()
	if strings.HasPrefix(strings.TrimSpace(whole), "/") || field.Paths(whole) != nil {
		c.field.SetText(" " + whole)
	}
	c.keepAsText()
}

// Clear cancels the edit, or else empties the field and takes off its files.
func (c *Composer) Clear() {
	if c.Editing() {
		c.StopEditing()
		return
	}
	c.replace("")
	c.attached = nil
}
