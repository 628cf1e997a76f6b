// Package palette lists all that the TUI can do: every command and every key's action, to be
// chosen from over the screen or over the field, and the keys themselves, as help.
package palette

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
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
	p.Catalog.Add(slash.Command{Name: "help", Help: "List all commands, by topic", Run: p.showCommands})
	return p
}

// nameColumns is the room for a name before its description. The few longer names push theirs along.
const nameColumns = 16

// Rows returns the rows for what was typed after a slash: search, the commands and the actions.
// The row of a command that needs arguments gives typeOn the start of its line.
func (p *Palette) Rows(query string, typeOn func(line string)) []picker.Row {
	search := picker.Row{
		Label:  strings.TrimSpace("Search " + query),
		Detail: "Find messages and files",
		Column: nameColumns,
		Do:     func() { p.Router.Send(api.SheetEffect{Name: api.SearchSheet, Of: query}) },
	}
	usable, others := p.rankedRows(typeOn)
	if query == "" {
		// Search stays first, so that a slash and Enter changes nothing.
		return append([]picker.Row{search}, usable...)
	}
	// What cannot apply here is still found by its name, and then says why it does not.
	begins := func(row picker.Row) bool { return picker.Begins(row, query) }
	hasUsable := slices.ContainsFunc(usable, begins)
	for _, row := range others {
		if picker.Equals(row, query) || begins(row) && !hasUsable {
			usable = append(usable, row)
		}
	}
	rows := picker.Filter(usable, query, false)
	// A word of its description, as "undone" in that of /mute, is no reason to run a command.
	for i, row := range rows {
		rows[i].NeedsPick = !begins(row)
	}
	search.NeedsPick = true
	return append(rows, search)
}

// rankedRows returns the rows of what can be done here, with the recent and the fitting commands first, and the rest apart.
func (p *Palette) rankedRows(typeOn func(line string)) (usable, others []picker.Row) {
	here := situationOf(p.State)
	first := slices.Concat(p.Catalog.Recent(), here.fitting())
	rank := func(command slash.Command) int {
		if at := slices.Index(first, command.Name); at >= 0 {
			return at
		}
		return len(first)
	}
	commands := p.Catalog.Listed()
	slices.SortStableFunc(commands, func(a, b slash.Command) int { return rank(a) - rank(b) })

	ruledOut := here.ruledOut()
	add := func(row picker.Row, isRuledOut bool) {
		if isRuledOut {
			others = append(others, row)
		} else {
			usable = append(usable, row)
		}
	}
	for _, command := range commands {
		add(p.commandRow(command, typeOn), slices.Contains(ruledOut, command.Name))
	}
	listed := map[keymap.Action]bool{}
	for _, binding := range p.State.Keys {
		if !listed[binding.Action] && !binding.Scope.TakesOwnKeys() {
			listed[binding.Action] = true
			add(p.actionRow(binding), !here.allows(binding.Action))
		}
	}
	return usable, others
}

func (p *Palette) commandRow(command slash.Command, typeOn func(line string)) picker.Row {
	line := "/" + command.Name
	return picker.Row{Label: line, Detail: command.Help, Column: nameColumns, Fill: line + " ", Do: func() {
		if p.needsTyping(command) {
			typeOn(line + " ")
			return
		}
		p.Router.Send(api.SlashEffect{Line: line})
	}}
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

// actionRow names the action's key, unless the screen may be a phone's, which lacks it.
func (p *Palette) actionRow(binding keymap.Binding) picker.Row {
	key := text.When(!p.State.Narrow(), p.State.Keys.Hint(binding.Action))
	return picker.Row{Label: binding.Help, Detail: key, Column: nameColumns, Do: func() { p.press(binding) }}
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
		return !binding.Scope.TakesOwnKeys() && strings.EqualFold("/"+binding.Help, line)
	})
}

// openAt opens the palette with the start of a line typed.
func (p *Palette) openAt(line string) { p.open(strings.TrimPrefix(line, "/")) }

// open shows the palette over the screen, for when the field holds a draft.
func (p *Palette) open(typed string) {
	p.Overlays.Pick("Commands", "/", typed, func(query string) []picker.Row {
		query = strings.TrimPrefix(query, "/")
		line := "/" + query
		command, rest, known := p.Catalog.Find(line)
		if known && rest != "" && !p.NamesAction(line) {
			return []picker.Row{{Label: command.Usage(), Detail: command.Help, Do: func() { p.Router.Send(api.SlashEffect{Line: line}) }}}
		}
		rows := p.Rows(query, p.openAt)
		for i := range rows {
			rows[i].Fill = strings.TrimPrefix(rows[i].Fill, "/")
		}
		return rows
	})
}
