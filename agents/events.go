package agents

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The kinds that agents add to the room. Those of a turn name the message that
// asked as their target, and its thread.
const (
	tasked  room.KindOf[Task]     = "turn.task"
	started room.KindOf[struct{}] = "turn.start"
	ended   room.KindOf[Ending]   = "turn.end"
	stopped room.KindOf[struct{}] = "turn.stop"
	landed  room.KindOf[struct{}] = "turn.land"
)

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
	// Said is the answer, or the notice in its place. A task may have none.
	Said   room.ID `cbor:"2,keyasint,omitzero"`
	Model  string  `cbor:"3,keyasint,omitempty"`
	Tokens int     `cbor:"4,keyasint,omitzero"`
	Cost   float64 `cbor:"5,keyasint,omitzero"` // dollars
	// Files counts those that the branch has changed.
	Files  int              `cbor:"6,keyasint,omitzero"`
	Branch workspace.Branch `cbor:"7,keyasint,omitzero"`
	// Check is the command that its task asked for.
	Check *Ran `cbor:"9,keyasint,omitempty"`
	// Refused says that its answers could not be used.
	Refused bool `cbor:"10,keyasint,omitzero"`
	// Why is the reason for its model, if that was picked.
	Why string `cbor:"11,keyasint,omitempty"`
	// LastWords is set if the agent said nothing more after a message that it
	// posted during the turn. That message is then its answer.
	LastWords room.ID `cbor:"12,keyasint,omitzero"`
	// Declined says that the agent's owner takes no part in the turn's goal.
	Declined bool `cbor:"13,keyasint,omitzero"`
	// Reply says that the request had no turn of its own. If it is Answered, it went into one that was running.
	Reply bool `cbor:"14,keyasint,omitzero"`
	// Attended says that people could steer the turn, and Planning that it ended in plan mode.
	Attended bool `cbor:"17,keyasint,omitzero"`
	Planning bool `cbor:"15,keyasint,omitzero"`
	// Awaits is the question or the plan that the turn leaves open.
	Awaits room.ID `cbor:"16,keyasint,omitzero"`
	// AtLimit says that its account's usage limit ended it. LimitResets is when that resets, in Unix seconds, if that is known.
	AtLimit     bool  `cbor:"18,keyasint,omitzero"`
	LimitResets int64 `cbor:"19,keyasint,omitzero"`
	// MayGoOn says that a request in the thread would resume its conversation, so its asker is offered to make one then.
	MayGoOn bool `cbor:"20,keyasint,omitzero"`
	// Effort is the level that was chosen for the turn. It is empty if the turn had its owner's default.
	Effort string `cbor:"24,keyasint,omitempty"`
}

// View indexes the roster's events, and all that concerns turns by thread.
func View() store.View {
	return store.View{Name: roster.ViewName, Version: 5, Apply: index, Kinds: append(roster.Kinds(), TurnKinds()...)}
}

// TurnKinds lists the kinds of event that tell of turns.
func TurnKinds() []room.Kind {
	return []room.Kind{room.Said.Kind(), tasked.Kind(), started.Kind(), ended.Kind(), stopped.Kind(), landed.Kind()}
}

func index(tx *store.Tx, e store.Stored) {
	if roster.Index(tx, e) {
		return
	}
	place := e.Place()
	isRequest := len(askedAgents(e.Event)) > 0
	_, isQuestion := questionOf(e.Event)
	isAnswer := !e.Thread.IsZero() && !isRequest && !requestOf(e.Event).Answers.IsZero()
	concernsTurns := e.Kind != room.Said.Kind() || isRequest || isQuestion || isAnswer
	update := func(index store.Index, prefix []byte, listed bool) {
		key := slices.Concat(prefix, place[:])
		if listed {
			index.Put(key, e.Seq.Key())
		} else {
			index.Delete(key)
		}
	}
	switch e.Kind {
	case room.Said.Kind(), tasked.Kind():
		update(asks(tx), nil, e.Shown() && isRequest)
		if e.Agent != "" && !Spoke(tx, e.Person, e.Agent) {
			speakers(tx).Put(agentKey(e.Person, e.Agent), []byte{1})
		}
	case ended.Kind():
		update(endings(tx), agentKey(e.Person, e.Agent), e.Shown())
		end, _ := ended.Read(e.Event)
		if end.LimitResets > 0 {
			update(limitEndings(tx), resetKey(end.LimitResets), e.Shown())
		}
	}
	update(turnEvents(tx), threadKey(threadOf(e.Event)), e.Shown() && concernsTurns)
	if concernsTurns || !e.Shown() {
		indexQuestions(tx, e, isQuestion)
	}
}

// threadOf returns the thread that an event is in, or begins.
func threadOf(e room.Event) talk.Where { return talk.Where{Space: e.Stream.Space, Thread: e.Root()} }

func threadKey(thread talk.Where) []byte { return slices.Concat(thread.Space[:], thread.Thread[:]) }

// threadEvents yields a thread's requests, questions and events of turns, in the room's order.
func threadEvents(tx *store.Tx, thread talk.Where) iter.Seq[store.Stored] {
	return eventsFrom(tx, thread, nil)
}

// eventsAfter yields those of them that come after an event.
func eventsAfter(tx *store.Tx, e room.Event) iter.Seq[store.Stored] {
	place := e.Place()
	return eventsFrom(tx, threadOf(e), append(place[:], 0))
}

func eventsFrom(tx *store.Tx, thread talk.Where, from []byte) iter.Seq[store.Stored] {
	prefix := threadKey(thread)
	return func(yield func(store.Stored) bool) {
		for _, seq := range turnEvents(tx).Up(slices.Concat(prefix, from), store.Past(prefix)) {
			if !yield(tx.At(store.ReadSeq(seq))) {
				return
			}
		}
	}
}

func turnEvents(tx *store.Tx) store.Index { return tx.View(roster.ViewName).Sub([]byte("turns")) }

func asks(tx *store.Tx) store.Index    { return tx.View(roster.ViewName).Sub([]byte("asks")) }
func endings(tx *store.Tx) store.Index { return tx.View(roster.ViewName).Sub([]byte("ends")) }

func speakers(tx *store.Tx) store.Index { return tx.View(roster.ViewName).Sub([]byte("speakers")) }

// Spoke reports whether anything was said under the name of a person's agent, webhook or app.
func Spoke(tx *store.Tx, owner room.PersonID, name string) bool {
	return speakers(tx).Get(agentKey(owner, name)) != nil
}

// Named returns the agents that a message names. Only a person's message does.
func Named(e room.Event) []room.Mention {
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

// Together reports whether a message names agents that are to huddle. None of them starts by it.
func Together(e room.Event) bool {
	return together(e, Named(e))
}

func together(e room.Event, named []room.Mention) bool {
	if len(named) != 1 {
		return len(named) > 1
	}
	message, _ := room.Said.Read(e)
	return message.Wakes != ""
}

// askedAgents returns the agent that a message or a task asks.
func askedAgents(e room.Event) []room.Mention {
	task, isTask := tasked.Read(e)
	if isTask && e.Agent == "" && e.Stream.Part == room.Talk && task.To.Agent != "" {
		return []room.Mention{task.To}
	}
	named := Named(e)
	if together(e, named) {
		return nil
	}
	return named
}

// Turn is one request to one agent, as the room's events tell it.
type Turn struct {
	// Ask is a message, or else has a Task.
	Ask             store.Stored
	Task            Task
	Agent           room.Mention
	Started, Landed bool
	// StoppedBy is who asked for it to stop, of those who may.
	StoppedBy room.PersonID
	Ended     room.Clock
	Ending    // empty until it has ended
}

// Turns returns the turns of the thread that a message is in, oldest first. A reply that has ended without a turn is none.
func Turns(tx *store.Tx, message room.Event) []Turn { return turnsIn(tx, threadOf(message)) }

func turnsIn(tx *store.Tx, thread talk.Where) []Turn {
	var turns []Turn
	for e := range threadEvents(tx, thread) {
		for _, agent := range askedAgents(e.Event) {
			task, _ := tasked.Read(e.Event)
			turns = append(turns, Turn{Ask: e, Task: task, Agent: agent})
		}
		// A request comes before all that concerns it, and mostly just before.
		for i := len(turns) - 1; i >= 0 && !e.Target.IsZero(); i-- {
			if turns[i].Ask.ID != e.Target {
				continue
			}
			turns[i].note(tx, e.Event)
			if turns[i].Reply {
				turns = slices.Delete(turns, i, i+1)
			}
			break
		}
	}
	return turns
}

// Origin is the person's message that the turn is for.
func (t Turn) Origin() room.ID {
	if t.Task.Job != "" {
		return t.Ask.Target
	}
	return t.Ask.ID
}

// Words says what is asked.
func (t Turn) Words(tx *store.Tx) string {
	m, _ := talk.Get(tx, t.Origin())
	return cmp.Or(t.Task.Title, m.Text)
}

// Open reports whether it has neither ended nor been stopped.
func (t Turn) Open() bool { return t.Outcome == "" && t.StoppedBy.IsZero() }

func (t *Turn) note(tx *store.Tx, e room.Event) {
	if e.Kind == stopped.Kind() && t.MayStop(tx, e.Person) {
		t.StoppedBy = e.Person
	}
	if t.Agent != (room.Mention{Person: e.Person, Agent: e.Agent, Device: e.Device}) {
		return
	}
	t.Started = t.Started || e.Kind == started.Kind()
	t.Landed = t.Landed || e.Kind == landed.Kind()
	if end, ok := ended.Read(e); ok {
		t.Ending, t.Ended = end, e.Clock
	}
}

// MayStop reports whether a person is the asker or the owner, or may restrict
// others' agents.
func (t Turn) MayStop(tx *store.Tx, p room.PersonID) bool {
	origin, _ := tx.Event(t.Origin())
	return p == t.Ask.Person || p == origin.Person || p == t.Agent.Person || tx.Rules().May(p, rules.Restrict, tx.Now()) == rules.Counts
}

// about begins the header of an event that concerns a request.
func about(ask room.Event) room.Header {
	return room.Header{Stream: ask.Stream, Thread: ask.Root(), Target: ask.ID}
}

// Unfinished returns the turns of a message's thread that have not ended.
func Unfinished(tx *store.Tx, message room.Event) []Turn {
	return slices.DeleteFunc(Turns(tx, message), func(t Turn) bool { return t.Outcome != "" })
}

// Cancel asks for those of some turns to stop that you may stop. Each agent's
// machine does so when the event reaches it.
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
