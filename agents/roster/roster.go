// Package roster knows which agents a team has, and which of them this machine can run.
//
// Each machine publishes the names of its signed-in agents, and its specialists. [List] reads from those events
// the one machine that answers for each agent. [MayAsk] and [CheckReachable] say whether you may ask one in a space.
//
// [Drivers] tracks which of this machine's agent programs are installed and signed in, for all of its teams.
// A [Roster] publishes those to one team, and resolves the names that people write after an @.
package roster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Roster is this machine's part in one team's list of agents.
type Roster struct {
	store   *store.Store
	drivers *Drivers
}

// New returns the roster of a team.
func New(st *store.Store, drivers *Drivers) *Roster { return &Roster{store: st, drivers: drivers} }

// Check finds agents that have been signed in since the last look, and tells the team before it returns.
func (r *Roster) Check(ctx context.Context) error {
	r.drivers.Check(ctx)
	return r.Publish()
}

// Publish tells the team which agents this machine has, if that has changed.
func (r *Roster) Publish() error {
	names, checked := r.drivers.working()
	isCurrent, err := store.Read(r.store, func(tx *store.Tx) bool {
		published := offeredBy(tx, tx.Device())
		if !slices.Equal(published.Agents, names) {
			return false
		}
		device, _ := tx.Rules().Device(tx.Device())
		return published.Plans || len(namesOn(tx, device)) == 0
	})
	if err != nil {
		return err
	}
	if !checked || isCurrent || !r.store.Rules().Active(r.store.Device()) {
		return nil
	}
	_, err = r.store.Write(offered.Draft(room.Header{Stream: room.TeamStream()}, offer{Agents: names, Plans: true}))
	return err
}

// List returns the team's agents, by owner. Of a person's machines that have
// an agent, exactly one answers for it: that which they named, or else their oldest.
func List(tx *store.Tx) []room.Mention {
	var agents []room.Mention
	for _, device := range tx.Rules().Devices() {
		for _, name := range namesOn(tx, device) {
			index := slices.IndexFunc(agents, func(m room.Mention) bool { return m.Person == device.Person && m.Agent == name })
			switch {
			case index < 0:
				agents = append(agents, room.Mention{Person: device.Person, Agent: name, Device: device.ID})
			case hostOf(tx, device.Person, name) == device.ID:
				agents[index].Device = device.ID
			}
		}
	}
	slices.SortStableFunc(agents, func(a, b room.Mention) int {
		return strings.Compare(NameOf(tx.Rules(), a), NameOf(tx.Rules(), b))
	})
	return agents
}

// Find returns one of a person's agents, with the machine that answers for it by now.
func Find(tx *store.Tx, owner room.PersonID, name string) (room.Mention, bool) {
	for _, agent := range List(tx) {
		if agent.Person == owner && agent.Agent == name {
			return agent, true
		}
	}
	return room.Mention{}, false
}

// namesOn names a machine's agents and specialists.
func namesOn(tx *store.Tx, device rules.Device) []string {
	names := offeredBy(tx, device.ID).Agents
	for _, specialist := range specialistsOn(tx, device) {
		names = append(names, specialist.Name)
	}
	return names
}

// Move returns the event that has another of your machines answer for one of your agents.
func Move(tx *store.Tx, agent string, to rules.Device) (room.Draft, error) {
	if !slices.Contains(namesOn(tx, to), agent) {
		return room.Draft{}, fmt.Errorf("%s has no %s that is signed in; sign in there, and run `teamroom agents` there", to.Name, agent)
	}
	return hosted.Draft(room.Header{Stream: room.TeamStream()}, hosting{Agent: agent, Device: to.ID}), nil
}

// NameOf returns an agent's name in the room: "rin·claude".
func NameOf(state *rules.State, agent room.Mention) string {
	return state.Speaker(room.Header{Person: agent.Person, Agent: agent.Agent})
}

// MayAsk says why you may not ask an agent in a conversation, if you may not.
func MayAsk(tx *store.Tx, space room.SpaceID, agent room.Mention) error {
	state := tx.Rules()
	me := tx.Me().ID
	switch {
	case agent.Agent != "" && state.Restraint(agent.Person, agent.Agent).Paused():
		return fmt.Errorf("%s is paused; its owner or an admin can run `teamroom agent resume %[1]s`", NameOf(state, agent))
	case agent.Agent == "" || agent.Person == me:
		return nil
	case !state.MayRead(agent.Person, room.TalkIn(space)):
		return fmt.Errorf("%s is not in %s, so their agent cannot be asked there", state.Handle(agent.Person), state.Label(space, me))
	}
	if err := state.May(me, rules.Ask, tx.Now()).Err(); err != nil {
		return err
	}
	return state.MayAsk(me, agent.Person, agent.Agent).Err()
}
