package composer

import (
	"errors"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/sheet"
)

// maxQuoted is the most of a message that is shown in the question before it is deleted.
const maxQuoted = 200

// Editing reports whether the field holds a message that has been sent.
func (c *Composer) Editing() bool { return !c.editing.ID.IsZero() }

// StartEditing puts a message of yours in the field, in place of the draft.
func (c *Composer) StartEditing(message api.Message) {
	if message.Author != c.State.Overview.Team.You || message.Deleted || message.ImportedBy != "" {
		c.Notice.Fail(errors.New("you can edit only your own messages"))
		return
	}
	if message.Kind == api.Notice {
		c.Notice.Fail(errors.New("a notice can be deleted, but not edited"))
		return
	}
	c.SaveDraft()
	c.Conversations.FocusField()
	c.field.SetText(message.Text)
	// The text is kept as the field holds it, so that an edit with no change is seen to be none.
	message.Text = c.field.Text()
	c.editing = message
}

// StopEditing drops the edit, and puts the draft back in the field.
func (c *Composer) StopEditing() {
	c.editing = api.Message{}
	c.field.SetText(c.drafts.saved[c.State.Place].Text)
}

// saveEdit gives the message that is being edited a new text. With none, it offers to delete the message.
func (c *Composer) saveEdit(edited string) {
	message := c.editing
	if strings.TrimSpace(edited) == "" {
		c.StopEditing()
		c.ConfirmDelete(message)
		return
	}
	if err := room.CheckText(edited); err != nil {
		c.Notice.Fail(err)
		return
	}
	c.StopEditing()
	if edited == message.Text {
		return
	}
	in := api.EditInput{MessageInput: api.MessageInput{ID: message.ID.String()}, Text: text.Emojize(edited)}
	c.outbox.deliver(c.Link.Client(), api.Draft{Place: c.State.Place, Text: edited}, requestOf(api.Edit, in))
}

// ConfirmDelete asks whether to delete a message, and does so on a yes.
func (c *Composer) ConfirmDelete(message api.Message) {
	c.Overlays.Show(sheet.Sheet{
		Title: "Delete this message?",
		Body:  text.Clip(markup.Plain(text.Head(message.Text, 4*maxQuoted)), maxQuoted),
		Note:  "It is erased on every machine, and cannot be brought back.",
		Choices: []sheet.Choice{
			{Label: "Delete", Do: func() { Deliver(c, api.Delete, api.MessageInput{ID: message.ID.String()}) }},
			{Label: "Keep it"},
		},
	})
}
