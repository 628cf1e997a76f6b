package review

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/field"
	"teamroom/tui/loop"
	"teamroom/tui/render"
	"teamroom/tui/sheet"
)

// boxLines is the most lines of text that the box for a comment shows.
const boxLines = 5

// commentBox is where a comment is written. It keeps its text until that has been posted.
type commentBox struct {
	Deps
	isOpen bool
	field  *field.Model
	anchor room.Anchor
	// onPost is called as a comment is sent.
	onPost func()
}

func (b *commentBox) open(anchor room.Anchor) {
	b.isOpen = true
	b.anchor = anchor
}

func (b *commentBox) isEmpty() bool { return strings.TrimSpace(b.field.Text()) == "" }

// update gives the box the keys of the message box. Enter closes an empty one, as a phone may have no Esc.
func (b *commentBox) update(msg tea.Msg) {
	if pasted, isPaste := msg.(tea.PasteMsg); isPaste {
		b.Notice.Fail(b.field.Paste(pasted.Content))
	}
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return
	}
	switch action, _ := b.State.Keys.Find(key.String(), keymap.Field, keymap.Filtering); action {
	case keymap.Back, keymap.Dismiss:
		b.isOpen = false
	case keymap.NewLine:
		b.field.Insert("\n")
	case keymap.Send:
		if b.isEmpty() {
			b.isOpen = false
		} else if !b.field.Continue() {
			b.post(b.Link.Client(), b.anchor, b.field.Text())
		}
	default:
		b.field.Update(key)
	}
}

// post sends a comment. If that fails, the box opens again with its text.
func (b *commentBox) post(client api.Client, anchor room.Anchor, words string) {
	b.isOpen = false
	b.field.SetText("")
	b.onPost()
	place := room.Anchor{Path: anchor.Path, From: anchor.From, To: anchor.To}.String()
	in := api.CommentInput{ThreadInput: api.ThreadInput{ID: anchor.Diff.String()}, Place: place, Text: words, Removed: anchor.OnOld}
	forget := b.Link.TrackUnsent(words)
	b.Link.Queue(func(ctx context.Context) loop.Step {
		_, err := api.AddComment.List(ctx, client, in)
		if err == nil {
			forget()
			return nil
		}
		return func() {
			forget()
			b.giveBack(client, anchor, words, err)
		}
	})
}

func (b *commentBox) giveBack(client api.Client, anchor room.Anchor, words string, failure error) {
	b.field.SetText(strings.TrimSpace(words + "\n" + b.field.Text()))
	b.open(anchor)
	question, asks := errors.AsType[api.Question](failure)
	if !asks {
		b.Notice.Fail(failure)
		return
	}
	client.Answers = question.Agreeing
	b.Overlays.Show(sheet.Sheet{Title: "Post the comment?", Note: question.Text, Choices: []sheet.Choice{
		{Label: "Post comment", Do: func() { b.post(client, anchor, words) }}, {Label: "Keep editing"},
	}})
}

func (b *commentBox) view(width int) ([]string, *tea.Cursor) {
	styles := b.State.Theme
	b.field.Resize(width, boxLines)
	title := clipStart(text.Line(b.anchor.String()), width-render.BoxMargin)
	lines, cursor := b.field.View(styles, "Comment…", styles.Strong.Paint(title), true)
	return append(lines, render.Fit(styles.Dim.Paint(" "+b.hint()), width)), cursor
}

func (b *commentBox) hint() string {
	switch {
	case b.State.Narrow() && b.isEmpty():
		return "enter cancel"
	case b.State.Narrow():
		return "enter post comment"
	}
	return "enter post comment · " + b.State.Keys.Hint(keymap.NewLine) + " new line · esc cancel"
}
