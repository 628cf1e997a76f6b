// Package popup has what the things over the screen have in common: the way out that needs
// no Esc, the hint that names it, and their frame.
package popup

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// CloseCommand closes any popup, if it is typed there and followed by Enter. It is for a keyboard that has no Esc.
const CloseCommand = "/close"

// phoneBelow is the width below which the terminal may be a phone's.
const phoneBelow = 72

// minWidth is the least that a popup takes of a wider screen.
const minWidth = 48

// Width returns that of a popup whose longest line has some columns, within what it is given.
func Width(columns, given int) int { return min(given, max(minWidth, columns+render.BoxMargin)) }

// Longest returns the columns of the longest line of some texts.
func Longest(texts ...string) int {
	longest := 0
	for _, whole := range texts {
		for line := range strings.Lines(whole) {
			longest = max(longest, ansi.StringWidth(strings.ReplaceAll(line, "\t", "    ")))
		}
	}
	return longest
}

// TitleMargin is the columns of a frame's top edge that its title cannot have.
const TitleMargin = 6

// Closes reports whether what was typed ends in CloseCommand.
func Closes(typed string) bool {
	return strings.HasSuffix(strings.ToLower(strings.TrimSpace(typed)), CloseCommand)
}

// OnPhone reports whether hints at a width must do without Esc, Ctrl, Tab and the arrows.
func OnPhone(width int) bool { return width < phoneBelow }

// CloseHint says how a popup is left, on a screen that gives it a width.
func CloseHint(width int) string {
	if OnPhone(width) {
		return CloseCommand + " exits"
	}
	return "esc closes"
}

// Frame draws a box with a title in its top edge, and a hint in its bottom edge if there is room.
func Frame(styles theme.Theme, title, hint string, lines []string, width int) []string {
	box := render.Box(styles.Accent, title, lines, width)
	hint = " " + hint + " "
	rest := width - ansi.StringWidth(hint) - len([]rune("╰─╯"))
	if rest >= 0 {
		box[len(box)-1] = styles.Accent.Paint("╰"+strings.Repeat("─", rest)) + styles.Dim.Paint(hint) + styles.Accent.Paint("─╯")
	}
	return box
}
