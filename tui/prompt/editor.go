package prompt

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/field"
	"teamroom/tui/popup"
	"teamroom/tui/render"
	"teamroom/tui/state"
)

// editor is an overlay in which a text of several lines is written. It has the keys of the message box.
type editor struct {
	state    *state.State
	title    string
	field    *field.Model
	onAnswer func(string)
}

// Edit has a text of several lines edited. An empty one is not taken.
func (p *Prompter) Edit(title, given string, onAnswer func(string)) {
	opened := &editor{state: p.State, title: title, field: field.New(), onAnswer: onAnswer}
	opened.field.SetText(given)
	p.Overlays.Push(opened)
}

// Update implements overlay.Overlay.
func (e *editor) Update(msg tea.Msg) (closed bool, chosen func()) {
	if pasted, isPaste := msg.(tea.PasteMsg); isPaste {
		_ = e.field.Paste(pasted.Content) // one that is too long leaves the text as it was
		return false, nil
	}
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return false, nil
	}
	action, _ := e.state.Keys.Find(key.String(), keymap.Field, keymap.Filtering)
	switch action {
	case keymap.Back, keymap.Dismiss:
		return true, nil
	case keymap.NewLine:
		e.field.Insert("\n")
	case keymap.Send:
		written := e.field.Text()
		if popup.Closes(e.field.BeforeCursor()) {
			return true, nil
		}
		if !e.field.Continue() && strings.TrimSpace(written) != "" {
			return true, func() { e.onAnswer(written) }
		}
	default:
		e.field.Update(key)
	}
	return false, nil
}

// View implements overlay.Overlay.
func (e *editor) View(width, height int) ([]string, *tea.Cursor) {
	const borderAndHint = 3
	styles := e.state.Theme
	e.field.Resize(width, max(1, height-borderAndHint))
	lines, cursor := e.field.View(styles, "", styles.Strong.Paint(text.Line(e.title)), true)
	newLine := e.state.Keys.Hint(keymap.NewLine)
	if popup.OnPhone(width) {
		newLine = `\ enter`
	}
	hint := " enter done · " + newLine + " new line · " + popup.CloseHint(width)
	if ansi.StringWidth(hint) > width {
		hint = " enter done · " + popup.CloseHint(width)
	}
	return append(lines, render.Fit(styles.Dim.Paint(hint), width)), cursor
}

// Click implements overlay.Overlay.
func (*editor) Click(int) (closed bool, chosen func()) { return false, nil }

// Wide implements overlay.Overlay.
func (*editor) Wide() bool { return false }

// Close implements overlay.Overlay.
func (*editor) Close() {}
