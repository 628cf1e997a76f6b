// Package calls is audio calls, held by the daemon.
//
// Who is in a call is a fold of a conversation's events (this file). A conversation
// has one call at a time, so two who start at once are in the same. Who can be
// reached just now is told by live notes. While this machine is in a call it has a
// session (session.go), with its sound (sound.go), its transcript (transcript.go)
// and what the agents hear and say (spoken.go, voice.go). It may relay for two others (relay.go).
package calls

import (
	"cmp"
	"math"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const (
	// joined starts a call or takes a seat in it. Its target is the message that says so.
	joined   room.KindOf[joining]  = "call.join"
	left     room.KindOf[leaving]  = "call.leave"
	declined room.KindOf[struct{}] = "call.decline"
	ended    room.KindOf[struct{}] = "call.end"
)

// Limits.
const (
	MaxPeople = 6
	// seatTime is how long someone who drops out keeps their seat, and aloneTime how long one waits alone.
	seatTime, aloneTime = 10 * time.Minute, 2 * time.Minute
	ringTime            = time.Minute
	// maxFolded is about how many of a conversation's newest call events make its latest calls.
	maxFolded = 300
)

type joining struct {
	// Over is a call that has no end, and that nobody was found in.
	Over room.ID `cbor:"1,keyasint,omitzero"`
	// Writes says that the machine has an agent for the notes.
	Writes bool `cbor:"2,keyasint,omitzero"`
}

type leaving struct {
	// Last says that all other seats had been empty for too long.
	Last bool `cbor:"1,keyasint,omitzero"`
}

const viewName = "calls"

// View indexes call events by conversation, and a call's first by its thread.
func View() store.View {
	return store.View{Name: viewName, Version: 1, Kinds: []room.Kind{joined.Kind(), left.Kind(), declined.Kind(), ended.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		place := e.Place()
		if key := slices.Concat(e.Stream.Space[:], place[:]); e.Shown() && e.Stream.Part == room.Talk && e.Agent == "" {
			tx.View(viewName).Put(key, e.Seq.Key())
		} else {
			tx.View(viewName).Delete(key)
		}
	}}
}

// Seat is a person's place in a call, at one of their machines.
type Seat struct {
	Person room.PersonID
	Device room.DeviceID
	// Join is the event that took it, and Message that which said so.
	Join, Message room.ID
	Since         time.Time
	Writes        bool
}

// Call is one, from its start to its end.
type Call struct {
	ID    room.ID
	Space room.SpaceID
	// Thread is that of the message that started it.
	Thread room.ID
	// Seats is those who have not left, and Ever all that were taken, the starter's first.
	Seats, Ever []Seat
	Declined    []room.PersonID
	Until       time.Time // zero while it is open
	// HungUp says that a person ended it for all. Else it was only found empty, perhaps wrongly.
	HungUp bool
	// Scribe is the machine that is to post its notes.
	Scribe room.DeviceID
	// stayed is how long each machine was in it, of the seats that were left.
	stayed map[room.DeviceID]time.Duration
}

// Open reports whether it has begun and not ended.
func (c Call) Open() bool { return !c.ID.IsZero() && c.Until.IsZero() }

// Had reports whether a person was ever in it.
func (c Call) Had(p room.PersonID) bool {
	return slices.ContainsFunc(c.Ever, func(s Seat) bool { return s.Person == p })
}

// Seat returns a machine's newest, whether or not it still has it.
func (c Call) Seat(device room.DeviceID) (Seat, bool) {
	for _, s := range slices.Backward(c.Ever) {
		if s.Device == device {
			return s, true
		}
	}
	return Seat{}, false
}

// Names lists those who have a seat.
func (c Call) Names(state *rules.State) []string {
	var names []string
	for _, seat := range c.Seats {
		names = append(names, state.Handle(seat.Person))
	}
	return names
}

// Seated reports whether a machine has a seat.
func (c Call) Seated(device room.DeviceID) bool {
	return slices.ContainsFunc(c.Seats, func(s Seat) bool { return s.Device == device })
}

// MayEnd reports whether a person started it or is an admin.
func (c Call) MayEnd(state *rules.State, p room.PersonID) bool {
	return p == c.Ever[0].Person || state.Person(p).Role == rules.Admin
}

// close picks as the scribe the machine that heard the most of it, of those with an agent if any has one.
// Those that are still there count to the end, and one that dropped out not at all.
func (c *Call) close(e room.Event, hungUp bool, there []Seat) {
	for _, seat := range there {
		c.stayed[seat.Device] += e.Said().Sub(seat.Since)
	}
	c.Until, c.HungUp, c.Seats = e.Said(), hungUp, nil
	c.Scribe = slices.MaxFunc(c.Ever, func(a, b Seat) int {
		rank := func(s Seat) time.Duration {
			if s.Writes && c.stayed[s.Device] != 0 {
				return c.stayed[s.Device] + 1000*time.Hour
			}
			return c.stayed[s.Device]
		}
		return cmp.Compare(rank(a), rank(b))
	}).Device
}

// In returns a conversation's latest calls, the newest last.
func In(tx *store.Tx, space room.SpaceID) []Call { return fold(tx, space, maxFolded) }

// starts reports whether an event began a call, whose thread is then that of its own message.
func starts(e room.Event) bool { return e.Kind == joined.Kind() && e.Target == e.Root() }

// fold makes calls of at least some of a conversation's newest call events. It
// goes on back to the start of a call, as a part of one would be taken for another.
func fold(tx *store.Tx, space room.SpaceID, least int) (all []Call) {
	var events []room.Event
	for _, seq := range tx.View(viewName).Down(space[:], store.Past(space[:])) {
		e := tx.At(store.ReadSeq(seq)).Event
		events = append(events, e)
		if len(events) >= least && starts(e) {
			break
		}
	}
	pair, c := len(tx.Rules().Space(space).Direct) == 2, &Call{}
	for _, e := range slices.Backward(events) {
		if j, ok := joined.Read(e); ok {
			if c.Open() && j.Over == c.ID {
				c.close(e, false, nil)
			}
			if !c.Open() {
				all = append(all, Call{ID: e.ID, Space: space, Thread: e.Root(), stayed: map[room.DeviceID]time.Duration{}})
				c = &all[len(all)-1]
			}
			seat := Seat{e.Person, e.Device, e.ID, e.Target, e.Said(), j.Writes}
			c.Seats, c.Ever = append(slices.DeleteFunc(c.Seats, func(s Seat) bool { return s.Person == e.Person }), seat), append(c.Ever, seat)
			continue
		}
		switch l, leaves := left.Read(e); {
		case !c.Open():
		case leaves && c.Seated(e.Device):
			seat, _ := c.Seat(e.Device)
			c.stayed[e.Device] += e.Said().Sub(seat.Since)
			if c.Seats = slices.DeleteFunc(c.Seats, func(s Seat) bool { return s.Device == e.Device }); l.Last {
				c.close(e, false, nil)
			} else if pair || len(c.Seats) == 0 {
				c.close(e, pair, c.Seats)
			}
		case e.Kind == declined.Kind() && pair && !c.Had(e.Person) || e.Kind == ended.Kind() && c.MayEnd(tx.Rules(), e.Person):
			c.close(e, true, c.Seats)
		case e.Kind == declined.Kind():
			c.Declined = append(c.Declined, e.Person)
		}
	}
	return all
}

// Latest returns a conversation's newest call, if it has had one.
func Latest(tx *store.Tx, space room.SpaceID) Call {
	all := append([]Call{{}}, In(tx, space)...)
	return all[len(all)-1]
}

// At returns the call whose thread a message is in, however long ago that was.
func At(tx *store.Tx, message room.Event) (Call, bool) {
	// Most threads are under a person's message, and a call's is under a notice.
	root, _ := tx.Event(message.Root())
	if said, ok := room.Said.Read(root.Event); ok && !said.Notice {
		return Call{}, false
	}
	for _, c := range slices.Backward(fold(tx, message.Stream.Space, math.MaxInt)) {
		if slices.ContainsFunc(c.Ever, func(s Seat) bool { return s.Message == message.Root() }) || c.Thread == message.Root() {
			return c, true
		}
	}
	return Call{}, false
}

// Header begins an event in its thread.
func (c Call) Header() room.Header {
	return room.Header{Stream: room.TalkIn(c.Space), Thread: c.Thread}
}
