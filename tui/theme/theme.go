// Package theme is the TUI's few styles. They use the terminal's own palette,
// so they suit a light background as well as a dark one.
package theme

import (
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Style paints one line of text.
type Style struct {
	sgr ansi.Style
}

// Paint returns s in the style.
func (st Style) Paint(s string) string {
	if s == "" {
		return ""
	}
	return st.sgr.Styled(s)
}

// Theme is the styles, by what they mean.
type Theme struct {
	Strong, Dim, Accent, Chosen, Good, Waiting, Bad Style
}

// Terminal is the default theme.
func Terminal() Theme {
	plain := func() ansi.Style { return ansi.Style{} }
	return Theme{
		Strong:  Style{plain().Bold()},
		Dim:     Style{plain().Faint()},
		Accent:  Style{plain().ForegroundColor(lipgloss.Cyan).Bold()},
		Chosen:  Style{plain().Reverse(true)},
		Good:    Style{plain().ForegroundColor(lipgloss.Green)},
		Waiting: Style{plain().ForegroundColor(lipgloss.Magenta).Bold()},
		Bad:     Style{plain().ForegroundColor(lipgloss.Red).Bold()},
	}
}
