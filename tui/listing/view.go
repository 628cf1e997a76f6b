package listing

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/panes"
	"teamroom/tui/picker"
	"teamroom/tui/render"
	"teamroom/tui/state"
)

const (
	noRow = -1
	// From roomyHeight lines on, every row shows all that it has. Below that only the chosen one does, unless all surely fit.
	roomyHeight, mostRowLines = 30, 5
	// indent is the columns of the cursor and of the mark of what is unread.
	indent = 3
	// closeButtonWidth is the columns, at the right of the heading, that close the pane.
	closeButtonWidth = 3
)

// viewport is which rows are in sight.
type viewport struct {
	// top is the index of the first of them, and followed the key of the chosen row when they were last drawn.
	top      int
	followed string
	// rowOnLine has the index of the row on each line of the last view, or noRow.
	rowOnLine []int
	width     int
}

// View draws the pane at exactly a size. The cursor, if any, is relative to it.
func (p *Pane) View(width, height int) ([]string, *tea.Cursor) {
	styles := p.State.Theme
	lines := []string{p.heading(width), styles.Border.Paint(strings.Repeat("─", width))}
	var cursor *tea.Cursor
	if p.query != nil {
		var line string
		line, cursor = p.queryLine(width)
		lines = append(lines, line)
	}
	if len(p.sheet.Filters) > 0 {
		lines = append(lines, p.filterLine(width))
	}
	for _, line := range render.Wrap(text.When(p.list.lingering == "", p.sheet.Note), width-2) {
		lines = append(lines, " "+styles.Dim.Paint(line))
	}

	p.view.width = width
	p.view.rowOnLine = slices.Repeat([]int{noRow}, len(lines))
	roomy := height >= roomyHeight || len(p.list.all)*mostRowLines <= height-len(lines)
	p.follow(width, height-len(lines), roomy)
	for i := p.view.top; i < len(p.list.all) && len(lines) < height; i++ {
		for _, line := range p.drawRow(i, width, roomy) {
			lines = append(lines, line)
			p.view.rowOnLine = append(p.view.rowOnLine, i)
		}
	}
	return render.Block(lines[:min(len(lines), height)], width, height), cursor
}

// follow scrolls as little as brings a newly chosen row within some lines. The wheel may have left it out of sight.
func (p *Pane) follow(width, lines int, roomy bool) {
	view := &p.view
	view.top = max(0, min(view.top, len(p.list.all)-1))
	chosen, found := p.list.chosen()
	if !found || chosen.key == view.followed {
		return
	}
	view.followed = chosen.key
	// The row before it shows too, as that may be its heading.
	view.top = min(view.top, max(0, p.list.at-1))
	used := 0
	for i := p.list.at; i >= view.top; i-- {
		used += len(p.drawRow(i, width, roomy))
		if used > lines {
			view.top = min(i+1, p.list.at)
			return
		}
	}
}

func (p *Pane) heading(width int) string {
	styles := p.State.Theme
	count, position, unread := 0, 0, p.sheet.UnreadBeyond
	for i, r := range p.list.all {
		if _, isConversation := r.target(); isConversation {
			count++
			if i == p.list.at {
				position = count
			}
		}
		if r.Fresh {
			unread++
		}
	}
	detail := text.When(unread > 0, fmt.Sprint(unread, " to read"))
	if p.feed.in.Name == api.LaterSheet && unread > 0 {
		detail = fmt.Sprint(unread, " due")
	}
	if p.query != nil && position > 0 {
		detail = fmt.Sprintf("%d of %d%s", position, count, text.When(p.sheet.HasMore, "+"))
	}
	title := " " + styles.Strong.Paint(text.Line(p.sheet.Title)) + "  " + styles.Dim.Paint(detail)
	return render.Spread(title, styles.Dim.Paint("✕ "), width)
}

func (p *Pane) queryLine(width int) (string, *tea.Cursor) {
	const prompt = " › "
	styles := p.State.Theme
	input := &p.query.input
	line := picker.ViewInput(input, width-indent)
	if input.Value() == "" {
		line = styles.Dim.Paint("Type to search")
	}
	if !p.Typing() || p.State.Focus != state.OnListing {
		return styles.Dim.Paint(prompt) + line, nil
	}
	cursor := picker.InputCursor(input, width-indent)
	cursor.X += indent
	cursor.Y = panes.HeadingLines
	return styles.Accent.Paint(prompt) + line, cursor
}

// filterLine lists the filters, with the one in force in brackets. If they do not fit, it begins later.
func (p *Pane) filterLine(width int) string {
	styles := p.State.Theme
	current := max(0, slices.Index(p.sheet.Filters, p.feed.in.Of))
	words := make([]string, len(p.sheet.Filters))
	for i, filter := range p.sheet.Filters {
		words[i] = styles.Dim.Paint(filter)
	}
	words[current] = styles.Accent.Paint("[" + p.sheet.Filters[current] + "]")
	first := 0
	for first < current && ansi.StringWidth(strings.Join(words[first:current+1], " ")) > width-2 {
		first++
	}
	return " " + strings.Join(words[first:], " ")
}

func (p *Pane) drawRow(index, width int, roomy bool) []string {
	styles := p.State.Theme
	r := p.list.all[index]
	if r.Heading {
		return []string{" " + styles.Accent.Paint(text.Line(r.Label))}
	}
	isChosen := index == p.list.at
	gutter := " "
	if isChosen {
		gutter = styles.Accent.Paint("▌")
	}
	lines := []string{gutter + p.firstLine(r, isChosen, width-1)}

	whole := roomy || isChosen
	body := []string{picker.DrawMarked(styles, r.Text, r.Marks)}
	switch {
	case r.Text == "":
		body = nil
	case whole && len(r.More) > 0:
		for _, more := range r.More {
			body = append(body, text.Line(more))
		}
	case whole:
		body = inTwoLines(body[0], width-indent-1)
	}
	for _, line := range body {
		lines = append(lines, gutter+"  "+ansi.Truncate(line, width-indent-1, "…"))
	}
	if roomy {
		lines = append(lines, "")
	}
	return lines
}

// inTwoLines breaks a painted line once, between words. What is left of it may still be too long.
func inTwoLines(line string, width int) []string {
	first, _, breaks := strings.Cut(ansi.Wrap(ansi.Strip(line), width, ""), "\n")
	if !breaks {
		return []string{line}
	}
	taken := ansi.StringWidth(first)
	second := ansi.TruncateLeft(line, taken, "")
	if strings.HasPrefix(ansi.Strip(second), " ") {
		second = ansi.TruncateLeft(line, taken+1, "")
	}
	return []string{ansi.Truncate(line, taken, ""), second}
}

// firstLine draws a row's mark, label and value. The value takes at most three fifths of it.
func (p *Pane) firstLine(r row, isChosen bool, width int) string {
	styles := p.State.Theme
	mark := "  "
	if r.Fresh {
		mark = "• "
	}
	value := text.Clip(text.Line(r.Value), width*3/5) + " "
	label := text.Clip(text.Line(r.Label), width-ansi.StringWidth(mark+value)-1)
	switch {
	case isChosen && p.State.Focus == state.OnListing:
		return styles.Chosen.Paint(render.Spread(mark+label, value, width))
	case r.Fresh:
		return render.Spread(styles.Accent.Paint(mark)+styles.Strong.Paint(label), styles.Accent.Paint(value), width)
	}
	return render.Spread(mark+styles.Strong.Paint(label), styles.Dim.Paint(value), width)
}

// Scroll moves the view down by some rows, or up if they are negative.
func (p *Pane) Scroll(rows int) {
	p.view.top += rows
	p.fetchMoreNear(p.view.top)
}

// Click gives the pane the keys. A click on a row chooses it, a second opens it, and one on the filters takes the next.
func (p *Pane) Click(x, y int) {
	hadKeys := p.State.Focus == state.OnListing
	p.Panes.GiveKeys(state.OnListing)
	switch {
	case y == 0 && x >= p.view.width-closeButtonWidth:
		p.close()
	case y == panes.HeadingLines && (p.query != nil || len(p.sheet.Filters) > 0):
		p.nextFilter()
	case y < len(p.view.rowOnLine) && p.view.rowOnLine[y] != noRow && p.view.rowOnLine[y] < len(p.list.all):
		p.clickRow(p.view.rowOnLine[y], hadKeys)
	}
}

func (p *Pane) clickRow(index int, hadKeys bool) {
	clicked := p.list.all[index]
	if clicked.Heading {
		return
	}
	again := hadKeys && p.isShowing(clicked)
	p.list.choose(clicked.key)
	if p.query != nil {
		p.query.typing = false
	}
	if again {
		p.enter()
	} else {
		p.open()
	}
}
