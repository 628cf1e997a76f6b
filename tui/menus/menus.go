// Package menus shows the sheets that the daemon makes, and keeps each up to date while
// it is open. It draws all alike, so a feature adds a sheet or a row without this package's knowing.
package menus

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/picker"
	"teamroom/tui/route"
	"teamroom/tui/sheet"
	"teamroom/tui/state"
)

// loadingTitle is a sheet's title until the daemon has given it.
const loadingTitle = "…"

// Menus opens the daemon's sheets.
type Menus struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Router   *route.Router
	Overlays *overlay.Stack
	// OpenPane shows a sheet beside the conversation.
	OpenPane func(api.SheetEffect)
	// Markdown draws a text.
	Markdown func(text string, width int) []string
}

// sheetKeys is the sheets that a key opens wherever you are.
var sheetKeys = map[keymap.Action]api.SheetEffect{
	keymap.SearchAll: {Name: api.SearchSheet},
	keymap.Attach:    {Name: api.FolderSheet, Of: "."},
	keymap.Unreads:   {Name: api.UnreadsSheet},
	keymap.Threads:   {Name: api.ThreadsSheet},
	keymap.Directs:   {Name: api.DirectsSheet},
	keymap.Activity:  {Name: api.ActivitySheet},
	keymap.Spaces:    {Name: api.SpacesSheet},
	keymap.People:    {Name: api.PeopleSheet},
	keymap.Later:     {Name: api.LaterSheet},
	keymap.TeamMenu:  {Name: api.TeamSheet},
	keymap.YouMenu:   {Name: api.YouSheet},
}

// Register has the menus handle api.SheetEffect, and the keys that open a sheet.
func (m Menus) Register() {
	route.Handle(m.Router, m.open)
	for action, effect := range sheetKeys {
		m.Router.Bind(action, func() { m.open(effect) })
	}
	m.Router.BindInSpace(keymap.Files, func() { m.open(api.SheetEffect{Name: api.TouchedSheet}) })
	m.Router.BindInSpace(keymap.Details, func() { m.open(api.SheetEffect{Name: api.SpaceSheet, Of: m.State.Place.Space.String()}) })
	m.Router.BindInSpace(keymap.SearchHere, func() {
		m.open(api.SheetEffect{Name: api.SearchSheet, Of: "in:" + m.State.SpaceAt(m.State.Place).Label() + " "})
	})
}

func (m Menus) open(effect api.SheetEffect) {
	switch {
	case effect.Name.HasBody():
		m.openText(api.SheetInput{Name: effect.Name, Of: effect.Of})
	case effect.Name.IsPane():
		m.OpenPane(effect)
	default:
		m.openList(api.SheetInput{Name: effect.Name, Of: effect.Of})
	}
}

// watch has a sheet given to show now and whenever it changes. A failure is given as a note, under the title that it last had.
func (m Menus) watch(in api.SheetInput, title *string, show func(api.Sheet)) (stop func()) {
	fail := func(err error) { show(api.Sheet{Title: *title, Note: err.Error()}) }
	return link.Watch(m.Link, m.Link.Client(), api.WatchSheet, in, show, fail)
}

// openList opens a sheet of rows as a picker.
func (m Menus) openList(in api.SheetInput) {
	list := picker.New(&m.State.Theme, m.State.Keys, loadingTitle, "", "")
	var rows []picker.Row
	// What is typed after an Enter that waits for the rows is for wherever that leads.
	release := func() {}
	list.Entered = func() { release = m.Loop.HoldInput() }
	show := func(content api.Sheet) {
		release()
		list.Title = content.Title
		list.Note = content.Note
		list.Waiting = false
		rows = nil
		for _, row := range content.Rows {
			rows = append(rows, m.pickerRow(row))
		}
		enterWaited := list.Refresh()
		if enterWaited && m.Overlays.Top() == list {
			m.Overlays.Resolve(list.Choose())
		}
	}
	list.Waiting = true
	list.Closed = m.watch(in, &list.Title, show)
	list.Source = func(query string) []picker.Row { return picker.Filter(rows, query, false) }
	list.Refresh()
	m.Overlays.Push(list)
}

// pickerRow makes a picker's row of a sheet's. One that opens another sheet keeps its own under that, so that Esc comes back.
func (m Menus) pickerRow(from api.SheetRow) picker.Row {
	row := picker.Row{
		Label: from.Label, Detail: from.Value, Text: from.Text, Marks: from.Marks, Help: from.Help, Heading: from.Heading, Fresh: from.Fresh,
	}
	if slices.Contains(api.Subject(from.Do.Of).Choices(), from.Value) {
		// The question then marks the row's value among its choices.
		from.Do.Given = from.Value
	}
	effect, err := api.EffectOf(from.Do)
	if effect == nil && err == nil {
		return row
	}
	next, opensSheet := effect.(api.SheetEffect)
	stay := from.Stay || opensSheet && !next.Name.Replaces()
	row.Stay = stay
	row.Do = func() {
		if !stay {
			m.Overlays.CloseAll()
		} else if list, ok := m.Overlays.Top().(*picker.Model); ok {
			list.Unfilter()
		}
		m.Router.Do(from.Do)
	}
	return row
}

// openText opens a sheet that has a body, and follows the end of that.
func (m Menus) openText(in api.SheetInput) {
	page := sheet.New(&m.State.Theme, sheet.Sheet{Title: loadingTitle, Follows: true})
	page.Closed = m.watch(in, &page.Title, func(content api.Sheet) {
		page.Title = content.Title
		page.Note = content.Note
		page.Draw = func(width int) []string { return m.Markdown(content.Body, width) }
		page.Choices = nil
		for _, row := range content.Rows {
			page.Choices = append(page.Choices, sheet.Choice{Label: row.Label, Do: func() {
				// Any choice closes the sheet, so one that is to stay is opened again.
				if row.Stay {
					m.openText(in)
				}
				m.Router.Do(row.Do)
			}})
		}
	})
	m.Overlays.Push(page)
}
