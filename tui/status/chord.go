package status

import (
	"cmp"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
)

const (
	// chordColumnWidth is the width that a column of ChordChoices has, if there is room.
	chordColumnWidth = 30
	maxChordColumns  = 4
	boxBorderLines   = 2
)

var shortKeyNames = strings.NewReplacer("ctrl+e", "^E", "space", "Spc")

// ChordChoices draws a box, to stand on the footer, of the keys that may follow those that have been pressed.
func (f *Footer) ChordChoices(next keymap.Map) []string {
	inner := f.state.Width - render.BoxMargin
	maxRows := f.state.Height - f.Height() - boxBorderLines
	columns := max(1, min(inner/chordColumnWidth, maxChordColumns), (len(next)+maxRows-1)/maxRows)
	columnWidth := inner / columns
	lines := make([]string, (len(next)+columns-1)/columns)
	for i, binding := range next {
		help := binding.Help
		if columnWidth < chordColumnWidth/2 {
			help = cmp.Or(string(binding.Action), "format")
		}
		key := f.state.Theme.Accent.Paint(shortKeyNames.Replace(binding.Keys[0]))
		lines[i%len(lines)] += render.Fit(key+" "+text.Line(help), columnWidth-1) + " "
	}
	return render.Box(f.state.Theme.Border, "", lines, f.state.Width)
}
