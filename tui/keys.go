package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/keymap"
	"teamroom/tui/state"
)

// bindKeys binds the actions that are the root's own: leaving, and those that go to whichever part has the focus.
func (m *model) bindKeys() {
	m.router.Bind(keymap.Quit, func() { m.loop.Run(tea.Quit) })
	m.router.Bind(keymap.Clear, func() {
		m.composer.Clear()
		m.justCleared = true
		m.notice.Show("Press Ctrl+C again to quit.")
	})
	m.router.BindInSpace(keymap.Up, func() { m.moveCursor(-1) })
	m.router.BindInSpace(keymap.Down, func() { m.moveCursor(1) })
}

func (m *model) moveCursor(rows int) {
	if m.state.Focus == state.OnSidebar {
		m.sidebar.Move(rows)
		return
	}
	m.panes.Active().Move(rows)
}

// scopes returns where keys are looked up, nearest first.
func (m *model) scopes() []keymap.Scope {
	switch {
	case m.state.Focus == state.OnMessages:
		return keymap.OnMessages
	case m.state.Focus == state.OnSidebar:
		return keymap.OnList
	case m.state.Focus == state.OnListing:
		return []keymap.Scope{keymap.Anywhere}
	case m.composer.Empty() && !m.composer.Editing():
		return keymap.InEmptyField
	}
	return keymap.InField
}

// keyName is a key as keymap names it. tmux gives Ctrl+Shift's letter as a capital.
func keyName(key tea.KeyPressMsg) string {
	if key.Mod&(tea.ModCtrl|tea.ModAlt|tea.ModSuper) != 0 {
		return strings.ToLower(key.Keystroke())
	}
	return key.String()
}

// press offers a key to the top overlay, then to the suggestions, then to the bindings, and last to the field.
func (m *model) press(key tea.KeyPressMsg) {
	name := keyName(key)
	chord := m.chord
	justCleared := m.justCleared
	m.chord = ""
	m.justCleared = false
	m.notice.Clear()

	switch {
	case name == "ctrl+z" && m.suspends:
		m.composer.SaveDraft()
		m.loop.Run(tea.Suspend)
	case m.overlays.Update(key):
	case chord != "":
		m.pressBound(chord+" "+name, justCleared)
	case m.state.Focus == state.OnListing:
		m.pressInListing(key, name)
	case m.suggestions.Press(name):
	case m.pressBound(name, justCleared):
	default:
		m.composer.Press(key)
		m.typed = true
	}
}

// pressInListing offers a key to the pane, and then to the bindings that hold anywhere. No key types in the field from there.
func (m *model) pressInListing(key tea.KeyPressMsg, name string) {
	pane := m.listing.Pane()
	_, movesInResults := m.state.Keys.Find(name, keymap.Filtering)
	switch {
	case pane.Typing() && movesInResults:
		pane.Type(key)
	case !pane.Typing() && pane.Press(name):
	case m.pressBound(name, false):
	case pane.Typing():
		pane.Type(key)
	}
}

// pressBound does the action of some keys, or waits for more if they begin a binding. It reports false if they do neither.
func (m *model) pressBound(keys string, justCleared bool) bool {
	scopes := m.scopes()
	action, bound := m.state.Keys.Find(keys, scopes...)
	poll, onPoll := m.selection.SelectedPoll()
	switch {
	case action == keymap.Thread && keys == "enter" && onPoll:
		m.selection.ShowContents(poll)
	case action == keymap.Clear && justCleared:
		m.router.Press(keymap.Quit)
	case action == keymap.Row:
		m.sidebar.OpenNumbered(keys[len(keys)-1:])
	case bound:
		m.router.Press(action)
	case len(m.state.Keys.Continuing(keys, scopes...)) > 0:
		m.chord = keys
	default:
		return false
	}
	return true
}
