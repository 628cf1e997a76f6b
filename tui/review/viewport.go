package review

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/tui/render"
)

// viewport is the rows of the diff, which of them are in sight, and which are selected.
type viewport struct {
	rows rows
	// draw returns a row's lines, each exactly as wide as given.
	draw func(r row, width int) []string
	// selectedFrom is the row at which a selection began, or noRow.
	selectedFrom int
	// at is the row under the cursor, and top the first in sight.
	at, top int
	// skipped is how many lines are out of sight at the top of a row that is higher than the screen.
	skipped int
	// width and height are those of the rows' part of the screen, and isSplit how they are laid out.
	width, height int
	isSplit       bool
	// drawn has the lines of the rows that have been in sight, without the cursor's column.
	drawn map[int][]string
	// rowOnLine has the row on each line of the last view.
	rowOnLine []int
}

const (
	// margin is how many rows stay in sight beyond the cursor, where there is room.
	margin = 3
	// maxDrawn is how many rows' lines are kept.
	maxDrawn = 1000
)

// reset forgets the rows, and the place in them.
func (v *viewport) reset() { *v = viewport{draw: v.draw, selectedFrom: noRow} }

func (v *viewport) deselect() { v.selectedFrom = noRow }

// setRows keeps the cursor on what it was on, at its height on the screen.
func (v *viewport) setRows(all rows) {
	earlier := v.rows
	v.rows = all
	if len(earlier) > 0 {
		moved := all.find(earlier[v.at])
		v.top = max(0, v.top+moved-v.at)
		v.at = moved
		if v.selectedFrom != noRow {
			v.selectedFrom = all.find(earlier[v.selectedFrom])
		}
	}
	v.redraw()
}

// redraw forgets how the rows were drawn.
func (v *viewport) redraw() { v.drawn = nil }

func (v *viewport) resize(width, height int) {
	if width != v.width {
		v.redraw()
	}
	v.width, v.height = width, height
}

func (v *viewport) isOn(kind rowKind) bool { return len(v.rows) > 0 && v.rows[v.at].kind == kind }

// current returns the file that the cursor is in, or nil.
func (v *viewport) current() *file {
	if len(v.rows) == 0 {
		return nil
	}
	return v.rows[v.at].file
}

func (v *viewport) selectedComment() *api.Comment {
	if len(v.rows) == 0 {
		return nil
	}
	return v.rows[v.at].comment
}

// selection returns the first and the last of the selected rows, which with no selection is the cursor's.
func (v *viewport) selection() (first, last int) {
	if v.selectedFrom == noRow {
		return v.at, v.at
	}
	return min(v.at, v.selectedFrom), max(v.at, v.selectedFrom)
}

// linesOf returns a row as it is drawn.
func (v *viewport) linesOf(index int) []string {
	if lines, isDrawn := v.drawn[index]; isDrawn {
		return lines
	}
	if v.drawn == nil || len(v.drawn) > maxDrawn {
		v.drawn = map[int][]string{}
	}
	v.drawn[index] = v.draw(v.rows[index], v.width-1)
	return v.drawn[index]
}

// move moves the cursor by some rows. It first scrolls through a row that is higher than the screen.
func (v *viewport) move(step int) {
	if len(v.rows) == 0 {
		return
	}
	hidden := len(v.linesOf(v.at)) - v.height
	if step > 0 && v.skipped < hidden || step < 0 && v.skipped > 0 {
		v.skipped = max(0, min(v.skipped+step, hidden))
		return
	}
	v.place(v.at + step)
}

func (v *viewport) place(index int) {
	index = max(0, min(index, len(v.rows)-1))
	if index != v.at {
		v.at, v.skipped = index, 0
	}
}

// turnPage scrolls by a screen in a direction, and takes the cursor along.
func (v *viewport) turnPage(direction int) {
	if len(v.rows) == 0 || len(v.linesOf(v.at)) > v.height {
		v.move(direction * max(1, v.height-1))
		return
	}
	step, used := 0, 0
	for next := v.at + direction; next >= 0 && next < len(v.rows); next += direction {
		if used += len(v.linesOf(next)); used >= v.height && step != 0 {
			break
		}
		step += direction
	}
	v.place(v.at + step)
	v.top = max(0, v.top+step)
}

// jumpTo puts the cursor on a row, near the top of the screen. It does nothing for noRow.
func (v *viewport) jumpTo(index int) {
	if index == noRow {
		return
	}
	v.place(index)
	v.top = max(0, index-margin)
}

// jumpToNext goes to the nearest row in a direction that matches, if there is one.
func (v *viewport) jumpToNext(direction int, matches func(row) bool) {
	v.jumpTo(v.rows.next(v.at, direction, matches))
}

func (v *viewport) goToFile(f *file) {
	v.jumpTo(slices.IndexFunc(v.rows, func(r row) bool { return r.file == f }))
}

// scroll moves the view as little as keeps the cursor and its margin in sight, and no empty lines below the last row.
func (v *viewport) scroll() {
	if len(v.rows) == 0 {
		return
	}
	around := min(margin, v.height/5)
	v.top = min(v.top, max(0, v.at-around), v.firstThatFits(len(v.rows)-1, v.top))
	v.top = min(v.at, max(v.top, v.firstThatFits(min(v.at+around, len(v.rows)-1), v.top)))
}

// firstThatFits returns the top of a screen that ends with a row. It draws nothing if that is far below the top that is given.
func (v *viewport) firstThatFits(last, top int) int {
	if last == len(v.rows)-1 && last-top > v.height && last-v.at > margin {
		return last
	}
	first := last
	for used := len(v.linesOf(last)); first > 0; first-- {
		if used += len(v.linesOf(first - 1)); used > v.height {
			break
		}
	}
	return first
}

// view draws the rows in sight, with a bar before those that are selected.
func (v *viewport) view(bar string) []string {
	v.scroll()
	first, last := v.selection()
	var lines []string
	v.rowOnLine = v.rowOnLine[:0]
	for i := v.top; i < len(v.rows) && len(lines) < v.height; i++ {
		mark := " "
		if i >= first && i <= last {
			mark = bar
		}
		drawn := v.linesOf(i)
		if i == v.at {
			drawn = drawn[min(v.skipped, len(drawn)-1):]
		}
		for _, line := range drawn[:min(len(drawn), v.height-len(lines))] {
			lines = append(lines, mark+line)
			v.rowOnLine = append(v.rowOnLine, i)
		}
	}
	return append(lines, render.Block(nil, v.width, v.height-len(lines))...)
}
