package review

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/diff"
)

const (
	noRow  = -1
	noLine = -1
)

type rowKind byte

const (
	fileRow rowKind = iota
	hunkRow
	codeRow
	commentRow
)

// row is what the cursor can be on. It may take several lines of the screen.
type row struct {
	kind rowKind
	// file is nil for a comment that is on none of the diff's.
	file *file
	hunk *diff.Hunk
	// line is an index in the hunk. partner is that of the line which takes a removed one's place, or the reverse, or noLine.
	line, partner int
	comment       *api.Comment
	// isAdrift marks a comment whose lines are not shown above it.
	isAdrift bool
}

func (r row) isFileHeading() bool { return r.kind == fileRow }
func (r row) isHunkHeading() bool { return r.kind == hunkRow }
func (r row) isComment() bool     { return r.kind == commentRow }

func (r row) code() diff.Line { return r.hunk.Lines[r.line] }

type rows []row

// layOut lists the rows of some files, each comment under its last line. Side by side, a removed line and its partner share a row.
func layOut(files []*file, page api.ReviewPage, isSplit bool) rows {
	byPath := map[string][]*api.Comment{}
	for i, comment := range page.Comments {
		byPath[comment.Path] = append(byPath[comment.Path], &page.Comments[i])
	}
	size := len(page.Comments)
	for _, f := range files {
		size++
		for _, hunk := range f.Hunks {
			size += 1 + len(hunk.Lines)
		}
	}
	// In a part of the work, the old numbers are not those of the base.
	builder := rowBuilder{rows: make(rows, 0, size), isSplit: isSplit, hasBase: page.Scope.From.IsZero()}
	for _, f := range files {
		if f.isReplaced {
			builder.addFile(f, nil)
			continue
		}
		builder.addFile(f, byPath[f.Path()])
		delete(byPath, f.Path())
	}
	for i, comment := range page.Comments {
		if byPath[comment.Path] != nil {
			builder.rows = append(builder.rows, row{kind: commentRow, comment: &page.Comments[i], isAdrift: true})
		}
	}
	return builder.rows
}

type rowBuilder struct {
	rows             rows
	isSplit, hasBase bool
	// waiting is the comments of the file that is being added whose lines have yet to come.
	waiting []*api.Comment
}

func (b *rowBuilder) addFile(f *file, comments []*api.Comment) {
	b.rows = append(b.rows, row{kind: fileRow, file: f})
	if f.isFolded {
		return
	}
	b.waiting = nil
	for _, comment := range comments {
		_, isShown := f.Lines(diff.Span{OnOld: comment.Removed, From: comment.To, To: comment.To})
		if isShown && !comment.Outdated && (b.hasBase || !comment.Removed) {
			b.waiting = append(b.waiting, comment)
		} else {
			b.rows = append(b.rows, row{kind: commentRow, file: f, comment: comment, isAdrift: true})
		}
	}
	for i := range f.Hunks {
		b.addHunk(f, &f.Hunks[i])
	}
}

func (b *rowBuilder) addHunk(f *file, hunk *diff.Hunk) {
	b.rows = append(b.rows, row{kind: hunkRow, file: f, hunk: hunk})
	partners := partnersOf(hunk.Lines)
	for i, line := range hunk.Lines {
		sharesRow := b.isSplit && partners[i] != noLine
		if sharesRow && line.Op == diff.Added {
			continue
		}
		b.rows = append(b.rows, row{kind: codeRow, file: f, hunk: hunk, line: i, partner: partners[i]})
		b.addComments(f, line)
		if sharesRow {
			b.addComments(f, hunk.Lines[partners[i]])
		}
	}
}

func (b *rowBuilder) addComments(f *file, line diff.Line) {
	for _, comment := range b.waiting {
		if line.Number(comment.Removed) == comment.To {
			b.rows = append(b.rows, row{kind: commentRow, file: f, comment: comment})
		}
	}
}

// partnersOf pairs each run of removed lines with the added ones that follow it, in order.
func partnersOf(lines []diff.Line) []int {
	partners := slices.Repeat([]int{noLine}, len(lines))
	// The removed lines from next up to end have no partner yet.
	next, end := 0, 0
	for i, line := range lines {
		switch {
		case line.Op == diff.Removed && i != end:
			next, end = i, i+1
		case line.Op == diff.Removed:
			end++
		case line.Op == diff.Added && next < end:
			partners[i], partners[next] = next, i
			next++
		case line.Op == diff.Kept:
			next = end
		}
	}
	return partners
}

// next returns the nearest row in a direction that matches, or noRow.
func (all rows) next(from, step int, matches func(row) bool) int {
	for i := from + step; i >= 0 && i < len(all); i += step {
		if matches(all[i]) {
			return i
		}
	}
	return noRow
}

// find returns the row that shows what one of an earlier layout did, or else its file's heading, or else the first.
func (all rows) find(earlier row) int {
	if earlier.kind == hunkRow {
		earlier.kind = codeRow
	}
	index := slices.IndexFunc(all, func(r row) bool {
		switch {
		case r.kind != earlier.kind:
			return false
		case r.kind == commentRow:
			return r.comment.ID == earlier.comment.ID
		case r.kind == codeRow && r.file == earlier.file:
			isPartner := r.partner != noLine && r.code().Op == diff.Removed && r.hunk.Lines[r.partner] == earlier.code()
			return r.code() == earlier.code() || isPartner && !all.hasOwnRow(r)
		}
		return r.file == earlier.file
	})
	if index < 0 {
		index = slices.IndexFunc(all, func(r row) bool { return r.file == earlier.file })
	}
	return max(0, index)
}

// hasOwnRow reports whether a removed line's partner has a row of its own, as it has unless they are side by side.
func (all rows) hasOwnRow(removed row) bool {
	return slices.ContainsFunc(all, func(r row) bool { return r.kind == codeRow && r.hunk == removed.hunk && r.line == removed.partner })
}
