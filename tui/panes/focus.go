package panes

import (
	"teamroom/keymap"
	"teamroom/tui/conversation"
	"teamroom/tui/state"
)

// FocusField gives the keys to the field, and leaves no message selected.
func (p *Panes) FocusField() {
	p.State.Focus = state.OnField
	for _, pane := range p.all() {
		pane.openedAtMessage = false
		pane.Conversation.PutDown()
	}
}

// FocusSidebar gives the keys to the sidebar, and leaves no message selected.
func (p *Panes) FocusSidebar() {
	p.FocusField()
	p.State.Focus = state.OnSidebar
}

// GiveKeys moves the focus. A message at which the conversation was opened stays marked.
func (p *Panes) GiveKeys(to state.Focus) {
	p.State.Focus = to
	for _, pane := range p.all() {
		if !pane.openedAtMessage && to != state.OnMessages {
			pane.Conversation.PutDown()
		}
	}
}

// FocusMessages gives the keys to the active conversation.
func (p *Panes) FocusMessages() { p.State.Focus = state.OnMessages }

// SelectNewest gives the keys to the active conversation, at the foot of its view unless something
// is selected there. If the conversation is empty, they go to the sidebar.
func (p *Panes) SelectNewest() {
	if !p.Active().PickUp() {
		p.Router.Press(keymap.ToList)
		return
	}
	p.FocusMessages()
}

// SelectAt selects what is on a line of the pane's conversation.
func (pane *Pane) SelectAt(y int) conversation.Hit {
	hit := pane.Conversation.TakeAt(y)
	hit.Again = hit.Again && !pane.openedAtMessage
	pane.openedAtMessage = false
	return hit
}
