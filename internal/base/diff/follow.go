package diff

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Span is some lines of a file in a diff.
type Span struct {
	Path string
	// OnOld says that the numbers are the old file's.
	OnOld    bool
	From, To int
}

// Number returns the line's in the old file or the new, or 0 if that lacks it.
func (l Line) Number(onOld bool) int {
	if onOld {
		return l.Old
	}
	return l.New
}

// Lines returns those of a span. It reports false unless the file's hunks have them all.
func (f File) Lines(span Span) ([]Line, bool) {
	var lines []Line
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			if number := line.Number(span.OnOld); number > 0 && number >= span.From && number <= span.To {
				lines = append(lines, line)
			}
		}
	}
	return lines, len(lines) > 0 && len(lines) == span.To-span.From+1
}

// Follow returns where the lines of a span in one diff of a branch are in another. It reports
// false if they have changed, if that diff does not show them, or if they could be confused with others.
func Follow(from, to []File, span Span) (Span, bool) {
	earlier, found := Find(from, span.Path)
	index := slices.IndexFunc(to, func(file File) bool { return file.origin() == earlier.origin() })
	if !found || index < 0 {
		return Span{}, false
	}
	later := to[index]
	number, found := followStart(earlier, later, span)
	if !found {
		return Span{}, false
	}
	moved := Span{Path: later.Path(), OnOld: span.OnOld, From: number, To: number + span.To - span.From}
	was, wasShown := earlier.Lines(span)
	is, isShown := later.Lines(moved)
	// The base keeps its lines for ever, so one of those has changed if it is no longer removed.
	sameOps := !span.OnOld || slices.EqualFunc(was, is, func(a, b Line) bool { return a.Op == b.Op })
	return moved, wasShown && isShown && sameOps
}

func followStart(earlier, later File, span Span) (number int, found bool) {
	before, after, sameBase := overlay(earlier, later)
	switch {
	case sameBase && span.OnOld:
		return span.From, true
	case sameBase:
		return trace(outlineOf(before), outlineOf(after), span)
	}
	return trace(earlier.outline(span.OnOld, "earlier"), later.outline(span.OnOld, "later"), span)
}

// outline is what is known of one side of a file: its lines, and a marker for each gap between them.
type outline struct {
	texts []string
	// numbers has 0 for a marker.
	numbers []int
	// isLandmark says of each whether it can be told from others by its text, if that is unique.
	isLandmark []bool
}

func (o *outline) add(text string, number int, isLandmark bool) {
	o.texts = append(o.texts, text)
	o.numbers = append(o.numbers, number)
	o.isLandmark = append(o.isLandmark, isLandmark)
}

// marker returns a text that no line has, as a line's only break is at its end.
func marker(name string, index int) string { return "\n" + name + strconv.Itoa(index) }

func hasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// outlineOf is for one result of overlay. Its gaps are those of the other.
func outlineOf(all []stretch) outline {
	var made outline
	for i, lines := range all {
		made.add(marker("gap", i), 0, true)
		for j, text := range lines.texts {
			made.add(text, lines.start+j, hasWord(text))
		}
	}
	made.add(marker("gap", len(all)), 0, true)
	return made
}

// outline is for a file whose base differs from the other's. Its gaps, which have a name, match none of the other's.
// An unchanged line may have its twin in one of them, so only changed lines are landmarks.
func (f File) outline(onOld bool, name string) outline {
	var made outline
	for i, hunk := range f.Hunks {
		made.add(marker(name, i), 0, false)
		for _, line := range hunk.Lines {
			if number := line.Number(onOld); number > 0 {
				made.add(line.Op.String()+line.Text, number, line.Op != Kept && hasWord(line.Text))
			}
		}
	}
	return made
}

// trace returns the number in after of a span's first line. Nothing may have changed from a
// landmark at or before the span to one at or after it, so that one "}" is never taken for another.
func trace(before, after outline, span Span) (number int, found bool) {
	first, last := slices.Index(before.numbers, span.From), slices.Index(before.numbers, span.To)
	if span.From <= 0 || first < 0 || last < first {
		return 0, false
	}
	inBefore, inAfter := indexOfUnique(before.texts), indexOfUnique(after.texts)
	isLandmark := func(i int) bool {
		place, isThere := inAfter[before.texts[i]]
		return before.isLandmark[i] && inBefore[before.texts[i]] == i && isThere && place != noMatch
	}
	top, bottom := first, last
	for top >= 0 && !isLandmark(top) {
		top--
	}
	for bottom < len(before.texts) && !isLandmark(bottom) {
		bottom++
	}
	if top < 0 || bottom == len(before.texts) {
		return 0, false
	}
	start := align(before.texts, after.texts)[top]
	end := start + bottom - top + 1
	if start == noMatch || end > len(after.texts) || !slices.Equal(before.texts[top:bottom+1], after.texts[start:end]) {
		return 0, false
	}
	return after.numbers[start+first-top], true
}
