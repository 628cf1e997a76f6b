package composer

import (
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
)

// draftDelay is how long after a key its draft is on disk.
const draftDelay = 500 * time.Millisecond

// unfinishedEdit is a message, and the text that it had been given when its conversation was left.
type unfinishedEdit struct {
	message api.Message
	text    string
}

// current is what the field holds.
func (c *Composer) current() api.Draft {
	return api.Draft{Place: c.State.Place, Text: c.field.Text(), Files: c.attached, Broadcast: c.broadcast.checked[c.State.Place]}
}

// noteTyping has the draft saved soon. It is called whenever the field's text may have changed.
func (c *Composer) noteTyping() {
	c.lastTyped = time.Now()
	if c.savePending {
		return
	}
	c.savePending = true
	c.Loop.After(draftDelay, func() {
		c.savePending = false
		c.SaveDraft()
	})
}

// SaveDraft saves what the field holds as the open conversation's draft, unless that is an edit.
func (c *Composer) SaveDraft() {
	if c.State.InSpace() && !c.Editing() {
		c.drafts.save(c.current())
	}
}

// MoveTo puts away what was written in the open conversation, and takes out what was written in one that is about to open.
func (c *Composer) MoveTo(place api.Place) {
	c.SaveDraft()
	c.leftEdits[c.State.Place] = unfinishedEdit{message: c.editing, text: c.field.Text()}

	c.editing = c.leftEdits[place].message
	c.attached = c.drafts.saved[place].Files
	if c.Editing() {
		c.field.SetText(c.leftEdits[place].text)
	} else {
		c.field.SetText(c.drafts.saved[place].Text)
	}
	c.drafts.store(api.Draft{Place: place, Open: true})
}

// Restore takes a draft that the daemon has kept.
func (c *Composer) Restore(draft api.Draft) { c.drafts.saved[draft.Place] = draft }

// Reset saves the draft and then forgets all that was written, as the team is left.
func (c *Composer) Reset() {
	c.SaveDraft()
	c.editing = api.Message{}
	c.attached = nil
	clear(c.drafts.saved)
	clear(c.leftEdits)
	clear(c.broadcast.checked)
	c.field.SetText("")
}

// GiveBack puts something that was not sent at the start of its conversation's draft.
func (c *Composer) GiveBack(unsent api.Draft) {
	if unsent.Text == "" && len(unsent.Files) == 0 {
		return
	}
	if unsent.Broadcast {
		c.broadcast.checked[unsent.Place] = true
	}
	c.SaveDraft()
	since := c.drafts.saved[unsent.Place]
	joined := api.Draft{Place: unsent.Place, Text: unsent.Text + since.Text, Files: slices.Concat(unsent.Files, since.Files)}
	if unsent.Text != "" && since.Text != "" {
		joined.Text = unsent.Text + "\n" + since.Text
	}
	c.drafts.save(joined)
	if joined.Place == c.State.Place && !c.Editing() {
		c.attached = joined.Files
		c.field.SetText(joined.Text)
	}
}

// takeAgain undoes GiveBack, if the field still begins with what was given back.
func (c *Composer) takeAgain(given api.Draft) {
	rest, begins := strings.CutPrefix(c.field.Text(), given.Text)
	if !begins || c.State.Place != given.Place {
		return
	}
	delete(c.broadcast.checked, given.Place)
	c.replace(strings.TrimPrefix(rest, "\n"))
	c.attached = c.attached[min(len(given.Files), len(c.attached)):]
}
