package tui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/keymap"
)

// scopes returns where keys are looked up, nearest first.
func (m *model) scopes() []keymap.Scope {
	switch {
	case m.focus == onMessages:
		return []keymap.Scope{keymap.InHand, keymap.Browsing, keymap.Anywhere}
	case m.focus == onList:
		return []keymap.Scope{keymap.InList, keymap.Browsing, keymap.Anywhere}
	case m.field.Text() == "" && m.editing.ID.IsZero():
		return []keymap.Scope{keymap.EmptyField, keymap.Field, keymap.Anywhere}
	}
	return []keymap.Scope{keymap.Field, keymap.Anywhere}
}

func (m *model) press(key tea.KeyPressMsg) {
	name, prefixed, leaving := key.String(), m.prefixed, m.leaving
	m.notice, m.prefixed, m.leaving, m.blurred = "", false, false, false
	if m.toOverlay(key) {
		return
	}
	if prefixed {
		name = keymap.Prefix + " " + name
	}
	action, bound := m.keys.Find(name, m.scopes()...)
	switch {
	case name == keymap.Prefix:
		m.prefixed = true
	case action == keymap.Clear && leaving:
		m.act(keymap.Quit)
	case action == keymap.Row:
		if n := int(name[len(name)-1] - '1'); n < len(m.overview.Spaces) {
			m.open(api.Place{Space: m.overview.Spaces[n].ID})
		}
	case bound:
		m.act(action)
	case name == "up" && !m.editing.ID.IsZero() && m.field.Text() == m.editing.Text:
		m.stopEditing()
		m.browse()
	case !prefixed && (m.focus == onField || key.Text != ""):
		m.toField()
		m.field.Update(key)
		m.typed()
	}
}

func (m *model) paste(msg tea.PasteMsg) {
	if !m.toOverlay(msg) {
		m.toField()
		m.complain(m.field.Paste(msg.Content))
		m.typed()
	}
}

// toOverlay gives a message to the top overlay, if there is one.
func (m *model) toOverlay(msg tea.Msg) bool {
	top := len(m.overlays) - 1
	if top < 0 {
		return false
	}
	closed, chosen := m.overlays[top].Update(msg)
	if closed {
		m.overlays = m.overlays[:top]
	}
	if chosen != nil {
		chosen()
	}
	return true
}

// act does an action, whether a key or the palette asked for it.
func (m *model) act(action keymap.Action) {
	switch action {
	case keymap.Quit:
		m.cmds = append(m.cmds, tea.Quit)
	case keymap.Clear:
		m.editing, m.leaving = api.Message{}, true
		m.field.SetText("")
		m.typed()
		m.tell("Press Ctrl+C again to leave.")
	case keymap.Keys:
		m.showKeys()
	case keymap.Palette:
		m.showPalette()
	case keymap.Jump:
		m.showJump()
	case keymap.NewLine:
		m.field.Insert("\n")
	case keymap.Send:
		m.send()
	default:
		if m.space != nil {
			m.navigate(action)
		}
	}
}

func (m *model) navigate(action keymap.Action) {
	switch p := m.active(); action {
	case keymap.Previous:
		m.step(-1, false)
	case keymap.Next:
		m.step(1, false)
	case keymap.NextUnread:
		m.step(1, true)
	case keymap.ToList:
		m.toField()
		m.focus = onList
		m.list.Point(m.here())
	case keymap.Answer:
		m.answerCard()
	case keymap.Close:
		m.open(m.space.Place)
	case keymap.PageUp:
		p.Scroll(p.Page())
	case keymap.PageDown:
		p.Scroll(-p.Page())
	case keymap.Browse:
		if !m.field.Complete() {
			m.browse()
		}
	case keymap.EditLast:
		if last, ok := p.LastOwn(); ok {
			m.startEditing(last)
		} else {
			m.browse()
		}
	case keymap.Back:
		m.back()
	case keymap.Up:
		m.move(-1)
	case keymap.Down:
		m.move(1)
	default:
		m.actOnChosen(action)
	}
}

func (m *model) step(by int, unreadOnly bool) {
	if place, ok := m.list.Beside(m.here(), by, unreadOnly); ok {
		m.open(place)
	} else {
		m.tell("Nothing is unread.")
	}
}

func (m *model) move(by int) {
	if m.focus == onList {
		m.list.Move(by)
	} else {
		m.active().Move(by)
	}
}

func (m *model) browse() {
	if m.active().PickUp() {
		m.focus = onMessages
	} else {
		m.navigate(keymap.ToList)
	}
}

// back closes the nearest thing that is open, or else marks the space read.
func (m *model) back() {
	switch {
	case m.focus != onField:
		m.toField()
	case !m.editing.ID.IsZero():
		m.stopEditing()
	case m.thread != nil:
		m.open(m.space.Place)
	default:
		m.space.Follow()
		m.space.ForgetNew()
	}
}

// actOnChosen does an action to the row, card or message under the cursor.
func (m *model) actOnChosen(action keymap.Action) {
	entry, inList := m.list.Chosen()
	card, isCard := m.active().Card()
	message, isMessage := m.active().Message()
	switch {
	case m.focus == onList && inList && action == keymap.Open:
		m.enter(entry)
	case isCard && action == keymap.Open:
		m.showCard(card)
	case !isMessage:
		m.complain(errors.New("that is done to a message; tab, then ↑ and ↓, takes one in hand"))
	case action == keymap.Open && m.thread == nil:
		m.open(api.Place{Space: m.here().Space, Thread: message.ID})
	case action == keymap.Open:
		m.toField()
	case action == keymap.React:
		m.showEmoji(message)
	case action == keymap.Copy:
		m.copy(message.Text)
	case action == keymap.Edit:
		m.startEditing(message)
	case action == keymap.Delete:
		m.confirmDelete(message)
	}
}

func (m *model) copy(text string) {
	m.cmds = append(m.cmds, tea.SetClipboard(text))
	m.tell("Copied.")
}
