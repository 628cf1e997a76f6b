package roster

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// A specialist is an agent with a name of its own, which one of the drivers runs. A machine
// offers those of a project in that space's stream, so that only its members learn of them.

// Coordinator is the built-in agent that sets up others. It is offered to its owner alone.
const Coordinator = "coordinator"

// Role is what the team is told of a specialist.
type Role struct {
	Name   string   `cbor:"1,keyasint"`
	Duties string   `cbor:"2,keyasint,omitempty"`
	Owns   []string `cbor:"3,keyasint,omitempty"`
	// Engine is the driver that runs it, if that is known.
	Engine string `cbor:"4,keyasint,omitempty"`
}

// Specialist is a role as a machine offers it in a stream.
type Specialist struct {
	Role
	Agent room.Mention
	In    room.Stream
}

// Is reports whether the specialist is the given agent, on whichever machine.
func (s Specialist) Is(agent room.Mention) bool {
	return s.Agent.Person == agent.Person && s.Name == agent.Agent
}

// Specialists lists the specialists that you may know of. One that several streams have is there for each.
func Specialists(tx *store.Tx) []Specialist {
	var all []Specialist
	for _, device := range tx.Rules().Devices() {
		all = append(all, specialistsOn(tx, device)...)
	}
	return all
}

// EngineOf names the driver that runs an agent. It is empty for a specialist whose machine has not said.
func EngineOf(tx *store.Tx, agent room.Mention) string {
	device, _ := tx.Rules().Device(agent.Device)
	for _, specialist := range specialistsOn(tx, device) {
		if specialist.Is(agent) {
			return specialist.Engine
		}
	}
	return agent.Agent
}

// specialistsOn lists the specialists of a device's last event in each stream that this machine is served.
func specialistsOn(tx *store.Tx, device rules.Device) []Specialist {
	var all []Specialist
	var previous []byte
	for key, seq := range roleIndex(tx).Down(device.ID[:], store.Past(device.ID[:])) {
		deviceAndSpace := key[:len(device.ID)+len(room.SpaceID{})]
		if bytes.Equal(deviceAndSpace, previous) {
			continue
		}
		previous = deviceAndSpace
		e := tx.At(store.ReadSeq(seq))
		if !tx.Rules().Serves(tx.Device(), e.Stream) || tx.Rules().Space(e.Stream.Space).Closed {
			continue
		}
		roles, _ := staffed.Read(e.Event)
		for _, role := range roles[:min(len(roles), maxOffered)] {
			if role.Name != "" && role.Name == room.Slug(role.Name) {
				agent := room.Mention{Person: device.Person, Agent: role.Name, Device: device.ID}
				all = append(all, Specialist{Role: role, Agent: agent, In: e.Stream})
			}
		}
	}
	return all
}

// Reaches reports whether what is offered in a stream may be asked in a space: all who can read the space must be
// able to read the stream.
func Reaches(state *rules.State, in room.Stream, space room.SpaceID) bool {
	if in.Part != room.Talk {
		return true
	}
	here := state.Space(space)
	if state.Space(in.Space).Private && !here.Private && here.Direct == nil {
		return false
	}
	return !slices.ContainsFunc(state.People(), func(person rules.Person) bool {
		return state.MayRead(person.ID, room.TalkIn(space)) && !state.MayRead(person.ID, in)
	})
}

// CheckReachable says why an agent cannot be asked in a space, if it is a specialist that does not reach there.
func CheckReachable(tx *store.Tx, space room.SpaceID, agent room.Mention) error {
	state := tx.Rules()
	var refusal error
	for _, specialist := range Specialists(tx) {
		if !specialist.Is(agent) {
			continue
		}
		if Reaches(state, specialist.In, space) {
			return nil
		}
		home := state.Label(specialist.In.Space, tx.Me().ID)
		refusal = fmt.Errorf("%s belongs to %s, which not everyone here can read; ask it there", NameOf(state, agent), home)
	}
	return refusal
}

var reservedNames = []string{Coordinator, "claude", "codex", "opencode", "gemini", "agent", "all"}

// Reserved reports whether a name means something else after an @, and so is no specialist's.
func Reserved(name string) bool {
	if _, err := room.ParseHandle(name); err != nil {
		return true
	}
	return slices.ContainsFunc(reservedNames, func(reserved string) bool { return room.SameName(name, reserved) })
}

// PublishSpecialists tells each stream this machine's specialists there, if they have changed. A stream
// that is left out is told that there are none, but the owner's own stream keeps what it has.
func (r *Roster) PublishSpecialists(current map[room.Stream][]Role) error {
	published := map[room.Stream][]Role{}
	err := r.store.View(func(tx *store.Tx) error {
		device, _ := tx.Rules().Device(tx.Device())
		for _, specialist := range specialistsOn(tx, device) {
			published[specialist.In] = append(published[specialist.In], specialist.Role)
		}
		return nil
	})
	for stream := range published {
		if current[stream] == nil && stream.Part != room.Personal {
			current[stream] = nil
		}
	}
	for stream, roles := range current {
		roles = roles[:min(len(roles), maxOffered)]
		keepEngines(roles, published[stream])
		if reflect.DeepEqual(roles, published[stream]) {
			continue
		}
		_, writeErr := r.store.Write(staffed.Draft(room.Header{Stream: stream}, roles))
		err = errors.Join(err, writeErr)
	}
	return err
}

// keepEngines gives each role that has no engine the one that was published. Until the drivers have been checked
// after a start, the engine of a specialist that names none is not known, and that is no change to tell the team.
func keepEngines(roles, published []Role) {
	for i, role := range roles {
		index := slices.IndexFunc(published, func(before Role) bool { return before.Name == role.Name })
		if role.Engine == "" && index >= 0 {
			roles[i].Engine = published[index].Engine
		}
	}
}
