package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/field"
	"teamroom/tui/loop"
	"teamroom/tui/sheet"
)

// writing is the box in which a comment is written. It keeps its text until that has been posted.
type writing struct {
	isOpen bool
	field  *field.Model
	anchor room.Anchor
}

func (p *pane) toggleSelection() {
	switch {
	case p.selectedFrom != noRow:
		p.selectedFrom = noRow
	case len(p.rows) > 0 && p.rows[p.at].kind == codeRow:
		p.selectedFrom = p.at
	default:
		p.Notice.Show("Move to a line of code first.")
	}
}

// selection returns the first and the last of the selected rows, which with no selection is the cursor's.
func (p *pane) selection() (first, last int) {
	if p.selectedFrom == noRow {
		return p.at, p.at
	}
	return min(p.at, p.selectedFrom), max(p.at, p.selectedFrom)
}

// selectedSpan returns the lines that a comment would be on. Those are the new file's, unless only removed ones are selected.
func (p *pane) selectedSpan() (diff.Span, error) {
	first, last := p.selection()
	if first == last && p.rows[first].kind == commentRow && !p.rows[first].isAdrift {
		answered := p.rows[first].comment
		return diff.Span{Path: answered.Path, OnOld: answered.Removed, From: answered.From, To: answered.To}, nil
	}
	var lines []diff.Line
	for _, r := range p.rows[first : last+1] {
		if r.kind == codeRow {
			lines = append(lines, r.code())
		}
		if r.kind == codeRow && p.isSplit && r.partner != noLine {
			lines = append(lines, r.hunk.Lines[r.partner])
		}
	}
	if len(lines) == 0 {
		return diff.Span{}, errors.New("move to a line of code first")
	}
	f := p.rows[first].file
	span := diff.Span{Path: f.Path(), OnOld: !slices.ContainsFunc(lines, func(line diff.Line) bool { return line.New > 0 })}
	lines = slices.DeleteFunc(lines, func(line diff.Line) bool { return line.Number(span.OnOld) == 0 })
	span.From, span.To = lines[0].Number(span.OnOld), lines[len(lines)-1].Number(span.OnOld)
	if _, isInDiff := f.given.Lines(span); !isInDiff || p.rows[last].file != f {
		return diff.Span{}, errors.New("a comment goes on lines of one hunk, within three lines of a change")
	}
	if span.OnOld && !p.page.Scope.From.IsZero() {
		return diff.Span{}, errors.New("comment on removed lines where the whole branch is shown")
	}
	return span, nil
}

func (p *pane) beginComment() {
	if len(p.rows) == 0 {
		return
	}
	span, err := p.selectedSpan()
	if err != nil {
		p.Notice.Fail(err)
		return
	}
	if p.writing.field == nil {
		p.writing.field = field.New()
	}
	p.writing.isOpen = true
	p.writing.anchor = room.Anchor{Diff: p.page.Scope.To, Path: span.Path, OnOld: span.OnOld, From: span.From, To: span.To}
}

// updateWriting gives the box the keys of the message box.
func (p *pane) updateWriting(msg tea.Msg) {
	box := p.writing.field
	if pasted, isPaste := msg.(tea.PasteMsg); isPaste {
		p.Notice.Fail(box.Paste(pasted.Content))
	}
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return
	}
	switch action, _ := p.State.Keys.Find(key.String(), keymap.Field, keymap.Filtering); action {
	case keymap.Back, keymap.Dismiss:
		p.writing.isOpen = false
	case keymap.NewLine:
		box.Insert("\n")
	case keymap.Send:
		if !box.Continue() && strings.TrimSpace(box.Text()) != "" {
			p.post(p.Link.Client(), p.writing.anchor, box.Text())
		}
	default:
		box.Update(key)
	}
}

// post sends a comment. If that fails, the box opens again with its text.
func (p *pane) post(client api.Client, anchor room.Anchor, words string) {
	p.writing.isOpen = false
	p.writing.field.SetText("")
	p.selectedFrom = noRow
	place := room.Anchor{Path: anchor.Path, From: anchor.From, To: anchor.To}.String()
	in := api.CommentInput{ThreadInput: api.ThreadInput{ID: anchor.Diff.String()}, Place: place, Text: words, Removed: anchor.OnOld}
	forget := p.Link.TrackUnsent(words)
	p.Link.Queue(func(ctx context.Context) loop.Step {
		_, err := api.AddComment.List(ctx, client, in)
		if err == nil {
			forget()
			return nil
		}
		return func() {
			forget()
			p.giveBack(client, anchor, words, err)
		}
	})
}

func (p *pane) giveBack(client api.Client, anchor room.Anchor, words string, failure error) {
	box := p.writing.field
	box.SetText(strings.TrimSpace(words + "\n" + box.Text()))
	p.writing.isOpen = true
	p.writing.anchor = anchor
	question, asks := errors.AsType[api.Question](failure)
	if !asks {
		p.Notice.Fail(failure)
		return
	}
	client.Answers = question.Agreeing
	p.Overlays.Show(sheet.Sheet{Title: "Post the comment?", Note: question.Text, Choices: []sheet.Choice{
		{Label: "Yes", Do: func() { p.post(client, anchor, words) }}, {Label: "No"},
	}})
}

// goToNextComment goes round the end if need be, and unfolds the files that have any.
func (p *pane) goToNextComment() {
	for _, f := range p.files {
		f.isFolded = f.isFolded && p.commentsOn(f) == 0
	}
	p.layOut()
	next := p.rows.next(p.at, 1, row.isComment)
	if next == noRow {
		next = p.rows.next(-1, 1, row.isComment)
	}
	if next == noRow {
		p.Notice.Show("There are no comments.")
	}
	p.jumpTo(next)
}

// commentsOn counts a file's that are not resolved.
func (p *pane) commentsOn(f *file) int {
	count := 0
	for _, comment := range p.page.Comments {
		if comment.Path == f.Path() && !f.isReplaced && comment.State != api.CommentResolved {
			count++
		}
	}
	return count
}

func (p *pane) selectedComment() *api.Comment {
	if len(p.rows) == 0 {
		return nil
	}
	return p.rows[p.at].comment
}

func (p *pane) toggleResolved() {
	comment := p.selectedComment()
	if comment == nil {
		p.Notice.Show("Move to a comment first.")
		return
	}
	isResolved := comment.State == api.CommentResolved
	in := api.CommentInput{ThreadInput: api.ThreadInput{ID: comment.ID.String()}, Resolve: !isResolved, Reopen: isResolved}
	client := p.Link.Client()
	p.Link.Queue(func(ctx context.Context) loop.Step {
		_, err := api.AddComment.List(ctx, client, in)
		return func() { p.Notice.Fail(err) }
	})
}
