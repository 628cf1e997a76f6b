// Package compose writes the owner's messages.
//
// Every message goes through the same hooks, in the transaction that writes it. A feature adds a hook at one of the
// stages below, to change the message, to refuse it, or to act once it is written. An error from any hook undoes it all.
package compose

import (
	"fmt"

	"teamroom/internal/base/named"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The stages, which are the orders at which hooks are added.
const (
	// ResolveNames turns the names in the text into mentions.
	ResolveNames = iota + 1
	// ExpandCrowds turns a name such as @agents into the agents that it stands for.
	ExpandCrowds
	// ReadReplies acts on a reply that has a meaning in its thread, such as "retry 2".
	ReadReplies
	// Route finds an agent for a message that names nobody.
	Route
	// BeginWork begins what the message asks for, now that it is known whom it asks.
	BeginWork
)

// Outgoing is a message of the owner's that is about to be written.
type Outgoing struct {
	Where   talk.Where
	Message room.Message
	// Key, if set, has the message written only once.
	Key string
	// Generated says that teamroom worded the message for the owner. It is then not routed, nor read as a reply with a meaning.
	Generated bool
	// About, if set, is the message that this follows from. No agent takes such a message as typed by its owner.
	About room.ID
	// InTUI says that the owner typed the message in a TUI, and so is there to answer what comes of it.
	InTUI bool
	// Interrupts has the agent that the message is for stop its running turn first.
	Interrupts bool

	afterWrite []func(room.Event) error
}

// AfterWrite has a function called with the message's event, in the same transaction.
func (o *Outgoing) AfterWrite(act func(room.Event) error) {
	o.afterWrite = append(o.afterWrite, act)
}

// Hook may change a message or refuse it.
type Hook func(tx *store.Tx, out *Outgoing) error

// Composer writes messages through a team's hooks.
type Composer struct {
	Hooks *named.List[Hook]
}

// Send writes a message. It brings the owner back into a space that they had left.
func (c Composer) Send(tx *store.Tx, out Outgoing) (room.Event, error) {
	if err := enterSpace(tx, out.Where.Space); err != nil {
		return room.Event{}, err
	}
	for _, hook := range c.Hooks.All() {
		if err := hook(tx, &out); err != nil {
			return room.Event{}, err
		}
	}

	header := room.Header{Stream: room.TalkIn(out.Where.Space), Thread: out.Where.Thread, Target: out.About}
	event, err := tx.Write(room.Said.Draft(header, out.Message).Keyed(out.Key))
	if err != nil {
		return event, err
	}
	for _, act := range out.afterWrite {
		if err := act(event); err != nil {
			return event, err
		}
	}
	return event, nil
}

// enterSpace rejoins a space, and refuses a message that comes too soon for its slow mode.
func enterSpace(tx *store.Tx, space room.SpaceID) error {
	if err := tx.Rules().Departure(tx.Device()); err != nil {
		return err
	}
	if err := spaces.Rejoin(tx, space); err != nil {
		return err
	}
	if wait := personal.Wait(tx, space); wait > 0 {
		return fmt.Errorf("%s is in slow mode; you can send again in %s", spaces.Label(tx, space), room.Duration(wait))
	}
	return nil
}
