package agents

import (
	"context"
	"errors"
	"fmt"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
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
	Conduct func(context.Context, *Inside) (string, error)
	// Check names a command to run in its tree afterwards, if its owner allows.
	Check func(*store.Tx, Turn) string
	// Take gets the answer as the turn ends, and returns what is to be said, if anything.
	Take func(tx *store.Tx, t Turn, answer string) (string, error)
}

// Teach adds a job, before the agents run.
func (a *Agents) Teach(name string, job Job) { a.jobs[name] = job }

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

// exchange is converse, with an answer that vet refuses given once more.
func (t *turn) exchange(ctx context.Context, at desk, words string, vet func(string) error) (string, error) {
	answer, err := t.converse(ctx, at, words)
	if errors.Is(err, driver.ErrNoSession) {
		at.Session = ""
		answer, err = t.converse(ctx, at, words)
	}
	for again := false; err == nil; again = true {
		wrong := vet(answer)
		if wrong == nil {
			break
		} else if t.refused = again; again {
			return "", refusal(fmt.Sprintf("Its answer could not be used, twice: %v.", wrong))
		}
		at, err = t.deskNow()
		if err != nil {
			return "", err
		}
		answer, err = t.converse(ctx, at, fmt.Sprintf("That answer cannot be used: %v. Give all of it again, in the form that was asked for.", wrong))
	}
	return answer, err
}

func (t *turn) vet(answer string) error {
	if t.job.Vet == nil {
		return nil
	}
	return t.agents.store.View(func(tx *store.Tx) error { return t.job.Vet(tx, t.Turn, answer) })
}

// check runs the job's check.
func (t *turn) check(ctx context.Context, at desk) error {
	if t.job.Check == nil {
		return nil
	}
	command, err := store.Read(t.agents.store, func(tx *store.Tx) string { return t.job.Check(tx, t.Turn) })
	if command == "" {
		return err
	}
	output := &proc.Ending{Most: maxOutput + text.LookBehind}
	exit, err := t.shell(ctx, at, ownCommand{
		line: command, output: printer{t, "check", output}, began: func() { t.Began("check", command) },
		asked: &driver.Permission{Tool: "a check", Title: driver.RunCommand, Detail: command},
	})
	if errors.Is(err, errNotAllowed) || errors.Is(err, errNoCommands) {
		t.footnote += "\n\nIts check was not allowed to run."
		return context.Cause(ctx)
	}
	if err != nil {
		return err
	}
	t.Ended("check", exit)
	t.checked = &t.ran[len(t.ran)-1]
	if t.footnote += "\n\nCheck: " + t.checked.String(); exit != 0 {
		t.footnote += "\n````\n" + t.secrets().MaskEnd(output.String(), maxOutput) + "\n````"
	}
	return context.Cause(ctx)
}

// printer shows a command's output as it comes.
type printer struct {
	turn   *turn
	id     string
	output *proc.Ending
}

func (p printer) Write(more []byte) (int, error) {
	_, _ = p.output.Write(more)
	p.turn.Printed(p.id, p.output.String())
	return len(more), nil
}
