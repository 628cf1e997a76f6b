package sidebar

import (
	"fmt"
	"strings"

	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// View draws the list at exactly a size, scrolled to the cursor or else to the
// open conversation.
func (l *list) View(focused bool, width, height int) []string {
	if now := (frame{focused, width, height}); l.lines != nil && l.frame == now {
		return l.lines
	}
	shown, chosen := l.shown(), l.Chosen().key()
	var lines []string
	l.rows = nil
	inSight := 0
	for i, e := range shown {
		// Where there is room, a gap parts the sections.
		if e.Heading && len(shown)+8 < height && !shown[i-1].Heading {
			lines, l.rows = append(lines, ""), append(l.rows, entry{})
		}
		lines, l.rows = append(lines, l.row(e, i == 0, focused && e.key() == chosen, width)), append(l.rows, e)
		if e.note != "" {
			lines, l.rows = append(lines, "    "+l.theme.Dim.Paint(e.note)), append(l.rows, e)
		}
		if focused && e.key() == chosen || !focused && l.isOpen(e) {
			inSight = len(lines)
		}
	}
	if !l.wheeled {
		l.top = max(min(l.top, inSight-2), inSight+1-height)
	}
	l.top = max(0, min(l.top, len(lines)-height))
	l.lines, l.frame = render.Block(lines[l.top:], width, height), frame{focused, width, height}
	return l.lines
}

func (l *list) row(e entry, first, chosen bool, width int) string {
	th, indent, count, look := l.theme, "  ", "", theme.Style{}
	if e.Unread > 0 {
		count = fmt.Sprint(e.Unread, " ")
	}
	switch {
	case first:
		look = th.Strong
	case e.Heading && l.folded[e.Section]:
		e.mark, e.style, look = "▸", th.Dim, th.Dim
	case e.Heading:
		e.mark, e.style, look = "▾", th.Dim, th.Dim
	case l.isOpen(e):
		indent, look = th.Accent.Paint("▌")+" ", th.Accent
	case e.muted:
		look = th.Dim
	case e.Unread > 0:
		look = th.Strong
	}
	if e.Heading || e.Section == "" {
		indent = " "
	}
	gap := strings.Repeat(" ", min(1, len(e.mark)))
	if chosen {
		return th.Chosen.Paint(render.Spread("›"+strings.Repeat(" ", min(1, len(indent)-1))+e.mark+gap+e.Name, count, width))
	}
	if e.muted {
		return render.Spread(indent+e.style.Paint(e.mark)+gap+look.Paint(e.Name), th.Dim.Paint(count), width)
	}
	return render.Spread(indent+e.style.Paint(e.mark)+gap+look.Paint(e.Name), th.Accent.Paint(count), width)
}

// At returns the row on a line of the last view.
func (l *list) At(y int) (entry, bool) {
	y += l.top
	if y < len(l.rows) && l.rows[y].Name != "" {
		return l.rows[y], true
	}
	return entry{}, false
}

// Scroll moves the view down by some lines, until the cursor next moves.
func (l *list) Scroll(lines int) { l.top, l.wheeled, l.lines = l.top+lines, true, nil }
