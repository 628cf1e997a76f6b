package diff

import (
	"slices"
	"strings"
)

// Context is how many unchanged lines git shows around a change.
const Context = 3

// cut divides a long hunk into those that have at most some unchanged lines around their changes.
func (h Hunk) cut(context int) []Hunk {
	shown := make([]bool, len(h.Lines))
	marked := 0
	for i, line := range h.Lines {
		if line.Op == Kept {
			continue
		}
		for marked = max(marked, i-context); marked < min(len(shown), i+context+1); marked++ {
			shown[marked] = true
		}
	}
	var hunks []Hunk
	nextOld, nextNew := h.OldStart, h.NewStart
	for i, line := range h.Lines {
		if shown[i] && (i == 0 || !shown[i-1]) {
			hunks = append(hunks, Hunk{OldStart: nextOld, NewStart: nextNew})
		}
		if shown[i] {
			last := &hunks[len(hunks)-1]
			last.Lines = append(last.Lines, line)
		}
		if line.Op != Added {
			nextOld++
		}
		if line.Op != Removed {
			nextNew++
		}
	}
	for _, hunk := range hunks {
		hunk.number()
	}
	return hunks
}

// WithContext returns the file with some unchanged lines around each change, which are taken from its new content.
func (f File) WithContext(content string, context int) File {
	newLines := slices.Collect(strings.Lines(content))
	whole := Hunk{OldStart: 1, NewStart: 1}
	next := 1
	keepUpTo := func(end int) {
		for ; next < min(end, len(newLines)+1); next++ {
			whole.Lines = append(whole.Lines, Line{Op: Kept, Text: newLines[next-1]})
		}
	}
	for _, hunk := range f.Hunks {
		keepUpTo(hunk.NewStart)
		whole.Lines = append(whole.Lines, hunk.Lines...)
		_, size := hunk.sizes()
		next = max(1, hunk.NewStart+size)
	}
	keepUpTo(len(newLines) + 1)
	f.Hunks = whole.cut(context)
	return f
}
