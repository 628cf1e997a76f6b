package composer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/picker"
	"teamroom/tui/state"
)

// nameRows returns the emoji, snippets, spaces or mentions that a word may be, by the sign that it begins with.
func nameRows(shared *state.State, word string) (rows []picker.Row) {
	switch word[0] {
	case ':':
		return emojiRows(word)
	case ';':
		for _, snippet := range shared.Overview.Snippets {
			rows = append(rows, picker.Row{Label: ";" + snippet.Name, Detail: snippet.Text, Fill: snippet.Text})
		}
	case '#':
		for _, space := range shared.Overview.Spaces {
			rows = append(rows, nameRow("#"+space.Name, space.Purpose))
		}
	default:
		rows = mentionRows(shared.Overview, shared.SpaceAt(shared.Place))
	}
	begun := strings.ToLower(strings.ReplaceAll(word[1:], ".", room.AgentMark))
	displayNames := shared.Overview.DisplayNames()
	var byName, byDisplayName []picker.Row
	for _, row := range rows {
		name := strings.ToLower(row.Label[1:])
		switch {
		case strings.HasPrefix(name, begun) || strings.Contains(name, room.AgentMark+begun):
			byName = append(byName, row)
		case word[0] == '@' && hasWordBeginning(displayNames[row.Label[1:]], begun):
			byDisplayName = append(byDisplayName, row)
		}
	}
	// Handles come first, so that nobody's display name takes the place of another person.
	return append(byName, byDisplayName...)
}

func hasWordBeginning(name, begun string) bool {
	isGap := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }
	words := strings.FieldsFunc(strings.ToLower(name), isGap)
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, begun) })
}

func nameRow(name, detail string) picker.Row {
	return picker.Row{Label: name, Detail: detail, Fill: name + " "}
}

// namesAgents reports whether a mention asks an agent, or the agents that work as a team.
func namesAgents(mention string) bool {
	return strings.Contains(mention, room.AgentMark) || mention == "@team" || mention == "@coordinator"
}

func emojiRows(word string) (rows []picker.Row) {
	for _, name := range text.EmojiNames(word, maxSuggested) {
		if emoji, err := text.Emoji(name); err == nil {
			rows = append(rows, picker.Row{Label: emoji + " :" + name + ":", Fill: emoji + " "})
		}
	}
	return rows
}

// mentionRows returns all who can be mentioned in a space: people, agents, groups and crowds.
func mentionRows(overview api.Overview, space api.Space) (rows []picker.Row) {
	for _, person := range overview.People {
		if person.Name != overview.Team.You {
			detail := text.When(person.DisplayName != "", person.DisplayName+" · ") + cmp.Or(person.Status, string(person.Presence))
			rows = append(rows, nameRow("@"+person.Name, detail))
		}
	}
	for _, agent := range overview.Agents {
		rows = append(rows, nameRow("@"+agent.Name, "agent, "+string(agent.State)))
	}
	for _, group := range overview.Groups {
		rows = append(rows, nameRow("@"+group, "group"))
	}

	notifies := "notifies " + text.Count(len(space.People), "person", "people")
	wakes := "wakes " + text.Count(space.Crew, "agent", "agents")
	everyone := wakes
	if space.Specialists > 0 {
		everyone = "asks " + text.Count(space.Specialists, "specialist", "specialists") + " separately"
	}
	rows = append(rows,
		nameRow("@here", notifies),
		nameRow("@channel", notifies),
		nameRow("@agents", wakes+", of which one leads"),
		nameRow("@team", wakes+" for a goal, or to decide"),
		nameRow("@everyone", everyone))

	coordinator := room.Speaker(overview.Team.You, "coordinator")
	if !slices.ContainsFunc(overview.Agents, func(agent api.Agent) bool { return agent.Name == coordinator }) {
		rows = append(rows, nameRow("@coordinator", "sets up specialists for you"))
	}
	return rows
}
