package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/list"
)

// scopes returns where keys are looked up, nearest first.
func (m *model) scopes() []keymap.Scope {
	switch {
	case m.focus == onMessages:
		return keymap.OnMessages
	case m.focus == onList:
		return keymap.OnList
	case m.field.Text() == "" && m.editing.ID.IsZero():
		return keymap.InEmptyField
	}
	return keymap.InField
}

// nameOf is a key as keymap names it. tmux gives Ctrl+Shift's letter as a capital.
func nameOf(key tea.KeyPressMsg) string {
	if key.Mod&(tea.ModCtrl|tea.ModAlt|tea.ModSuper) != 0 {
		return strings.ToLower(key.Keystroke())
	}
	return key.String()
}

func (m *model) press(key tea.KeyPressMsg) {
	name, chord, leaving := nameOf(key), m.chord, m.leaving
	m.notice, m.chord, m.leaving = "", "", false
	switch {
	case name == "ctrl+z" && m.host.Suspends:
		m.keepDraft()
		m.cmds = append(m.cmds, tea.Suspend)
		return
	case m.toOverlay(key) || chord == "" && m.toSuggestions(name):
		return
	case chord != "":
		name = chord + " " + name
	}
	action, bound := m.kit.Keys.Find(name, m.scopes()...)
	poll, onPoll := m.pollInHand()
	switch {
	case action == keymap.Thread && name == "enter" && onPoll:
		m.showSheet(api.OpenSheet, poll.ID.String())
	case action == keymap.Clear && leaving:
		m.act(keymap.Quit)
	case action == keymap.Row:
		m.openRow(name[len(name)-1:])
	case bound:
		m.act(action)
	case len(m.kit.Keys.Continuing(name, m.scopes()...)) > 0:
		m.chord = name
	case name == "up" && !m.editing.ID.IsZero() && m.field.Text() == m.editing.Text:
		m.stopEditing()
		m.pickUp()
	case name == "backspace" && m.focus == onField && m.field.Text() == "" && len(m.attached) > 0:
		m.detach()
	case chord == "" && (m.focus == onField || key.Text != ""):
		m.toField()
		m.field.Update(key)
		m.typed()
	}
}

// act does an action, whether a key, a click or the palette asked for it.
func (m *model) act(action keymap.Action) {
	if strings.HasPrefix(string(action), "/") {
		m.runSlash(string(action))
	} else if do := m.actions[action]; do != nil {
		do()
	}
}

func (m *model) actionTable() map[keymap.Action]func() {
	table := map[keymap.Action]func(){
		keymap.Quit:      func() { m.cmds = append(m.cmds, tea.Quit) },
		keymap.Clear:     m.clearField,
		keymap.Keys:      m.showKeys,
		keymap.Palette:   m.showPalette,
		keymap.Jump:      m.showJump,
		keymap.Send:      m.send,
		keymap.Editor:    m.openEditor,
		keymap.ToField:   m.toField,
		keymap.SearchAll: func() { m.showSheet(api.SearchSheet, "") },
		keymap.Attach:    func() { m.showSheet(api.FolderSheet, ".") },
		keymap.MuteCall:  func() { m.do(api.Do(api.MuteCall.Name)) },
		keymap.NewLine:   func() { m.write(func() { m.field.Insert("\n") }) },
		keymap.ToggleList: func() {
			if m.listHidden = !m.listHidden; m.focus == onList {
				m.toField()
			} else if m.width < listFrom {
				m.act(keymap.ToList)
			}
		},
		keymap.ToList: func() {
			m.toField()
			m.focus = onList
			m.list.Point()
		},
		keymap.Row:   func() { m.ask("Which row, 1 to 9?", "", "", m.openRow) },
		keymap.Enter: func() { m.openEntry(m.list.Chosen()) },
		keymap.Fold:  func() { m.list.Fold(m.list.Chosen()) },
		keymap.About: func() { m.do(m.list.Chosen().About) },
	}
	for action, name := range map[keymap.Action]api.SheetName{
		keymap.Unreads: api.UnreadsSheet, keymap.Threads: api.ThreadsSheet, keymap.Directs: api.DirectsSheet, keymap.Activity: api.ActivitySheet,
		keymap.Spaces: api.SpacesSheet, keymap.People: api.PeopleSheet, keymap.Later: api.LaterSheet, keymap.TeamMenu: api.TeamSheet, keymap.YouMenu: api.YouSheet,
	} {
		table[action] = func() { m.showSheet(name, "") }
	}
	for action, marks := range map[keymap.Action][2]string{
		keymap.Bold: {"**", "**"}, keymap.Italic: {"_", "_"}, keymap.Strike: {"~~", "~~"}, keymap.Code: {"`", "`"},
		keymap.CodeBlock: {"```\n", "\n```"}, keymap.Link: {"[", "]()"},
	} {
		table[action] = func() { m.write(func() { m.field.Surround(marks[0], marks[1]) }) }
	}
	for action, mark := range map[keymap.Action]string{keymap.Quote: "> ", keymap.Bullets: "- ", keymap.Numbers: "1. "} {
		table[action] = func() { m.write(func() { m.field.Begin(mark) }) }
	}
	for action, do := range m.conversationActions() {
		table[action] = func() {
			if m.space == nil {
				m.tell("You are in no space yet.")
			} else {
				do()
			}
		}
	}
	return table
}

// conversationActions is those that need one to be open.
func (m *model) conversationActions() map[keymap.Action]func() {
	table := map[keymap.Action]func(){
		keymap.Previous:       func() { m.step(-1, false) },
		keymap.Next:           func() { m.step(1, false) },
		keymap.PreviousUnread: func() { m.step(-1, true) },
		keymap.NextUnread:     func() { m.step(1, true) },
		keymap.GoBack:         func() { m.travel(&m.history, &m.ahead) },
		keymap.GoForward:      func() { m.travel(&m.ahead, &m.history) },
		keymap.Details:        func() { m.showSheet(api.SpaceSheet, m.here().Space.String()) },
		keymap.SearchHere:     func() { m.showSheet(api.SearchSheet, "in:"+m.spaceAt(m.here()).Label()+" ") },
		keymap.Close:          func() { m.open(m.space.Place, room.ID{}) },
		keymap.PageUp:         func() { m.active().Scroll(m.active().Page()) },
		keymap.PageDown:       func() { m.active().Scroll(-m.active().Page()) },
		keymap.Newest:         m.toNewest,
		keymap.Answer:         m.answerCard,
		keymap.Diff:           func() { m.do(api.Do(api.Diff.Name)) },
		keymap.Files:          func() { m.showSheet(api.TouchedSheet, "") },
		keymap.Shell:          func() { m.do(api.Do(api.Shell.Name)) },
		keymap.AgentScreen:    func() { m.do(api.Do(api.Shell.Name, "--agent")) },
		keymap.Browse:         m.pickUp,
		keymap.Back:           m.back,
		keymap.Up:             func() { m.move(-1) },
		keymap.Down:           func() { m.move(1) },
		keymap.ReadAll: func() {
			m.toNewest()
			deliver(m, api.Draft{}, api.MarkRead, api.MarkReadInput{All: true})
			m.tell("Everything is read.")
		},
		keymap.EditLast: func() {
			if last, ok := m.active().Last(true); ok {
				m.startEditing(last)
			} else {
				m.pickUp()
			}
		},
	}
	for action, do := range m.messageActions() {
		table[action] = func() { m.onHand(action, do) }
	}
	return table
}

func (m *model) openRow(digit string) {
	if e, ok := m.list.Nth(digit); ok {
		m.openEntry(e)
	}
}

func (m *model) openEntry(e list.Entry) {
	if e.Heading {
		m.list.Fold(e)
	} else {
		m.do(e.Do)
	}
}

func (m *model) step(by int, unreadOnly bool) {
	if place, ok := m.list.Beside(by, unreadOnly); ok {
		m.open(place, room.ID{})
	} else if other := m.unreadElsewhere(); other.Unread > 0 {
		m.watchTeam(other.ID.String())
	} else {
		m.tell("Nothing is unread.")
	}
}

// unreadElsewhere returns another of your teams that has something unread, if any has.
func (m *model) unreadElsewhere() api.Team {
	for _, t := range m.overview.Teams {
		if t.ID != m.overview.Team.ID && t.Unread > 0 {
			return t
		}
	}
	return api.Team{}
}

func (m *model) move(by int) {
	if m.focus == onList {
		m.list.Move(by)
	} else {
		m.active().Move(by)
	}
}

func (m *model) pickUp() {
	if m.active().PickUp() {
		m.focus = onMessages
	} else {
		m.act(keymap.ToList)
	}
}

// toNewest goes to the foot of the conversation, which marks it read.
func (m *model) toNewest() {
	m.toField()
	p := m.active()
	p.Follow()
	p.SetNew(room.ID{})
	if p.kept {
		p.kept = false
		p.KeepUnread()
	}
}

// back closes the nearest thing that is open, or else marks the space read.
func (m *model) back() {
	switch {
	case !m.editing.ID.IsZero():
		m.stopEditing()
	case m.thread != nil:
		m.open(m.space.Place, room.ID{})
	default:
		m.toNewest()
	}
}
