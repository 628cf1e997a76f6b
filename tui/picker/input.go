package picker

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/tui/render"
)

// NewInput returns a line to type in, which uses the terminal's own cursor.
func NewInput(prompt, typed string) textinput.Model {
	input := textinput.New()
	input.Prompt = prompt
	input.KeyMap.Paste.SetEnabled(false)
	input.SetStyles(textinput.Styles{Cursor: textinput.CursorStyle{Shape: tea.CursorBar}})
	input.SetVirtualCursor(false)
	input.Focus()
	input.SetValue(typed)
	return input
}

// ViewInput draws such a line within a width.
func ViewInput(input *textinput.Model, width int) string {
	input.SetWidth(width - ansi.StringWidth(input.Prompt) - 1)
	input.SetCursor(input.Position()) // scrolls to the new width
	return render.Inert(input.View())
}

// InputCursor returns the cursor of a line that was drawn within a width, relative to its start.
func InputCursor(input *textinput.Model, width int) *tea.Cursor {
	cursor := input.Cursor()
	// The library counts characters, and an input method composes where this says.
	typed := string([]rune(input.Value())[:input.Position()])
	cursor.X = min(ansi.StringWidth(input.Prompt+typed), width-1)
	return cursor
}
