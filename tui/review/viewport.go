package review

// viewport is which rows are in sight.
type viewport struct {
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

// linesOf returns a row as it is drawn.
func (p *pane) linesOf(index int) []string {
	if lines, isDrawn := p.drawn[index]; isDrawn {
		return lines
	}
	if p.drawn == nil || len(p.drawn) > maxDrawn {
		p.drawn = map[int][]string{}
	}
	p.drawn[index] = p.drawRow(p.rows[index], p.width-1)
	return p.drawn[index]
}

// move moves the cursor by some rows. It first scrolls through a row that is higher than the screen.
func (p *pane) move(step int) {
	if len(p.rows) == 0 {
		return
	}
	hidden := len(p.linesOf(p.at)) - p.height
	if step > 0 && p.skipped < hidden || step < 0 && p.skipped > 0 {
		p.skipped = max(0, min(p.skipped+step, hidden))
		return
	}
	p.place(p.at + step)
}

func (p *pane) place(index int) {
	index = max(0, min(index, len(p.rows)-1))
	if index != p.at {
		p.at, p.skipped = index, 0
	}
}

// turnPage scrolls by a screen in a direction, and takes the cursor along.
func (p *pane) turnPage(direction int) {
	if len(p.rows) == 0 || len(p.linesOf(p.at)) > p.height {
		p.move(direction * max(1, p.height-1))
		return
	}
	step, used := 0, 0
	for next := p.at + direction; next >= 0 && next < len(p.rows); next += direction {
		if used += len(p.linesOf(next)); used >= p.height && step != 0 {
			break
		}
		step += direction
	}
	p.place(p.at + step)
	p.top = max(0, p.top+step)
}

// jumpTo puts the cursor on a row, near the top of the screen. It does nothing for noRow.
func (p *pane) jumpTo(index int) {
	if index == noRow {
		return
	}
	p.place(index)
	p.top = max(0, index-margin)
}

// scroll moves the view as little as keeps the cursor and its margin in sight, and no empty lines below the last row.
func (p *pane) scroll() {
	if len(p.rows) == 0 {
		return
	}
	around := min(margin, p.height/5)
	p.top = min(p.top, max(0, p.at-around), p.firstThatFits(len(p.rows)-1, p.top))
	p.top = min(p.at, max(p.top, p.firstThatFits(min(p.at+around, len(p.rows)-1), p.top)))
}

// firstThatFits returns the top of a screen that ends with a row. It draws nothing if that is far below the top that is given.
func (p *pane) firstThatFits(last, top int) int {
	if last == len(p.rows)-1 && last-top > p.height && last-p.at > margin {
		return last
	}
	first := last
	for used := len(p.linesOf(last)); first > 0; first-- {
		if used += len(p.linesOf(first - 1)); used > p.height {
			break
		}
	}
	return first
}
