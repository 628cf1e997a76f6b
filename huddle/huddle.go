// Package huddle has several machines' agents deliver one result.
//
// A message that names several agents starts none. Each of their machines bids,
// and the asking machine closes the bidding with an event that lists the bids
// that counted. Who leads follows from those (bid.go). What comes next depends on
// the sort of huddle. The plain sort has a lead and a reviewer (lead.go). A package that
// has another defines a Sort, and gives that to Huddles.Add with its Handlers (sort.go).
// All work is asked for as tasks of package agents, so it obeys each agent's rules,
// budget and approvals.
//
// Nothing is kept in memory that the room's events do not say. A machine folds
// them (fold.go), does the next thing that is its to do, and folds again (run.go).
package huddle

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The events of a huddle name its message as their target.
const (
	agreed  room.KindOf[Terms]    = "huddle.terms"
	bade    room.KindOf[bid]      = "huddle.bid"
	closed  room.KindOf[closing]  = "huddle.close"
	ended   room.KindOf[struct{}] = "huddle.end"
	stopped room.KindOf[struct{}] = "huddle.stop"
)

// Terms is what the asker's machine adds to their message.
type Terms struct {
	// Lead leads if it bids.
	Lead room.Mention `cbor:"1,keyasint,omitzero"`
	// Round numbers the huddle in a series, where its sort asks for one after another.
	Round int `cbor:"2,keyasint,omitzero"`
}

// closing ends the bidding. It is written again when the lead is replaced.
type closing struct {
	Bids []room.ID `cbor:"1,keyasint"`
	// Less is the agents that led before.
	Less []room.Mention `cbor:"2,keyasint,omitempty"`
	// Lead is that of its terms, which may reach another machine later than this.
	Lead room.Mention `cbor:"4,keyasint,omitzero"`
	// Keeps says that the asking machine has the project, and so keeps a huddle that needs that.
	Keeps bool `cbor:"3,keyasint,omitzero"`
}

const viewName = "huddles"

// View indexes by their message the events of huddles, those of some sorts' own kinds too.
func View(kinds ...room.Kind) store.View {
	return store.View{
		Name: viewName, Version: 3,
		Kinds: append(kinds, agreed.Kind(), bade.Kind(), closed.Kind(), ended.Kind(), stopped.Kind(), crewed.Kind()),
		Apply: func(tx *store.Tx, e store.Stored) {
			place := e.Place()
			if key := slices.Concat(e.Stream.Space[:], e.Target[:], place[:]); e.Shown() && e.Stream.Part == room.Talk {
				tx.View(viewName).Put(key, e.Seq.Key())
			} else {
				tx.View(viewName).Delete(key)
			}
		},
	}
}

func about(tx *store.Tx, space room.SpaceID, target room.ID) (events []room.Event) {
	for _, seq := range tx.View(viewName).Under(slices.Concat(space[:], target[:])) {
		events = append(events, tx.At(store.ReadSeq(seq)).Event)
	}
	return events
}

// Huddle is a message that names several agents, and all that has come of it.
type Huddle struct {
	Ask  talk.Message
	Sort room.Crowd
	Terms
	// Events is in the room's order, and Turns is those of its tasks.
	Events []room.Event
	Turns  []agents.Turn
	// Bids has every agent that has bid, the best first. Bidden has the machines that have answered.
	Bids   []Bid
	Bidden map[room.DeviceID]bool
	// Chosen is those that the last close counted, so the first leads. It is empty until then.
	Chosen []Bid
	closes []closing
	// Keeper is the machine that carries it on after the close.
	Keeper room.DeviceID
	// Over says that nothing more will be done. It may be as StoppedBy said.
	Over      bool
	StoppedBy room.PersonID

	// derived has the results of Derive, by their type. It is nil unless a seat made the fold.
	derived *sync.Map
}

// Header begins an event of the huddle's.
func (h Huddle) Header() room.Header {
	return room.Header{Stream: h.Ask.Stream, Thread: h.Ask.Root(), Target: h.Ask.ID}
}

// Key makes a write of the huddle's happen once.
func (h Huddle) Key(what string, which ...int) string {
	return fmt.Sprint("huddle ", h.Ask.ID, " ", what, which)
}

// Tasks returns the turns of a job, oldest first.
func (h Huddle) Tasks(job string) []agents.Turn {
	return slices.DeleteFunc(slices.Clone(h.Turns), func(t agents.Turn) bool { return t.Task.Job != job })
}

// MayStop reports whether a person asked, keeps the huddle, or may restrict others' agents.
func (h Huddle) MayStop(tx *store.Tx, p room.PersonID) bool {
	keeper, _ := tx.Rules().Device(h.Keeper)
	return p == h.Ask.Person || p == keeper.Person || tx.Rules().May(p, rules.Restrict, tx.Now()) == rules.Counts
}

// Notice tells the huddle's thread something, once for a key. With aimed, it is for the asker.
func (h Huddle) Notice(tx *store.Tx, key, words string, aimed bool, files ...room.File) (room.ID, error) {
	m := room.Message{Text: words, Files: files}
	if aimed {
		m.Mentions = []room.Mention{{Person: h.Ask.Person}}
	}
	return agents.Notice(tx, h.Ask.Event, h.Key("notice "+key), m)
}

// Cancel stops those of some turns that are open.
func Cancel(tx *store.Tx, turns ...agents.Turn) error {
	if open := slices.DeleteFunc(slices.Clone(turns), func(t agents.Turn) bool { return !t.Open() }); len(open) > 0 {
		_, err := agents.Cancel(tx, open...)
		return err
	}
	return nil
}

// End ends the huddle and its open turns, with some last words if there are any.
func (h Huddle) End(tx *store.Tx, words string) (err error) {
	if words != "" {
		_, err = h.Notice(tx, "end", words, true)
	}
	_, failed := tx.Write(ended.Draft(h.Header(), struct{}{}).Keyed(h.Key("end")))
	return errors.Join(err, failed, Cancel(tx, h.Turns...))
}

// AskerHasFolder reports whether the asking machine had the project when it closed the bidding.
func (h Huddle) AskerHasFolder() bool { return len(h.closes) > 0 && h.closes[len(h.closes)-1].Keeps }
