package handlers

import (
	"cmp"
	"fmt"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func (s *Server) machineCommands() {
	list(s, api.Machines, func(c *call, _ api.None) ([]api.Machine, error) {
		online := c.Mesh.Online()
		return store.Read(c.Store, func(tx *store.Tx) []api.Machine { return machineRows(tx, online) })
	})
	do(s, api.Revoke, revoke)
	do(s, api.AgentMove, moveAgent)
}

func machineName(d rules.Device) string { return cmp.Or(d.Name, d.ID.Short()) }

func machineRows(tx *store.Tx, online map[room.DeviceID]bool) (rows []api.Machine) {
	listed := roster.List(tx)
	for _, d := range tx.Rules().DevicesOf(tx.Me().ID) {
		row := api.Machine{ID: d.ID, Name: machineName(d), This: d.ID == tx.Device(), Online: online[d.ID], Agents: []string{}}
		for _, m := range listed {
			if m.Device == d.ID {
				row.Agents = append(row.Agents, m.Agent)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// machine finds one of yours by its name or the start of its id, or else this one.
func machine(tx *store.Tx, typed string) (rules.Device, error) {
	typed = cmp.Or(typed, tx.Device().String())
	missing := tx.Rules().Departure(tx.Device())
	if missing == nil {
		missing = fmt.Errorf("you have no machine %.40q; `teamroom machine list` shows yours", typed)
	}
	nameOf := func(d rules.Device) string { return d.Name }
	idOf := func(d rules.Device) string { return d.ID.String() }
	return room.FindByNameOrID(tx.Rules().DevicesOf(tx.Me().ID), typed, nameOf, idOf, missing)
}

func revoke(c *call, in api.MachineInput) error {
	return c.change(func(tx *store.Tx) (string, error) {
		d, err := machine(tx, in.Machine)
		if err != nil {
			return "", err
		}
		return "Revoked " + machineName(d) + ". If it was lost or stolen, remove it from your tailnet too.", cmp.Or(
			rule(c, tx, room.TeamStream(), rules.Revoked, rules.Revocation{Device: d.ID}),
			c.confirm("Revoke %s? It keeps the history that it has, and can no longer connect or speak as you.", machineName(d)))
	})
}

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
