package composer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/loop"
	"teamroom/tui/picker"
	"teamroom/tui/state"
)

// This file completes and sends an agent's own slash commands and skills.

// commandAfterName is a name, and the start of a command's.
var commandAfterName = lazyregexp.New(`^@(\S+)\s+(/[^\s/]*)$`)

// mayBeAgentCommand reports whether a text that is no command of teamroom's has the form of one that an agent has.
// Without a name before it, only the daemon knows whether the conversation has an agent.
func mayBeAgentCommand(shared *state.State, written string) bool {
	invocation, ok := room.ReadInvocation(written)
	return ok && mayAddressAgent(shared, invocation.Agent)
}

// mayAddressAgent reports whether a message that begins with a name, or with none, may be for an agent.
func mayAddressAgent(shared *state.State, name string) bool {
	if name == "" {
		return shared.InThread() || shared.InSpace() && strings.Contains(shared.SpaceAt(shared.Place).Name, room.AgentMark)
	}
	name = strings.Replace(name, ".", room.AgentMark, 1)
	yours := room.Speaker(shared.Overview.Team.You, name)
	return slices.ContainsFunc(shared.Overview.Agents, func(agent api.Agent) bool {
		return strings.EqualFold(agent.Name, name) || strings.EqualFold(agent.Name, yours)
	})
}

// sayAgentCommand sends a draft as its agent's command. If it is for no agent that takes yours,
// it is treated as any other line with a slash.
func (c *Composer) sayAgentCommand(draft api.Draft, in api.SayInput) {
	in.Text = text.Emojize(draft.Text)
	asText := c.outbox.sayRequest(draft, in)
	in.Text = draft.Text
	in.Command = true
	unknown := c.Catalog.Unknown(draft.Text)
	asCommand := c.outbox.sayRequest(draft, in)
	c.sendDraft(draft, func(ctx context.Context, client api.Client) (loop.Step, error) {
		_, err := api.CheckAgentCommand.Call(ctx, client, api.MessageText{Text: draft.Text})
		isText := api.CodeOf(err) == api.CodeNoCommands
		switch {
		case err == nil:
			return asCommand(ctx, client)
		case isText && commandLike.MatchString(draft.Text):
			return nil, unknown
		case isText:
			client.Hint("Sent as text, and not as a command.")
			return asText(ctx, client)
		}
		return nil, fmt.Errorf("%w; to send that as text, begin with a space", err)
	})
}

// keepAsText puts a space before what would be sent as an agent's command. It is for a text that the person did not type.
func (c *Composer) keepAsText() {
	whole := c.field.Text()
	_, _, isTeamrooms := c.Catalog.Find(whole)
	if _, ok := room.ReadInvocation(whole); ok && !isTeamrooms {
		c.field.SetText(" " + whole)
	}
}

// offerCommandsAfterName offers an agent's commands, and reports whether the line is its name and the start of one.
func (s *Suggestions) offerCommandsAfterName(line string) bool {
	match := commandAfterName.FindStringSubmatch(line)
	if match == nil || !mayAddressAgent(s.state, match[1]) {
		return false
	}
	s.offer.typed = match[2]
	own := s.askCommands("@" + match[1])
	var rows []picker.Row
	for _, command := range own.Commands {
		rows = append(rows, picker.Row{Label: "/" + command.Name, Detail: text.Line(command.Description), Fill: "/" + command.Name + " "})
	}
	s.offer.rows = picker.Filter(rows, match[2][1:], false)
	return true
}

// offerCommandsOfThread adds the commands of the conversation's agent that a line begins, to the palette's rows for that line.
func (s *Suggestions) offerCommandsOfThread(line string) {
	if strings.ContainsAny(line[1:], " /") || !mayAddressAgent(s.state, "") {
		return
	}
	own := s.askCommands("")
	var whole, begun []picker.Row
	for _, command := range own.Commands {
		name := "/" + command.Name
		row := picker.Row{Label: name, Detail: own.Agent + ": " + text.Line(command.Description), Fill: name + " "}
		_, _, isTeamrooms := s.catalog.Find(name)
		if isTeamrooms {
			row.Label = "@" + own.Agent + " " + name
			row.Fill = row.Label + " "
		}
		if name == line && !isTeamrooms {
			whole = append(whole, row)
		} else if strings.HasPrefix(name, line) {
			begun = append(begun, row)
		}
	}
	// They go after the palette's rows that the line begins, so that Enter runs the same one as it would without them.
	rows := s.offer.rows
	at := slices.IndexFunc(rows, func(row picker.Row) bool { return row.NeedsPick })
	if at < 0 {
		at = len(rows)
	}
	s.offer.rows = slices.Concat(whole, rows[:at], begun, rows[at:])
}

// askCommands returns the commands of the agent that a message which begins with a text is for, once they have come.
func (s *Suggestions) askCommands(start string) api.OwnCommands {
	s.offer.asksCommands = true
	own := s.commands.ask(api.MessageText{Text: start})
	if s.commands.waiting {
		return api.OwnCommands{}
	}
	return own
}
