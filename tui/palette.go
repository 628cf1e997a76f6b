package tui

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/picker"
)

// palette returns the rows for what was typed after a slash: search first, then
// every command and every action. With arguments, it is the one command.
func (m *model) palette(query string, begin func(line string)) []picker.Row {
	search := picker.Row{Label: strings.TrimSpace("Search " + query), Detail: m.kit.Keys.Hint(keymap.SearchAll), Do: func() { m.showSheet(api.SearchSheet, query) }}
	var rows []picker.Row
	for _, s := range m.slashes() {
		if !s.unlisted {
			rows = append(rows, picker.Row{Label: "/" + s.name, Detail: s.help, Fill: "/" + s.name + " ", Do: func() { m.begin(s, begin) }})
		}
	}
	listed := map[keymap.Action]bool{}
	for _, b := range m.kit.Keys {
		if listed[b.Action] || b.Scope == keymap.Filtering {
			continue
		}
		listed[b.Action] = true
		rows = append(rows, picker.Row{Label: b.Help, Detail: m.kit.Keys.Hint(b.Action), Do: func() {
			if b.Scope == keymap.InList && m.focus != onList {
				m.act(keymap.ToList)
			}
			if (b.Action == keymap.Up || b.Action == keymap.Down) && m.focus == onField {
				m.act(keymap.Browse)
			}
			m.act(b.Action)
		}})
	}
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

// begin runs a command, or has its arguments typed first if it needs any.
func (m *model) begin(s slash, typeOn func(line string)) {
	if s.takes != "" && s.takes[0] != '[' {
		typeOn("/" + s.name + " ")
		return
	} else if s.def != nil {
		binding, _ := bind(s.def)
		needs := len(binding.Args) > 0 && !binding.Args[0].Optional() && binding.Of(0) != api.OfApproval && (binding.Of(0) != api.OfMessage || len(binding.Args) > 1 && m.actions[keymap.Action(s.name)] == nil)
		if name := s.def.Describe().Name; needs && name != api.Search.Name || name == api.Invite.Name || name == api.Init.Name {
			typeOn("/" + s.name + " ")
			return
		}
	}
	m.runSlash("/" + s.name)
}

// showPalette is the palette over the screen, for when the field holds a draft.
func (m *model) showPalette() { m.paletteFrom("") }

func (m *model) paletteFrom(typed string) {
	p := picker.New(m.kit.Theme, m.kit.Keys, "Commands", "/", typed)
	p.Source = func(query string) []picker.Row {
		line := "/" + strings.TrimPrefix(query, "/")
		if s, rest, ok := m.findSlash(line); ok && rest != "" && !m.namesAction(line) {
			return []picker.Row{{Label: s.usage(), Detail: s.help, Do: func() { m.runSlash(line) }}}
		}
		rows := m.palette(line[1:], func(line string) { m.paletteFrom(line[1:]) })
		for i := range rows {
			rows[i].Fill = strings.TrimPrefix(rows[i].Fill, "/")
		}
		return rows
	}
	p.Refresh()
	m.overlays = append(m.overlays, p)
}

func (s slash) usage() string {
	if s.def == nil {
		return strings.TrimSpace("/" + s.name + " " + s.takes)
	}
	return usage(s.def)
}

// namesAction reports whether a line is all the words of an action's row, which
// may begin like a command's name.
func (m *model) namesAction(line string) bool {
	return strings.Contains(line, " ") && slices.ContainsFunc(m.kit.Keys, func(b keymap.Binding) bool { return strings.EqualFold("/"+b.Help, line) })
}
