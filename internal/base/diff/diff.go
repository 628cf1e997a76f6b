// Package diff reads git's diffs, and works with them where the repository may be missing.
//
// A branch's diff has all that the branch changes since its base. From two of those, [Between] works out
// what changed from the one to the other, and [Follow] where some lines of the one are in the other.
package diff

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Op is what a diff does to a line.
type Op = gitdiff.LineOp

// The ops.
const (
	Kept    = gitdiff.OpContext
	Removed = gitdiff.OpDelete
	Added   = gitdiff.OpAdd
)

// Line is one line of a hunk.
type Line struct {
	Op Op
	// Old and New are its numbers in the two files, or 0 in one that lacks it.
	Old, New int
	// Text has its line break, unless it ends a file that has none.
	Text string
}

// Hunk is some changed lines, and those around them.
type Hunk struct {
	// OldStart and NewStart are the numbers at which it begins, even on a side where it has no line.
	OldStart, NewStart int
	// Heading is git's guess at the function that it is in.
	Heading string
	Lines   []Line
}

// Version is a file before or after a change. Path is empty if the file does not exist.
type Version struct {
	Path string
	// Mode is git's, and is 0 if the diff does not give it.
	Mode fs.FileMode
	// Blob is the start of the id of its content. A diff that changes no content has none.
	Blob string
}

// File is the change of one file.
type File struct {
	Old, New Version
	Binary   bool
	Hunks    []Hunk
}

// Path is the file's new path, or its old one if it is deleted.
func (f File) Path() string {
	if f.New.Path == "" {
		return f.Old.Path
	}
	return f.New.Path
}

// Count returns how many of the file's lines have an op.
func (f File) Count(op Op) int {
	count := 0
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			if line.Op == op {
				count++
			}
		}
	}
	return count
}

// Parse reads a diff as git writes it.
func Parse(text string) ([]File, error) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("the diff cannot be read: %w", err)
	}
	files := make([]File, len(parsed))
	for i, file := range parsed {
		files[i] = fileOf(file)
	}
	return files, nil
}

func fileOf(parsed *gitdiff.File) File {
	file := File{Binary: parsed.IsBinary}
	if !parsed.IsNew {
		file.Old = Version{Path: parsed.OldName, Mode: parsed.OldMode, Blob: parsed.OldOIDPrefix}
	}
	if !parsed.IsDelete {
		file.New = Version{Path: parsed.NewName, Mode: parsed.NewMode, Blob: parsed.NewOIDPrefix}
		if file.New.Mode == 0 {
			file.New.Mode = file.Old.Mode
		}
	}
	for _, fragment := range parsed.TextFragments {
		file.Hunks = append(file.Hunks, hunkOf(fragment))
	}
	return file
}

func hunkOf(fragment *gitdiff.TextFragment) Hunk {
	hunk := Hunk{OldStart: int(fragment.OldPosition), NewStart: int(fragment.NewPosition), Heading: fragment.Comment}
	// For a side with no line, git gives the number of the line before.
	if fragment.OldLines == 0 {
		hunk.OldStart++
	}
	if fragment.NewLines == 0 {
		hunk.NewStart++
	}
	hunk.Lines = make([]Line, len(fragment.Lines))
	for i, line := range fragment.Lines {
		hunk.Lines[i] = Line{Op: line.Op, Text: line.Line}
	}
	hunk.number()
	return hunk
}

// number gives each of the hunk's lines its numbers.
func (h Hunk) number() {
	nextOld, nextNew := h.OldStart, h.NewStart
	for i := range h.Lines {
		line := &h.Lines[i]
		if line.Op != Added {
			line.Old = nextOld
			nextOld++
		}
		if line.Op != Removed {
			line.New = nextNew
			nextNew++
		}
	}
}

// sizes returns how many lines the hunk has of the old file and of the new.
func (h Hunk) sizes() (oldLines, newLines int) {
	for _, line := range h.Lines {
		if line.Op != Added {
			oldLines++
		}
		if line.Op != Removed {
			newLines++
		}
	}
	return oldLines, newLines
}

// Format writes files as git would.
func Format(files []File) string {
	var text strings.Builder
	for _, file := range files {
		text.WriteString(file.asParsed().String())
	}
	return text.String()
}

func (f File) asParsed() *gitdiff.File {
	const noBlob = "0000000"
	parsed := &gitdiff.File{
		OldName: f.Old.Path, NewName: f.New.Path, OldMode: f.Old.Mode, NewMode: f.New.Mode, OldOIDPrefix: f.Old.Blob, NewOIDPrefix: f.New.Blob,
		IsNew: f.Old.Path == "", IsDelete: f.New.Path == "", IsBinary: f.Binary,
	}
	switch {
	case parsed.IsNew:
		parsed.OldOIDPrefix = noBlob
	case parsed.IsDelete:
		parsed.NewOIDPrefix = noBlob
	default:
		parsed.IsRename = f.Old.Path != f.New.Path
		if f.New.Mode == f.Old.Mode {
			parsed.NewMode = 0
		}
	}
	for _, hunk := range f.Hunks {
		parsed.TextFragments = append(parsed.TextFragments, hunk.asParsed())
	}
	return parsed
}

func (h Hunk) asParsed() *gitdiff.TextFragment {
	oldLines, newLines := h.sizes()
	fragment := &gitdiff.TextFragment{
		Comment: h.Heading, OldPosition: int64(h.OldStart), OldLines: int64(oldLines), NewPosition: int64(h.NewStart), NewLines: int64(newLines),
	}
	if oldLines == 0 {
		fragment.OldPosition--
	}
	if newLines == 0 {
		fragment.NewPosition--
	}
	for _, line := range h.Lines {
		fragment.Lines = append(fragment.Lines, gitdiff.Line{Op: line.Op, Line: line.Text})
	}
	return fragment
}

// Find returns the file that has a path. If a link has become a file, or the reverse, that is the new one.
func Find(files []File, path string) (File, bool) {
	for _, file := range slices.Backward(files) {
		if file.Path() == path {
			return file, true
		}
	}
	return File{}, false
}
