package agents

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A specialist is an agent with a name of its own, which one of the drivers runs. A machine
// offers those of a project in that space's stream, so that only its members learn of them.

// staffed lists a device's specialists for a stream. Its last one there counts.
const staffed room.KindOf[[]Role] = "agent.roles"

// Coordinator is the built-in agent that sets up others. It is offered to its owner alone.
const Coordinator = "coordinator"

// Role is what the team is told of a specialist.
type Role struct {
	Name   string   `cbor:"1,keyasint"`
	Duties string   `cbor:"2,keyasint,omitempty"`
	Owns   []string `cbor:"3,keyasint,omitempty"`
}

// Specialist is a role as a machine offers it in a stream.
type Specialist struct {
	Role
	Agent room.Mention
	In    room.Stream
}

// Staff is this machine's specialists in one team.
type Staff interface {
	// Look finds them now, and offers them. With coordinator, that one too.
	Look(coordinator bool)
	// Part returns how one takes a turn.
	Part(Turn) (Part, error)
}

// Part is an agent's in one turn. All but Driver may be left out.
type Part struct {
	Driver driver.Driver
	// Briefing is who it is, and Memory what it has learned, quoted.
	Briefing, Memory string
	// Job, if it has a Kind, says how it takes a plain request.
	Job Job
	// Log gets the turn as it ends, with who asked what and what was said to that.
	Log func(tx *store.Tx, t Turn, asker, said string)
}

func roles(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("roles")) }

func specialistsOf(tx *store.Tx, d rules.Device) (all []Specialist) {
	var last []byte
	for key, seq := range roles(tx).Down(d.ID[:], store.Past(d.ID[:])) {
		if stream := key[:len(d.ID)+len(room.SpaceID{})]; !bytes.Equal(stream, last) {
			last = stream
			e := tx.At(store.ReadSeq(seq))
			list, _ := staffed.Read(e.Event)
			for _, r := range list[:min(len(list), maxOffered)] {
				if r.Name != "" && r.Name == room.Slug(r.Name) && tx.Rules().Serves(tx.Device(), e.Stream) && !tx.Rules().Space(e.Stream.Space).Closed {
					all = append(all, Specialist{r, room.Mention{Person: d.Person, Agent: r.Name, Device: d.ID}, e.Stream})
				}
			}
		}
	}
	return all
}

// Specialists lists those that you may know of. One that several streams have is there for each.
func Specialists(tx *store.Tx) (all []Specialist) {
	for _, d := range tx.Rules().Devices() {
		all = append(all, specialistsOf(tx, d)...)
	}
	return all
}

// Is reports whether it is an agent, on whichever machine.
func (s Specialist) Is(m room.Mention) bool { return s.Agent.Person == m.Person && s.Name == m.Agent }

// Reaches reports whether what is offered in a stream may be asked in a space: all who can read that must be able to read the stream.
func Reaches(state *rules.State, in room.Stream, space room.SpaceID) bool {
	here := state.Space(space)
	return in.Part != room.Talk || (!state.Space(in.Space).Private || here.Private || here.Direct != nil) && !slices.ContainsFunc(state.People(), func(p rules.Person) bool {
		return state.MayRead(p.ID, room.TalkIn(space)) && !state.MayRead(p.ID, in)
	})
}

// reachable says why a specialist cannot be asked in a space, if it cannot.
func reachable(tx *store.Tx, space room.SpaceID, m room.Mention) (why error) {
	for _, s := range Specialists(tx) {
		if s.Is(m) && Reaches(tx.Rules(), s.In, space) {
			return nil
		} else if s.Is(m) {
			why = fmt.Errorf("%s is of %s, which not all who are here may read; ask it there", NameOf(tx.Rules(), m), tx.Rules().Label(s.In.Space, tx.Me().ID))
		}
	}
	return why
}

// onlyOne returns the specialist of a name, if just one person has one.
func onlyOne(tx *store.Tx, name string) (room.Mention, error) {
	all := Specialists(tx)
	found := slices.DeleteFunc(Roster(tx), func(m room.Mention) bool {
		return !room.SameName(name, m.Agent) || !slices.ContainsFunc(all, func(s Specialist) bool { return s.Is(m) })
	})
	switch {
	case len(found) == 0 || Reserved(name):
		return room.Mention{}, ErrNoName
	case len(found) > 1:
		return room.Mention{}, fmt.Errorf("several people have a specialist called %s; write @%s or @%s", found[0].Agent, NameOf(tx.Rules(), found[0]), NameOf(tx.Rules(), found[1]))
	}
	return found[0], nil
}

// Reserved reports whether a name means something else after an @, and so is no specialist's.
func Reserved(name string) bool {
	_, err := room.ParseHandle(name)
	return err != nil || slices.ContainsFunc([]string{Coordinator, "claude", "codex", "opencode", "gemini", "agent", "all"}, func(r string) bool { return room.SameName(name, r) })
}

// Employ tells each stream this machine's specialists there, if they have changed. The owner's own stream keeps what it has.
func (a *Agents) Employ(now map[room.Stream][]Role) (err error) {
	was := map[room.Stream][]Role{}
	err = a.store.View(func(tx *store.Tx) error {
		d, _ := tx.Rules().Device(tx.Device())
		for _, s := range specialistsOf(tx, d) {
			if was[s.In] = append(was[s.In], s.Role); now[s.In] == nil && s.In.Part != room.Personal {
				now[s.In] = nil
			}
		}
		return nil
	})
	for stream, list := range now {
		if list = list[:min(len(list), maxOffered)]; !reflect.DeepEqual(list, was[stream]) {
			_, failed := a.store.Write(staffed.Draft(room.Header{Stream: stream}, list))
			err = errors.Join(err, failed)
		}
	}
	return err
}

// lookFor has the specialists found again if any of some names may be one of this machine's.
func (a *Agents) lookFor(names []talk.Name) {
	for _, n := range names {
		owner, isPerson := a.store.Rules().PersonNamed(n.First)
		if own := cmp.Or(n.Second, n.First); a.Staff != nil && !a.machine.Drives(own) && (!isPerson || n.Second != "" && owner.ID == a.store.Me().ID) {
			a.Staff.Look(room.SameName(own, Coordinator))
		}
	}
}

// special reports whether an agent of this machine's is a specialist, or the coordinator.
func (m *Machine) special(agent string) bool {
	return agent == Coordinator || !Reserved(agent) && !m.Drives(agent)
}

// cast finds who takes the turn. A specialist is held to its engine's rules too, or
// a teammate could commit one to get round them.
func (t *turn) cast() (err error) {
	if t.part.Driver = t.agents.machine.driver(t.request.Agent); t.part.Driver == nil && (!t.special || t.agents.Staff == nil) {
		return driver.ErrNotInstalled
	} else if t.special {
		if t.part, err = t.agents.Staff.Part(t.Turn); err != nil {
			return err
		}
	}
	state, me, engine := t.agents.store.Rules(), t.agents.store.Me(), t.part.Driver.Name()
	t.typed, err = store.Read(t.agents.store, func(tx *store.Tx) bool {
		// What an agent handed over was not typed by the owner, whoever approved it.
		origin, _ := tx.Event(t.Origin())
		return t.asker == me.ID && origin.Target.IsZero()
	})
	switch verdict := state.MayAsk(t.asker, me.ID, engine); {
	case (t.job.Own || t.part.Job.Own) && !t.typed:
		return refusal("Not taken, as only " + me.Handle + " may ask that.")
	case t.special && state.Restraint(me.ID, engine).Paused():
		return refusal("Not taken, as it runs on " + room.Speaker(me.Handle, engine) + ", which is paused.")
	case t.special && verdict != rules.Counts:
		return refusal(fmt.Sprintf("Not taken, as its engine %s.", verdict))
	}
	return err
}

// Special reports whether it is a specialist's.
func (i *Inside) Special() bool { return i.turn.special }

// Exchange has the turn's engine answer some words in a fresh conversation, or with none
// the request. An answer that vet refuses is asked for once more.
func (i *Inside) Exchange(ctx context.Context, words string, vet func(answer string) error) (string, error) {
	at, err := i.turn.deskNow()
	if err != nil {
		return "", err
	}
	if words != "" {
		at.Session = ""
	}
	return i.turn.exchange(ctx, at, words, vet)
}
