// Package palette lists all that the TUI can do: every command and every key's action, to be
// chosen from over the screen or over the field, and the keys themselves, as help.
package palette

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/overlay"
	"teamroom/tui/picker"
	"teamroom/tui/route"
	"teamroom/tui/slash"
	"teamroom/tui/state"
)

// Deps is what a Palette uses.
type Deps struct {
	State    *state.State
	Router   *route.Router
	Overlays *overlay.Stack
	Catalog  *slash.Catalog
	// HasRichKeys reports whether the terminal can pass ⌘ and Ctrl+Shift.
	HasRichKeys func() bool
}

// Palette makes the rows.
type Palette struct {
	Deps
}

// New returns the palette.
func New(deps Deps) *Palette {
	p := &Palette{Deps: deps}
	p.Router.Bind(keymap.Palette, func() { p.open("") })
	p.Router.Bind(keymap.Keys, p.showKeys)
	return p
}

// Rows returns the rows for what was typed after a slash: search, the commands and the actions.
// The row of a command that needs arguments gives typeOn the start of its line.
func (p *Palette) Rows(query string, typeOn func(line string)) []picker.Row {
	search := picker.Row{
		Label:  strings.TrimSpace("Search " + query),
		Detail: p.State.Keys.Hint(keymap.SearchAll),
		Do:     func() { p.Router.Send(api.SheetEffect{Name: api.SearchSheet, Of: query}) },
	}
	rows := append(p.commandRows(typeOn), p.actionRows()...)
	if query == "" {
		return append([]picker.Row{search}, rows...)
	}
	rows = picker.Filter(rows, query, false)
	// A word of its description, as "undone" in that of /mute, is no reason to run a command.
	for i, row := range rows {
		rows[i].NeedsPick = !picker.Begins(row, query)
	}
	search.NeedsPick = true
	return append(rows, search)
}

func (p *Palette) commandRows(typeOn func(line string)) (rows []picker.Row) {
	for _, command := range p.Catalog.Listed() {
		line := "/" + command.Name
		rows = append(rows, picker.Row{Label: line, Detail: command.Help, Fill: line + " ", Do: func() {
			if p.needsTyping(command) {
				typeOn(line + " ")
				return
			}
			p.Router.Send(api.SlashEffect{Line: line})
		}})
	}
	return rows
}

// needsTyping reports whether a command's arguments must be typed before it is run.
func (p *Palette) needsTyping(command slash.Command) bool {
	if command.Extra != nil {
		return command.Extra.Usage != "" && !strings.HasPrefix(command.Extra.Usage, "[")
	}
	if command.Definition == nil {
		return command.Args != ""
	}
	if start := command.Definition.Describe().InField.Start; start != api.StartByArgs {
		return start == api.StartTyping
	}
	binding := api.Bind(command.Definition)
	switch {
	case len(binding.Args) == 0 || binding.Args[0].Optional() || binding.Of(0) == api.OfApproval:
		return false
	case binding.Of(0) == api.OfMessage:
		// The message is the newest, and a key's action of the same name asks for the rest.
		return len(binding.Args) > 1 && !p.Router.Binds(keymap.Action(command.Name))
	}
	return true
}

func (p *Palette) actionRows() (rows []picker.Row) {
	listed := map[keymap.Action]bool{}
	for _, binding := range p.State.Keys {
		if listed[binding.Action] || binding.Scope.IsOverlay() {
			continue
		}
		listed[binding.Action] = true
		rows = append(rows, picker.Row{Label: binding.Help, Detail: p.State.Keys.Hint(binding.Action), Do: func() { p.press(binding) }})
	}
	return rows
}

// press does a binding's action, after moving the focus to where its key would work.
func (p *Palette) press(binding keymap.Binding) {
	if binding.Scope == keymap.InList && p.State.Focus != state.OnSidebar {
		p.Router.Press(keymap.ToList)
	}
	moves := binding.Action == keymap.Up || binding.Action == keymap.Down
	if moves && p.State.Focus == state.OnField {
		p.Router.Press(keymap.Browse)
	}
	p.Router.Press(binding.Action)
}

// NamesAction reports whether a line is a slash and all the words of an action's row, which may begin like a command's name.
func (p *Palette) NamesAction(line string) bool {
	if !strings.Contains(line, " ") {
		return false
	}
	return slices.ContainsFunc(p.State.Keys, func(binding keymap.Binding) bool {
		return !binding.Scope.IsOverlay() && strings.EqualFold("/"+binding.Help, line)
	})
}

// open shows the palette over the screen, for when the field holds a draft.
func (p *Palette) open(typed string) {
	p.Overlays.Pick("Commands", "/", typed, func(query string) []picker.Row {
		query = strings.TrimPrefix(query, "/")
		line := "/" + query
		command, rest, known := p.Catalog.Find(line)
		if known && rest != "" && !p.NamesAction(line) {
			return []picker.Row{{Label: command.Usage(), Detail: command.Help, Do: func() { p.Router.Send(api.SlashEffect{Line: line}) }}}
		}
		rows := p.Rows(query, func(begun string) { p.open(strings.TrimPrefix(begun, "/")) })
		for i := range rows {
			rows[i].Fill = strings.TrimPrefix(rows[i].Fill, "/")
		}
		return rows
	})
}

// showKeys lists the keys that work in this terminal.
func (p *Palette) showKeys() {
	richKeys := p.HasRichKeys()
	var rows []picker.Row
	for _, scope := range p.State.Keys.Scopes() {
		rows = append(rows, picker.Row{Label: string(scope), Heading: true})
		for _, binding := range p.State.Keys.In(scope) {
			labels := binding.Labels(richKeys)
			if len(labels) == 0 || !richKeys && strings.Contains(binding.Keys[0], "super+") {
				continue
			}
			if p.State.Narrow() {
				labels = labels[:1]
			}
			rows = append(rows, picker.Row{Label: binding.Help, Detail: strings.Join(labels, ", ")})
		}
	}
	p.Overlays.PickFrom("Keys", rows)
}
