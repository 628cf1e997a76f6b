package handlers

import (
	"fmt"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/room/store"
)

func moveAgent(c *call, in api.MoveInput) error {
	agent, err := c.agentNamed(in.Agent)
	if err != nil {
		return err
	}
	return c.change(func(tx *store.Tx) (string, error) {
		name := roster.NameOf(tx.Rules(), agent)
		if agent.Person != tx.Me().ID {
			return "", fmt.Errorf("only its owner can move %s", name)
		}
		to, err := machine(tx, in.Machine)
		if err != nil {
			return "", err
		}
		draft, err := roster.Move(tx, agent.Agent, to)
		if err == nil {
			_, err = tx.Write(draft.Keyed(c.Key))
		}
		return fmt.Sprintf("%s now answers for %s, with its own folders. Approvals wait there.", machineName(to), name), err
	})
}
