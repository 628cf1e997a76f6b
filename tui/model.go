package tui

import (
	tea "charm.land/bubbletea/v2"

	"teamroom/tui/composer"
	"teamroom/tui/link"
	"teamroom/tui/listing"
	"teamroom/tui/loop"
	"teamroom/tui/media"
	"teamroom/tui/navigation"
	"teamroom/tui/overlay"
	"teamroom/tui/panes"
	"teamroom/tui/route"
	"teamroom/tui/selection"
	"teamroom/tui/sidebar"
	"teamroom/tui/state"
	"teamroom/tui/status"
	"teamroom/tui/terminal"
)

// model is the root. It holds the components that take input or room on the screen, and none of them knows it.
type model struct {
	state       *state.State
	loop        *loop.Loop
	link        *link.Link
	router      *route.Router
	notice      *status.Notice
	footer      *status.Footer
	overlays    *overlay.Stack
	terminal    *terminal.Terminal
	gallery     *media.Gallery
	panes       *panes.Panes
	sidebar     *sidebar.Sidebar
	composer    *composer.Composer
	suggestions *composer.Suggestions
	selection   *selection.Actions
	navigator   *navigation.Navigator
	listing     *listing.Listing

	// start begins to watch the daemon.
	start func()
	// suspends says that there is a shell for Ctrl+Z to return to.
	suspends bool

	// waiting is the input that has not been routed yet, the oldest first.
	waiting []tea.Msg
	// chord is the keys that have been pressed of a binding that is not yet whole.
	chord string
	// justCleared says that the last input cleared the field, so that the same key now leaves the TUI.
	justCleared bool
	// typed says that the last input went to the field.
	typed bool
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	m.start()
	m.terminal.AskBackground()
	m.terminal.AskVersion()
	return m.loop.TakeCommands()
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case loop.Step:
		msg()
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		m.terminal.NoteInput()
		m.waiting = append(m.waiting, msg)
	default:
		m.terminal.Update(msg)
		m.gallery.Update(msg)
	}
	for len(m.waiting) > 0 && m.readyForInput() {
		m.arrange()
		next := m.waiting[0]
		m.waiting = m.waiting[1:]
		m.typed = false
		m.routeInput(next)
		m.loop.NoteInput(m.typed)
		if len(m.waiting) > 0 {
			m.arrange()
			m.attend()
		}
	}
	m.arrange()
	m.attend()
	return m, m.loop.TakeCommands()
}

// readyForInput reports whether input may be routed. It waits for the room to open, and for what an earlier key must first find out.
func (m *model) readyForInput() bool {
	if m.state.Offline != nil {
		return true
	}
	if m.loop.InputHeld() {
		return false
	}
	if m.loaded() {
		return true
	}
	// A hold ends by itself, but loading may not, and Ctrl+C must still leave.
	last, isKey := m.waiting[len(m.waiting)-1].(tea.KeyPressMsg)
	return isKey && last.String() == "ctrl+c"
}

// loaded reports whether the room has opened, and its conversations have their messages.
func (m *model) loaded() bool { return m.navigator.Opened() && !m.panes.Loading() }

func (m *model) routeInput(msg tea.Msg) {
	if key, isKey := msg.(tea.KeyPressMsg); isKey {
		m.press(key)
		return
	}
	m.justCleared = false
	switch msg := msg.(type) {
	case tea.PasteMsg:
		m.paste(msg)
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(msg)
	}
}

func (m *model) paste(msg tea.PasteMsg) {
	switch {
	case m.overlays.Update(msg):
	case m.state.Focus == state.OnListing && m.listing.Pane().Typing():
		m.listing.Pane().Type(msg)
	default:
		m.composer.Paste(msg.Content)
	}
}

// attend tells the daemon what is in sight, and that you are there.
func (m *model) attend() {
	widths := m.layout()
	covered := m.overlays.Top() != nil && m.overlays.Top().Wide()
	beingRead := !covered && m.state.Focus != state.OnListing
	if widths.space > 0 {
		m.panes.Attend(m.panes.Space(), beingRead)
	}
	if widths.thread > 0 {
		m.panes.Attend(m.panes.Thread(), beingRead)
	}
	if m.navigator.Opened() {
		m.composer.Announce()
	}
}
