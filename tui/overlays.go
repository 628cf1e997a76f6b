package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/list"
	"teamroom/tui/picker"
	"teamroom/tui/sheet"
)

func (m *model) top() overlay {
	if len(m.overlays) == 0 {
		return nil
	}
	return m.overlays[len(m.overlays)-1]
}

// toOverlay gives a message to the top overlay, if there is one.
func (m *model) toOverlay(msg tea.Msg) bool {
	top := m.top()
	if top != nil {
		m.settle(top.Update(msg))
	}
	return top != nil
}

// settle does what the top overlay has decided.
func (m *model) settle(closed bool, chosen func()) {
	if top := m.top(); closed {
		m.overlays = m.overlays[:len(m.overlays)-1]
		top.Close()
	}
	if chosen != nil {
		chosen()
	}
}

func (m *model) closeOverlays() {
	for m.top() != nil {
		m.settle(true, nil)
	}
}

func (m *model) question(s sheet.Sheet) { m.overlays = append(m.overlays, sheet.New(m.kit.Theme, s)) }

func (m *model) pick(title, prompt string, source func(string) []picker.Row) *picker.Model {
	p := picker.New(m.kit.Theme, m.kit.Keys, title, prompt, "")
	p.Source = source
	p.Refresh()
	m.overlays = append(m.overlays, p)
	return p
}

// ask has a text typed, with what completes it on offer.
func (m *model) ask(question, given string, of api.Subject, then func(string)) {
	p := picker.New(m.kit.Theme, m.kit.Keys, question, "", given)
	p.Source = func(typed string) (rows []picker.Row) {
		begun, options := m.argument(of, typed, func() { p.Refresh() })
		if strings.TrimSpace(typed) != "" && (of.Choices() == nil || len(options) == 0) {
			rows = append(rows, picker.Row{Label: typed, Detail: "enter", Do: func() { then(typed) }})
		}
		for _, option := range options {
			whole := strings.TrimSuffix(typed, begun) + option
			if len(rows) > 0 && rows[0].Fill == "" {
				rows[0].Fill = whole
			}
			if whole != typed || of.Choices() != nil {
				rows = append(rows, picker.Row{Label: whole, Fill: whole, Do: func() { then(whole) }})
			}
		}
		return rows
	}
	p.Refresh()
	m.overlays = append(m.overlays, p)
}

// askSecret has a text typed that is not shown.
func (m *model) askSecret(prompt string, then func(string)) {
	m.pick(prompt, "", func(typed string) []picker.Row {
		if typed == "" {
			return nil
		}
		return []picker.Row{{Label: "Keep it", Detail: "enter", Do: func() { then(typed) }}}
	}).Mask()
}

// showSheet opens one of the daemon's sheets, and keeps it up to date.
func (m *model) showSheet(name api.SheetName, of string) {
	in, typed := api.SheetInput{Name: name, Of: of}, ""
	if name == api.SessionSheet {
		m.showText(in)
		return
	}
	if name == api.SearchSheet {
		in.Of, typed = "", of
	}
	p := picker.New(m.kit.Theme, m.kit.Keys, "…", "", typed)
	var rows []picker.Row
	stop, client, queried, asked := func() {}, m.client(), name == api.SearchSheet, false
	take := func(s api.Sheet) {
		p.Title, p.Note, p.Waiting, rows = s.Title, s.Note, false, nil
		for _, r := range s.Rows {
			rows = append(rows, m.sheetRow(r))
		}
		if p.Refresh() && m.top() == overlay(p) {
			m.settle(p.Choose())
		}
	}
	p.Source = func(query string) []picker.Row {
		if !asked || queried && query != in.Query {
			stop()
			if asked, p.Waiting = true, true; queried {
				in.Query = query
			}
			stop = watch(m.link, client, api.WatchSheet, in, take, func(err error) { take(api.Sheet{Title: p.Title, Note: err.Error()}) })
		}
		if queried {
			return rows
		}
		return picker.Filter(rows, query, false)
	}
	p.Closed = func() { stop() }
	p.Refresh()
	m.overlays = append(m.overlays, p)
}

// showText opens a sheet that has a body, and follows its end.
func (m *model) showText(in api.SheetInput) {
	over := sheet.New(m.kit.Theme, sheet.Sheet{Title: "…", Follows: true})
	take := func(s api.Sheet) {
		over.Title, over.Note, over.Choices = s.Title, s.Note, nil
		over.Draw = func(width int) []string { return m.text(s.Body, width) }
		for _, r := range s.Rows {
			over.Choices = append(over.Choices, sheet.Choice{Label: r.Label, Do: func() {
				if r.Stay {
					m.showText(in)
				}
				m.do(r.Do)
			}})
		}
	}
	over.Closed = watch(m.link, m.client(), api.WatchSheet, in, take, func(err error) { take(api.Sheet{Title: over.Title, Note: err.Error()}) })
	m.overlays = append(m.overlays, over)
}

// sheetRow keeps its sheet under another that it opens, so that Esc comes back.
func (m *model) sheetRow(r api.SheetRow) picker.Row {
	row := picker.Row{Label: r.Label, Detail: r.Value, Text: r.Text, Marks: r.Marks, Heading: r.Heading, Fresh: r.Fresh}
	if r.Do.Command == "" {
		return row
	}
	row.Stay = r.Stay || r.Do.Command == api.ShowCommand && r.Do.Args[0] != string(api.FolderSheet)
	row.Do = func() {
		if p, ok := m.top().(*picker.Model); ok && row.Stay {
			p.Unfilter()
		} else if !row.Stay {
			m.closeOverlays()
		}
		m.do(r.Do)
	}
	return row
}

// do does an action of a row or a card.
func (m *model) do(action room.Action) {
	arg := func(i int) string { return append(slices.Clone(action.Args), "", "", "")[i] }
	id := func(i int) (id room.ID) {
		_ = id.UnmarshalText([]byte(arg(i))) // the daemon wrote it
		return id
	}
	switch action.Command {
	case "":
	case api.GoCommand:
		m.open(api.Place{Space: room.SpaceID(id(0)), Thread: id(1)}, id(2))
	case api.ShowCommand:
		m.showSheet(api.SheetName(arg(0)), arg(1))
	case api.KeyCommand:
		m.act(keymap.Action(arg(0)))
	case api.TypeCommand:
		m.write(func() { m.field.Insert(arg(0)) })
	case api.LinkCommand:
		m.browse(arg(0))
	case api.AttachCommand:
		m.attach([][]string{{arg(0)}}, "")
	case api.CardCommand:
		m.openCard(slices.DeleteFunc(slices.Clone(m.overview.Cards), func(c room.Card) bool { return c.ID != arg(0) }))
	case api.ViewCommand:
		n, _ := strconv.Atoi(arg(1))
		if message, _ := m.active().Find(id(0)); n < len(message.Pictures()) {
			m.view(message.Pictures()[n])
		}
	default:
		m.runAction(action)
	}
}

func (m *model) showJump() {
	var rows []picker.Row
	for _, e := range m.list.Entries() {
		if e.Section != "" && !e.Heading {
			rows = append(rows, picker.Row{Label: e.Name, Detail: strings.ToLower(e.Section), Fresh: e.Unread > 0, Do: func() { m.do(e.Do) }})
			if e.Unread > 0 {
				rows[len(rows)-1].Detail = fmt.Sprint(e.Unread, " unread")
			}
		}
	}
	// As in Slack, what is unread comes first.
	rows = append(slices.DeleteFunc(slices.Clone(rows), func(r picker.Row) bool { return !r.Fresh }), slices.DeleteFunc(rows, func(r picker.Row) bool { return r.Fresh })...)
	for _, s := range m.overview.Spaces {
		if !s.Joined || s.Archived {
			rows = append(rows, picker.Row{Label: list.Mark(s) + s.Name, Detail: "not in your list", Do: func() { m.open(api.Place{Space: s.ID}, room.ID{}) }})
		}
	}
	for _, t := range m.overview.Teams {
		if t.ID != m.overview.Team.ID {
			rows = append(rows, picker.Row{Label: t.Name, Detail: "teams", Fresh: t.Unread > 0, Do: func() { m.watchTeam(t.ID.String()) }})
		}
	}
	m.pick("Jump to", "", func(query string) []picker.Row { return picker.Filter(rows, query, true) })
}

// showKeys lists the keys that work in this terminal.
func (m *model) showKeys() {
	var rows []picker.Row
	for _, scope := range m.kit.Keys.Scopes() {
		rows = append(rows, picker.Row{Label: string(scope), Heading: true})
		for _, b := range m.kit.Keys.In(scope) {
			labels := b.Labels(m.richKeys)
			if m.width < listFrom {
				labels = labels[:min(1, len(labels))]
			}
			if len(labels) > 0 && (m.richKeys || !strings.Contains(b.Keys[0], "super+")) {
				rows = append(rows, picker.Row{Label: b.Help, Detail: strings.Join(labels, ", ")})
			}
		}
	}
	m.pick("Keys", "", func(query string) []picker.Row { return picker.Filter(rows, query, false) })
}
