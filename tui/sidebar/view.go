package sidebar

import (
	"cmp"
	"fmt"
	"slices"

	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// scrollMargin is the lines that are kept between the cursor and either edge, where a marker or the agents' heading may be drawn.
const scrollMargin = 2

// viewport is which part of the list is in sight, and how that was last drawn.
type viewport struct {
	// top is the first line in sight, of those that scroll.
	top int
	// byHand says that the mouse has put it there, so that it follows neither the cursor nor the open conversation.
	// reveal says that another conversation has been opened, which ends that unless its row is in sight.
	byHand, reveal bool
	// cursor and cursorLine are the row that the cursor was last drawn on, and its place among the lines that scroll.
	cursor     string
	cursorLine int

	// lines is nil when they must be drawn again. rows has what a click on each does.
	lines         []string
	rows          []entry
	width, height int
}

// line is a line of the list, before it is drawn.
type line struct {
	row entry
	// isNote marks a row's second line.
	isNote bool
	// marker, if set, is drawn in place of the row, which is then the nearest of those out of sight.
	marker string
}

// View draws the list at exactly a size. The top rows stay, and the rest is scrolled to the cursor or else to the open conversation.
func (l *list) View(width, height int) []string {
	view := &l.view
	if view.lines != nil && view.width == width && view.height == height {
		return view.lines
	}
	var top, body []line
	for _, e := range l.shown {
		if e.section == "" {
			top = append(top, line{row: e})
			continue
		}
		body = append(body, line{row: e})
		if e.note != "" {
			body = append(body, line{row: e, isNote: true})
		}
	}
	room := max(1, height-len(top))
	l.scroll(body, room)

	var drawn []string
	view.rows = nil
	for _, each := range slices.Concat(top, window(body, view.top, room)) {
		drawn = append(drawn, l.draw(each, width))
		view.rows = append(view.rows, each.row)
	}
	view.lines, view.width, view.height = render.Block(drawn, width, height), width, height
	return view.lines
}

// scroll chooses the first line in sight.
func (l *list) scroll(body []line, room int) {
	view := &l.view
	openLine := slices.IndexFunc(body, func(each line) bool { return l.isOpen(each.row) })
	cursorLine := slices.IndexFunc(body, func(each line) bool { return each.row.key == l.cursor })
	if view.reveal && (openLine < view.top || openLine >= view.top+room) {
		view.byHand = false
	}
	view.reveal = false

	switch {
	case view.byHand:
	case l.focused:
		if view.cursor == l.cursor {
			// Rows that come or go above the cursor do not move it on the screen.
			view.top += cursorLine - view.cursorLine
		}
		view.top = max(min(view.top, cursorLine-scrollMargin), cursorLine+1+scrollMargin-room)
	default:
		// As much of the top as can be, since direct conversations are there.
		view.top = openLine + 1 + scrollMargin - room
	}
	view.top = max(0, min(view.top, len(body)-room))
	view.cursor, view.cursorLine = l.cursor, cursorLine
}

// window returns the lines in sight. Their first and last say what is unread beyond them, and busy agents' heading stays at the foot.
func window(body []line, top, room int) []line {
	end := min(len(body), top+room)
	var foot []line
	agentsAt := slices.IndexFunc(body, func(each line) bool { return each.row.section == agents })
	hasBusyAgent := slices.ContainsFunc(body, func(each line) bool { return each.row.section == agents && each.row.isLive })
	if hasBusyAgent && agentsAt >= end-1 && end < len(body) && room > 2*scrollMargin {
		foot = body[agentsAt : agentsAt+1]
		end--
	}
	inSight := slices.Clone(body[top:end])
	if len(withNews(body[:top])) > 0 {
		above := withNews(body[:top+1])
		inSight[0] = line{row: above[len(above)-1], marker: describeHidden("↑", above)}
	}
	if len(withNews(body[end:])) > 0 {
		below := withNews(body[end-1:])
		inSight[len(inSight)-1] = line{row: below[0], marker: describeHidden("↓", below)}
	}
	return append(inSight, foot...)
}

func withNews(lines []line) (rows []entry) {
	for _, each := range lines {
		if each.row.hasNews() && !each.isNote {
			rows = append(rows, each.row)
		}
	}
	return rows
}

// describeHidden counts some unread rows that are out of sight, and their mentions.
func describeHidden(arrow string, rows []entry) string {
	mentions := 0
	for _, e := range rows {
		mentions += e.Mentions
	}
	return fmt.Sprint(arrow, " ", len(rows), " more unread") + text.When(mentions > 0, fmt.Sprint(" @", mentions))
}

func (l *list) draw(each line, width int) string {
	switch {
	case each.marker != "":
		return "   " + l.theme.Accent.Paint(each.marker)
	case each.isNote:
		return "     " + l.theme.Dim.Paint(each.row.note)
	}
	return l.drawRow(each.row, width)
}

func (l *list) drawRow(e entry, width int) string {
	th := l.theme
	isChosen := l.focused && e.key == l.cursor
	// The chosen row has one style throughout.
	paint := func(style theme.Style, words string) string {
		if isChosen {
			return words
		}
		return style.Paint(words)
	}

	left := " "
	switch {
	case isChosen:
		left = "›"
	case l.isOpen(e):
		left = th.Accent.Paint("▌")
	}
	if e.section != "" && !e.isHeading {
		left += paint(th.Dim, cmp.Or(e.number, " ")) + " "
	}
	if e.mark != "" {
		left += paint(e.markStyle, e.mark) + " "
	}
	left += paint(l.nameStyle(e), e.name)

	right := ""
	if e.HasDraft && e.place != l.open {
		right = paint(th.Dim, "✎") + " "
	}
	if count, style := l.count(e); count != "" {
		right += paint(style, count) + " "
	}
	if isChosen {
		return th.Chosen.Paint(render.Spread(left, right, width))
	}
	return render.Spread(left, right, width)
}

func (l *list) nameStyle(e entry) theme.Style {
	switch {
	case l.isOpen(e):
		return l.theme.Accent
	case e.key == teamKey || e.hasNews():
		return l.theme.Strong
	case e.isHeading || e.muted:
		return l.theme.Dim
	}
	return theme.Style{}
}

// count returns what stands at the end of a row: its mentions, else its unread messages, else its aside.
func (l *list) count(e entry) (string, theme.Style) {
	switch {
	case e.Mentions > 0:
		return fmt.Sprint("@", e.Mentions), l.theme.Mention
	case e.hasNews():
		return fmt.Sprint(e.unread), l.theme.Accent
	case e.unread > 0:
		return fmt.Sprint(e.unread), l.theme.Dim
	}
	return e.aside, l.theme.Dim
}

// Click returns the row on a line of the last view, which then stays where it is.
func (l *list) Click(y int) (entry, bool) {
	if y < 0 || y >= len(l.view.rows) {
		return entry{}, false
	}
	l.view.byHand = true
	return l.view.rows[y], true
}

// Scroll moves the view down by some lines, until the cursor next moves.
func (l *list) Scroll(lines int) {
	l.view.top += lines
	l.view.byHand = true
	l.view.lines = nil
}
