package agents

import (
	"errors"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// The kinds that agents add to the room. Those of a turn name the message that
// asked as their target, and its thread.
const (
	offered room.KindOf[offer]    = "agent.offer"
	hosted  room.KindOf[hosting]  = "agent.host"
	started room.KindOf[struct{}] = "turn.start"
	ended   room.KindOf[Ending]   = "turn.end"
	stopped room.KindOf[struct{}] = "turn.stop"
)

// offer lists the agents that a device answers for. Its last one counts.
type offer struct {
	Agents []string `cbor:"1,keyasint"`
}

// hosting names the machine that is to answer for one of its writer's agents.
// Their last one counts.
type hosting struct {
	Agent  string        `cbor:"1,keyasint"`
	Device room.DeviceID `cbor:"2,keyasint"`
}

// Outcome is whether a turn came to an answer.
type Outcome string

// The outcomes.
const (
	Answered Outcome = "answered"
	Failed   Outcome = "failed"
	Stopped  Outcome = "stopped"
)

// Ending is how a turn ended, and what it took.
type Ending struct {
	Outcome Outcome `cbor:"1,keyasint"`
	// Said is the answer, in parts if it is long, or the notice in its place.
	Said   []room.ID `cbor:"2,keyasint,omitempty"`
	Model  string    `cbor:"3,keyasint,omitempty"`
	Tokens int       `cbor:"4,keyasint,omitzero"`
	Cost   float64   `cbor:"5,keyasint,omitzero"` // dollars
	// Files counts those that the branch has changed.
	Files int `cbor:"6,keyasint,omitzero"`
}

const viewName = "agents"

// View indexes offers by device, hostings by person, and all that concerns turns by thread.
func View() store.View {
	return store.View{
		Name: viewName, Version: 2, Apply: index,
		Kinds: []room.Kind{offered.Kind(), hosted.Kind(), room.Said.Kind(), started.Kind(), ended.Kind(), stopped.Kind()},
	}
}

func offers(tx *store.Tx) store.Index     { return tx.View(viewName).Sub([]byte("offers")) }
func hostings(tx *store.Tx) store.Index   { return tx.View(viewName).Sub([]byte("hosts")) }
func turnEvents(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("turns")) }

func asks(tx *store.Tx) store.Index    { return tx.View(viewName).Sub([]byte("asks")) }
func endings(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("ends")) }

func index(tx *store.Tx, e store.Stored) {
	place, root := e.Place(), e.Root()
	note := func(into store.Index, key []byte) {
		if e.Shown() && (e.Kind != room.Said.Kind() || len(calls(e.Event)) > 0) {
			into.Put(slices.Concat(key, place[:]), e.Seq.Key())
		} else {
			into.Delete(slices.Concat(key, place[:]))
		}
	}
	switch e.Kind {
	case offered.Kind():
		note(offers(tx), e.Device[:])
		return
	case hosted.Kind():
		note(hostings(tx), e.Person[:])
		return
	case room.Said.Kind():
		note(asks(tx), nil)
	case ended.Kind():
		note(endings(tx), agentKey(e.Person, e.Agent))
	}
	note(turnEvents(tx), slices.Concat(e.Stream.Space[:], root[:]))
}

// calls returns the agents that a message asks. Only a person's message does.
func calls(e room.Event) []room.Mention {
	message, ok := room.Said.Read(e)
	if !ok || e.Agent != "" || e.Imported() || message.Notice || e.Stream.Part != room.Talk || len(message.Mentions) > room.MaxMentions {
		return nil
	}
	var agents []room.Mention
	for _, m := range message.Mentions {
		if m.Agent != "" && !slices.Contains(agents, m) {
			agents = append(agents, m)
		}
	}
	return agents
}

// Turn is one request to one agent, as the room's events tell it.
type Turn struct {
	Ask     store.Stored
	Agent   room.Mention
	Started bool
	// StoppedBy is who asked for it to stop, of those who may.
	StoppedBy room.PersonID
	Ending    // empty until it has ended
}

// Turns returns the turns of the thread that a message is in, oldest first.
func Turns(tx *store.Tx, message room.Event) []Turn {
	var turns []Turn
	root := message.Root()
	for _, seq := range turnEvents(tx).Under(slices.Concat(message.Stream.Space[:], root[:])) {
		e := tx.At(store.ReadSeq(seq))
		for _, agent := range calls(e.Event) {
			turns = append(turns, Turn{Ask: e, Agent: agent})
		}
		for i := range turns {
			if turns[i].Ask.ID == e.Target {
				turns[i].note(tx, e.Event)
			}
		}
	}
	return turns
}

func (t *Turn) note(tx *store.Tx, e room.Event) {
	if e.Kind == stopped.Kind() && t.MayStop(tx, e.Person) {
		t.StoppedBy = e.Person
	}
	if t.Agent != (room.Mention{Person: e.Person, Agent: e.Agent, Device: e.Device}) {
		return
	}
	t.Started = t.Started || e.Kind == started.Kind()
	if end, ok := ended.Read(e); ok {
		t.Ending = end
	}
}

// MayStop reports whether a person is the asker or the owner, or may restrict
// others' agents.
func (t Turn) MayStop(tx *store.Tx, p room.PersonID) bool {
	return p == t.Ask.Person || p == t.Agent.Person || tx.Rules().May(p, rules.Restrict, tx.Now()) == rules.Counts
}

// about begins the header of an event that concerns a request.
func about(ask room.Event) room.Header {
	return room.Header{Stream: ask.Stream, Thread: ask.Root(), Target: ask.ID}
}

// Stop asks for every unfinished turn of a message's thread to stop. Each
// agent's machine does so when the event reaches it.
func Stop(tx *store.Tx, message room.Event) ([]Turn, error) {
	open := slices.DeleteFunc(Turns(tx, message), func(t Turn) bool { return t.Outcome != "" })
	if len(open) == 0 {
		return nil, errors.New("no agent is at work in that thread; `teamroom agents` shows who is")
	}
	return Cancel(tx, open...)
}

// Cancel asks for those of some turns to stop that you may stop.
func Cancel(tx *store.Tx, open ...Turn) ([]Turn, error) {
	open = slices.DeleteFunc(open, func(t Turn) bool { return !t.MayStop(tx, tx.Me().ID) })
	if len(open) == 0 {
		return nil, errors.New("only the person who asked, the agent's owner or an admin may stop it")
	}
	for _, t := range open {
		if _, err := tx.Write(stopped.Draft(about(t.Ask.Event), struct{}{}).Keyed("stop " + t.Ask.ID.String())); err != nil {
			return nil, err
		}
	}
	return open, nil
}
