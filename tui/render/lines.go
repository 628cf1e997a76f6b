// Package render turns text into lines of a given width: plain, boxed or from
// Markdown. All that may be someone else's text is cleaned here.
package render

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/theme"
)

// Fit cuts or pads a styled line to exactly width columns.
func Fit(line string, width int) string {
	if width <= 0 {
		return ""
	}
	used := ansi.StringWidth(line)
	if used > width {
		line = ansi.Truncate(line, width, "…")
		used = ansi.StringWidth(line)
	}
	return line + strings.Repeat(" ", max(0, width-used))
}

// Spread puts left and right at the ends of a line. The left gives way.
func Spread(left, right string, width int) string {
	if right == "" {
		return Fit(left, width)
	}
	return Fit(Fit(left, width-ansi.StringWidth(right)-1)+" "+right, width)
}

// Block makes lines exactly width by height.
func Block(lines []string, width, height int) []string {
	block := make([]string, max(0, height))
	for i := range block {
		if i < len(lines) {
			block[i] = lines[i]
		}
		block[i] = Fit(block[i], width)
	}
	return block
}

func spaced(s string) string { return strings.ReplaceAll(text.Clean(s), "\t", "    ") }

// flow breaks between words. The library lets a hyphen overhang, which the
// second step mends.
func flow(s string, width int) string {
	if len(s) <= width {
		return s
	}
	return ansi.Hardwrap(ansi.Wrap(s, width, ""), width, true)
}

// Wrap cleans prose and breaks it between words.
func Wrap(s string, width int) []string {
	if s == "" {
		return nil
	}
	return strings.Split(flow(spaced(s), max(1, width)), "\n")
}

// Exact cleans text and breaks it at the edge, keeping every space.
func Exact(s string, width int) []string {
	if s == "" {
		return nil
	}
	return strings.Split(ansi.Hardwrap(spaced(s), max(1, width), true), "\n")
}

// Painted returns lines in a style.
func Painted(st theme.Style, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = st.Paint(line)
	}
	return out
}

// BoxMargin is the columns that a box takes from its content.
const BoxMargin = 4

// Box draws a border around lines, with a styled title in its top edge.
func Box(border theme.Style, title string, lines []string, width int) []string {
	inner := max(0, width-2)
	if title != "" {
		title = ansi.Truncate(" "+title+" ", inner, "…")
	}
	box := []string{border.Paint("╭") + title + border.Paint(strings.Repeat("─", max(0, inner-ansi.StringWidth(title)))+"╮")}
	for _, line := range lines {
		box = append(box, border.Paint("│")+" "+Fit(line, width-BoxMargin)+" "+border.Paint("│"))
	}
	return append(box, border.Paint("╰"+strings.Repeat("─", inner)+"╯"))
}

// Rule is a horizontal line with a styled label near its right end.
func Rule(line theme.Style, label string, width int) string {
	label = " " + label + " " + line.Paint("──")
	return line.Paint(strings.Repeat("─", max(0, width-ansi.StringWidth(label)))) + label
}

// Over draws lines on top of a screen, with their corner at x and y.
func Over(screen, lines []string, x, y int) {
	for i, line := range lines {
		if y+i < 0 || y+i >= len(screen) {
			continue
		}
		under, end := screen[y+i], x+ansi.StringWidth(line)
		right := ansi.TruncateLeft(under, end, "")
		// A wide character that the edge would halve gives way to a space.
		if ansi.StringWidth(right) > ansi.StringWidth(under)-end {
			right = " " + ansi.TruncateLeft(under, end+1, "")
		}
		screen[y+i] = Fit(ansi.Truncate(under, x, ""), x) + ansi.ResetStyle + line + right
	}
}
