package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/picker"
	"teamroom/tui/sheet"
)

// messageActions is what can be done to the message in hand.
func (m *model) messageActions() map[keymap.Action]func(api.Message) {
	ref := func(message api.Message) api.MessageInput { return api.MessageInput{ID: message.ID.String()} }
	return map[keymap.Action]func(api.Message){
		keymap.Thread: func(message api.Message) {
			m.open(api.Place{Space: message.SpaceID, Thread: cmp.Or(message.Thread, message.ID)}, room.ID{})
		},
		keymap.React:    m.showEmoji,
		keymap.Edit:     m.startEditing,
		keymap.Delete:   m.confirmDelete,
		keymap.Menu:     m.showMenu,
		keymap.OpenLink: m.openIn,
		keymap.Unfold:   func(api.Message) { m.active().Unfold() },
		keymap.Copy:     func(message api.Message) { m.copy(message.Text) },
		keymap.Forward:  func(message api.Message) { m.showSheet(api.ForwardSheet, message.ID.String()) },
		keymap.Remind:   func(message api.Message) { m.do(api.Do(api.Remind.Name, "--about="+message.ID.String(), "in 1h")) },
		keymap.Pin: func(message api.Message) {
			deliver(m, api.Draft{}, api.Pin, api.MarkInput{MessageInput: ref(message), Remove: message.Pinned})
		},
		keymap.Save: func(message api.Message) {
			deliver(m, api.Draft{}, api.Save, api.MarkInput{MessageInput: ref(message), Remove: message.Saved})
		},
		keymap.MarkUnread: func(message api.Message) {
			for _, p := range m.panes() {
				if p.Place == message.Place() {
					p.kept = true
					p.SetNew(message.ID)
				}
			}
			deliver(m, api.Draft{}, api.MarkUnread, ref(message))
		},
	}
}

// onHand does an action to what is in hand, or else to the newest message that
// it can be done to.
func (m *model) onHand(action keymap.Action, do func(api.Message)) {
	p := m.active()
	if card, ok := p.Card(); ok && action == keymap.Thread {
		m.showCard(card)
		return
	}
	message, ok := p.Message()
	if _, isCard := p.Card(); !ok && !isCard {
		if message, ok = p.Last(action == keymap.Edit || action == keymap.Delete); ok && action == keymap.Unfold {
			p.Take(message.ID)
			m.focus = onMessages
		}
	}
	switch {
	case ok:
		do(message)
	case action == keymap.Edit || action == keymap.Delete:
		m.complain(errors.New("you have no message here"))
	default:
		m.complain(errors.New("that is done to a message, and there is none in hand"))
	}
}

// pollInHand returns the selected message, if that is a poll.
func (m *model) pollInHand() (api.Message, bool) {
	if m.focus != onMessages {
		return api.Message{}, false
	}
	message, ok := m.active().Message()
	return message, ok && message.Poll != nil
}

func (m *model) showMenu(message api.Message) {
	var rows []picker.Row
	actions := m.messageActions()
	for _, b := range m.kit.Keys.In(keymap.InHand) {
		mine := message.Author == m.overview.Team.You || b.Action == keymap.Delete && strings.HasPrefix(message.Author, m.overview.Team.You+room.AgentMark)
		if do := actions[b.Action]; do != nil && b.Action != keymap.Menu && (mine || b.Action != keymap.Edit && b.Action != keymap.Delete) {
			rows = append(rows, picker.Row{Label: b.Help, Detail: m.kit.Keys.Hint(b.Action), Do: func() { do(message) }})
		}
	}
	id := message.ID.String()
	remind := api.Do(api.Remind.Name, "--about="+id)
	remind.Ask, remind.Of = "When?", "in 20m|in 3h|tomorrow|monday"
	rows = append(rows,
		picker.Row{Label: "Remind me at…", Do: func() { m.do(remind) }},
		picker.Row{Label: "Follow its thread", Do: func() { m.do(api.Do(api.Follow.Name, id)) }},
		picker.Row{Label: "Unfollow its thread", Do: func() { m.do(api.Do(api.Unfollow.Name, id)) }},
		picker.Row{Label: "Copy link", Do: func() { m.do(api.Do(api.MakeLink.Name, id)) }},
		picker.Row{Label: "Copy its thread's link", Do: func() { m.do(api.Do(api.MakeLink.Name, "--thread="+id)) }},
		picker.Row{Label: "Copy its id", Detail: message.ID.Short(), Do: func() { m.copy(id) }})
	for _, extra := range m.overview.Extras {
		if extra.OnMessage {
			rows = append(rows, picker.Row{Label: extra.Help, Detail: "app", Do: func() { m.doExtra(extra, id) }})
		}
	}
	m.pick(message.Author+": "+text.Clip(message.Text, 40), "", func(query string) []picker.Row { return picker.Filter(rows, query, false) })
}

// openIn opens a message's one link or picture at once, and otherwise offers what it has.
func (m *model) openIn(message api.Message) {
	links, pictures := room.Links(message.Text), message.Pictures()
	switch alone := len(links)+len(message.Files) == 1 && message.Poll == nil; {
	case len(message.Suggestions()) == 1 && len(links)+len(message.Files) == 0:
		m.do(api.Do(api.TypeCommand, message.Suggestions()[0]))
	case len(message.Suggestions())+len(room.Linked(message.Text)) > 0:
		m.showSheet(api.OpenSheet, message.ID.String())
	case alone && len(pictures) == 1:
		m.view(pictures[0])
	case alone && len(links) == 1:
		m.browse(links[0])
	default:
		m.showSheet(api.OpenSheet, message.ID.String())
	}
}

func (m *model) confirmDelete(message api.Message) {
	m.question(sheet.Sheet{
		Title: "Delete this message?", Body: text.Clip(message.Text, 200), Note: "It is erased on every machine, and cannot be brought back.",
		Choices: []sheet.Choice{
			{Label: "Delete", Do: func() { deliver(m, api.Draft{}, api.Delete, api.MessageInput{ID: message.ID.String()}) }},
			{Label: "Keep it"},
		},
	})
}

// showEmoji offers reactions. Choosing one that you have made takes it back.
func (m *model) showEmoji(message api.Message) {
	m.pick("React", ":", func(query string) (rows []picker.Row) {
		names := append([]string{query}, text.EmojiNames(query, 30)...)
		if query == "" {
			names = append(message.Emojis(), text.Usual...)
		}
		seen := map[string]bool{}
		for _, name := range names {
			emoji, err := text.Emoji(name)
			if err != nil || seen[emoji] {
				continue
			}
			seen[emoji] = true
			in := api.ReactInput{MessageInput: api.MessageInput{ID: message.ID.String()}, Emoji: emoji}
			row := picker.Row{Label: emoji + " " + strings.TrimPrefix(name, emoji)}
			if in.Remove = slices.Contains(message.Reactions[emoji], m.overview.Team.You); in.Remove {
				row.Detail = "take yours back"
			}
			row.Do = func() { deliver(m, api.Draft{}, api.React, in) }
			rows = append(rows, row)
		}
		return rows
	})
}
