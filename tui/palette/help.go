package palette

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/picker"
	"teamroom/tui/slash"
)

// showCommands lists every command under its topic, whether it applies here or not, with a filter already typed.
func (p *Palette) showCommands(filter string) {
	commands := p.Catalog.Listed()
	rows := []picker.Row{{Label: "Keyboard shortcuts", Help: "Every key that works in this terminal", Do: p.showKeys}}
	addTopic := func(title string, belongs func(slash.Command) bool) {
		var ofTopic []picker.Row
		for _, command := range commands {
			if belongs(command) {
				row := p.commandRow(command, p.openAt)
				row.Fill = ""
				row.Help = command.Usage() + "\n" + command.Help
				ofTopic = append(ofTopic, row)
			}
		}
		if len(ofTopic) > 0 {
			rows = slices.Concat(rows, []picker.Row{{Label: title, Heading: true}}, ofTopic)
		}
	}
	for _, chapter := range api.Chapters() {
		addTopic(text.Capital(chapter.Topic), func(command slash.Command) bool {
			return command.Definition != nil && slices.ContainsFunc(chapter.Commands, func(listed api.Definition) bool {
				return listed.Describe().Name == command.Definition.Describe().Name
			})
		})
	}
	addTopic("This screen", func(command slash.Command) bool { return command.Run != nil })
	addTopic("Your apps and scripts", func(command slash.Command) bool { return command.Extra != nil })

	p.Overlays.Pick("Help", "", filter, func(query string) []picker.Row {
		found := slices.Clone(picker.Filter(rows, query, false))
		// To look a word up is no reason to run a command that has it in its description.
		for i, row := range found {
			found[i].NeedsPick = !picker.Begins(row, query)
		}
		return found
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
