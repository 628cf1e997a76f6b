package writing

import (
	"context"
	"errors"
	"fmt"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// commandSource is an agent of the owner's, and the folder of its project. That is empty if the agent is on another machine.
type commandSource struct {
	agent, folder string
}

// commandSourceOf returns whose commands a message in the caller's conversation could be.
func (d Deps) commandSourceOf(req *serve.Request, words string) (source commandSource, err error) {
	where := talk.Where(req.Here)
	err = d.Store.View(func(tx *store.Tx) error {
		message, err := d.Agents.Address(tx, where, words)
		if err != nil {
			return err
		}
		agent, found := d.Agents.Addressee(tx, where, message.Mentions)
		if !found {
			return agents.ErrNoCommands
		}
		source.agent = agent.Agent
		source.folder, err = d.Agents.CommandFolder(tx, where, agent)
		return err
	})
	if errors.Is(err, agents.ErrNoCommands) {
		return source, api.Error{Code: api.CodeNoCommands, Err: err}
	}
	return source, err
}

func (d Deps) listCommands(ctx context.Context, source commandSource) ([]driver.Command, error) {
	return agents.ListCommands(ctx, d.Drivers.Named(source.agent), source.folder)
}

func (f feature) agentCommands(req *serve.Request, in api.MessageText, give func(api.OwnCommands)) error {
	source, err := f.commandSourceOf(req, in.Text)
	if err != nil || source.folder == "" {
		return err
	}
	return f.commands.each(req.Context, source, func(commands []driver.Command) error {
		row := api.OwnCommands{Agent: source.agent}
		for _, command := range commands {
			row.Commands = append(row.Commands, api.OwnCommand{Name: command.Name, Description: command.Description})
		}
		give(row)
		return req.Flush()
	})
}

// checkCommand leaves the name to be checked by the agent's machine, if that is another.
func (f feature) checkCommand(req *serve.Request, in api.MessageText) error {
	source, err := f.commandSourceOf(req, in.Text)
	if err != nil || source.folder == "" {
		return err
	}
	typed, _ := room.ReadInvocation(in.Text)
	last, _ := f.commands.last(source)
	if agents.CheckCommandName(source.agent, typed.Name, last.value) == nil {
		return nil
	}
	// The command may have been added since the list was made.
	known, err := f.commands.reload(req.Context, source)
	if err != nil {
		return fmt.Errorf("%s could not list its commands: %w", source.agent, err)
	}
	return agents.CheckCommandName(source.agent, typed.Name, known)
}
