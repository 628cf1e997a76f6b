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
	"teamroom/room/talk"
)

const maxOffered = 64

func offeredBy(tx *store.Tx, device room.DeviceID) []string {
	for _, seq := range offers(tx).Down(device[:], store.Past(device[:])) {
		o, _ := offered.Read(tx.At(store.ReadSeq(seq)).Event)
		return o.Agents[:min(len(o.Agents), maxOffered)]
	}
	return nil
}

// Roster lists the team's agents, by owner.
func Roster(tx *store.Tx) []room.Mention {
	var roster []room.Mention
	for _, d := range tx.Rules().Devices() {
		for _, name := range offeredBy(tx, d.ID) {
			roster = append(roster, room.Mention{Person: d.Person, Agent: name, Device: d.ID})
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
	if err != nil || !checked || slices.Equal(was, names) {
		return err
	}
	_, err = a.store.Write(offered.Draft(room.Header{Stream: room.TeamStream()}, offer{Agents: names}))
	return err
}

// ErrNoName says that a name is neither a person's nor an agent's.
var ErrNoName = errors.New("no agent has that name; `teamroom agents` lists them")

// Resolve returns whom a name means. A name that is plainly meant for an agent
// but finds none is an error, since its writer would wait in vain.
func (a *Agents) Resolve(tx *store.Tx, name talk.Name) (room.Mention, error) {
	owner, isPerson := tx.Rules().PersonNamed(name.First)
	agent := name.Second
	switch {
	case isPerson && agent == "":
		return room.Mention{Person: owner.ID}, nil
	case agent == "":
		owner, agent = tx.Me(), name.First
	case !isPerson && name.Dotted && !a.machine.drives(agent):
		return room.Mention{}, ErrNoName // such as @example.com
	case !isPerson:
		return room.Mention{}, fmt.Errorf("nobody in the team is called %s; `teamroom agents` lists the agents", name.First)
	}
	for _, m := range Roster(tx) {
		if m.Person == owner.ID && room.SameName(agent, m.Agent) {
			return m, nil
		}
	}
	if why := a.machine.whyOff(agent); why != nil && owner.ID == tx.Me().ID {
		return room.Mention{}, why
	}
	if name.Second == "" {
		return room.Mention{}, ErrNoName
	}
	return room.Mention{}, fmt.Errorf("%s has no agent called %s, or it is signed out; `teamroom agents` lists those that can be asked",
		owner.Handle, agent)
}

// Mentions resolves the names in a message that is about to be written. A reply
// that names nobody asks the agent whose answer to its writer it follows.
func (a *Agents) Mentions(tx *store.Tx, w talk.Where, text string) ([]room.Mention, error) {
	var mentions []room.Mention
	for _, name := range talk.Names(text) {
		m, err := a.Resolve(tx, name)
		switch {
		case errors.Is(err, ErrNoName):
		case err != nil:
			return nil, err
		case len(mentions) == room.MaxMentions:
			return nil, fmt.Errorf("a message may name at most %d people and agents", room.MaxMentions)
		case !slices.Contains(mentions, m):
			mentions = append(mentions, m)
		}
	}
	if len(mentions) > 0 || w.Thread.IsZero() {
		return mentions, nil
	}
	if last, _ := talk.Page(tx, w, nil, 1); len(last) == 1 {
		for _, t := range Turns(tx, last[0].Event) {
			if t.Outcome == Answered && t.Ask.Person == tx.Me().ID && slices.Contains(t.Said, last[0].ID) {
				return []room.Mention{t.Agent}, nil
			}
		}
	}
	return nil, nil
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
