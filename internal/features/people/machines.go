package people

import (
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room/people"
	"teamroom/room/store"
)

func (d Deps) listMachines(*serve.Request, api.None) ([]api.Machine, error) {
	online := d.Online()
	return store.Read(d.Store, func(tx *store.Tx) []api.Machine {
		agents := roster.List(tx)
		var machines []api.Machine
		for _, device := range tx.Rules().DevicesOf(tx.Me().ID) {
			row := api.Machine{
				ID:     device.ID,
				Name:   people.MachineName(device),
				This:   device.ID == tx.Device(),
				Online: online[device.ID],
				Agents: []string{},
			}
			for _, agent := range agents {
				if agent.Device == device.ID {
					row.Agents = append(row.Agents, agent.Agent)
				}
			}
			machines = append(machines, row)
		}
		return machines
	})
}

func (d Deps) revokeMachine(req *serve.Request, in api.MachineInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		machine, err := people.FindMachine(tx, in.Machine)
		if err != nil {
			return "", err
		}
		if err := people.RevokeMachine(tx, req.Key, machine.ID); err != nil {
			return "", err
		}
		name := people.MachineName(machine)
		hint := "Revoked " + name + ". If it was lost or stolen, remove it from your tailnet too."
		return hint, req.Confirmf("Revoke %s? It keeps the history that it has, and can no longer connect or speak as you.", name)
	})
}

func (d Deps) completeMachine(*serve.Request, string) ([]string, error) {
	var names []string
	for _, device := range d.Store.Rules().DevicesOf(d.Store.Me().ID) {
		names = append(names, people.MachineName(device))
	}
	return names, nil
}
