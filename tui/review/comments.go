package review

import (
	"context"
	"errors"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/loop"
)

func (p *pane) toggleSelection() {
	switch {
	case p.viewport.selectedFrom != noRow:
		p.viewport.deselect()
	case p.viewport.isOn(codeRow):
		p.viewport.selectedFrom = p.viewport.at
	default:
		p.Notice.Show("Move to a line of code to select it.")
	}
}

// selectedSpan returns the lines that a comment would be on. Those are the new file's, unless only removed ones are selected.
func (v *viewport) selectedSpan() (diff.Span, error) {
	first, last := v.selection()
	if first == last && v.rows[first].kind == commentRow && !v.rows[first].isAdrift {
		answered := v.rows[first].comment
		return diff.Span{Path: answered.Path, OnOld: answered.Removed, From: answered.From, To: answered.To}, nil
	}
	var lines []diff.Line
	for _, r := range v.rows[first : last+1] {
		if r.kind == codeRow {
			lines = append(lines, r.code())
		}
		if r.kind == codeRow && v.isSplit && r.partner != noLine {
			lines = append(lines, r.hunk.Lines[r.partner])
		}
	}
	if len(lines) == 0 {
		return diff.Span{}, errors.New("move to a line of code to comment on it")
	}
	f := v.rows[first].file
	span := diff.Span{Path: f.Path(), OnOld: !slices.ContainsFunc(lines, func(line diff.Line) bool { return line.New > 0 })}
	lines = slices.DeleteFunc(lines, func(line diff.Line) bool { return line.Number(span.OnOld) == 0 })
	span.From, span.To = lines[0].Number(span.OnOld), lines[len(lines)-1].Number(span.OnOld)
	if _, isInDiff := f.given.Lines(span); !isInDiff || v.rows[last].file != f {
		return diff.Span{}, errors.New("select lines in one hunk, within three lines of a change")
	}
	return span, nil
}

func (p *pane) beginComment() {
	if len(p.viewport.rows) == 0 {
		return
	}
	span, err := p.viewport.selectedSpan()
	if err != nil {
		p.Notice.Fail(err)
		return
	}
	if span.OnOld && !p.page.Scope.From.IsZero() {
		p.Notice.Fail(errors.New("to comment on removed lines, press " + p.State.Keys.Hint(keymap.ReviewScope) + " and show the whole branch"))
		return
	}
	p.box.open(room.Anchor{Diff: p.page.Scope.To, Path: span.Path, OnOld: span.OnOld, From: span.From, To: span.To})
}

// goToNextComment goes round the end if need be, and unfolds the files that have any.
func (p *pane) goToNextComment() {
	p.files.unfoldCommented()
	p.layOut()
	next := p.viewport.rows.next(p.viewport.at, 1, row.isComment)
	if next == noRow {
		next = p.viewport.rows.next(-1, 1, row.isComment)
	}
	if next == noRow {
		p.Notice.Show("This review has no comments yet.")
	}
	p.viewport.jumpTo(next)
}

func (p *pane) toggleResolved() {
	comment := p.viewport.selectedComment()
	if comment == nil {
		p.Notice.Show("Move to a comment to resolve it.")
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
