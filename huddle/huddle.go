// Package huddle has several machines' agents deliver one result.
//
// A message that names several agents starts none. Each of their machines bids,
// and the asking machine closes the bidding with an event that lists the bids
// that counted. Who leads follows from those (bid.go). What comes next depends on
// the sort of huddle: a lead and a reviewer (lead.go), a decision (package decide),
// a goal (package goal) or what specialists do (package rituals). All work is asked for as tasks of package agents, so it
// obeys each agent's rules, budget and approvals.
//
// Nothing is kept in memory that the room's events do not say. A machine folds
// them, does the next thing that is its to do, and folds again (run.go).
package huddle

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// What the agents that a message names are to do together. With none it is All.
const (
	All      room.Crowd = "agents"
	Decision room.Crowd = "decide"
	Goal     room.Crowd = "team"
	// These are for a space's specialists.
	Everyone   room.Crowd = "everyone"
	Floor      room.Crowd = "floor"
	Standup    room.Crowd = "standup"
	Brainstorm room.Crowd = "brainstorm"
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
	// Round counts the goals that were planned in a row for the space's own.
	Round int `cbor:"2,keyasint,omitzero"`
}

// closing ends the bidding. It is written again when the lead is replaced.
type closing struct {
	Bids []room.ID `cbor:"1,keyasint"`
	// Less is the agents that led before.
	Less []room.Mention `cbor:"2,keyasint,omitempty"`
	// Lead is that of its terms, which may reach another machine later than this.
	Lead room.Mention `cbor:"4,keyasint,omitzero"`
	// Keeps says that the asking machine has the project, and so keeps a goal's branch.
	Keeps bool `cbor:"3,keyasint,omitzero"`
}

const viewName = "huddles"

// View indexes by their message the events of huddles, those of some sorts' own kinds too.
func View(kinds ...room.Kind) store.View {
	return store.View{
		Name: viewName, Version: 2, Kinds: append(kinds, agreed.Kind(), bade.Kind(), closed.Kind(), ended.Kind(), stopped.Kind(), crewed.Kind(), clashed.Kind()),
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
}

// Fold returns the huddle of a message, if it has one.
func Fold(tx *store.Tx, message room.ID) (h Huddle, ok bool) {
	if h.Ask, ok = talk.Get(tx, message); !ok || !h.Ask.Shown() || !agents.Together(h.Ask.Event) {
		return h, false
	}
	h.Sort, h.Events, h.Keeper = cmp.Or(h.Ask.Wakes, All), about(tx, h.Ask.Stream.Space, message), h.Ask.Device
	h.Turns = slices.DeleteFunc(agents.Turns(tx, h.Ask.Event), func(t agents.Turn) bool { return t.Origin() != message })
	for _, e := range h.Events {
		if terms, ok := agreed.Read(e); ok && e.Device == h.Ask.Device {
			h.Terms = terms
		} else if c, ok := closed.Read(e); ok && e.Device == h.Ask.Device {
			h.closes = append(h.closes, c)
		}
	}
	if len(h.closes) > 0 {
		h.Lead = h.closes[0].Lead
	}
	h.Bids, h.Bidden = h.bids()
	if n := len(h.closes); n > 0 {
		if h.Chosen = h.counted(h.closes[n-1]); h.Sort == Goal && !h.closes[n-1].Keeps && len(h.Chosen) > 0 {
			h.Keeper = h.Chosen[0].Agent.Device
		}
	}
	h.Turns = slices.DeleteFunc(h.Turns, func(t agents.Turn) bool { return t.Ask.Device != h.Keeper })
	for _, e := range h.Events {
		if e.Kind == stopped.Kind() && h.MayStop(tx, e.Person) {
			h.Over, h.StoppedBy = true, e.Person
		} else if e.Kind == ended.Kind() && e.Device == h.Keeper {
			h.Over = true
		}
	}
	return h, true
}

// In returns the huddles of a message's thread, the newest first.
func In(tx *store.Tx, message room.Event) (all []Huddle) {
	root := message.Root()
	for _, id := range asked(tx).Down(root[:], store.Past(root[:])) {
		if h, ok := Fold(tx, room.ID(id)); ok {
			all = append(all, h)
		}
	}
	return all
}

// Newest yields the huddles of a sort that you may read, the newest first.
func Newest(tx *store.Tx, sort room.Crowd) iter.Seq[Huddle] {
	return func(yield func(Huddle) bool) {
		for _, id := range sorted(tx, sort).Down(nil, nil) {
			if h, ok := Fold(tx, room.ID(id)); ok && tx.Rules().MayRead(tx.Me().ID, h.Ask.Stream) && !yield(h) {
				return
			}
		}
	}
}

const asksView = "huddles.asks"

func asked(tx *store.Tx) store.Index { return tx.View(asksView).Sub([]byte("threads")) }

func sorted(tx *store.Tx, sort room.Crowd) store.Index {
	return tx.View(asksView).Sub([]byte("sort " + sort))
}

// AsksView indexes the messages that begin huddles, by thread, and those of goals by time.
func AsksView() store.View {
	return store.View{Name: asksView, Version: 1, Kinds: []room.Kind{room.Said.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		if agents.Together(e.Event) {
			place, root := e.Place(), e.Root()
			asked(tx).Put(slices.Concat(root[:], place[:]), e.ID[:])
			if m, _ := room.Said.Read(e.Event); m.Wakes == Goal {
				sorted(tx, Goal).Put(place[:], e.ID[:])
			}
		}
	}}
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

// Stop ends those of a thread's huddles that are under way and that you may stop, and counts them.
func Stop(tx *store.Tx, message room.Event) (n int, err error) {
	for _, h := range In(tx, message) {
		if !h.Over && h.MayStop(tx, tx.Me().ID) {
			_, failed := tx.Write(stopped.Draft(h.Header(), struct{}{}))
			n, err = n+1, errors.Join(err, failed)
		}
	}
	return n, err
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
