package tui

import (
	"errors"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/tui/picker"
	"teamroom/tui/sheet"
)

func (m *model) showSheet(s sheet.Sheet) { m.overlays = append(m.overlays, sheet.New(m.theme, s)) }

func (m *model) showPicker(title, prompt string, source func(string) []picker.Row) {
	m.overlays = append(m.overlays, picker.New(m.theme, m.keys, title, prompt, source))
}

func (m *model) showJump() {
	var rows []picker.Row
	for _, e := range m.list.Entries() {
		row := picker.Row{Label: e.Name, Detail: strings.ToLower(e.Section), Do: func() { m.enter(e) }}
		if e.Unread > 0 {
			row.Detail = text.Count(e.Unread, "unread", "unread")
		}
		rows = append(rows, row)
	}
	for _, t := range m.overview.Teams {
		if t.ID != m.overview.Team.ID {
			rows = append(rows, picker.Row{Label: t.Name, Detail: "teams", Do: func() { m.watchTeam(t.ID.String()) }})
		}
	}
	m.showPicker("Jump to", "", func(query string) []picker.Row { return picker.Filter(rows, query) })
}

func (m *model) showKeys() {
	var rows []string
	for _, scope := range m.keys.Scopes() {
		rows = append(rows, "", string(scope))
		for _, b := range m.keys.In(scope) {
			labels := b.Labels(m.commandKey)
			if m.width < 70 {
				labels = labels[:1]
			}
			rows = append(rows, " "+strings.Join(labels, ", ")+"\t"+b.Help)
		}
	}
	m.showSheet(sheet.Sheet{Title: "Keys", Body: text.Table(rows[1:])})
}

// answerCard opens the oldest card that holds up work, or else one in sight.
func (m *model) answerCard() {
	cards := slices.DeleteFunc(slices.Clone(m.overview.Cards), func(c room.Card) bool { return !c.Waiting })
	if cards = append(cards, m.active().Cards()...); len(cards) == 0 {
		m.tell("Nothing waits for you.")
		return
	}
	// In an open thread, its own card comes first: it says that this key answers it.
	if here := m.active().Cards(); len(here) > 0 && here[0].Waiting {
		cards = here
	}
	m.open(api.Place{Space: cards[0].Space, Thread: cards[0].Thread})
	m.showCard(cards[0])
}

func (m *model) showCard(card room.Card) {
	s := sheet.Sheet{Card: card.ID, Title: card.Title, Body: card.Body, Note: card.Note}
	for _, action := range card.Actions {
		s.Choices = append(s.Choices, sheet.Choice{Label: action.Label, Do: func() { m.take(action) }})
	}
	m.showSheet(s)
}

func (m *model) take(action room.Action) {
	m.toField()
	switch d := api.Find(action.Command); {
	case d == nil:
		m.complain(errors.New("this TUI is older than the daemon; leave it and open it again"))
	case action.Ask == "":
		m.run(d, action.Args, "")
	default:
		m.showPicker(action.Ask, "", func(typed string) []picker.Row {
			args := append(slices.Clone(action.Args), typed)
			line := "/" + d.Describe().Slash + " " + strings.Join(args, " ")
			return []picker.Row{{Label: action.Label, Detail: "enter", Do: func() { m.run(d, args, line) }}}
		})
	}
}

func (m *model) confirmDelete(message api.Message) {
	m.showSheet(sheet.Sheet{
		Title: "Delete this message?", Body: text.Clip(message.Text, 200), Note: "It is erased on every machine, and cannot be brought back.",
		Choices: []sheet.Choice{
			{Label: "Delete", Do: func() {
				m.toField()
				deliver(m, "", api.Delete, api.MessageInput{ID: message.ID.String()})
			}},
			{Label: "Keep it"},
		},
	})
}

// showEmoji offers reactions. Choosing one that you have made takes it back.
func (m *model) showEmoji(message api.Message) {
	row := func(name string) (picker.Row, bool) {
		emoji, err := text.Emoji(name)
		in := api.ReactInput{MessageInput: api.MessageInput{ID: message.ID.String()}, Emoji: emoji}
		r := picker.Row{Label: emoji + " " + strings.TrimPrefix(name, emoji)}
		if in.Remove = slices.Contains(message.Reactions[emoji], m.overview.Team.You); in.Remove {
			r.Detail = "take yours back"
		}
		r.Do = func() {
			m.toField()
			deliver(m, "", api.React, in)
		}
		return r, err == nil
	}
	var usual []picker.Row
	for _, name := range append(message.Emojis(), strings.Fields("+1 white_check_mark eyes tada heart joy pray rocket thinking fire -1")...) {
		if r, ok := row(name); ok {
			usual = append(usual, r)
		}
	}
	m.showPicker("React", ":", func(query string) []picker.Row {
		rows := picker.Filter(usual, strings.Trim(query, ":"))
		if exact, ok := row(query); ok {
			rows = append([]picker.Row{exact}, slices.DeleteFunc(rows, func(r picker.Row) bool { return r.Label == exact.Label })...)
		}
		return rows
	})
}
