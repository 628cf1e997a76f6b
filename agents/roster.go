package agents

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const maxOffered = 64

func offeredBy(tx *store.Tx, device room.DeviceID) []string {
	for _, seq := range offers(tx).Down(device[:], store.Past(device[:])) {
		o, _ := offered.Read(tx.At(store.ReadSeq(seq)).Event)
		return o.Agents[:min(len(o.Agents), maxOffered)]
	}
	return nil
}

// answersFor names a machine's agents and specialists.
func answersFor(tx *store.Tx, d rules.Device) []string {
	names := offeredBy(tx, d.ID)
	for _, s := range specialistsOf(tx, d) {
		names = append(names, s.Name)
	}
	return names
}

// hostOf returns the machine that a person last named for an agent, if any.
func hostOf(tx *store.Tx, owner room.PersonID, agent string) room.DeviceID {
	for _, seq := range hostings(tx).Down(owner[:], store.Past(owner[:])) {
		if h, _ := hosted.Read(tx.At(store.ReadSeq(seq)).Event); h.Agent == agent {
			return h.Device
		}
	}
	return room.DeviceID{}
}

// Move has another of your machines answer for one of your agents.
func Move(tx *store.Tx, agent string, to rules.Device) (room.Draft, error) {
	if !slices.Contains(answersFor(tx, to), agent) {
		return room.Draft{}, fmt.Errorf("%s has no %s that is signed in; sign in there, and run `teamroom agents` there", to.Name, agent)
	}
	return hosted.Draft(room.Header{Stream: room.TeamStream()}, hosting{Agent: agent, Device: to.ID}), nil
}

// Roster lists the team's agents, by owner. Of a person's machines that have
// one, exactly one answers for it: that which they named, or else their oldest.
func Roster(tx *store.Tx) []room.Mention {
	var roster []room.Mention
	for _, d := range tx.Rules().Devices() {
		for _, name := range answersFor(tx, d) {
			i := slices.IndexFunc(roster, func(m room.Mention) bool { return m.Person == d.Person && m.Agent == name })
			if i < 0 {
				roster = append(roster, room.Mention{Person: d.Person, Agent: name, Device: d.ID})
			} else if hostOf(tx, d.Person, name) == d.ID {
				roster[i].Device = d.ID
			}
		}
	}
	slices.SortStableFunc(roster, func(a, b room.Mention) int {
		return strings.Compare(NameOf(tx.Rules(), a), NameOf(tx.Rules(), b))
	})
	return roster
}

// NameOf is an agent's name in the room: "rin·claude".
func NameOf(state *rules.State, agent room.Mention) string {
	return state.Speaker(room.Header{Person: agent.Person, Agent: agent.Agent})
}

// offer tells the team which agents this machine has, if that has changed.
func (a *Agents) offer() error {
	names, checked := a.machine.ready()
	was, err := store.Read(a.store, func(tx *store.Tx) []string { return offeredBy(tx, tx.Device()) })
	if err != nil || !checked || slices.Equal(was, names) || !a.store.Rules().Active(a.store.Device()) {
		return err
	}
	_, err = a.store.Write(offered.Draft(room.Header{Stream: room.TeamStream()}, offer{Agents: names}))
	return err
}

// explain says why one of your agents is off, and what to do.
func explain(d driver.Driver, why error) error {
	switch {
	case errors.Is(why, driver.ErrNotInstalled):
		return fmt.Errorf("%s is not on the daemon's PATH; install it, then run `teamroom daemon stop`", d.Name())
	case errors.Is(why, driver.ErrSignedOut):
		return fmt.Errorf("your %s is signed out; sign in with `%s`", d.Name(), d.SignIn())
	}
	return fmt.Errorf("your %s does not start (%w); try it in a shell", d.Name(), why)
}
