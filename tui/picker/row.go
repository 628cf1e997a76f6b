package picker

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// leadWidth is the columns before a label, and gapWidth the least between that and its detail.
const leadWidth, gapWidth = 2, 2

// currentMark is the detail of the row that is the current value.
const currentMark = "✓ current"

// Row is a choice, a fact or a heading.
type Row struct {
	Label, Detail string
	// Column is the width to which the label is padded, so that details line up. A picker works it out if it is not set.
	Column int
	// Text is a second line, of which Marks is the bytes to stand out.
	Text  string
	Marks [][2]int
	// Help is shown under the list while the cursor is on the row.
	Help           string
	Heading, Fresh bool
	// Current marks the value that a setting has now.
	Current bool
	Do      func()
	// Stay keeps the picker open after Do.
	Stay bool
	// Fill, if set, is what Tab puts in the filter.
	Fill string
	// NeedsPick keeps Enter from taking the row until an arrow has gone to it.
	NeedsPick bool
}

func (r Row) detail() string {
	if r.Current {
		return currentMark
	}
	return text.Line(r.Detail)
}

// Draw returns a row's lines.
func Draw(th theme.Theme, row Row, chosen bool, width int) []string {
	if row.Heading {
		return []string{th.Accent.Paint(text.Line(row.Label))}
	}
	lead := "  "
	if row.Fresh {
		lead = th.Accent.Paint("• ")
	}
	if text.Line(row.Label) == "" {
		return drawExact(row.Text, lead, chosen, width)
	}

	label, detail := fitColumns(row, width-leadWidth)
	var first string
	switch {
	case chosen:
		first = th.Chosen.Paint(render.Fit("› "+label+detail, width))
	case row.Fresh || row.Text != "":
		first = render.Fit(lead+th.Strong.Paint(label)+th.Dim.Paint(detail), width)
	default:
		first = render.Fit(lead+label+th.Dim.Paint(detail), width)
	}
	if row.Text == "" {
		return []string{first}
	}
	return []string{first, "  " + DrawMarked(th, row.Text, row.Marks)}
}

// fitColumns returns the label, padded up to its detail, and the detail. Where both do not fit, the detail gives way first.
func fitColumns(row Row, width int) (label, detail string) {
	label, detail = text.Line(row.Label), row.detail()
	if detail == "" {
		return label, ""
	}
	room := width - gapWidth
	column := max(ansi.StringWidth(label), row.Column)
	// The longest label leaves a third of the line to the detail.
	column = min(column, room-min(ansi.StringWidth(detail), room/3))
	return render.Fit(label, column) + strings.Repeat(" ", gapWidth), text.Clip(detail, room-column)
}

// drawExact draws a row that is only a text, whose spacing is kept.
func drawExact(whole, lead string, chosen bool, width int) []string {
	lines := render.Exact(whole, width-leadWidth)
	for i := range lines {
		if chosen && i == 0 {
			lines[i] = "› " + lines[i]
		} else {
			lines[i] = lead + lines[i]
		}
	}
	return lines
}

var flattener = strings.NewReplacer("\n", " ", "\t", " ")

// DrawMarked draws a text on one line, with some ranges of its bytes standing out.
func DrawMarked(th theme.Theme, words string, marks [][2]int) string {
	flat := func(s string) string { return flattener.Replace(text.Clean(s)) }
	line, done := "", 0
	for _, at := range marks {
		if at[0] >= done && at[0] < at[1] && at[1] <= len(words) {
			line += flat(words[done:at[0]]) + th.Match.Paint(flat(words[at[0]:at[1]]))
			done = at[1]
		}
	}
	return line + flat(words[done:])
}
