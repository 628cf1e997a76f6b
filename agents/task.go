package agents

import (
	"context"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
)

// Task is a request that teamroom makes in a person's name, for a message, which
// is its target. It needs the rights of both its signer and that message's, and
// spends what a message would. The agent's own machine words it.
type Task struct {
	To  room.Mention `cbor:"1,keyasint"`
	Job string       `cbor:"2,keyasint"`
	// Title is what it is listed and committed as, if not by the message's words.
	Title string `cbor:"3,keyasint,omitempty"`
	// Base is the commit to build on or compare with, and Work one to go on from
	// or judge. Bundles is the messages that carry them, in order.
	Base    string    `cbor:"4,keyasint,omitempty"`
	Work    string    `cbor:"5,keyasint,omitempty"`
	Bundles []room.ID `cbor:"6,keyasint,omitempty"`
	// Part, Retry, After and Why mean what the job has them mean.
	Part  int     `cbor:"7,keyasint,omitzero"`
	After room.ID `cbor:"8,keyasint,omitzero"`
	Retry int     `cbor:"9,keyasint,omitzero"`
	Why   string  `cbor:"10,keyasint,omitempty"`
}

// Job is a sort of task. All but Kind and Brief may be left out.
type Job struct {
	// Kind is the most that it has. With Yours it is taken just as its message
	// would be. With any other it has a conversation and a tree of its own.
	Kind driver.Kind
	// Exact fails a review whose commit cannot be had, which else goes by the diff.
	Exact bool
	// Quiet keeps its words from showing as they come.
	Quiet bool
	// Unseen keeps it out of what an agent is shown to be doing, and out of a trace.
	Unseen bool
	// Own refuses it unless the agent's owner typed its message.
	Own bool
	// Aimed has its answer be for whoever asked, as one to a message is.
	Aimed bool
	// Ready reports whether all that it needs of the room has arrived.
	Ready func(*store.Tx, Turn) bool
	Brief func(*store.Tx, Turn) string
	// Vet says what is wrong with an answer, which is then asked for once more.
	Vet func(tx *store.Tx, t Turn, answer string) error
	// Conduct, if set, takes the turn in place of a single exchange.
	Conduct func(context.Context, *RunningTurn) (string, error)
	// Check names a command to run in its tree afterwards, if its owner allows.
	Check func(*store.Tx, Turn) string
	// Take gets the answer as the turn ends, and returns what is to be said, if anything.
	Take func(tx *store.Tx, t Turn, answer string) (string, error)
}

// readByCode reports whether code reads the job's answer, as it does a vote or a plan.
func (j Job) readByCode() bool { return j.Quiet || j.Vet != nil || j.Conduct != nil }

// RegisterJob adds a job, before the agents run.
func (a *Agents) RegisterJob(name string, job Job) { a.jobs[name] = job }

// Unseen reports whether a turn is to leave no trace.
func (a *Agents) Unseen(t Turn) bool { return a.jobs[t.Task.Job].Unseen && t.Outcome != Failed }

// Assign asks for a task, once for a key.
func Assign(tx *store.Tx, message room.Event, task Task, key string) (room.Event, error) {
	return tx.Write(tasked.Draft(about(message), task).Keyed(key))
}

// Header begins an event that a turn's agent writes about it.
func (t Turn) Header() room.Header {
	h := about(t.Ask.Event)
	h.Agent = t.Agent.Agent
	return h
}
